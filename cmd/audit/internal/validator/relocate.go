package validator

import (
	_ "embed" // for sitecustomize.py
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/airlock/airlock/cmd/audit/internal/worktree"
)

//go:embed sitecustomize.py
var siteCustomize []byte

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
