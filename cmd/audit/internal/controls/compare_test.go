package controls_test

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/airlock/airlock/internal/testrig"
	"github.com/airlock/airlock/internal/testrig/golden"
	"github.com/airlock/airlock/internal/testrig/standin"
)

type settings = standin.Settings

func TestEachChangeShowsInItsRow(t *testing.T) {
	s := newSite(t, hardened).declare(example(t))
	s.want(standin.Person)
	for want, edit := range map[string]func(*settings){
		"license other":                                  func(s *settings) { s.Admin.License = "NOASSERTION" },
		"license none":                                   func(s *settings) { s.Admin.License = "" },
		"topics []":                                      func(s *settings) { s.Admin.Topics = nil },
		"security.secret-scanning false":                 func(s *settings) { s.Admin.SecretScanning = false },
		"security.push-protection false":                 func(s *settings) { s.PushProtection = false },
		"security.dependabot-security-updates false":     func(s *settings) { s.Admin.DependabotPaused = true },
		"security.private-vulnerability-reporting false": func(s *settings) { s.Admin.PrivateReporting = false },
		"merge.merge-commit true":                        func(s *settings) { s.Admin.MergeCommit = true },
		"merge.squash false":                             func(s *settings) { s.Admin.Squash = false },
		"merge.rebase true":                              func(s *settings) { s.Admin.Rebase = true },
		"merge.auto-merge true":                          func(s *settings) { s.Admin.AutoMerge = true },
		"merge.delete-branch false":                      func(s *settings) { s.Admin.DeleteBranch = false },
		"webhooks []":                                    func(s *settings) { s.Admin.Webhooks = nil },
		"environments [airlock extra]":                   func(s *settings) { s.Environments["extra"] = standin.Environment{} },
		"default-branch.reviews 0":                       func(s *settings) { s.Rulesets[0].Rules[0] = pullRequestRule(0, true) },
		"default-branch.code-owner-review false":         func(s *settings) { s.Rulesets[0].Rules[0] = pullRequestRule(1, false) },
		"default-branch.block-deletion false":            func(s *settings) { s.Rulesets[0].Rules[2].Type = "creation" },
		"default-branch.block-force-pushes false":        func(s *settings) { s.Rulesets[0].Rules[3].Type = "creation" },
		"default-branch.bypass [role:admin]":             func(s *settings) { s.Rulesets[0].Bypass[0].Mode = "always" },
		"default-branch.bypass []":                       func(s *settings) { s.Rulesets[0].Bypass = nil },
		"actions.token-permission write":                 func(s *settings) { s.Admin.TokenPermission = "write" },
		"actions.open-pull-requests false":               func(s *settings) { s.NoPullsByActions = true },
		"actions.fork-approval first-time-contributors":  func(s *settings) { s.Admin.ForkApproval = "first_time_contributors" },

		"default-branch.required-checks [Test (linux, 1.26)]": func(s *settings) { s.Rulesets[0].Rules[1] = checkRule("Test (linux, 1.26)") },
		"environments.airlock.reviewers [octocat]": func(s *settings) {
			s.Environments["airlock"] = standin.Environment{Reviewers: []string{"OctoCat"}, PreventSelfReview: true, NoAdminBypass: true}
		},
		"webhooks [https://ci.example.com on pull_request,push inactive insecure-tls]": func(s *settings) {
			hook := &s.Admin.Webhooks[0]
			hook.Secret, hook.Inactive, hook.InsecureTLS = false, true, true
		},
	} {
		s.Configure(func(s *settings) {
			s.NoPullsByActions = false
			clear(s.Environments)
			hardened(s)
			edit(s)
		})
		s.want(standin.Person, "DIFFERS "+want)
	}
	if writes := s.Writes(); len(writes) > 0 {
		t.Errorf("it wrote: %v", writes)
	}
}

// What a weak token cannot see is declared "off", so that taking silence for false would pass.
const allOff = `
visibility: public
security: {secret-scanning: false, push-protection: false, dependabot-alerts: false, dependabot-security-updates: false}
merge: {auto-merge: false}
webhooks: []
default-branch: {pull-request: false, bypass: []}
actions: {token-permission: read, open-pull-requests: false, fork-approval: first_time_contributors}
`

func TestAWeakTokenIsBlockedAndNeverGreen(t *testing.T) {
	s := newSite(t, func(s *settings) {
		s.Visibility, s.NoPullsByActions = "public", true
		s.Rulesets = []standin.Ruleset{{Branches: "main", Rules: []standin.Rule{{Type: "deletion"}}}}
	}).declare(allOff)
	const (
		security = "security.secret-scanning security.push-protection security.dependabot-alerts security.dependabot-security-updates"
		rest     = " webhooks default-branch.bypass actions.token-permission actions.open-pull-requests actions.fork-approval"
	)
	s.want(standin.Person)
	s.want(standin.Actions, blocked(security+rest)...)
	s.want(standin.PAT, blocked(security+rest)...) // whose refusals are all 404
	s.want(standin.ReadOnly, blocked(security+" merge.auto-merge"+rest)...)
	s.want(standin.Anonymous, blocked(security+" merge.auto-merge"+rest)...)
	s.run(standin.ReadOnly).Want(1, "Resource not accessible by integration", "Administration: read", "Contents: write", "Webhooks: read", "can edit each ruleset")
}

func TestAPlanWithoutTheFeatureIsBlocked(t *testing.T) {
	s := newSite(t, func(s *settings) { s.Admin.FreePlan = true }).declare(`
visibility: public
security: {secret-scanning: false, private-vulnerability-reporting: false}
default-branch: {name: main, pull-request: false, reviews: 0, bypass: []}`)
	s.want(standin.Person, append([]string{"DIFFERS visibility private"}, blocked(
		"security.secret-scanning security.private-vulnerability-reporting default-branch.pull-request default-branch.reviews default-branch.bypass")...)...)
	s.run(standin.Person).Want(1, "the plan does not offer it", "Upgrade to GitHub Pro", "a public repository")
}

func TestRulesetsAndClassicProtectionBothCount(t *testing.T) {
	s := newSite(t, func(s *settings) {
		s.Enterprise, s.MaxPerPage, s.DefaultBranch = true, 1, "release/1"
		s.Protection["release/*"] = standin.Protection{
			PullRequest: true, Reviews: 2, DismissStale: true, Checks: []string{"build"}, AllowDeletions: true,
			BypassUsers: []string{"octocat"}, BypassTeams: []string{"core"},
		}
	}).declare(`
default-branch:
  name: release/1
  pull-request: true
  reviews: 2
  code-owner-review: true
  dismiss-stale-reviews: true
  required-checks: [lint, build]
  block-force-pushes: true
  block-deletion: false
  bypass: [role:admin, user:octocat, team:core, app:7/exempt, deploy-key, organization-admin, team:9]`)
	s.Bare.Git("branch", "release/1", "main")
	s.want(standin.Person, "DIFFERS default-branch.code-owner-review false", "DIFFERS default-branch.required-checks [build]",
		"DIFFERS default-branch.bypass [role:admin team:core user:octocat]")

	s.Configure(func(s *settings) {
		s.Rulesets = []standin.Ruleset{
			{Branches: "main", Rules: []standin.Rule{{Type: "deletion"}}, Bypass: []standin.Actor{{Type: "Team", ID: 1, Mode: "always"}}},
			{Branches: "**", Rules: []standin.Rule{pullRequestRule(1, true)}, Bypass: []standin.Actor{{Type: "Integration", ID: 7, Mode: "exempt"}, {Type: "DeployKey", Mode: "always"}}},
			{Branches: "release/*", Rules: []standin.Rule{checkRule("lint")}, Bypass: []standin.Actor{{Type: "OrganizationAdmin", ID: 1, Mode: "always"}, {Type: "Team", ID: 9, Mode: "always"}}},
		}
	})
	s.want(standin.Person)
	// A reader sees the rulesets' demands, but not what the classic rule adds.
	s.want(standin.ReadOnly, blocked(`default-branch.reviews default-branch.dismiss-stale-reviews default-branch.required-checks
		default-branch.block-force-pushes default-branch.block-deletion default-branch.bypass`)...)
}

func TestAReaderSeesThatNothingProtectsTheBranch(t *testing.T) {
	newSite(t).declare("default-branch: {pull-request: true, bypass: []}").want(standin.ReadOnly, "DIFFERS default-branch.pull-request false")
}

func TestEnvironments(t *testing.T) {
	s := newSite(t, func(s *settings) {
		s.MaxPerPage = 1
		s.Environments = map[string]standin.Environment{"Prod.EU": {}, "stage": {}}
	}).declare("environments: {prod.eu: {reviewers: [], admins-can-bypass: true}, prod: {reviewers: []}}")
	s.want(standin.ReadOnly, "DIFFERS environments [prod.eu stage]", "DIFFERS environments.prod.reviewers <nil>")
	s.Fail(standin.Fault{Match: func(r standin.Request) bool { return strings.HasSuffix(r.Path, "/environments") }, Nth: 2, Status: 403})
	s.want(standin.ReadOnly, blocked("environments environments.prod.reviewers environments.prod.eu.reviewers environments.prod.eu.admins-can-bypass")...)
}

func TestForkRunsOfAPrivateRepository(t *testing.T) {
	s := newSite(t).declare("actions: {fork-approval: forks-never-run}")
	s.want(standin.Person)
	s.Configure(func(s *settings) { s.Admin.PrivateForkRuns = true })
	s.want(standin.Person, "DIFFERS actions.fork-approval nobody")
	s.Configure(func(s *settings) { s.Admin.PrivateForkApproval = true })
	s.want(standin.Person, "DIFFERS actions.fork-approval users-without-write-access")
}

func TestOnlyWhatIsDeclaredIsAskedFor(t *testing.T) {
	s := newSite(t).declare("\ufeffvisibility: Private\r\n\r\nwebhooks:\r\n")
	s.want(standin.Person)
	if requests := s.Requests(); len(requests) != 2 {
		t.Errorf("requests: %v", requests)
	}
}

func TestNoFaultTurnsGreen(t *testing.T) {
	s := newSite(t, hardened).declare(example(t))
	s.want(standin.Person)
	for _, request := range s.Requests() {
		same := func(r standin.Request) bool { return r.Path == request.Path }
		// Waits this long are not sat out, so the run ends at once.
		for _, fault := range []standin.Fault{{Status: 503, Header: http.Header{"Retry-After": {"3600"}}}, standin.PrimaryLimit(403, time.Hour), standin.SecondaryLimit(429, time.Hour)} {
			fault.Match = same
			s.Fail(fault)
			s.run(standin.Person).Want(3, "cannot read the settings")
		}
		for _, body := range []string{"", "{}", "<html>Sign in</html>"} {
			s.Intercept(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
				if r.URL.Path == request.Path {
					_, _ = w.Write([]byte(body))
					return
				}
				next.ServeHTTP(w, r)
			})
			if result := s.run(standin.Person); result.Status != 1 && result.Status != 3 {
				t.Errorf("%q for %s: status %d\n%s", body, request, result.Status, result.Output())
			}
		}
		s.Intercept(nil)
	}
}

func TestAnAPIThatCannotBeAskedExits3(t *testing.T) {
	s := newSite(t).declare("visibility: private")
	s.run(standin.Stranger).Want(3, "Bad credentials", "GITHUB_TOKEN")
	s.run(standin.Person, "--repository", "acme/other").Want(3, "cannot read acme/other")
	s.Close()
	s.run(standin.Person).Want(3, "cannot read the settings")
}

func TestBadUsageExits2BeforeAnyRequest(t *testing.T) {
	s := newSite(t)
	s.run(standin.Person).Want(2, "audit controls --init")
	for text, phrases := range map[string][]string{
		"visibility: public\nmerge:\n  sqash: true":     {"controls.yml:3", `unknown key "sqash"`, "merge-commit, squash, rebase"},
		"topics: []\ntopics: [a]":                       {"controls.yml:2", "duplicate key"},
		"\nvisibility: open":                            {"controls.yml:2", "public, private, internal"},
		"default-branch: {reviews: two}":                {"controls.yml:1", "whole number"},
		"security:\n  push-protection:":                 {"controls.yml:2", "missing"},
		"webhooks: [{events: [push]}]":                  {"webhook 1 has no origin"},
		"security:":                                     {"declares nothing"},
		"# nothing":                                     {"is empty"},
		"topics: [" + strings.Repeat("a,", 1<<17) + "]": {"larger than 256 KiB"},
	} {
		s.declare(text).run(standin.Person).Want(2, phrases...)
	}
	s.declare("visibility: public")
	binaries.Audit(t, s.work.Dir, nil, "controls").Want(2, "--repository")
	binaries.Audit(t, s.work.Dir, append(s.Env(), "GITHUB_API_URL="+s.URL()+"/api/v1"), "controls").Want(2, "Gitea")
	if requests := s.Requests(); len(requests) > 0 {
		t.Errorf("requests: %v", requests)
	}
}

func TestTheManualsTable(t *testing.T) {
	s := newSite(t, hardened).declare(`
visibility: public
security: {secret-scanning: true, push-protection: true}
default-branch: {pull-request: true, reviews: 2, required-checks: [lint, "test (linux, 1.26)"]}`)
	golden.Section(t, testrig.Root()+"/docs/controls.md", "table", "```text\n"+s.run(standin.ReadOnly).Want(1).Stdout+"```\n")
}

func TestNamesFromGitHubStayText(t *testing.T) {
	const name = "a\n::warning::b ##[error]c | `d`"
	s := newSite(t, func(s *settings) {
		s.Rulesets = []standin.Ruleset{{Branches: "main", Rules: []standin.Rule{checkRule(name)}}}
	})
	s.declare("default-branch: {required-checks: []}")
	file := filepath.Join(t.TempDir(), "summary")
	result := binaries.Audit(t, s.work.Dir, append(s.Env(), "GITHUB_ACTIONS=true", "GITHUB_STEP_SUMMARY="+file), "controls").Want(1, "warning")
	if strings.Contains(result.Output(), "\n::warning") || strings.Contains(result.Output(), "##[") {
		t.Errorf("a workflow command got through:\n%s", result.Output())
	}
	summary, err := os.ReadFile(file)
	_, row, _ := strings.Cut(strings.TrimSpace(string(summary)), "\n| DIFFERS ")
	if err != nil || strings.Contains(row, "\n") || strings.Count(row, "|")-strings.Count(row, `\|`) != 4 {
		t.Errorf("%v; the summary's row is broken:\n%s", err, summary)
	}
}
