package scaffold

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path"
	"regexp"
	"runtime/debug"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json"

	"github.com/airlock/airlock/internal/cli/plainfile"
	"github.com/airlock/airlock/internal/policy"
	"github.com/airlock/airlock/internal/report"
)

// Action is the revision of Airlock that a workflow uses.
type Action struct{ Repository, Commit string }

// Placeholder stands for a commit that is not known.
const Placeholder = "0000000000000000000000000000000000000000"

// BuiltAction returns the repository and commit from which a program was built.
func BuiltAction(build *debug.BuildInfo) Action {
	a := Action{Repository: "OWNER/airlock", Commit: Placeholder}
	if build == nil {
		return a
	}
	if parts := strings.Split(build.Main.Path, "/"); len(parts) >= 3 {
		a.Repository = parts[1] + "/" + parts[2]
	}
	for _, setting := range build.Settings {
		if setting.Key == "vcs.revision" && len(setting.Value) == len(Placeholder) {
			a.Commit = setting.Value
		}
	}
	return a
}

// ParseAction reads OWNER/REPO@SHA.
func ParseAction(text string) (Action, error) {
	parts := regexp.MustCompile(`^(\w[\w.-]*/[\w.-]+)@([0-9a-fA-F]{40})$`).FindStringSubmatch(text)
	if parts == nil {
		return Action{}, errors.New("write it as OWNER/REPO@SHA, with all 40 digits of a commit; a tag can be moved")
	}
	return Action{parts[1], strings.ToLower(parts[2])}, nil
}

// Setup is the choices from which a policy and a workflow are written.
type Setup struct {
	Agent  Agent
	Name   string   // "" for a repository's one agent
	Paths  []string // globs from the root
	Action Action
}

// File is a file to write, by its path from the root.
type File struct{ Path, Text string }

// folder is where the workflow keeps the agent's contract and report.
const folder = ".airlock"

// Files returns the policy and the workflow.
func (s Setup) Files() ([]File, error) {
	if len(s.Paths) == 0 {
		return nil, report.Usagef("name the paths that the agent may change, as in: audit init 'docs/**' README.md")
	}
	for _, glob := range s.Paths {
		if err := new(policy.Pattern).UnmarshalText([]byte(glob)); err != nil {
			return nil, report.Usagef("%w", err)
		} else if !utf8.ValidString(glob) {
			return nil, report.Usagef("%q is not UTF-8", glob)
		}
	}
	name, policyPath, policyFlag := cmp.Or(s.Name, "airlock"), policy.DefaultPath, ""
	if !regexp.MustCompile(`^[A-Za-z0-9][\w-]{0,63}$`).MatchString(name) {
		return nil, report.Usagef("the name %q goes into file and branch names; use at most 64 letters, digits, - and _", name)
	}
	if s.Name != "" {
		policyPath = ".github/airlock/" + name + ".yml"
		policyFlag = " --policy " + policyPath
	}
	workflowPath, proposals := ".github/workflows/"+name+".yml", folder+"/proposals.jsonl"
	values := map[string]any{
		"Name": name, "Agent": s.Agent, "Secret": s.Agent.Secret(), "Action": s.Action, "Paths": s.Paths,
		"Policy": policyPath, "PolicyFlag": policyFlag, "Workflow": workflowPath, "Branch": "airlock/" + cmp.Or(s.Name, "agent"),
		"Folder": folder, "Contract": folder + "/contract.md", "Proposals": proposals,
	}
	policyText, err := render("policy.yml", values)
	if err != nil {
		return nil, err
	}
	p, err := policy.Parse(policyPath, []byte(policyText))
	if err != nil {
		return nil, err
	}
	tools := Contract{p, s.Agent, proposals}.Tools()
	toolsJSON, err := json.Marshal(tools)
	if err != nil {
		return nil, err
	}
	values["Tools"], values["ToolsJSON"] = strings.Join(tools, ","), string(toolsJSON)
	workflowText, err := render("workflow.yml", values)
	return []File{{policyPath, policyText}, {workflowPath, workflowText}}, err
}

// Init writes a setup's files below a repository's root: all of them, or none.
func Init(dir string, s Setup) ([]File, error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, report.Usagef("%w", err)
	}
	defer root.Close()

	globs := make([]string, len(s.Paths))
	for i, glob := range s.Paths {
		// To a policy a folder's bare name is a file.
		if info, err := root.Stat(glob); err == nil && info.IsDir() {
			glob = path.Join(glob, "**")
		}
		globs[i] = glob
	}
	s.Paths = globs
	files, err := s.Files()
	if err != nil {
		return nil, err
	}
	for _, f := range files {
		if _, err := root.Lstat(f.Path); err == nil {
			return nil, report.Usagef("%s exists, so nothing was written; give this agent its own --name, or move that file", f.Path)
		}
	}
	for i, f := range files {
		if err := plainfile.Create(root, f.Path, []byte(f.Text)); err != nil {
			for _, written := range files[:i] {
				err = errors.Join(err, root.Remove(written.Path))
			}
			return nil, fmt.Errorf("nothing was written: %w", err)
		}
	}
	return files, nil
}
