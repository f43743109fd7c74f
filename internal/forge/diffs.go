package forge

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"strings"

	"github.com/bluekeyes/go-gitdiff/gitdiff"
	"github.com/go-git/go-git/v5/plumbing"
)

// ErrCutShort means that the forge lists only part of a pull request.
var ErrCutShort = errors.New("the forge's list is cut short")

// DiffFile is one file in a pull request's diff.
type DiffFile struct {
	OldPath, NewPath string // "" for an added, or a deleted, file
	Lines            int    // added plus deleted
	Derived          bool   // renamed or copied, so Lines and Hunks are against another path
	// Hunks is empty where the forge shows no patch: for a binary or large file, or a pure rename.
	Hunks []*gitdiff.TextFragment
}

// Path is the name under which the forge shows the file.
func (f *DiffFile) Path() string { return cmp.Or(f.NewPath, f.OldPath) }

type listedFile struct {
	Name      string `json:"filename"`
	Previous  string `json:"previous_filename"`
	Status    string `json:"status"`
	Additions int    `json:"additions"`
	Deletions int    `json:"deletions"`
	Patch     string `json:"patch"`
}

func (l listedFile) parse() *DiffFile {
	file := &DiffFile{OldPath: cmp.Or(l.Previous, l.Name), NewPath: l.Name, Lines: l.Additions + l.Deletions, Derived: l.Previous != ""}
	switch l.Status {
	case "added", "copied":
		file.OldPath = ""
	case "removed":
		file.NewPath = ""
	}
	// GitHub gives bare hunks. A patch that does not parse counts as none.
	patch := "diff --git a/f b/f\n--- a/f\n+++ b/f\n" + strings.TrimSuffix(l.Patch, "\n") + "\n"
	if parsed, _, err := gitdiff.Parse(strings.NewReader(patch)); err == nil && len(parsed) == 1 {
		file.Hunks = parsed[0].TextFragments
	}
	return file
}

func parseListed(listed []listedFile) []*DiffFile {
	files := make([]*DiffFile, len(listed))
	for i, l := range listed {
		files[i] = l.parse()
	}
	return files
}

// Diff reads a pull request's diff. Beside [ErrCutShort] it returns the files that it got.
func (c *Client) Diff(ctx context.Context, pull *Pull) ([]*DiffFile, error) {
	if c.IsGitea() {
		return c.giteaDiff(ctx, pull.Number)
	}
	listed, err := list[listedFile](ctx, c, c.path("/pulls/%d/files", pull.Number), nil)
	const longestList = 3000
	if err == nil && (len(listed) != pull.ChangedFiles || len(listed) >= longestList) {
		err = fmt.Errorf("%w: %d of %d files", ErrCutShort, len(listed), pull.ChangedFiles)
	}
	return parseListed(listed), err
}

// giteaDiff reads git's own output, since Gitea's file list has no patches.
func (c *Client) giteaDiff(ctx context.Context, number int) ([]*DiffFile, error) {
	var patch bytes.Buffer
	if err := c.get(ctx, c.path("/pulls/%d.diff", number), &patch); err != nil {
		return nil, err
	}
	parsed, _, err := gitdiff.Parse(&patch)
	if err != nil {
		err = fmt.Errorf("%w: %w", ErrCutShort, err)
	}
	files := make([]*DiffFile, len(parsed))
	for i, p := range parsed {
		files[i] = &DiffFile{OldPath: p.OldName, NewPath: p.NewName, Derived: p.IsRename || p.IsCopy, Hunks: p.TextFragments}
		if p.IsCopy {
			files[i].OldPath = ""
		}
		for _, hunk := range p.TextFragments {
			files[i].Lines += int(hunk.LinesAdded + hunk.LinesDeleted)
		}
	}
	return files, err
}

// DiffAt reads the diff that a pull request had at an earlier head, as far as
// the forge shows it: 300 files on GitHub, and none on Gitea.
func (c *Client) DiffAt(ctx context.Context, pull *Pull, head plumbing.Hash) ([]*DiffFile, error) {
	if c.IsGitea() {
		return nil, nil
	}
	var reply struct {
		Files []listedFile `json:"files"`
	}
	err := c.get(ctx, c.path("/compare/%s...%s?per_page=1", pull.Base.id(), head), &reply)
	return parseListed(reply.Files), err
}

// MergeBase returns the commit at which a pull request left its target.
func (c *Client) MergeBase(ctx context.Context, pull *Pull) (plumbing.Hash, error) {
	var reply struct {
		MergeBase named `json:"merge_base_commit"`
	}
	if !c.IsGitea() {
		if err := c.get(ctx, c.path("/compare/%s...%s?per_page=1", pull.Base.id(), pull.Head.id()), &reply); err != nil {
			return plumbing.ZeroHash, err
		}
	}
	base := plumbing.Hash(cmp.Or(reply.MergeBase.SHA, pull.GiteaMergeBase))
	if base.IsZero() {
		return base, fmt.Errorf("the forge names no merge base for #%d", pull.Number)
	}
	return base, nil
}

// PullCommits lists a pull request's commits. On Gitea their trees are not to be trusted: see [Client.Commit].
func (c *Client) PullCommits(ctx context.Context, pull *Pull) ([]Commit, error) {
	var query url.Values
	if c.IsGitea() {
		query = url.Values{"files": {"false"}, "verification": {"false"}}
	}
	listed, err := list[listedCommit](ctx, c, c.path("/pulls/%d/commits", pull.Number), query)
	if err == nil && (len(listed) == 0 || len(listed) < pull.Commits) {
		err = fmt.Errorf("%w: %d of %d commits", ErrCutShort, len(listed), pull.Commits)
	}
	commits := make([]Commit, len(listed))
	for i, l := range listed {
		commits[i] = l.flatten()
	}
	return commits, err
}
