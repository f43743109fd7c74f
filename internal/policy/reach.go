package policy

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// Requester is write, anyone, or an account that may start a run without write access.
type Requester string

const (
	writers Requester = "write"
	anyone  Requester = "anyone"
)

// UnmarshalText implements [encoding.TextUnmarshaler].
func (r *Requester) UnmarshalText(text []byte) error {
	var account Account
	if err := account.UnmarshalText(text); err != nil {
		return err
	}
	if strings.Contains(string(account), "/") {
		return fmt.Errorf("%q is a team; give the team write access, or list its members", text)
	}
	*r = Requester(strings.ToLower(string(account)))
	return nil
}

// TakesRequestsFrom reports whether an account may start a run even without write access.
func (p *Policy) TakesRequestsFrom(login string) bool {
	if len(p.Requesters) == 0 {
		return !p.AllowsChanges()
	}
	account := Requester(strings.ToLower(login))
	return slices.Contains(p.Requesters, anyone) || account != writers && slices.Contains(p.Requesters, account)
}

// PullScope says whose pull requests may get a follow-up.
type PullScope string

func (PullScope) choices() []string { return []string{"own", "any"} }

// UnmarshalText implements [encoding.TextUnmarshaler].
func (s *PullScope) UnmarshalText(text []byte) error {
	*s = PullScope(text)
	return oneOf(text, s.choices())
}

// FollowsAnyPull reports whether the agent may add a commit to a person's pull request.
func (p *Policy) FollowsAnyPull() bool { return p.FollowUp != nil && p.FollowUp.Pulls == "any" }

// LabelPatterns are names of labels, in which * stands for any text. Letter case does not count.
type LabelPatterns []string

// Named returns the policy's spelling of a label that it names in full.
func (l LabelPatterns) Named(label string) (spelling string, found bool) {
	for _, pattern := range l {
		if strings.EqualFold(pattern, label) && !strings.Contains(pattern, "*") {
			return pattern, true
		}
	}
	return "", false
}

// Match reports whether a name or a pattern covers a label.
func (l LabelPatterns) Match(label string) bool {
	return slices.ContainsFunc(l, func(pattern string) bool {
		expression := strings.ReplaceAll(regexp.QuoteMeta(pattern), `\*`, ".*")
		matched, _ := regexp.MatchString("(?i)^"+expression+"$", label) // quoted, so it compiles
		return matched
	})
}
