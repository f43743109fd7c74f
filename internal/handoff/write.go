package handoff

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/airlock/airlock/internal/bundle"
	"github.com/airlock/airlock/internal/report"
)

// Clear removes an earlier handoff from dir, so that none is left there to be
// uploaded after a refusal. It removes nothing else.
func Clear(dir string) error {
	if info, err := os.Stat(dir); err == nil && !info.IsDir() {
		return report.Usagef("%s is a file; give --out a folder", dir)
	}
	exists := func(name string) bool {
		_, err := os.Lstat(filepath.Join(dir, name))
		return err == nil
	}
	if at := slices.IndexFunc(Files, exists); at >= 0 && !exists(ManifestFile) {
		return report.Usagef("%s exists and is not part of a handoff; give --out a folder of its own", filepath.Join(dir, Files[at]))
	}
	return remove(dir)
}

// remove takes the manifest last, so that what is left of a handoff is still known as one.
func remove(dir string) error {
	for _, name := range slices.Backward(Files) {
		if err := os.Remove(filepath.Join(dir, name)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

// Write writes the handoff into a folder that holds none.
func (h *Handoff) Write(dir string) error {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	err := errors.Join(replace(dir, ManifestFile, content(h.encode())), h.WriteLedger(dir))
	if h.Change != nil || h.Body != "" {
		err = errors.Join(err, replace(dir, BodyFile, content([]byte(h.Body))))
	}
	if h.Change != nil {
		err = errors.Join(err, replace(dir, BundleFile, func(w io.Writer) error { return bundle.Write(w, h.Change) }))
	}
	if err != nil { // part of a handoff would make the next audit take the folder for someone else's
		return fmt.Errorf("writing the handoff: %w; free some room, or give --out another folder", errors.Join(err, remove(dir)))
	}
	return nil
}

// WriteResult writes the judged result beside a handoff, and returns the file's name.
func WriteResult(dir, result string) (string, error) {
	if err := replace(dir, ResultFile, content([]byte(result))); err != nil {
		return "", err
	}
	return filepath.Abs(filepath.Join(dir, ResultFile))
}

// WriteLedger replaces the ledger's file.
func (h *Handoff) WriteLedger(dir string) error {
	return replace(dir, LedgerFile, content(h.Ledger.Bytes()))
}

func content(data []byte) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	}
}

// replace writes by renaming: a reader never sees half a file, and a link in
// the file's place is not followed.
func replace(dir, name string, write func(io.Writer) error) error {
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
