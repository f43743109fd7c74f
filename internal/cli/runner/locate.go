package runner

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"strings"
)

// locate completes one URL from the other. A lone URL never falls back to
// github.com for its partner, which would send the token to the wrong forge.
func locate(serverURL, apiURL string) (server, api *url.URL, err error) {
	if serverURL == "" && apiURL != "" {
		if api, err = parseURL("GITHUB_API_URL", apiURL); err != nil {
			return nil, nil, err
		}
		root, _, ownHost := strings.Cut(api.Path, "/api/v")
		if ownHost {
			return &url.URL{Scheme: api.Scheme, Host: api.Host, Path: root + "/"}, api, nil
		}
		if host := strings.TrimPrefix(api.Host, "api."); isCloud(host) {
			return &url.URL{Scheme: api.Scheme, Host: host, Path: "/"}, api, nil
		}
		return nil, nil, errors.New("GITHUB_API_URL is set and GITHUB_SERVER_URL is not; set both")
	}
	server, err = parseURL("GITHUB_SERVER_URL", cmp.Or(serverURL, "https://github.com"))
	switch {
	case err != nil:
	case apiURL != "":
		api, err = parseURL("GITHUB_API_URL", apiURL)
	case isCloud(server.Host):
		api = &url.URL{Scheme: server.Scheme, Host: "api." + server.Host, Path: "/"}
	default:
		api = server.JoinPath("api/v3/")
	}
	return server, api, err
}

func isCloud(host string) bool { return host == "github.com" || strings.HasSuffix(host, ".ghe.com") }

// parseURL never quotes its input, which might hold a password.
func parseURL(name, text string) (*url.URL, error) {
	u, err := url.Parse(strings.TrimRight(strings.TrimSpace(text), "/") + "/")
	if err != nil || u.Scheme != "https" && u.Scheme != "http" || u.Host == "" || u.User != nil || u.RawQuery != "" || u.Fragment != "" {
		return nil, fmt.Errorf("%s is not a plain http or https URL; write it like https://host/path, with no user, query or fragment", name)
	}
	u.Host = strings.ToLower(u.Host)
	return u, nil
}
