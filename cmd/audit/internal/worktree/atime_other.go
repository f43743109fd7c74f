//go:build unix && !linux

package worktree

// keepAccessTime is an open flag that only Linux has.
const keepAccessTime = 0
