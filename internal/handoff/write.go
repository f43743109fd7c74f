package handoff

import (
	"errors"
	"io"
	"os"
	"path/filepath"
)

// WriteResult writes the judged result beside a handoff, and returns the file's name.
func WriteResult(dir, result string) (string, error) {
	if err := Replace(dir, ResultFile, Content([]byte(result))); err != nil {
		return "", err
	}
	return filepath.Abs(filepath.Join(dir, ResultFile))
}

// WriteLedger replaces the ledger's file.
func (h *Handoff) WriteLedger(dir string) error {
	return Replace(dir, LedgerFile, Content(h.Ledger.Bytes()))
}

// Content is a file for [Replace] that is in memory.
func Content(data []byte) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	}
}

// Replace writes by renaming: a reader never sees half a file, and a link in
// the file's place is not followed.
func Replace(dir, name string, write func(io.Writer) error) error {
	temporary, err := os.CreateTemp(dir, "."+name+"-")
	if err != nil {
		return err
	}
	defer os.Remove(temporary.Name())
	if err := errors.Join(write(temporary), temporary.Chmod(0o644), temporary.Close()); err != nil {
		return err
	}
	return os.Rename(temporary.Name(), filepath.Join(dir, name))
}
