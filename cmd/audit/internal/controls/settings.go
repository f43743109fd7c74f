// Package controls compares the settings that a file declares with those that
// a repository has on GitHub. It only reads.
package controls

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/airlock/airlock/internal/policy"
)

// DefaultPath is where the declared file is, unless a flag says otherwise.
const DefaultPath = ".github/controls.yml"

// MaxBytes is the size limit of the declared file.
const MaxBytes = 256 << 10

// Settings is the declared file, and also what was measured. A nil field is not
// declared, or could not be measured.
type Settings struct {
	Visibility    *Visibility             `yaml:"visibility,omitempty"`
	License       *string                 `yaml:"license,omitempty"`
	Topics        *[]string               `yaml:"topics,omitempty,flow"`
	Security      Security                `yaml:"security,omitempty"`
	Merge         Merge                   `yaml:"merge,omitempty"`
	Webhooks      *[]Webhook              `yaml:"webhooks,omitempty"`
	Environments  *map[string]Environment `yaml:"environments,omitempty"`
	DefaultBranch Branch                  `yaml:"default-branch,omitempty"`
	Actions       Actions                 `yaml:"actions,omitempty"`
}

// Security is the repository's security features.
type Security struct {
	SecretScanning    *bool `yaml:"secret-scanning,omitempty"`
	PushProtection    *bool `yaml:"push-protection,omitempty"`
	DependabotAlerts  *bool `yaml:"dependabot-alerts,omitempty"`
	DependabotUpdates *bool `yaml:"dependabot-security-updates,omitempty"`
	PrivateReporting  *bool `yaml:"private-vulnerability-reporting,omitempty"`
}

// Merge is how pull requests can be merged.
type Merge struct {
	MergeCommit  *bool `yaml:"merge-commit,omitempty"`
	Squash       *bool `yaml:"squash,omitempty"`
	Rebase       *bool `yaml:"rebase,omitempty"`
	AutoMerge    *bool `yaml:"auto-merge,omitempty"`
	DeleteBranch *bool `yaml:"delete-branch,omitempty"`
}

// Environment is a deployment environment's protection.
type Environment struct {
	Reviewers         *[]string `yaml:"reviewers,omitempty,flow"`
	PreventSelfReview *bool     `yaml:"prevent-self-review,omitempty"`
	AdminsCanBypass   *bool     `yaml:"admins-can-bypass,omitempty"`
}

// Branch is what rulesets and classic protection together demand of a branch.
type Branch struct {
	Name             *string   `yaml:"name,omitempty" case:"exact"`
	PullRequest      *bool     `yaml:"pull-request,omitempty"`
	Reviews          *int      `yaml:"reviews,omitempty"`
	CodeOwnerReview  *bool     `yaml:"code-owner-review,omitempty"`
	DismissStale     *bool     `yaml:"dismiss-stale-reviews,omitempty"`
	RequiredChecks   *[]string `yaml:"required-checks,omitempty" case:"exact"`
	BlockForcePushes *bool     `yaml:"block-force-pushes,omitempty"`
	BlockDeletion    *bool     `yaml:"block-deletion,omitempty"`
	Bypass           *[]string `yaml:"bypass,omitempty"`
}

// Actions is what workflows may do.
type Actions struct {
	TokenPermission  *Permission   `yaml:"token-permission,omitempty"`
	OpenPullRequests *bool         `yaml:"open-pull-requests,omitempty"`
	ForkApproval     *ForkApproval `yaml:"fork-approval,omitempty"`
}

// Visibility is who can see a repository.
type Visibility string

// UnmarshalText takes only the known values.
func (v *Visibility) UnmarshalText(text []byte) error {
	return choose(v, text, "public", "private", "internal")
}

// Permission is what GITHUB_TOKEN can do in a workflow that does not say.
type Permission string

// UnmarshalText takes only the known values.
func (p *Permission) UnmarshalText(text []byte) error { return choose(p, text, "read", "write") }

// ForkApproval is whose pull requests from forks wait for approval before workflows run.
type ForkApproval string

// The values for a repository that is not public, which GitHub gives as two switches.
const (
	forksNeverRun    ForkApproval = "forks-never-run"
	approveReadUsers ForkApproval = "users-without-write-access"
	approveNobody    ForkApproval = "nobody"
)

// UnmarshalText takes only the known values.
func (f *ForkApproval) UnmarshalText(text []byte) error {
	return choose(f, text, "first-time-contributors-new-to-github", "first-time-contributors", "all-external-contributors",
		string(forksNeverRun), string(approveReadUsers), string(approveNobody))
}

// choose also takes the API's spelling, with underscores.
func choose[T ~string](target *T, text []byte, valid ...string) error {
	word := strings.ReplaceAll(strings.ToLower(string(text)), "_", "-")
	if !slices.Contains(valid, word) {
		return fmt.Errorf("%q is not one of: %s", text, strings.Join(valid, ", "))
	}
	*target = T(word)
	return nil
}

// Parse reads a declared file strictly. Its errors give each problem's line.
func Parse(file string, data []byte) (*Settings, error) {
	if len(data) > MaxBytes {
		return nil, fmt.Errorf("%s is larger than %d KiB", file, MaxBytes>>10)
	}
	var declared Settings
	if err := policy.Decode(file, data, &declared); err != nil {
		return nil, err
	}
	if declared.Webhooks != nil {
		if at := slices.IndexFunc(*declared.Webhooks, func(w Webhook) bool { return w.Origin == "" }); at >= 0 {
			return nil, fmt.Errorf("%s: webhook %d has no origin; add one, like origin: https://ci.example.com", file, at+1)
		}
	}
	if len(declared.values()) == 0 {
		return nil, errors.New(file + " declares nothing, so it could never fail; declare a setting, or remove the file and run audit controls --init")
	}
	return &declared, nil
}
