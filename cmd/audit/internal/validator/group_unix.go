//go:build unix

package validator

import (
	"os/exec"
	"syscall"
)

// startGroup starts cmd as the leader of a process group, and returns what
// kills the group. It has a session of its own too, so it cannot stop at a
// prompt on audit's terminal.
func startGroup(cmd *exec.Cmd) (kill func(), err error) {
	kill = func() { _ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error { kill(); return nil }
	return kill, cmd.Start()
}
