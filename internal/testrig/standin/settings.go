package standin

import (
	"github.com/bmatcuk/doublestar/v4"
	"github.com/go-git/go-git/v5/plumbing/object"
)

// Settings are the repository's switches. Change them with [Server.Configure].
type Settings struct {
	Enterprise    bool   // the API is at HOST/api/v3
	DefaultBranch string // main at first
	Visibility    string // private at first; or public, internal

	NoPullsByActions    bool // Actions may not create pull requests
	NoIssues            bool
	NoDrafts            bool
	WorkflowsPermission bool                 // the App and PAT tokens may push workflow files; GITHUB_TOKEN never may
	PushProtection      bool                 // pushes that hold a GitHub token or an AWS key ID are declined
	RacingPulls         bool                 // a second pull request for one branch is not stopped, as when two arrive at once
	NodeLag             int                  // how many requests for labels or reviewers do not yet find a new pull request
	AlterCommit         func(*object.Commit) // changes each commit that the Git Data API makes, before it is signed
	MaxPerPage          int                  // 100 at first; lower it to make short lists page

	Protection map[string]Protection // classic branch protection, by branch pattern
	Rulesets   []Ruleset

	Collaborators []string // beside the PAT's account and the person; at first, reviewer and octocat
	Teams         []string // slugs; at first, core
	Milestones    []string // titles, numbered from 1; at first, v1
	Environments  map[string]Environment

	Admin Admin
}

// Protection is a classic protection rule. Any such rule declines pushes.
type Protection struct {
	PullRequest                      bool
	Reviews                          int
	CodeOwners, DismissStale         bool
	BypassUsers, BypassTeams         []string // who needs no pull request
	Checks                           []string
	EnforceAdmins                    bool
	AllowForcePushes, AllowDeletions bool
}

// Ruleset is an active ruleset. Its ID is its index plus one.
type Ruleset struct {
	Branches string // a pattern, in which ** crosses slashes
	Rules    []Rule
	Bypass   []Actor // only listed
}

// Actor is someone who may bypass a ruleset, as the API names them.
type Actor struct {
	Type string `json:"actor_type"`
	ID   int64  `json:"actor_id,omitzero"`
	Mode string `json:"bypass_mode"`
}

// Rule is one rule of a ruleset, as the API names it. The stand-in enforces
// creation, update, deletion, non_fast_forward, pull_request,
// required_status_checks and required_signatures, and only lists others.
type Rule struct {
	Type       string
	Parameters map[string]any
}

// Environment is a deployment environment.
type Environment struct {
	Reviewers         []string // logins
	TeamReviewers     []string // slugs
	PreventSelfReview bool
	NoAdminBypass     bool
}

func defaultSettings() Settings {
	return Settings{
		DefaultBranch: "main", Visibility: "private", MaxPerPage: 100,
		Collaborators: []string{"reviewer", "octocat"}, Teams: []string{"core"}, Milestones: []string{"v1"},
		Protection: map[string]Protection{}, Environments: map[string]Environment{},
		Admin: Admin{MergeCommit: true, Squash: true, Rebase: true, TokenPermission: "read", ForkApproval: "first_time_contributors"},
	}
}

// Configure changes the settings.
func (s *Server) Configure(edit func(*Settings)) {
	s.t.Helper()
	s.mu.Lock()
	defer s.mu.Unlock()
	before := s.settings.DefaultBranch
	edit(&s.settings)
	if s.settings.DefaultBranch != before {
		s.Bare.Git("symbolic-ref", "HEAD", heads+s.settings.DefaultBranch)
	}
}

func (s *Settings) protection(branch string) (Protection, bool) {
	for pattern, protection := range s.Protection {
		if doublestar.MatchUnvalidated(pattern, branch) {
			return protection, true
		}
	}
	return Protection{}, false
}

type activeRule struct {
	Rule
	ruleset int
}

func (s *Settings) rules(branch string) []activeRule {
	var active []activeRule
	for i, ruleset := range s.Rulesets {
		if doublestar.MatchUnvalidated(ruleset.Branches, branch) {
			for _, rule := range ruleset.Rules {
				active = append(active, activeRule{rule, i + 1})
			}
		}
	}
	return active
}
