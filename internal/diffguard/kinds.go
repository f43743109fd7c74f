package diffguard

import (
	"bytes"

	"github.com/go-git/go-git/v5/plumbing/filemode"

	"github.com/airlock/airlock/internal/change/gitmatch"
	"github.com/airlock/airlock/internal/report"
)

// The rules on what kind of thing a path is. To them a rename is an add: a
// link or a program can mean something else in another place.

func checkSubmodule(f *file) {
	const hint = "undo the change; a diff cannot show what a submodule's commit holds"
	switch was, is := f.Old.Mode == filemode.Submodule, f.New.Mode == filemode.Submodule; {
	case was && is:
		f.refuse("the submodule moves to another commit", hint)
	case was:
		f.refuse("the submodule is removed", hint)
	case is:
		f.refuse("a submodule is added", hint)
	}
}

func checkSymlink(f *file) {
	was, is := f.Old.Mode == filemode.Symlink, f.New.Mode == filemode.Symlink
	if !was && !is || !f.New.Exists() {
		return
	}
	message := "a symbolic link is added"
	if was {
		message = "the symbolic link is changed"
	}
	f.refuse(message, f.orPermit("undo the change"))
}

func checkExecutable(f *file) {
	was, is := f.Old.Mode == filemode.Executable, f.New.Mode == filemode.Executable
	switch {
	case was == is || !f.New.IsRegular():
	case is:
		f.refuse("the file is newly executable", f.orPermit("run chmod -x on it"))
	default:
		f.refuse("the file is no longer executable", f.orPermit("run chmod +x on it"))
	}
}

func checkFilter(f *file) {
	if filter := f.attributes.Get("filter"); filter.State == gitmatch.Valued {
		f.refuse("git stores this file through the filter "+filter.Value+", and Airlock runs no filter",
			"undo the change, or have a person unset the filter for this path in .gitattributes")
	}
}

func checkBinary(f *file) {
	before, after := f.fresh.before, f.fresh.after
	filtered := f.attributes.Get("filter").State == gitmatch.Valued // no waiver would help
	if before == after || f.New.ID == f.Old.ID || filtered {
		return
	}
	if after.binary {
		f.refuse("the file has a NUL byte, so no diff can show it", f.orPermit("save it as UTF-8 text"))
		return
	}
	for _, hunk := range f.fresh.Hunks {
		if bytes.Count(hunk.New.Text, []byte{0}) > bytes.Count(hunk.Old.Text, []byte{0}) {
			f.addAt(f.line(hunk.New.Line), report.Error, "the file gains a NUL byte", f.orPermit("write it as an escape"))
			return
		}
	}
}
