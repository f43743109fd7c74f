package controls

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"strings"
)

// Webhook is what is safe to show of a webhook. The defaults are those of a new webhook.
type Webhook struct {
	Origin      Origin   `yaml:"origin"`
	Events      []string `yaml:"events,flow"` // push, if nil
	Signed      bool     `yaml:"signed,omitempty"`
	Inactive    bool     `yaml:"inactive,omitempty"`
	InsecureTLS bool     `yaml:"insecure-tls,omitempty"`
}

// String is the same for webhooks that count as equal.
func (w Webhook) String() string {
	events := "push"
	if w.Events != nil {
		events = strings.Join(sortedSet(w.Events, strings.ToLower), ",")
	}
	words := []string{string(w.Origin), "on", cmp.Or(events, "nothing")}
	if w.Signed {
		words = append(words, "signed")
	}
	if w.Inactive {
		words = append(words, "inactive")
	}
	if w.InsecureTLS {
		words = append(words, "insecure-tls")
	}
	return strings.Join(words, " ")
}

// Origin is a URL without the parts in which services put secrets: user, path,
// query, fragment, and subdomains long enough to be one.
type Origin string

const (
	longestShownSubdomain        = 12
	unreadableOrigin      Origin = "unreadable"
)

func originOf(address string) Origin {
	parsed, err := url.Parse(strings.TrimSpace(address))
	if err != nil || parsed.Scheme == "" || parsed.Host == "" {
		return unreadableOrigin // the parser's error would quote the URL
	}
	labels := strings.Split(strings.ToLower(parsed.Host), ".")
	for i := range len(labels) - 2 {
		if len(labels[i]) > longestShownSubdomain {
			labels[i] = "*"
		}
	}
	return Origin((&url.URL{Scheme: parsed.Scheme, Host: strings.Join(labels, ".")}).String())
}

// UnmarshalText refuses a whole URL, without quoting it: the file is committed.
func (o *Origin) UnmarshalText(text []byte) error {
	address := strings.TrimSuffix(string(text), "/")
	_, host, _ := strings.Cut(address, "://")
	if *o = originOf(address); *o == unreadableOrigin && address != string(*o) || strings.ContainsAny(host, "/@?#") {
		return errors.New("give only the scheme and host, like https://ci.example.com, since the rest of a webhook's URL can be a secret")
	}
	return nil
}

func (m *meter) webhooks(ctx context.Context) error {
	hooks, err := list[struct {
		Active bool     `json:"active"`
		Events []string `json:"events"`
		Config struct {
			URL         string `json:"url"`
			Secret      string `json:"secret"`
			InsecureSSL any    `json:"insecure_ssl"` // a string or a number
		} `json:"config"`
	}](ctx, m.api, "/hooks")
	if err != nil {
		return err
	}
	webhooks := []Webhook{}
	for _, hook := range hooks {
		webhooks = append(webhooks, Webhook{
			Origin: originOf(hook.Config.URL), Events: sortedSet(hook.Events, strings.ToLower),
			Signed: hook.Config.Secret != "", Inactive: !hook.Active, InsecureTLS: fmt.Sprint(hook.Config.InsecureSSL) == "1",
		})
	}
	m.Webhooks = &webhooks
	return nil
}
