package actions

import (
	"cmp"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v4"

	"github.com/airlock/airlock/internal/policy"
	"github.com/airlock/airlock/internal/testrig"
	"github.com/airlock/airlock/internal/testrig/golden"
)

const (
	repository       = "airlock/airlock"
	auditAction      = "action.yml"
	publishAction    = "publish/action.yml"
	reusableWorkflow = ".github/workflows/publish.yml"
)

type parameter struct{ Description, Default string }

type signature struct{ Inputs, Secrets, Outputs map[string]parameter }

type step struct {
	ID, Uses, Run string
	Env, With     map[string]string
}

type job struct {
	Uses                       string
	Permissions, Outputs, With map[string]string
	Steps                      []step
}

// definition is an action or a workflow.
type definition struct {
	Action signature `yaml:",inline"`
	Runs   job
	On     struct {
		Call signature `yaml:"workflow_call"`
	}
	Jobs map[string]job
}

func readFile(t testing.TB, elements ...string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(elements...))
	check(t, err)
	return string(data)
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func load(t *testing.T, file string) (d definition) {
	t.Helper()
	check(t, yaml.Unmarshal([]byte(readFile(t, testrig.Root(), file)), &d))
	return d
}

func (d definition) steps() []step {
	steps := d.Runs.Steps
	for _, j := range d.Jobs {
		steps = append(steps, j.Steps...)
	}
	return steps
}

// Each table leaves out the rows that an earlier one has, and names them.
func TestDocsListEveryInputAndOutput(t *testing.T) {
	var text strings.Builder
	listed := map[string]bool{}
	table := func(kind string, parameters map[string]parameter) {
		var rows, repeated []string
		for _, name := range slices.Sorted(maps.Keys(parameters)) {
			meaning := parameters[name].Description
			if initial := parameters[name].Default; initial != "" {
				meaning += " Default `" + strings.Trim(initial, "${ }") + "`."
			}
			row := fmt.Sprintf("| `%s` | %s |\n", name, meaning)
			if listed[kind+row] {
				repeated = append(repeated, "`"+name+"`")
			} else {
				rows = append(rows, row)
			}
			listed[kind+row] = true
		}
		if len(rows) > 0 {
			fmt.Fprintf(&text, "| %s | Meaning |\n|---|---|\n%s\n", kind, strings.Join(rows, ""))
		}
		if len(repeated) > 0 {
			fmt.Fprintf(&text, "Also, as above: %s.\n\n", strings.Join(repeated, ", "))
		}
	}
	section := func(heading, uses string, s signature) {
		fmt.Fprintf(&text, "### %s\n\n`%s`\n\n", heading, uses)
		table("Input", s.Inputs)
		table("Secret", s.Secrets)
		table("Output", s.Outputs)
	}
	section("The audit action", repository, load(t, auditAction).Action)
	section("The publish action", repository+"/publish", load(t, publishAction).Action)
	section("The reusable workflow", repository+"/"+reusableWorkflow, load(t, reusableWorkflow).On.Call)
	golden.Section(t, filepath.Join(testrig.Root(), "docs/actions.md"), "inputs and outputs", text.String())
}

func TestExamplePoliciesLoad(t *testing.T) {
	for _, name := range []string{"prices", "triage", "review"} {
		read := func(path string) ([]byte, error) {
			return os.ReadFile(filepath.Join(testrig.Root(), "examples", name, path))
		}
		if _, err := policy.Load(read, ".github/airlock/"+name+".yml", "the example"); err != nil {
			t.Error(err)
		}
	}
}

// The runner only warns of an input that an action lacks, and gives an unknown output as empty.
func TestEverySampleNamesRealInputsAndOutputs(t *testing.T) {
	root := os.DirFS(testrig.Root())
	var samples []string
	for _, pattern := range []string{"README.md", "docs/*.md", "examples/*/.github/workflows/*.yml"} {
		files, err := fs.Glob(root, pattern)
		check(t, err)
		for _, file := range files {
			text := readFile(t, testrig.Root(), file)
			if filepath.Ext(file) == ".yml" {
				samples = append(samples, text)
			}
			for _, block := range regexp.MustCompile("(?s)```yaml\n(.*?)```").FindAllStringSubmatch(text, -1) {
				samples = append(samples, block[1])
			}
		}
	}
	binaries, err := testrig.Build(t.TempDir())
	check(t, err)
	fresh := t.TempDir()
	binaries.Audit(t, fresh, nil, "init", "--action", repository+"@"+strings.Repeat("1", 40), "a").Want(0)
	samples = append(samples, readFile(t, fresh, ".github/workflows/airlock.yml"))

	signatures := map[string]signature{
		repository:                          load(t, auditAction).Action,
		repository + "/publish":             load(t, publishAction).Action,
		repository + "/" + reusableWorkflow: load(t, reusableWorkflow).On.Call,
	}
	uses := 0
	for _, sample := range samples {
		if !strings.Contains(sample, "uses: "+repository) {
			continue
		}
		var parsed any
		check(t, yaml.Unmarshal([]byte(sample), &parsed))
		for _, use := range usesIn(parsed) {
			name, _, _ := strings.Cut(use["uses"].(string), "@")
			if s, ours := signatures[name]; ours {
				uses++
				wantKnown(t, name, use["with"], s.Inputs)
				wantKnown(t, name, use["secrets"], s.Secrets)
			}
		}
		for _, output := range regexp.MustCompile(`steps\.audit\.outputs\.([\w-]+)`).FindAllStringSubmatch(sample, -1) {
			wantKnown(t, repository, map[string]any{output[1]: nil}, signatures[repository].Outputs)
		}
	}
	if uses == 0 {
		t.Error("no sample uses " + repository)
	}
}

// usesIn returns the steps and jobs with uses, at any depth.
func usesIn(value any) (found []map[string]any) {
	children, _ := value.([]any)
	if mapping, ok := value.(map[string]any); ok {
		if mapping["uses"] != nil {
			return append(found, mapping)
		}
		children = slices.Collect(maps.Values(mapping))
	}
	for _, child := range children {
		found = append(found, usesIn(child)...)
	}
	return found
}

func wantKnown(t *testing.T, action string, given any, known map[string]parameter) {
	t.Helper()
	names, _ := given.(map[string]any)
	for name := range names {
		if _, ok := known[name]; !ok {
			t.Errorf("%s has no %s", action, name)
		}
	}
}

func TestEveryInputIsUsed(t *testing.T) {
	for _, file := range []string{auditAction, publishAction, reusableWorkflow} {
		d, text := load(t, file), readFile(t, testrig.Root(), file)
		for _, inputs := range []map[string]parameter{d.Action.Inputs, d.On.Call.Inputs} {
			for name := range inputs {
				if !regexp.MustCompile(`inputs\.` + name + `[^\w-]`).MatchString(text) {
					t.Errorf("%s never uses its input %s", file, name)
				}
			}
		}
	}
}

func TestStepsTakeNoExpressionCacheOrOwner(t *testing.T) {
	allowed := regexp.MustCompile(`^(\./airlock(/publish)?|actions/(checkout|(up|down)load-artifact|create-github-app-token|attest-build-provenance)@[0-9a-f]{40}|)$`)
	for _, file := range []string{auditAction, publishAction, reusableWorkflow, ".github/workflows/release.yml"} {
		for _, s := range load(t, file).steps() {
			if strings.Contains(s.Run, "${{") {
				t.Errorf("%s puts an expression in a script: %s", file, s.Run)
			}
			if !allowed.MatchString(s.Uses) {
				t.Errorf("%s uses %s, which is not known to be pinned and to restore no cache", file, s.Uses)
			}
		}
	}
}

var credential = regexp.MustCompile(`secrets\.|inputs\.(token|secrets)|github\.token|outputs\.token`)

func (s step) holdsCredential() bool {
	return credential.MatchString(fmt.Sprint(s.Env, s.With))
}

func TestTheStepThatInstallsHoldsNoCredential(t *testing.T) {
	for _, file := range []string{auditAction, publishAction} {
		if s := load(t, file).Runs.Steps[0]; s.ID != "install" || s.holdsCredential() {
			t.Errorf("%s should start by installing, with no credential: %+v", file, s)
		}
	}
}

// act enforces neither permissions nor which step sees a secret.
func TestReusableWorkflowKeepsItsJobsApart(t *testing.T) {
	jobs := load(t, reusableWorkflow).Jobs
	var holders []string
	for name, j := range jobs {
		if name != "publish" && (j.Permissions == nil || slices.Contains(slices.Collect(maps.Values(j.Permissions)), "write")) {
			t.Errorf("%s is not read-only: %v", name, j.Permissions)
		}
		for _, s := range j.Steps {
			if s.With["token"] == "${{ secrets.read-token || github.token }}" {
				delete(s.With, "token")
			}
			if s.holdsCredential() {
				holders = append(holders, name+"."+cmp.Or(s.ID, s.Uses))
			}
			if strings.HasPrefix(s.Uses, "actions/checkout@") && s.With["path"] != "airlock" {
				t.Errorf("%s checks out the caller's code", name)
			}
			const vouched = "${{ needs.verify.result == 'success' && inputs.digest || '' }}"
			if s.Uses == "./airlock/publish" && s.With["verified"] != vouched {
				t.Errorf("%s passes verified: %s", name, s.With["verified"])
			}
			if strings.HasPrefix(s.Uses, "./airlock") && s.With["digest"] != "${{ inputs.digest }}" {
				t.Errorf("%s passes digest: %s", name, s.With["digest"])
			}
		}
	}
	if want := []string{"publish.app", "publish.publish"}; !slices.Equal(holders, want) {
		t.Errorf("the steps with a credential are %v, want %v", holders, want)
	}
	if outputs := slices.Collect(maps.Keys(jobs["verify"].Outputs)); !slices.Equal(outputs, []string{"refused-rules"}) {
		t.Errorf("verify runs the repository's code, so only the status may rest on its outputs, which are %v", outputs)
	}
}
