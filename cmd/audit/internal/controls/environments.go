package controls

import (
	"context"
	"strings"
)

// environment is the API's. go-github's own type fails on a reviewer of a kind that it does not know.
type environment struct {
	Name            string `json:"name"`
	AdminsCanBypass *bool  `json:"can_admins_bypass"`
	Rules           []struct {
		Type              string     `json:"type"`
		PreventSelfReview *bool      `json:"prevent_self_review"`
		Reviewers         []reviewer `json:"reviewers"`
	} `json:"protection_rules"`
}

type reviewer struct {
	Account struct {
		Login string `json:"login"`
		Slug  string `json:"slug"`
	} `json:"reviewer"`
}

func (r reviewer) name() string {
	if r.Account.Login != "" {
		return r.Account.Login
	}
	return "team:" + r.Account.Slug
}

func (m *meter) environments(ctx context.Context) error {
	type page struct {
		Environments []environment `json:"environments"`
	}
	all, err := listIn(ctx, m.api, "/environments", func(p page) []environment { return p.Environments })
	if err != nil {
		return err
	}
	environments := map[string]Environment{}
	for _, live := range all {
		measured := Environment{Reviewers: &[]string{}, PreventSelfReview: new(false), AdminsCanBypass: live.AdminsCanBypass}
		for _, rule := range live.Rules {
			if rule.Type == "required_reviewers" {
				measured.Reviewers, measured.PreventSelfReview = new(sortedSet(rule.Reviewers, reviewer.name)), rule.PreventSelfReview
			}
		}
		environments[live.Name] = measured
	}
	m.Environments = &environments
	return nil
}

// lacksEnvironment reports whether key belongs to an environment that is known
// not to exist. Every one that exists has a list of reviewers.
func (m *meter) lacksEnvironment(key string, measured map[string]value) bool {
	if m.Environments == nil || !strings.HasPrefix(key, "environments.") {
		return false
	}
	_, exists := measured[key[:strings.LastIndex(key, ".")]+".reviewers"]
	return !exists
}
