package worktree

import (
	"os"
	"path/filepath"
	"strings"
)

// Relocation turns paths into a checkout into paths into its view. Both are absolute, with links resolved.
type Relocation struct{ From, To string }

// Inside returns the path from the checkout's root to a file, if it is in the
// checkout or a link leads there, as the one that npm link makes does.
func (r Relocation) Inside(file string) (path string, inside bool) {
	resolved, _ := filepath.EvalSymlinks(file) // a file that does not exist can be inside too
	for _, candidate := range []string{file, resolved} {
		if path, err := filepath.Rel(r.From, candidate); err == nil && filepath.IsLocal(path) {
			return path, true
		}
	}
	return "", false
}

// File relocates one absolute path.
func (r Relocation) File(file string) string {
	if path, inside := r.Inside(file); inside {
		return filepath.Join(r.To, path)
	}
	return file
}

// InText relocates each absolute path in a script, an argument or a variable.
func (r Relocation) InText(text string) string {
	text = replacePath(text, r.From, r.To)
	if filepath.Separator == '\\' { // scripts also spell a Windows path in these ways
		for _, separator := range []string{`\\`, "/"} {
			text = replacePath(text, strings.ReplaceAll(r.From, `\`, separator), strings.ReplaceAll(r.To, `\`, separator))
		}
	}
	return text
}

// replacePath leaves alone a longer path of which from is only a part.
func replacePath(text, from, to string) string {
	const before, after = " \t\r\n\"'=:;,!([", " \t\r\n\"':;,)]/\\"
	parts := strings.Split(text, from)
	var result strings.Builder
	result.WriteString(parts[0])
	for _, next := range parts[1:] {
		previous := strings.TrimSuffix(result.String(), "//") // as in file:///
		starts := previous == "" || strings.Contains(before, previous[len(previous)-1:])
		ends := next == "" || strings.Contains(after, next[:1])
		if starts && ends {
			result.WriteString(to)
		} else {
			result.WriteString(from)
		}
		result.WriteString(next)
	}
	return result.String()
}

// link makes, at a path in the view, the link that the checkout has there.
// Where that one leads into the checkout, this one leads into the view.
func (r Relocation) link(path, target string) error {
	target = filepath.FromSlash(target)
	if !filepath.IsAbs(target) {
		reached := filepath.Join(filepath.Dir(path), target)
		if filepath.IsLocal(reached) {
			return os.Symlink(target, filepath.Join(r.To, path))
		}
		target = filepath.Join(r.From, reached)
	}
	return os.Symlink(r.File(target), filepath.Join(r.To, path))
}
