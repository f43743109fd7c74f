package handoff

import (
	"errors"
	"fmt"
	"io/fs"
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
	f, err := openFolder(dir)
	if err != nil {
		return nil, err
	}
	h := &Handoff{}
	if h.Manifest, err = f.manifest(); err != nil {
		return nil, err
	}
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

	_, hasBundle := f.sizes[BundleFile]
	hasChange := hasBundle || h.Tree != ""
	if _, hasBody := f.sizes[BodyFile]; hasBody || hasChange {
		if data, err = f.read(BodyFile, proposal.MaxBytes); err != nil {
			return nil, err
		}
		h.Body = string(data)
	}
	if !hasChange {
		return h, nil
	}
	if err := h.readBundle(filepath.Join(dir, BundleFile), f.sizes[BundleFile], base); err != nil {
		return nil, fmt.Errorf("%s: %w", BundleFile, err)
	}
	return h, nil
}

// ClaimedBase returns the base that a handoff says it has, or zero. It is only a claim.
func ClaimedBase(dir string) plumbing.Hash {
	f, err := openFolder(dir)
	if err != nil {
		return plumbing.ZeroHash
	}
	m, _ := f.manifest() // [Read] reports what is wrong with it
	return plumbing.NewHash(m.Base)
}

// folder is a handoff's folder, and the sizes of its files.
type folder struct {
	dir   string
	sizes map[string]int64
}

// openFolder looks at every file before any is opened: a FIFO would hang the
// reader, and a link could hand it one of the runner's files.
func openFolder(dir string) (*folder, error) {
	if _, err := os.Lstat(filepath.Join(dir, ManifestFile)); err != nil {
		return nil, fmt.Errorf("%w in %s; give --handoff the folder that audit wrote with --out: %w", ErrNone, dir, errors.Unwrap(err))
	}
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	sizes := map[string]int64{}
	for _, entry := range entries {
		if !entry.Type().IsRegular() {
			return nil, fmt.Errorf("%s is not a regular file", entry.Name())
		}
		if info, err := entry.Info(); err == nil {
			sizes[entry.Name()] = info.Size()
		}
	}
	return &folder{dir: dir, sizes: sizes}, nil
}

func (f *folder) read(name string, limit int64) ([]byte, error) {
	if size, ok := f.sizes[name]; !ok {
		return nil, fmt.Errorf("%s is missing", name)
	} else if size > limit {
		return nil, fmt.Errorf("%s is larger than %d MiB", name, limit>>20)
	}
	return os.ReadFile(filepath.Join(f.dir, name))
}

func (f *folder) manifest() (Manifest, error) {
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
	if errors.Is(err, fs.ErrNotExist) {
		return errors.New("it is missing")
	} else if err != nil {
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
