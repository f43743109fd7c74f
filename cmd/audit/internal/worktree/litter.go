package worktree

import (
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/airlock/airlock/internal/change"
)

// claudeSnapshots is where claude-code-action copies the files that it then resets.
const claudeSnapshots = ".claude-pr"

// claudeResets are the files and folders that claude-code-action resets to the target branch's.
var claudeResets = []string{".claude", ".mcp.json", ".claude.json", ".gitmodules", ".ripgreprc", "CLAUDE.md", "CLAUDE.local.md", ".husky"}

// mountPoints are the empty files over which Claude Code's sandbox mounts its guards.
var mountPoints = []string{
	".bash_profile", ".bashrc", ".gitconfig", ".gitmodules", ".idea", ".mcp.json", ".profile", ".ripgreprc",
	".vscode", ".zprofile", ".zshrc", ".npmrc", ".yarnrc", ".yarnrc.yml",
	".env", ".env.local", ".env.development", ".env.development.local", ".env.production",
	".env.production.local", ".env.test", ".env.test.local",
	"bunfig.toml", "package.json", "package-lock.json", "pnpm-lock.yaml", "yarn.lock",
}

// isPrivateLitter holds for new paths that are never work, and may hold
// credentials or prompts. A folder's path ends in a slash.
func isPrivateLitter(file string) bool {
	switch file {
	case claudeSnapshots + "/", ".gemini/telemetry.log",
		"gemini-artifacts/stdout.log", "gemini-artifacts/stderr.log", "gemini-artifacts/telemetry.log":
		return true
	}
	return strings.HasPrefix(file, "gha-creds-") && strings.HasSuffix(file, ".json") && !strings.Contains(file, "/")
}

// isLitter reports whether a stock action, and not the agent, turned was into now.
func (s *scanner) isLitter(file string, was, now change.Entry) bool {
	top, _, _ := strings.Cut(file, "/")
	var found bool
	switch {
	case !exists(was) && isRegular(now) && now.ID == emptyBlob && s.isMountPoint(file, top):
		found = true
	case top == ".gemini": // run-gemini-cli writes its settings and commands here
		found = isRegular(now) && !s.Allowed(file)
	case slices.Contains(claudeResets, top):
		found = (s.claudeRan || !s.Allowed(file)) && s.matchesTarget(file, now)
	}
	if !found || s.Guarded(file) {
		return false
	}
	s.omit(litter, file)
	return true
}

var emptyBlob = plumbing.NewHash("e69de29bb2d1d6434b8b29ae775ad8c2e48c5391")

// isMountPoint judges a new, empty file.
func (s *scanner) isMountPoint(file, top string) bool {
	if slices.Contains(mountPoints, file) {
		return true
	}
	name := path.Base(file)
	isDotfile := name[0] == '.' && (name == file || slices.Contains(mountPoints, name))
	return (top == ".claude" || isDotfile) && !s.Allowed(file)
}

func (s *scanner) matchesTarget(file string, now change.Entry) bool {
	target, err := s.target()
	if err != nil { // it was not fetched, so nothing was reset to it
		return false
	}
	entry, err := target.Lookup(file)
	return (err == nil || errors.Is(err, fs.ErrNotExist)) && entry.ID == now.ID && (entry.Mode == now.Mode || !s.fileMode || !s.symlinks)
}
