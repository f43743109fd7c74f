package deliver

import (
	"context"
	"errors"

	"github.com/bluekeyes/go-gitdiff/gitdiff"
	"github.com/go-git/go-git/v5/plumbing"

	"github.com/airlock/airlock/internal/change"
	"github.com/airlock/airlock/internal/change/linediff"
	"github.com/airlock/airlock/internal/forge"
	"github.com/airlock/airlock/internal/report"
)

// Earlier returns what the pull request already does, according to the forge,
// so that the rules can judge it as a whole. It is empty if the change is already in it.
func (f *FollowUp) Earlier(ctx context.Context, ch *change.Change) ([]change.Earlier, []report.Finding, error) {
	if pushed, findings := f.admit(ch); pushed || findings != nil {
		return nil, findings, nil
	}
	earlier, err := f.readEarlier(ctx, ch)
	if errors.Is(err, forge.ErrCutShort) {
		return nil, refusal("finish the pull request by hand", "the limits cannot be checked for all of #%d: %v", f.Number, err), nil
	}
	return earlier, nil, err
}

func (f *FollowUp) readEarlier(ctx context.Context, ch *change.Change) ([]change.Earlier, error) {
	diff, err := f.forge.Diff(ctx, f.pull)
	if err != nil {
		return nil, err
	}
	h := history{FollowUp: f, files: f.forge.Files(), again: make(map[string]bool, len(ch.Files))}
	if h.mergeBase, err = f.forge.MergeBase(ctx, f.pull); err != nil {
		return nil, err
	}
	for _, file := range ch.Files {
		h.again[file.Path] = true
	}

	var earlier []change.Earlier
	seen := map[string]bool{"": true}
	for _, file := range diff {
		// A rename is a delete and an add.
		for _, path := range []string{file.OldPath, file.NewPath} {
			if seen[path] {
				continue
			}
			seen[path] = true
			e, err := h.measure(ctx, file, path)
			if err != nil {
				return nil, err
			}
			earlier = append(earlier, e)
		}
	}
	return earlier, nil
}

// history reads a pull request's files where it began, and where it is now.
type history struct {
	*FollowUp
	files     *forge.Files
	mergeBase plumbing.Hash
	again     map[string]bool // paths that the follow-up changes
}

// measure counts from the forge's patch where that is the whole story, and else from the file itself.
func (h history) measure(ctx context.Context, file *forge.DiffFile, path string) (change.Earlier, error) {
	e := change.Earlier{Path: path, Lines: file.Lines}
	hasPatch := len(file.Hunks) > 0 && !file.Derived
	if hasPatch {
		e.Bytes = addedBytes(file.Hunks)
		if !h.again[path] {
			return e, nil
		}
	}
	original, err := h.files.Version(ctx, h.mergeBase, path)
	if h.again[path] {
		e.Original = &original
	}
	if err != nil || hasPatch {
		return e, err
	}

	now, err := h.files.Version(ctx, h.Head, path)
	if err != nil || linediff.IsBinary(now.Data) {
		e.Lines, e.Bytes = 0, int64(len(now.Data))
		return e, err
	}
	before := original.Data
	if linediff.IsBinary(before) {
		before = nil
	}
	script := linediff.Diff(before, now.Data)
	e.Lines = script.Changed()
	for _, hunk := range script.Hunks {
		e.Bytes += int64(len(hunk.New.Text))
	}
	return e, nil
}

func addedBytes(hunks []*gitdiff.TextFragment) (size int64) {
	for _, hunk := range hunks {
		for _, line := range hunk.Lines {
			if line.Op == gitdiff.OpAdd {
				size += int64(len(line.Line))
			}
		}
	}
	return size
}
