// Package compose makes a handoff and writes its folder. Only the agent's job does that.
package compose

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/airlock/airlock/internal/bundle"
	"github.com/airlock/airlock/internal/handoff"
	"github.com/airlock/airlock/internal/handoff/ledger"
	"github.com/airlock/airlock/internal/judge"
	"github.com/airlock/airlock/internal/report"
)

// New returns the handoff of a run that audit accepted, and whose validators passed.
func New(v *judge.Verdict, r report.Report) *handoff.Handoff {
	h := &handoff.Handoff{Body: v.Agent.Body, Change: v.Change, Ledger: &ledger.Ledger{}, Manifest: handoff.Manifest{
		Format: handoff.Format, Policy: v.Policy.Path, PolicyDigest: v.Policy.Digest, Base: r.Base, AgentOutcome: v.AgentOutcome,
		Title: v.Agent.Title, Result: v.Agent.Result, Proposals: v.Agent.Proposals,
	}}
	if h.Change != nil {
		h.Tree = h.Change.Tree.String()
	}
	h.Ledger.Begin(ledger.Audit, "agent", h.AgentOutcome)
	for _, control := range []string{"sandbox", "network", "tools"} {
		h.Ledger.Record(ledger.Control, "the agent's "+control, ledger.Unobserved)
	}
	h.RecordChecks(v)
	for _, validator := range v.Validators {
		h.Validators = append(h.Validators, validator.Name)
		result := "passed, running the changed tree"
		if validator.ReadsChange() {
			result = "passed, reading the change"
		}
		h.Ledger.Record(ledger.Validator, validator.Name, result)
	}
	h.Ledger.Record(ledger.End, "verdict", string(r.Verdict))
	h.LedgerHead = h.Ledger.Head()
	return h
}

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
	if at := slices.IndexFunc(handoff.Files, exists); at >= 0 && !exists(handoff.ManifestFile) {
		return report.Usagef("%s exists and is not part of a handoff; give --out a folder of its own", filepath.Join(dir, handoff.Files[at]))
	}
	return remove(dir)
}

// remove takes the manifest last, so that what is left of a handoff is still known as one.
func remove(dir string) error {
	for _, name := range slices.Backward(handoff.Files) {
		if err := os.Remove(filepath.Join(dir, name)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

// Write writes a handoff into a folder that holds none.
func Write(h *handoff.Handoff, dir string) error {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	err := errors.Join(handoff.Replace(dir, handoff.ManifestFile, handoff.Content(h.Encode())), h.WriteLedger(dir))
	if h.Change != nil || h.Body != "" {
		err = errors.Join(err, handoff.Replace(dir, handoff.BodyFile, handoff.Content([]byte(h.Body))))
	}
	if h.Change != nil {
		err = errors.Join(err, handoff.Replace(dir, handoff.BundleFile, func(w io.Writer) error { return bundle.Write(w, h.Change) }))
	}
	if err != nil { // part of a handoff would make the next audit take the folder for someone else's
		return fmt.Errorf("writing the handoff: %w; free some room, or give --out another folder", errors.Join(err, remove(dir)))
	}
	return nil
}
