//go:build !linux

package validator

// hideOwnProcess does nothing: only Linux has a switch for it.
func hideOwnProcess() error { return nil }
