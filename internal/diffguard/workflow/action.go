package workflow

import (
	"path"
	"strings"
)

// An action is what uses names.
type action struct {
	name  string // owner/repository/folder in lower case, or a local path
	ref   string
	local bool
}

func parseAction(uses string) action {
	uses = strings.ToLower(strings.ReplaceAll(uses, `\`, "/"))
	if uses == "" {
		return action{}
	}
	if uses == "." || strings.HasPrefix(uses, "./") || strings.HasPrefix(uses, "$/") {
		return action{name: path.Clean("./" + uses[1:]), local: true}
	}
	name, ref, _ := strings.Cut(uses, "@")
	// Gitea takes a whole URL.
	if scheme, address, ok := strings.Cut(name, "://"); ok && scheme != "docker" {
		_, name, _ = strings.Cut(address, "/")
	}
	return action{name: strings.Trim(path.Clean(name), "/"), ref: ref}
}

// repository returns the action's repository without its owner, so that a fork is known too.
func (a action) repository() string {
	_, rest, _ := strings.Cut(a.name, "/")
	name, _, _ := strings.Cut(rest, "/")
	return strings.TrimSuffix(name, ".git")
}

func (a action) pinned() bool {
	digits, size := a.ref, 40
	if strings.HasPrefix(a.name, "docker:") {
		digits, size = strings.TrimPrefix(a.ref, "sha256:"), 64
	}
	return a.name == "" || a.local || len(digits) == size && strings.Trim(digits, "0123456789abcdef") == ""
}

// isOwnRoot reports whether Airlock's own repository, or a fork, would name its actions so.
func (a action) isOwnRoot() bool { return a.local && (a.name == "." || a.name == "publish") }
