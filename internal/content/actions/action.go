package actions

import (
	"path"
	"strings"
)

// An Action is what uses names.
type Action struct {
	Name  string // owner/repository/folder in lower case, or a local path
	Ref   string
	local bool
}

func parseAction(uses string) Action {
	uses = strings.ToLower(strings.ReplaceAll(uses, `\`, "/"))
	if uses == "" {
		return Action{}
	}
	if uses == "." || strings.HasPrefix(uses, "./") || strings.HasPrefix(uses, "$/") {
		return Action{Name: path.Clean("./" + uses[1:]), local: true}
	}
	name, ref, _ := strings.Cut(uses, "@")
	// Gitea takes a whole URL.
	if scheme, address, ok := strings.Cut(name, "://"); ok && scheme != "docker" {
		_, name, _ = strings.Cut(address, "/")
	}
	return Action{Name: strings.Trim(path.Clean(name), "/"), Ref: ref}
}

// Repository returns the action's repository without its owner, so that a fork is known too.
func (a Action) Repository() string {
	_, rest, _ := strings.Cut(a.Name, "/")
	name, _, _ := strings.Cut(rest, "/")
	return strings.TrimSuffix(name, ".git")
}

// Pinned reports whether only a change to this repository can change what runs.
func (a Action) Pinned() bool {
	digits, size := a.Ref, 40
	if strings.HasPrefix(a.Name, "docker:") {
		digits, size = strings.TrimPrefix(a.Ref, "sha256:"), 64
	}
	return a.Name == "" || a.local || len(digits) == size && strings.Trim(digits, "0123456789abcdef") == ""
}
