package validator

import "golang.org/x/sys/unix"

// hideOwnProcess closes /proc/PID/environ and this process's memory, which hold
// the run's secrets, to every process without root's powers.
func hideOwnProcess() error { return unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0) }
