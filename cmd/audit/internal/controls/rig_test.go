// Package controls_test runs the real audit controls against the GitHub stand-in.
// With the e2e tag, every exchange is checked against GitHub's OpenAPI description.
package controls_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/airlock/airlock/cmd/audit/internal/controls"
	"github.com/airlock/airlock/internal/testrig"
	"github.com/airlock/airlock/internal/testrig/gitrepo"
	"github.com/airlock/airlock/internal/testrig/standin"
)

var binaries testrig.Binaries

func TestMain(m *testing.M) { os.Exit(testrig.Main(m, &binaries)) }

// site is a repository on the stand-in, and a checkout of it.
type site struct {
	*standin.Server
	t    *testing.T
	work *gitrepo.Repo
}

func newSite(t *testing.T, settings ...func(*standin.Settings)) *site {
	t.Parallel()
	s := &site{Server: standin.Start(t, t.TempDir()), t: t, work: gitrepo.New(t, t.TempDir(), gitrepo.Files{"docs/a.md": "a\n"})}
	s.work.Git("push", "-q", s.Bare.Dir, "main")
	for _, edit := range settings {
		s.Configure(edit)
	}
	return s
}

func (s *site) declare(text string) *site {
	s.work.Write(gitrepo.Files{controls.DefaultPath: text})
	return s
}

func (s *site) declared() string {
	s.t.Helper()
	data, err := os.ReadFile(s.work.Path(controls.DefaultPath))
	if err != nil {
		s.t.Fatal(err)
	}
	return string(data)
}

func (s *site) run(role standin.Role, args ...string) testrig.Result {
	s.t.Helper()
	return binaries.Audit(s.t, s.work.Dir, s.EnvAs(role), append([]string{"controls"}, args...)...)
}

// want checks the rows that are not OK, each as "VERDICT control" and, for a
// difference, the measured value. Any such row must fail the run.
func (s *site) want(role standin.Role, rows ...string) {
	s.t.Helper()
	result := s.run(role, "--format", "json").Want(min(len(rows), 1))
	var comparison controls.Comparison
	if err := json.Unmarshal([]byte(result.Stdout), &comparison, json.RejectUnknownMembers(true)); err != nil {
		s.t.Fatalf("%v\n%s", err, result.Output())
	}
	var got []string
	for _, row := range comparison.Rows {
		switch {
		case row.Verdict == controls.Differs:
			got = append(got, fmt.Sprintf("DIFFERS %s %v", row.Control, row.Measured))
		case row.Verdict == controls.Blocked && row.Cause != "" && row.Measured == nil:
			got = append(got, "BLOCKED "+row.Control)
		case row.Verdict != controls.OK:
			s.t.Errorf("a malformed row: %+v", row)
		}
	}
	if !slices.Equal(got, rows) || (comparison.Verdict == controls.OK) != (len(rows) == 0) {
		s.t.Errorf("verdict %s, rows:\n%s\nwant:\n%s", comparison.Verdict, strings.Join(got, "\n"), strings.Join(rows, "\n"))
	}
}

func blocked(names string) (rows []string) {
	for name := range strings.FieldsSeq(names) {
		rows = append(rows, "BLOCKED "+name)
	}
	return rows
}

func pullRequestRule(reviews int, codeOwners bool) standin.Rule {
	return standin.Rule{Type: "pull_request", Parameters: map[string]any{
		"required_approving_review_count": reviews, "require_code_owner_review": codeOwners,
		"dismiss_stale_reviews_on_push": false, "require_last_push_approval": false, "required_review_thread_resolution": false,
	}}
}

func checkRule(name string) standin.Rule {
	return standin.Rule{Type: "required_status_checks", Parameters: map[string]any{
		"strict_required_status_checks_policy": false, "required_status_checks": []map[string]any{{"context": name}},
	}}
}

// hardened gives the repository the settings that the example in docs/controls.md declares.
func hardened(s *standin.Settings) {
	s.Visibility, s.PushProtection = "public", true
	s.Admin = standin.Admin{
		License: "MIT", Topics: []string{"go", "agents"}, Squash: true, DeleteBranch: true,
		SecretScanning: true, DependabotAlerts: true, DependabotUpdates: true, PrivateReporting: true,
		Webhooks:        []standin.Webhook{{URL: "https://ci.example.com/hook", Events: []string{"push", "pull_request"}, Secret: true}},
		TokenPermission: "read", ForkApproval: "all_external_contributors",
	}
	s.Environments["airlock"] = standin.Environment{Reviewers: []string{"octocat"}, TeamReviewers: []string{"core"}, PreventSelfReview: true, NoAdminBypass: true}
	s.Rulesets = []standin.Ruleset{{
		Branches: "main", Bypass: []standin.Actor{{Type: "RepositoryRole", ID: 5, Mode: "pull_request"}},
		Rules: []standin.Rule{
			pullRequestRule(1, true), checkRule("test (linux, 1.26)"), {Type: "deletion"}, {Type: "non_fast_forward"},
			{Type: "file_path_restriction", Parameters: map[string]any{"restricted_file_paths": []string{"keys"}}},
		},
	}}
}

// example is the first YAML block of the manual.
func example(t *testing.T) string {
	t.Helper()
	manual, err := os.ReadFile(testrig.Root() + "/docs/controls.md")
	if err != nil {
		t.Fatal(err)
	}
	_, rest, _ := strings.Cut(string(manual), "```yaml\n")
	block, _, _ := strings.Cut(rest, "```")
	return block
}
