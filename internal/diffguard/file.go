package diffguard

import (
	"bytes"
	"cmp"
	"iter"
	"unicode/utf8"

	"github.com/airlock/airlock/internal/change"
	"github.com/airlock/airlock/internal/change/gitmatch"
	"github.com/airlock/airlock/internal/change/linediff"
	"github.com/airlock/airlock/internal/content/document"
	"github.com/airlock/airlock/internal/content/secrets"
	"github.com/airlock/airlock/internal/policy"
	"github.com/airlock/airlock/internal/report"
)

// file is one changed path while it is judged. One goroutine has it at a time.
type file struct {
	*change.File
	in         *Input
	entry      *policy.Entry     // noEntry where nothing allows the path
	attributes gitmatch.Assigned // from the base commit; only for a regular file
	earlier    *change.Earlier   // nil unless the pull request already changes the path
	effort     linediff.Effort
	edit       *comparison // from the base: what the diffstat shows
	whole      *comparison // from where the pull request began, through a rename: what the limits count
	fresh      *comparison // from the same file before any rename: what content rules judge
	origin     string      // the path at which fresh starts; "" for new content
	moved      bool        // the file is deleted, and counted where it went

	forbidden bool             // not-allowed has refused the file
	findings  []report.Finding // of the rules that have run
	tally
	budget *document.Budget // for the rule in hand
}

var noEntry = new(policy.Entry)

func entryFor(p *policy.Policy, path string) *policy.Entry { return cmp.Or(p.EntryFor(path), noEntry) }

// comparison is the line diff of two versions of a file.
type comparison struct {
	linediff.Script
	before, after *content
}

// content is one version's bytes, and what is known of them.
type content struct {
	data    []byte
	binary  bool
	scanned bool
	secrets []secrets.Match // once it is scanned
}

// newContent takes a version with a NUL for binary, unless the file has always been text that holds one.
func (f *file) newContent(data []byte) *content {
	binary := linediff.IsBinary(data)
	if original := f.original().Data; binary && gitDiffsAsText(data) && gitDiffsAsText(original) {
		binary = !linediff.IsBinary(original) || !utf8.Valid(original)
	}
	return &content{data: data, binary: binary}
}

// gitDiffsAsText reports whether there is no NUL in the part where git looks for one.
func gitDiffsAsText(data []byte) bool { return !linediff.IsBinary(data[:min(len(data), 8000)]) }

// text is the content's lines. Binary content has none.
func (c *content) text() []byte {
	if c.binary {
		return nil
	}
	return c.data
}

func (c *comparison) diff(effort linediff.Effort) {
	c.Script = linediff.DiffWithin(c.before.text(), c.after.text(), effort)
}

// newFiles diffs every file, and reads its attributes.
func newFiles(in *Input) ([]*file, error) {
	earlier := make(map[string]*change.Earlier, len(in.Earlier))
	for i := range in.Earlier {
		earlier[in.Earlier[i].Path] = &in.Earlier[i]
	}
	attributes := gitmatch.NewAttributes(in.Change.Base.ReadFile)
	size := 0
	for _, changed := range in.Change.Files {
		size += len(changed.Old.Data) + len(changed.New.Data)
	}
	in.Budget.Hold(size)
	files := make([]*file, len(in.Change.Files))
	err := change.InParallel(len(files), func(i int) (err error) {
		changed := in.Change.Files[i]
		f := &file{File: changed, in: in, entry: entryFor(in.Policy, changed.Path), earlier: earlier[changed.Path]}
		f.effort = effortFor(changed, len(files), size)
		f.edit = f.compareWith(f.newContent(f.Old.Data), f.newContent(f.New.Data))
		f.whole, f.fresh = f.edit, f.edit
		if f.hasOriginal() {
			f.whole = f.compareWith(f.newContent(f.original().Data), f.edit.after)
		}
		if f.Old.IsRegular() {
			f.origin = f.Path
		}
		if f.New.IsRegular() {
			f.attributes, err = attributes.For(f.Path)
		}
		files[i] = f
		return err
	})
	return files, err
}

func (f *file) compareWith(before, after *content) *comparison {
	c := &comparison{before: before, after: after}
	c.diff(f.effort)
	return c
}

// effortFor is a file's share of the search and the memory that any change gets,
// so that no count depends on which core ran first. checkLimits spends more where
// a limit depends on it.
func effortFor(f *change.File, files, bytes int) linediff.Effort {
	const stepsPerChange, hunksPerChange, hunksPerFile = 1 << 26, 1 << 18, 16
	share := float64(len(f.Old.Data)+len(f.New.Data)) / float64(bytes+1)
	return linediff.Effort{Steps: stepsPerChange / files, Hunks: hunksPerFile + int(share*hunksPerChange)}
}

func (f *file) hasOriginal() bool { return f.earlier != nil && f.earlier.Original != nil }

// original is the file as the target branch had it: the agent's earlier commits earn no trust.
func (f *file) original() change.Version {
	if f.hasOriginal() {
		return *f.earlier.Original
	}
	return f.Old
}

// reverted reports whether a follow-up takes the path out of the pull request.
func (f *file) reverted() bool {
	original := f.original()
	return original.Mode == f.New.Mode && (!f.New.Exists() || original.ID == f.New.ID)
}

// hasNewLines reports whether the rules on lines apply: the file is text, and its lines change.
func (f *file) hasNewLines() bool {
	return f.New.IsRegular() && !f.fresh.after.binary && f.fresh.Changed() > 0
}

func (f *file) waives(rule report.Rule) bool { return f.in.Policy.Waives(rule, f.Path) }

// addedLines yields the lines that the base did not have.
func (f *file) addedLines() iter.Seq[linediff.Span] {
	return func(yield func(linediff.Span) bool) {
		for _, hunk := range f.fresh.Hunks {
			for line := range hunk.New.Lines() {
				if !yield(line) {
					return
				}
			}
		}
	}
}

func (f *file) diffstat() report.File {
	return report.File{
		Path: f.Path, Status: string(f.Status()), Added: f.edit.Added, Deleted: f.edit.Deleted,
		Binary: f.edit.after.binary || f.edit.before.binary && !f.New.Exists(),
	}
}

const byteOrderMark = "\ufeff"

func withoutMark(data []byte) []byte { return bytes.TrimPrefix(data, []byte(byteOrderMark)) }

// bare is a line without its ending, or the byte order mark that starts a file.
func bare(line linediff.Span) []byte {
	text := bytes.TrimSuffix(bytes.TrimSuffix(line.Text, []byte("\n")), []byte("\r"))
	if line.Offset == 0 {
		return withoutMark(text)
	}
	return text
}

// lineAt is the number of the line that holds an offset.
func lineAt(data []byte, offset int) int {
	return bytes.Count(data[:min(offset, len(data))], []byte("\n")) + 1
}
