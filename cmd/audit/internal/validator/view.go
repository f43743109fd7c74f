package validator

import (
	"context"
	_ "embed" // for sitecustomize.py
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/airlock/airlock/cmd/audit/internal/worktree"
	"github.com/airlock/airlock/internal/change"
	"github.com/airlock/airlock/internal/policy"
)

//go:embed sitecustomize.py
var siteCustomize []byte

// runInView runs a process in a view of the base that is made for it alone.
// Without a checkout there is no base, and the view is empty.
func (job Job) runInView(ctx context.Context, p process, installed policy.Patterns) (*failure, error) {
	p.dir = filepath.Join(p.scratch, "view")
	if job.Base != nil {
		p.dir = filepath.Join(p.dir, filepath.Base(job.Dir)) // some tools name a project after its folder
	}
	if err := os.MkdirAll(p.dir, 0o700); err != nil {
		return nil, err
	}
	defer removeInParallel(p.dir)
	if job.Base != nil {
		if err := job.moveToView(ctx, &p, installed); err != nil {
			return nil, fmt.Errorf("making a view of the base: %w", err)
		}
	}
	failure, err := p.run(ctx, job.Secrets)
	if failure != nil {
		failure.output = worktree.Relocation{From: p.dir, To: "."}.InText(failure.output)
	}
	return failure, err
}

// moveToView fills the process's folder, and leads its paths there.
func (job Job) moveToView(ctx context.Context, p *process, installed policy.Patterns) error {
	move := worktree.Relocation{From: job.Checkout.Root(), To: p.dir}
	if _, inside := move.Inside(p.dir); inside {
		return fmt.Errorf("the temporary folder %s is inside the checkout, where tools would find the agent's files; set TMPDIR to one outside", os.TempDir())
	}
	named := namedPaths(*p, move)
	changed := map[string]bool{}
	for _, f := range job.files() {
		changed[f.Path] = true
	}
	err := job.Checkout.WriteView(ctx, job.Base.Commit, worktree.View{
		Relocation: move,
		AgentBegan: job.AgentBegan,
		Changed:    func(path string) bool { return changed[path] },
		Installed:  func(path string) bool { return isInstalled(path, named, installed) },
	})
	if err != nil {
		return err
	}
	relocate(p, move)
	return redirectPython(p, move)
}

// relocate leads a process's arguments, variables and program from the checkout to the view.
func relocate(p *process, move worktree.Relocation) {
	for i := range p.argv {
		p.argv[i] = move.InText(p.argv[i])
	}
	for i, variable := range p.env {
		p.env[i] = move.InText(variable)
		if search, isPath := strings.CutPrefix(variable, "PATH="); isPath {
			dirs := filepath.SplitList(search)
			for j := range dirs {
				dirs[j] = move.File(dirs[j])
			}
			p.env[i] = "PATH=" + strings.Join(dirs, string(filepath.ListSeparator))
		}
	}
	if program, err := p.findProgram(); err == nil { // running it reports the error
		p.argv[0] = move.File(program)
	}
}

// isInstalled reports whether an untracked file or folder is, or holds, what a validator names or lists as installed.
func isInstalled(path string, named []string, installed policy.Patterns) bool {
	holds := func(name string) bool { return strings.HasPrefix(name+"/", path+"/") }
	isListed := func(p policy.Pattern) bool {
		return holds(p.Glob()) || doublestar.MatchUnvalidated(strings.TrimSuffix(p.Glob(), "/**"), path)
	}
	return slices.ContainsFunc(named, holds) || slices.ContainsFunc(installed, isListed) || installed.Covers(path)
}

// namedPaths returns the checkout's files that a command or its PATH spells
// out. A word needs a slash to count: in "make check", check is no file.
func namedPaths(p process, move worktree.Relocation) (paths []string) {
	search, _ := lookup(p.env, "PATH")
	words := strings.FieldsFunc(strings.Join(p.argv, " "), func(r rune) bool { return strings.ContainsRune(" \t\n\"'=;&|()", r) })
	for _, word := range slices.Concat(p.argv, words, filepath.SplitList(search)) {
		if filepath.Base(word) == word {
			continue
		}
		if !filepath.IsAbs(word) {
			word = filepath.Join(move.From, word)
		}
		if path, inside := move.Inside(word); inside && isPresent(word) {
			paths = append(paths, filepath.ToSlash(path))
		}
	}
	return paths
}

func isPresent(file string) bool {
	_, err := os.Lstat(file)
	_, programErr := exec.LookPath(file) // Windows adds .exe
	return err == nil || programErr == nil
}

// redirectPython has every Python that the process starts load sitecustomize.py.
func redirectPython(p *process, move worktree.Relocation) error {
	folder := filepath.Join(p.scratch, "python")
	if err := os.Mkdir(folder, 0o700); err != nil {
		return err
	}
	search := folder
	if own, _ := lookup(p.env, "PYTHONPATH"); own != "" {
		search += string(filepath.ListSeparator) + own
	}
	p.env = append(p.env, "PYTHONPATH="+search, "AIRLOCK_CHECKOUT="+move.From, "AIRLOCK_VIEW="+move.To)
	return os.WriteFile(filepath.Join(folder, "sitecustomize.py"), siteCustomize, 0o600)
}

// removeInParallel empties a large folder on all cores.
func removeInParallel(dir string) {
	entries, _ := os.ReadDir(dir) // what is left goes with the scratch folder
	change.ForEach(len(entries), func(i int) { _ = os.RemoveAll(filepath.Join(dir, entries[i].Name())) })
}
