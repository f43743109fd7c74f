package worktree

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"slices"
	"time"

	"github.com/airlock/airlock/internal/change"
)

var pythonManifests = []string{"pyproject.toml", "requirements.txt", "setup.py", "Pipfile"}

// manifests lists, for each folder of dependencies, the tracked files that explain it when they are beside it.
var manifests = map[string][]string{
	"node_modules": {"package.json"},
	".venv":        pythonManifests,
	"venv":         pythonManifests,
	"vendor":       {"composer.json", "Gemfile"},
}

// launcherFolders are where installers write the checkout's own path: into
// launchers, and into the files that make a Python package editable.
var launcherFolders = []string{"bin", ".bin", "Scripts", "site-packages", "node_modules"}

// copyInstalled copies those of a tracked folder's untracked entries that the base or the policy explains.
func (w *viewWriter) copyInstalled(disk *dir, folder string, tracked []change.Entry) error {
	listing, err := disk.list()
	if err != nil {
		return err
	}
	isTracked := make(map[string]bool, len(tracked))
	for _, entry := range tracked {
		isTracked[entry.Name] = true
	}
	for _, l := range listing {
		if isTracked[l.name] || l.name == ".git" {
			continue
		}
		file := folder + l.name
		if !isDependency(file, isTracked) {
			if !w.Installed(w.prefix + file) {
				continue
			}
			w.mu.Lock()
			w.written.Extras = append(w.written.Extras, w.prefix+file)
			w.mu.Unlock()
		}
		if err := w.copyUntracked(disk, file, l); err != nil {
			return err
		}
	}
	return nil
}

// isDependency reports whether the base explains an untracked path. Beside holds the tracked names in its folder.
func isDependency(file string, beside map[string]bool) bool {
	switch {
	case file == "node_modules": // node looks in the root last, so this hides no other package
		return true
	case path.Ext(file) == ".egg-info": // pip install -e leaves a setup.py's metadata beside the sources
		return true
	}
	return slices.ContainsFunc(manifests[path.Base(file)], func(name string) bool { return beside[name] })
}

func (w *viewWriter) copyUntracked(disk *dir, file string, l listed) (err error) {
	switch {
	case w.Changed(w.prefix + file):
		return nil
	case l.kind == directory:
		err = w.copyFolder(disk, file, l.name)
	case l.kind == regular:
		err = w.copyFile(disk, file, l.name)
	default: // Windows lists a junction as a special file
		if target, notLink := disk.readLink(l.name); notLink == nil {
			err = w.link(w.prefix+file, string(target))
		}
	}
	if errors.Is(err, fs.ErrExist) || errors.Is(err, fs.ErrNotExist) {
		return nil // the view has it already, or a running tool has just removed it
	}
	if err != nil || l.kind == directory || w.AgentBegan.IsZero() {
		return err
	}
	// This is asked after the copy, since the agent may be writing during it.
	if changed, err := disk.lastChange(l.name); err != nil || changed > w.AgentBegan.UnixNano() {
		return os.RemoveAll(w.destination(file))
	}
	return nil
}

func (w *viewWriter) copyFolder(parent *dir, folder, name string) error {
	disk, err := parent.openDir(name)
	if err != nil {
		return err
	}
	defer disk.close()
	listing, err := disk.list()
	if err != nil {
		return err
	}
	if err := w.makeFolder(folder); err != nil {
		return err
	}
	w.countFiles(len(listing))
	return w.pool.each(len(listing), func(i int) error { return w.copyUntracked(disk, folder+"/"+listing[i].name, listing[i]) })
}

func (w *viewWriter) copyFile(disk *dir, file, name string) error {
	in, err := disk.open(name)
	if err != nil {
		return err
	}
	defer in.close()
	out, err := create(w.destination(file), in.executable)
	if err != nil {
		return err
	}
	if in.size <= workspaceBytes && slices.Contains(launcherFolders, path.Base(path.Dir(file))) {
		return errors.Join(w.copyRelocated(out, in), out.Close())
	}
	space := newWorkspace()
	defer space.release()
	// Given the file itself, CopyBuffer would allocate a buffer of its own.
	_, err = io.CopyBuffer(struct{ io.Writer }{out}, io.NewSectionReader(in, 0, in.size), space.buffer)
	if err = errors.Join(err, out.Close()); err != nil || path.Ext(file) != ".py" {
		return err
	}
	// Python uses a compiled module only while its source keeps its time.
	return os.Chtimes(out.Name(), time.Time{}, time.Unix(0, in.modified))
}

func (w *viewWriter) copyRelocated(out io.Writer, in file) error {
	data, err := in.readInto(make([]byte, in.size))
	if err != nil {
		return err
	}
	if isText := bytes.IndexByte(data, 0) < 0; isText {
		data = []byte(w.InText(string(data)))
	}
	_, err = out.Write(data)
	return err
}
