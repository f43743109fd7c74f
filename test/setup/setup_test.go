package setup

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/airlock/airlock/internal/testrig"
	"github.com/airlock/airlock/internal/testrig/gitrepo"
)

var binaries testrig.Binaries

func TestMain(m *testing.M) { os.Exit(testrig.Main(m, &binaries)) }

const (
	action       = "acme/airlock@0123456789abcdef0123456789abcdef01234567"
	policyPath   = ".github/airlock.yml"
	workflowPath = ".github/workflows/airlock.yml"
)

var agents = []string{"claude", "codex", "gemini"}

type project struct {
	*gitrepo.Repo
	t *testing.T
}

// initialised returns a repository in which audit init has run.
func initialised(t *testing.T, args ...string) project {
	t.Helper()
	p := project{gitrepo.New(t, t.TempDir(), gitrepo.Files{"docs/a.md": "one\n", "src/a.c": "int a;\n"}), t}
	p.audit(append([]string{"init", "docs", "--action", action}, args...)...).Want(0, "wrote .github/", "Next:")
	return p
}

func (p project) audit(args ...string) testrig.Result {
	p.t.Helper()
	return binaries.Audit(p.t, p.Dir, nil, args...)
}

func (p project) read(name string) string {
	p.t.Helper()
	data, err := os.ReadFile(p.Path(name))
	if err != nil {
		p.t.Fatal(err)
	}
	return string(data)
}

func (p project) replace(name, from, to string) {
	p.t.Helper()
	if !strings.Contains(p.read(name), from) {
		p.t.Fatalf("%s lacks %q", name, from)
	}
	p.Write(gitrepo.Files{name: strings.Replace(p.read(name), from, to, 1)})
}

// eachSetup runs init for each job and agent, all in one repository, and returns the workflows' paths.
func eachSetup(t *testing.T) (project, []string) {
	t.Helper()
	p := project{gitrepo.New(t, t.TempDir(), gitrepo.Files{"docs/a.md": "one\n"}), t}
	var workflows []string
	for job, paths := range jobs {
		for _, agent := range agents {
			args := slices.Concat([]string{"init", "--job", job, "--agent", agent, "--name", job + "-" + agent, "--action", action}, paths)
			workflows = append(workflows, written(t, p.audit(args...))[1])
		}
	}
	return p, workflows
}

func TestEverySetupPassesAndHasNoScript(t *testing.T) {
	p, workflows := eachSetup(t)
	for _, workflow := range workflows {
		if out := p.audit("workflow", workflow).Want(0).Output(); out != "no problems\n" {
			t.Errorf("%s: %s", workflow, out)
		}
		if strings.Contains(p.read(workflow), " run:\n") || strings.Contains(p.read(workflow), "  run: ") {
			t.Errorf("%s has a script", workflow)
		}
	}
}

func TestThePolicyFromInitShipsAnEdit(t *testing.T) {
	for _, job := range []string{"change", "mention", "fix-ci"} {
		p := initialised(t, "--job", job, "--name", "docs")
		p.Commit("Set up the agent")
		p.Write(gitrepo.Files{"docs/a.md": "two\n"})
		r := p.audit("--policy", ".github/airlock/docs.yml", "--title", "Count to two", "--format", "json").Want(0).Report()
		if len(r.Files) != 1 || r.Files[0].Path != "docs/a.md" {
			t.Errorf("%s: %+v", job, r)
		}
		p.Write(gitrepo.Files{"src/a.c": "int b;\n"})
		p.audit("--policy", ".github/airlock/docs.yml", "--title", "Count to two").Want(1, "error[not-allowed] src/a.c")
	}
}

func TestInitSaysWhatIsLeftForEachJob(t *testing.T) {
	for job, step := range map[string]string{
		"change": "with dry-run", "mention": "write @codex", "review": "open a pull request", "triage": "labels", "fix-ci": "replace CI",
	} {
		args := slices.Concat([]string{"init", "--job", job, "--agent", "codex", "--action", action}, jobs[job])
		out := binaries.Audit(t, t.TempDir(), nil, args...).Want(0, "OPENAI_API_KEY", step).Stdout
		if opensPulls := job == "change" || job == "mention"; strings.Contains(out, "to create pull requests") != opensPulls {
			t.Errorf("%s: %s", job, out)
		}
	}
}

func TestInitSaysWhenItTakesANameForAFile(t *testing.T) {
	t.Parallel()
	p := initialised(t)
	out := p.audit("init", "--job", "mention", "lib", "src", "new/", "NEWS.md").Want(0, "lib does not exist, so it is allowed as one file")
	if strings.Count(out.Output(), "does not exist") != 1 {
		t.Error(out.Output())
	}
}

func TestAuditSaysHowToTryAPolicyThatIsNotCommitted(t *testing.T) {
	t.Parallel()
	initialised(t).audit().Want(2, "--policy-file "+policyPath)
}

func TestInitOverwritesNothing(t *testing.T) {
	p := initialised(t)
	p.Remove(policyPath)
	p.Commit("Keep the workflow alone")
	p.audit("init", "src", "--action", action).Want(2, workflowPath+" exists", "--name")
	if status := p.Git("status", "--porcelain"); status != "" {
		t.Errorf("init left %s", status)
	}
}

func TestInitWritesAtTheRootAndSaysWhenItKnowsNoCommit(t *testing.T) {
	p := initialised(t)
	binaries.Audit(t, p.Path("src"), nil, "init", "--name", "code", "src/*.c", "--action", "acme/airlock@"+strings.Repeat("0", 40)).Want(0, "cannot run yet", "40 zeros")
	p.audit("workflow", ".github/workflows/code.yml").Want(0, "notice[unpinned]", "placeholder")
}

func TestBadUsage(t *testing.T) {
	p := initialised(t)
	p.Write(gitrepo.Files{"bad.yml": "alow: [a]\n"})
	for command, phrase := range map[string]string{
		"init":                                           "name the paths",
		"init a --job other":                             "the jobs are change, mention",
		"init a --job review":                            "takes no paths",
		"init --job mention":                             "name the paths",
		"init a --agent other":                           "the agents are claude, codex and gemini",
		"init a --action acme/airlock@v1":                "40 digits",
		"init a --name ../x":                             "letters, digits",
		"init a --dir absent":                            "absent",
		"workflow":                                       "name the workflows",
		"workflow absent.yml":                            "absent.yml",
		"workflow .github/workflows":                     "not a plain file",
		"workflow --policy absent.yml " + workflowPath:   "no policy at absent.yml",
		"workflow --policy-file bad.yml " + workflowPath: `unknown key "alow"`,
		"workflow --policy bad.yml --policy-file bad.yml " + workflowPath: "not both",
		"prompt --policy absent.yml":                                      "audit init",
		"prompt --agent codex --tools":                                    "no list of tools",
	} {
		p.audit(strings.Fields(command)...).Want(2, phrase)
	}
}

func TestWorkflowReportsInEveryFormat(t *testing.T) {
	p := initialised(t)
	p.replace(workflowPath, "contents: read", "contents: write")
	line := slices.Index(strings.Split(p.read(workflowPath), "\n"), "      contents: write") + 1
	p.Write(gitrepo.Files{"broken.yml": "jobs: [\n"})

	p.audit("workflow", workflowPath, "broken.yml").Want(1, "error[permissions] "+workflowPath, "fix: make it read", "error[invalid-workflow] broken.yml", "refused: 2 problems")
	if r := p.audit("workflow", workflowPath, "--format", "json").Want(1).Report(); r.Verdict != "refused" || len(r.Findings) != 1 || r.Findings[0].Line != line {
		t.Errorf("want line %d: %+v", line, r)
	}
	var log struct {
		Runs []struct {
			Results []struct {
				RuleID    string
				Locations []struct {
					PhysicalLocation struct{ Region struct{ StartLine int } }
				}
			}
		}
	}
	out := p.audit("workflow", "./"+workflowPath, "--format", "sarif").Want(1, `"uri": "`+workflowPath).Stdout
	if err := json.Unmarshal([]byte(out), &log, json.MatchCaseInsensitiveNames(true)); err != nil {
		t.Fatal(err)
	}
	if result := log.Runs[0].Results[0]; result.RuleID != "permissions" || result.Locations[0].PhysicalLocation.Region.StartLine != line {
		t.Error(out)
	}
}

func TestWorkflowFindsItsPolicy(t *testing.T) {
	p := initialised(t, "--name", "docs")
	const workflow = ".github/workflows/docs.yml"
	p.replace(workflow, "${{ steps.prepare.outputs.tools }}", "Edit(./src/**)")
	p.Write(gitrepo.Files{"wide.yml": "allow: [src/]\n"})
	p.audit("workflow", workflow).Want(1, "error[edit-scope]", ".github/airlock/docs.yml does not allow")
	binaries.Audit(t, t.TempDir(), nil, "workflow", p.Path(workflow)).Want(1, "error[edit-scope]")
	p.audit("workflow", workflow, "--policy", "wide.yml").Want(0)
	binaries.Audit(t, p.Path("docs"), nil, "workflow", "../"+workflow, "--policy-file", "../wide.yml").Want(0)
	p.Remove(".github/airlock/docs.yml")
	p.audit("workflow", workflow).Want(0, "is not in the work tree")
}

func TestWorkflowSaysWhenItFoundNoAgent(t *testing.T) {
	p := initialised(t)
	p.Write(gitrepo.Files{".github/workflows/bot.yml": "on: push\njobs: {a: {steps: [{run: robot go}]}}\n"})
	p.audit("workflow", ".github/workflows/bot.yml").Want(0, "no agent step was found")
	p.replace(policyPath, "limits:", "agents: [robot]\nlimits:")
	p.audit("workflow", ".github/workflows/bot.yml").Want(1, "error[missing-audit]")
}

func TestExceptionsAreShownAndLoosenNothingElse(t *testing.T) {
	p := initialised(t)
	p.replace(workflowPath, "contents: read", "contents: read\n      id-token: write")
	p.audit("workflow", workflowPath).Want(1, "error[permissions]")
	p.replace(policyPath, "# self-improvement", "workflow-exceptions:\n"+
		"  - {file: "+workflowPath+", rule: permissions, reason: keyless model access}\n"+
		"  - {file: "+workflowPath+", rule: open-shell, reason: none}\n"+
		"  - {file: .github/workflows/gone.yml, rule: unpinned, reason: none}\nself-improvement")
	binaries.Audit(t, p.Path("docs"), nil, "workflow", "../"+workflowPath).
		Want(0, "notice[permissions]", "keyless model access", "open-shell for "+workflowPath+" matches nothing", "gone.yml matches nothing")

	p.Commit("Set up the agent")
	p.replace(workflowPath, `outputs.tools }}"`, `outputs.tools }},Bash"`)
	p.audit("workflow", workflowPath).Want(0, "notice[open-shell]")
	p.audit("--title", "Change "+workflowPath).Want(1, "error[workflow]", "the tool Bash is added")

	p.replace(policyPath, "rule: permissions", "rule: permision")
	p.audit("workflow", workflowPath).Want(1, "error[bad-exception] "+policyPath, `"permision"`)
}

func TestSelfImprovementThroughAudit(t *testing.T) {
	p := initialised(t)
	p.replace(policyPath, "# self-improvement", "self-improvement")
	p.Commit("Set up the agent")
	body := filepath.Join(t.TempDir(), "body.md")
	if err := os.WriteFile(body, []byte("I ran out of budget, so `"+workflowPath+"` now has more.\n"), 0o644); err != nil {
		t.Fatal(err)
	}
	p.replace(workflowPath, "--max-budget-usd 5", "--max-budget-usd 8")
	p.audit("--title", "Take a larger budget").Want(1, "error[workflow]", workflowPath)
	p.audit("--title", "Take a larger budget", "--body-file", body).Want(0, "accepted")
	p.replace(workflowPath, "${{ steps.prepare.outputs.tools }}", "Bash")
	p.audit("--title", "Take a larger budget", "--body-file", body).Want(1, "error[workflow]", "the tool Bash is added", "unresolved")
}

func TestTheProjectsOwnWorkflowsPass(t *testing.T) {
	var files []string
	for _, project := range []string{".", "examples/*"} {
		found, err := fs.Glob(os.DirFS(testrig.Root()), path.Join(project, ".github/workflows/*.yml"))
		if len(found) == 0 {
			t.Fatalf("%s has no workflows: %v", project, err)
		}
		files = append(files, found...)
	}
	if out := binaries.Audit(t, testrig.Root(), nil, append([]string{"workflow"}, files...)...).Want(0); out.Stderr != "" {
		t.Error(out.Stderr)
	}
}
