package forge

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/bluekeyes/go-gitdiff/gitdiff"
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/google/go-github/v62/github"
)

// ErrCutShort means that the forge shows only part of what was asked for.
var ErrCutShort = errors.New("the forge's list is cut short")

// DiffFile is one file in a diff.
type DiffFile struct {
	OldPath, NewPath string // "" for an added, or a deleted, file
	Lines            int    // added plus deleted
	Derived          bool   // renamed or copied, so Lines and Hunks are against another path
	// Hunks is empty where the forge shows no patch: for a binary or large file, or a pure rename.
	Hunks []*gitdiff.TextFragment
}

// Path is the name under which the forge shows the file.
func (f *DiffFile) Path() string { return cmp.Or(f.NewPath, f.OldPath) }

// listedFile is a file in one of GitHub's lists.
type listedFile = *github.CommitFile

func parseListed(listed []listedFile) []*DiffFile { return mapped(listed, diffFileOf) }

func diffFileOf(listed listedFile) *DiffFile {
	name, previous := listed.GetFilename(), listed.GetPreviousFilename()
	file := &DiffFile{OldPath: cmp.Or(previous, name), NewPath: name, Lines: listed.GetAdditions() + listed.GetDeletions(), Derived: previous != ""}
	switch listed.GetStatus() {
	case "added", "copied":
		file.OldPath = ""
	case "removed":
		file.NewPath = ""
	}
	// GitHub gives bare hunks. A patch that does not parse counts as none.
	patch := "diff --git a/f b/f\n--- a/f\n+++ b/f\n" + strings.TrimSuffix(listed.GetPatch(), "\n") + "\n"
	if parsed, _, err := gitdiff.Parse(strings.NewReader(patch)); err == nil && len(parsed) == 1 {
		file.Hunks = parsed[0].TextFragments
	}
	return file
}

// Diff reads a pull request's diff. Beside [ErrCutShort] it returns the files that it got.
func (c *Client) Diff(ctx context.Context, pull *Pull) ([]*DiffFile, error) {
	return c.dialect.diff(ctx, pull)
}

// DiffStart is [Client.Diff] for a caller that needs only so many files. It may give more.
func (c *Client) DiffStart(ctx context.Context, pull *Pull, files int) ([]*DiffFile, error) {
	if c.Features().WholeDiffs {
		return c.Diff(ctx, pull)
	}
	read := pagesOf[listedFile](ctx, c, c.path("/pulls/%d/files", pull.Number), nil)
	pages, _, err := readPages(read, 1, (min(files, pull.ChangedFiles)+fullPage-1)/fullPage)
	return parseListed(slices.Concat(pages...)), err
}

// DiffAt reads the diff that a pull request had at an earlier head, as far as
// the forge shows it: 300 files on GitHub, and none on Gitea.
func (c *Client) DiffAt(ctx context.Context, pull *Pull, head plumbing.Hash) ([]*DiffFile, error) {
	if c.Features().WholeDiffs {
		return nil, nil
	}
	comparison, err := gitHub{c}.compare(ctx, pull.Base.commit.String(), head)
	if err != nil {
		return nil, err
	}
	return parseListed(comparison.Files), nil
}

// CommitDiff is like [Client.Diff], for what one commit changes.
func (c *Client) CommitDiff(ctx context.Context, id plumbing.Hash) ([]*DiffFile, error) {
	return c.dialect.commitDiff(ctx, id)
}

// MergeBase returns the commit at which a pull request, as [Client.Pull] read it, left its target.
func (c *Client) MergeBase(ctx context.Context, pull *Pull) (plumbing.Hash, error) {
	base, err := c.dialect.mergeBase(ctx, pull)
	if err == nil && base.IsZero() {
		err = fmt.Errorf("the forge names no merge base for #%d", pull.Number)
	}
	return base, err
}

// PullCommits lists a pull request's commits. On Gitea their trees are not to be trusted: see [Client.Commit].
func (c *Client) PullCommits(ctx context.Context, pull *Pull) ([]Commit, error) {
	listed, err := c.dialect.pullCommits(ctx, pull.Number)
	if err == nil && (len(listed) == 0 || len(listed) < pull.Commits) {
		err = fmt.Errorf("%w: %d of %d commits", ErrCutShort, len(listed), pull.Commits)
	}
	return mapped(listed, listedCommitOf), err
}

// Shows reports whether one hunk has both ends of a range, as a review comment needs: as added
// or context lines on the right, and as deleted lines on the left. Code is the last line's text.
func (f *DiffFile) Shows(left bool, first, last int) (code string, shown bool) {
	for _, hunk := range f.Hunks {
		_, starts := lineIn(hunk, left, first)
		code, ends := lineIn(hunk, left, last)
		if starts && ends && first <= last {
			return code, true
		}
	}
	return "", false
}

func lineIn(hunk *gitdiff.TextFragment, left bool, wanted int) (code string, found bool) {
	number, count := int(hunk.NewPosition), int(hunk.NewLines)
	if left {
		number, count = int(hunk.OldPosition), int(hunk.OldLines)
	}
	if wanted < number || wanted >= number+count {
		return "", false
	}
	for _, line := range hunk.Lines {
		if left && !line.Old() || !left && !line.New() {
			continue
		}
		if number == wanted {
			return strings.TrimSpace(line.Line), !left || line.Op == gitdiff.OpDelete
		}
		number++
	}
	return "", false
}

// lastCode is the text of the line that a comment is on, with which the comment's hunk ends.
func lastCode(hunk string) string {
	hunk = strings.TrimSuffix(hunk, "\n")
	hunk = strings.TrimSuffix(hunk, "\n\\ No newline at end of file")
	line := hunk[strings.LastIndexByte(hunk, '\n')+1:]
	return strings.TrimSpace(line[min(1, len(line)):])
}
