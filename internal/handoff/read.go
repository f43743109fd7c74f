package handoff

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-json-experiment/json"

	"github.com/airlock/airlock/internal/bundle"
	"github.com/airlock/airlock/internal/handoff/ledger"
	"github.com/airlock/airlock/internal/proposal"
	"github.com/airlock/airlock/internal/report"
)

const maxManifestBytes = 32 << 20

// ErrNone means that a folder holds no handoff at all.
var ErrNone = report.Usagef("no handoff")

// Read reads a handoff whose change, if it has one, must sit on base. Any
// error but [ErrNone] is a reason to refuse it.
func Read(dir string, base plumbing.Hash) (*Handoff, error) {
	f := folder(dir)
	manifest, err := f.manifest()
	if err != nil {
		return nil, err
	}
	h := &Handoff{Manifest: manifest}
	data, err := f.read(LedgerFile, ledger.MaxBytes)
	if err != nil {
		return nil, err
	}
	if h.Ledger, err = ledger.Parse(data); err != nil {
		return nil, fmt.Errorf("%s: %w", LedgerFile, err)
	}
	if !h.Ledger.Has(h.LedgerHead) {
		return nil, fmt.Errorf("%s belongs to another handoff", LedgerFile)
	}

	hasChange := f.has(BundleFile) || h.Tree != ""
	if f.has(BodyFile) || hasChange {
		if data, err = f.read(BodyFile, proposal.MaxBytes); err != nil {
			return nil, err
		}
		h.Body = string(data)
	}
	if !hasChange {
		return h, nil
	}
	size, err := f.size(BundleFile)
	if err != nil {
		return nil, err
	}
	if err := h.readBundle(f.path(BundleFile), size, base); err != nil {
		return nil, fmt.Errorf("%s: %w", BundleFile, err)
	}
	return h, nil
}

// ClaimedBase returns the base that a handoff says it has, or zero. It is only a claim.
func ClaimedBase(dir string) plumbing.Hash {
	m, _ := folder(dir).manifest() // [Read] reports what is wrong with it
	return plumbing.NewHash(m.Base)
}

// folder holds a handoff, and perhaps other things, which are never opened.
type folder string

func (f folder) path(name string) string { return filepath.Join(string(f), name) }

func (f folder) has(name string) bool {
	_, err := os.Lstat(f.path(name))
	return err == nil
}

// size looks at a file before it is opened: a FIFO would hang the reader, and
// a link could hand it one of the runner's files.
func (f folder) size(name string) (int64, error) {
	switch info, err := os.Lstat(f.path(name)); {
	case err != nil && name == ManifestFile:
		return 0, fmt.Errorf("%w in %s; give --handoff the folder that audit wrote with --out: %w", ErrNone, f, errors.Unwrap(err))
	case err != nil:
		return 0, fmt.Errorf("%s is missing", name)
	case !info.Mode().IsRegular():
		return 0, fmt.Errorf("%s is not a regular file", name)
	default:
		return info.Size(), nil
	}
}

func (f folder) read(name string, limit int64) ([]byte, error) {
	size, err := f.size(name)
	if err != nil {
		return nil, err
	}
	if size > limit {
		return nil, fmt.Errorf("%s is larger than %d MiB", name, limit>>20)
	}
	return os.ReadFile(f.path(name))
}

func (f folder) manifest() (Manifest, error) {
	data, err := f.read(ManifestFile, maxManifestBytes)
	if err != nil {
		return Manifest{}, err
	}
	var m Manifest
	if err := m.decode(data); err != nil {
		return Manifest{}, fmt.Errorf("%s: %w", ManifestFile, err)
	}
	return m, nil
}

func (m *Manifest) decode(data []byte) error {
	// The format first, or a later one would be reported as unknown keys.
	var versioned struct {
		Format int `json:"format"`
	}
	if err := json.Unmarshal(data, &versioned); err != nil {
		return err
	}
	if versioned.Format < 1 || versioned.Format > Format {
		return fmt.Errorf("it has format %d, and this version of Airlock reads formats 1 to %d", versioned.Format, Format)
	}
	return json.Unmarshal(data, m, json.RejectUnknownMembers(true))
}

func (h *Handoff) readBundle(name string, size int64, base plumbing.Hash) error {
	file, err := os.Open(name)
	if err != nil {
		return err
	}
	defer file.Close()
	switch h.Change, err = bundle.Read(file, size, base); {
	case err != nil:
		return err
	case h.Change.Tree.String() != h.Tree || base.String() != h.Base:
		return fmt.Errorf("its base and tree are not the ones that %s names", ManifestFile)
	case len(h.Change.Files) == 0:
		return errors.New("it changes no file")
	}
	return nil
}
