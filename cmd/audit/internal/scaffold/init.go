package scaffold

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path"
	"regexp"
	"unicode/utf8"

	"github.com/airlock/airlock/internal/cli/plainfile"
	"github.com/airlock/airlock/internal/policy"
	"github.com/airlock/airlock/internal/report"
)

// Setup is the choices from which a policy and a workflow are written.
type Setup struct {
	Job    Job
	Agent  Agent
	Name   string   // "" for the job's usual name
	Paths  []string // globs from the root
	Action Action
}

// File is a file to write, by its path from the root.
type File struct{ Path, Text string }

// templateData is a set-up and the names that follow from it.
type templateData struct {
	Setup
	Policy, Workflow, Branch, Secret, Placeholder string
}

func (s Setup) templateData() templateData {
	d := templateData{Setup: s, Secret: s.Agent.Secret(), Placeholder: Placeholder}
	if s.Name == "" && s.Job == Change {
		d.Name, d.Policy, d.Branch = "airlock", policy.DefaultPath, "airlock/agent"
	} else {
		d.Name = cmp.Or(s.Name, string(s.Job))
		d.Policy, d.Branch = ".github/airlock/"+d.Name+".yml", "airlock/"+d.Name
	}
	d.Workflow = ".github/workflows/" + d.Name + ".yml"
	return d
}

func (s Setup) check() error {
	switch {
	case s.Job.ChangesFiles() && len(s.Paths) == 0:
		return report.Usagef("name the paths that the agent may change, as in: audit init --job %s 'docs/**' README.md", s.Job)
	case !s.Job.ChangesFiles() && len(s.Paths) > 0:
		return report.Usagef("the job %s changes no files, so it takes no paths", s.Job)
	case !regexp.MustCompile(`^(?:[A-Za-z0-9][\w-]{0,63})?$`).MatchString(s.Name):
		return report.Usagef("the name %q goes into file and branch names; use at most 64 letters, digits, - and _", s.Name)
	}
	for _, glob := range s.Paths {
		if err := new(policy.Pattern).UnmarshalText([]byte(glob)); err != nil {
			return report.Usagef("%w", err)
		}
		if !utf8.ValidString(glob) {
			return report.Usagef("%q is not UTF-8", glob)
		}
	}
	return nil
}

// Files returns the policy and the workflow.
func (s Setup) Files() ([]File, error) {
	if err := s.check(); err != nil {
		return nil, err
	}
	data := s.templateData()
	policyText, err := render("policy.yml", data)
	if err != nil {
		return nil, err
	}
	if _, err := policy.Parse(data.Policy, []byte(policyText)); err != nil {
		return nil, err
	}
	workflowText, err := render("workflow.yml", data)
	return []File{{data.Policy, policyText}, {data.Workflow, workflowText}}, err
}

// NextSteps says what is left for a person to do once the files are written.
func (s Setup) NextSteps() (string, error) { return render("next.txt", s.templateData()) }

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
