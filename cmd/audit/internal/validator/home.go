package validator

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
)

// Home is a temporary HOME. The zero value is ready to use, and takes no space
// until a command needs it.
type Home struct{ dir string }

// Remove deletes the folder, and nothing that its links lead to.
func (h *Home) Remove() {
	removeTemporary(h.dir)
	h.dir = ""
}

// toolFolder is a place under HOME that holds installed tools or downloads, and
// no credentials.
type toolFolder struct {
	path     string
	variable string // says that it is somewhere else
}

// toolFolders are linked from the real HOME. Without them a version manager's
// shim finds no program, and Go downloads and compiles everything each time.
func toolFolders() []toolFolder {
	cache, pnpm := ".cache", ".local/share/pnpm"
	corepack := ".cache/node/corepack"
	switch runtime.GOOS {
	case "darwin":
		cache, pnpm = "Library/Caches", "Library/pnpm"
	case "windows":
		cache, pnpm, corepack = "AppData/Local", "AppData/Local/pnpm", "AppData/Local/node/corepack"
	}
	return []toolFolder{
		{"go/pkg/mod", "GOMODCACHE"}, {cache + "/go-build", "GOCACHE"},
		{pnpm, "PNPM_HOME"}, {corepack, "COREPACK_HOME"},
		{".asdf", "ASDF_DATA_DIR"}, {".tool-versions", ""},
		{".local/share/mise", "MISE_DATA_DIR"}, {".local/state/mise", "MISE_STATE_DIR"},
		{".volta", "VOLTA_HOME"}, {".nodenv", "NODENV_ROOT"}, {".goenv", "GOENV_ROOT"},
		{".pyenv", "PYENV_ROOT"}, {".rbenv", "RBENV_ROOT"}, {".rustup", "RUSTUP_HOME"},
		{".local/lib", ""}, // pip's packages for one user
	}
}

// create makes the folder, with links to what setup left in its HOME, or where
// there was no setup to the real HOME's tools.
func (h *Home) create(environ []string, setup *Home) (err error) {
	if h.dir != "" {
		return nil
	}
	if h.dir, err = makeTemporary(); err != nil {
		return err
	}
	if setup != nil && setup.dir != "" {
		entries, err := os.ReadDir(setup.dir)
		for _, entry := range entries {
			h.link(entry.Name(), filepath.Join(setup.dir, entry.Name()))
		}
		return err
	}

	home, _ := lookup(environ, "HOME")
	if onWindows {
		home, _ = lookup(environ, "USERPROFILE")
	}
	for _, folder := range toolFolders() {
		moved, _ := lookup(environ, folder.variable)
		h.link(folder.path, cmp.Or(moved, filepath.Join(home, folder.path)))
	}
	return h.silenceGoTelemetry()
}

// link adds a link if its target exists. It is a convenience, and Windows may
// forbid it, so a failure is left to the tool that misses the folder.
func (h *Home) link(name, target string) {
	name = filepath.Join(h.dir, name)
	if _, err := os.Stat(target); err == nil && filepath.IsAbs(target) && os.MkdirAll(filepath.Dir(name), 0o700) == nil {
		_ = os.Symlink(target, name)
	}
}

// silenceGoTelemetry stops the go command from starting, as it does in every
// new HOME, a detached process that writes there after the folder is removed.
func (h *Home) silenceGoTelemetry() error {
	settings := map[string]string{"darwin": "Library/Application Support", "windows": "AppData/Roaming"}[runtime.GOOS]
	dir := filepath.Join(h.dir, cmp.Or(settings, ".config"), "go", "telemetry")
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, "mode"), []byte("off"), 0o600)
}

func makeTemporary() (string, error) {
	dir, err := os.MkdirTemp("", "airlock-")
	if err != nil {
		return "", fmt.Errorf("making a temporary folder: %w", err)
	}
	if dir, err = filepath.Abs(dir); err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(dir)
}

// removeTemporary also removes read-only folders, such as Go's modules. What
// still cannot be removed changes no verdict. An empty name is no folder.
func removeTemporary(dir string) {
	if os.RemoveAll(dir) == nil {
		return
	}
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(path, 0o700)
		}
		return nil
	})
	_ = os.RemoveAll(dir)
}
