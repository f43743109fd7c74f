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
		f.refuse(report.Submodule, "the submodule moves to another commit", hint)
	case was:
		f.refuse(report.Submodule, "the submodule is removed", hint)
	case is:
		f.refuse(report.Submodule, "a submodule is added", hint)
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
	f.refuse(report.Symlink, message, orPermit("undo the change", report.Symlink))
}

func checkExecutable(f *file) {
	was, is := f.Old.Mode == filemode.Executable, f.New.Mode == filemode.Executable
	switch {
	case was == is || !f.New.IsRegular():
	case is:
		f.refuse(report.Executable, "the file is newly executable", orPermit("run chmod -x on it", report.Executable))
	default:
		f.refuse(report.Executable, "the file is no longer executable", orPermit("run chmod +x on it", report.Executable))
	}
}

func checkFilter(f *file) {
	if filter := f.attributes.Get("filter"); filter.State == gitmatch.Valued {
		f.refuse(report.Filter, "git stores this file through the filter "+filter.Value+", and Airlock runs no filter",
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
		f.refuse(report.Binary, "the file has a NUL byte, so no diff can show it", orPermit("save it as UTF-8 text", report.Binary))
		return
	}
	for _, hunk := range f.fresh.Hunks {
		if bytes.Count(hunk.New.Text, []byte{0}) > bytes.Count(hunk.Old.Text, []byte{0}) {
			f.refuseLine(report.Binary, f.line(hunk.New.Line), "the file gains a NUL byte", orPermit("write it as an escape", report.Binary))
			return
		}
	}
}
