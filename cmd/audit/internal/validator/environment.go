package validator

import (
	"cmp"
	"fmt"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/airlock/airlock/internal/policy"
)

const onWindows = runtime.GOOS == "windows"

// environment picks a command's variables from audit's own.
func environment(own []string, named []policy.EnvName, home, tmp string) ([]string, error) {
	if onWindows { // few programs start without these
		named = slices.Concat(named, []policy.EnvName{"SystemRoot", "SystemDrive", "ComSpec", "PATHEXT"})
	}
	var env []string
	token, _ := lookup(own, "GITHUB_TOKEN")
	for _, name := range named {
		value, set := lookup(own, string(name))
		if token != "" && value == token {
			return nil, fmt.Errorf("%w: %s holds the forge's token, which no command gets; remove it from env", policy.ErrInvalid, name)
		}
		if set && !sameName(string(name), "PATH") {
			env = append(env, string(name)+"="+value)
		}
	}

	// A relative entry, the empty one included, would find the agent's files.
	search, _ := lookup(own, "PATH")
	dirs := slices.DeleteFunc(filepath.SplitList(search), func(dir string) bool { return !filepath.IsAbs(dir) })
	if len(dirs) > 0 {
		env = append(env, "PATH="+strings.Join(dirs, string(filepath.ListSeparator)))
	}
	language, _ := lookup(own, "LANG")
	env = append(env, "LANG="+cmp.Or(language, "C.UTF-8"), "HOME="+home, "TMPDIR="+tmp)
	if onWindows {
		env = append(env, "USERPROFILE="+home, "TEMP="+tmp, "TMP="+tmp, "NoDefaultCurrentDirectoryInExePath=1",
			"APPDATA="+filepath.Join(home, "AppData", "Roaming"), "LOCALAPPDATA="+filepath.Join(home, "AppData", "Local"))
	}
	return env, nil
}

// lookup returns a variable's last value.
func lookup(env []string, name string) (value string, set bool) {
	for _, variable := range slices.Backward(env) {
		if key, value, _ := strings.Cut(variable, "="); key != "" && sameName(key, name) {
			return value, true
		}
	}
	return "", false
}

func sameName(a, b string) bool { return a == b || onWindows && strings.EqualFold(a, b) }
