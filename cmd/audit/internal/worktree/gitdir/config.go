package gitdir

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"strings"
)

// maxIncludes bounds the files that one configuration file brings in.
const maxIncludes = 32

// Config maps keys such as "core.autocrlf", in lower case but for a
// subsection, to their last values. No GIT_* variable has a say in it.
type Config map[string]string

// Bool reads a switch.
func (c Config) Bool(key string, otherwise bool) bool {
	value, ok := c[key]
	switch strings.ToLower(value) {
	case "true", "yes", "on", "1":
		return true
	case "false", "no", "off", "0", "":
		return !ok && otherwise
	}
	return otherwise
}

// withUserConfig puts the machine's and the user's settings under a repository's.
func withUserConfig(own Config) Config {
	system := "/etc/gitconfig"
	if runtime.GOOS == "windows" {
		system = filepath.Join(os.Getenv("ProgramFiles"), "Git", "etc", "gitconfig")
	}
	all := Config{}
	for _, path := range []string{system, userFile("config"), expandHome("~/.gitconfig")} {
		all.load(path, 0)
	}
	maps.Copy(all, own)
	return all
}

func userFile(name string) string {
	return filepath.Join(cmp.Or(os.Getenv("XDG_CONFIG_HOME"), expandHome("~/.config")), "git", name)
}

func expandHome(path string) string {
	rest, ok := strings.CutPrefix(path, "~/")
	if !ok {
		return path
	}
	home, _ := os.UserHomeDir()
	return filepath.Join(cmp.Or(os.Getenv("HOME"), home, os.DevNull), rest)
}

// load reads a file and those that it includes. It takes and returns the count of includes so far.
func (c Config) load(path string, includes int) int {
	parseConfig(string(readHint(path)), func(key, value string) {
		c[key] = value
		if key == "include.path" && includes < maxIncludes {
			includes = c.load(resolvePath(filepath.Dir(path), expandHome(value)), includes+1)
		}
	})
	return includes
}

// parseConfig reports each setting, up to the first line that it cannot read.
func parseConfig(text string, set func(key, value string)) {
	const keyBytes = "-0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
	text = strings.ReplaceAll(strings.TrimPrefix(text, "\ufeff"), "\r\n", "\n")
	section := ""
	for {
		text = strings.TrimLeft(text, " \t\r\n")
		rest := strings.TrimLeft(text, keyBytes)
		switch name := text[:len(text)-len(rest)]; {
		case strings.HasPrefix(text, "#"), strings.HasPrefix(text, ";"):
			_, text, _ = strings.Cut(text, "\n")
		case strings.HasPrefix(text, "["):
			section, text = cutSection(text[1:])
		case name == "":
			return
		default:
			value := "true"
			if text = strings.TrimLeft(rest, " \t"); strings.HasPrefix(text, "=") {
				value, text = cutValue(text[1:])
			}
			set(section+"."+strings.ToLower(name), value)
		}
	}
}

// cutSection reads `name]` or `name "subsection"]`.
func cutSection(text string) (section, rest string) {
	const maxLength = 1024 // each key repeats it
	end := strings.IndexAny(text, `"]`)
	if end < 0 || end > maxLength {
		return "", ""
	}
	name := []byte(strings.ToLower(strings.TrimSpace(text[:end])))
	if text[end] == ']' {
		return string(name), text[end+1:]
	}
	name = append(name, '.')
	for i := end + 1; i < min(len(text)-1, maxLength); i++ {
		switch text[i] {
		case '"':
			return string(name), text[i+2:]
		case '\\':
			i++
		}
		name = append(name, text[i])
	}
	return "", ""
}

// cutValue reads up to the end of a line or a comment.
func cutValue(text string) (value, rest string) {
	var out []byte
	quoted, kept := false, 0 // kept leaves out white space at the end
	for i := 0; i < len(text); i++ {
		switch b := text[i]; {
		case b == '\n', !quoted && (b == '#' || b == ';'):
			return string(out[:kept]), text[i:]
		case !quoted && (b == ' ' || b == '\t'):
			if len(out) > 0 {
				out = append(out, b)
			}
			continue
		case b == '"':
			quoted = !quoted
		case b == '\\' && i+1 < len(text):
			i++
			if at := strings.IndexByte(`ntb\"`, text[i]); at >= 0 {
				out = append(out, "\n\t\b\\\""[at])
			}
		default:
			out = append(out, b)
		}
		kept = len(out)
	}
	return string(out[:kept]), ""
}
