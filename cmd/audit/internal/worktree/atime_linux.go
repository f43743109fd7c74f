package worktree

import "golang.org/x/sys/unix"

// keepAccessTime spares the first read after a checkout a write to each inode.
const keepAccessTime = unix.O_NOATIME
