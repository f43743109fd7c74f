package request

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/bluekeyes/go-gitdiff/gitdiff"
	"github.com/go-git/go-git/v5/plumbing"
	"golang.org/x/sync/errgroup"

	"github.com/airlock/airlock/internal/change"
	"github.com/airlock/airlock/internal/change/linediff"
	"github.com/airlock/airlock/internal/forge"
	"github.com/airlock/airlock/internal/report"
)

// stretch is history that counts as the agent's: all of its own pull request, or one commit on a person's.
type stretch struct {
	from, to plumbing.Hash
	diff     []*forge.DiffFile
	cutShort error // why the diff is not whole
}

// edit is what a stretch does to one path.
type edit struct {
	from, to plumbing.Hash
	patch    *forge.DiffFile // nil unless the forge's patch is the whole story
	rename   *forge.DiffFile // on both paths of one
}

// Admit returns what the agent has already done at the destination, so that the
// rules can judge its work as a whole, or else why the change cannot go there.
// There is neither for the agent's own branch, for no change, or for one that has already arrived.
func (d Destination) Admit(ctx context.Context, ch *change.Change) ([]change.Earlier, []report.Finding, error) {
	if !d.IsPull() || ch == nil || len(ch.Files) == 0 {
		return nil, nil, nil
	}
	if _, arrived := d.Find(ch); arrived {
		return nil, nil, nil
	}
	if findings := d.Check(ch); findings != nil {
		return nil, findings, nil
	}
	again := make(map[string]bool, len(ch.Files))
	for _, file := range ch.Files {
		again[file.Path] = true
	}
	return d.earlier(ctx, func(path string) bool { return again[path] })
}

// Earlier is [Destination.Admit] for a change that is yet to be made, and may edit any path.
func (d Destination) Earlier(ctx context.Context) ([]change.Earlier, []report.Finding, error) {
	if !d.IsPull() || d.Refusal != nil {
		return nil, d.Refusal, nil
	}
	return d.earlier(ctx, func(string) bool { return true })
}

func (d Destination) earlier(ctx context.Context, again func(path string) bool) ([]change.Earlier, []report.Finding, error) {
	earlier, err := d.readEarlier(ctx, again)
	if errors.Is(err, forge.ErrCutShort) {
		return nil, refusal("finish the pull request by hand", "the limits cannot be checked for all of #%d: %v", d.Number, err), nil
	}
	return earlier, nil, err
}

func (d *Destination) readWhole(ctx context.Context) error {
	var reads errgroup.Group
	reads.Go(func() (err error) {
		d.whole.from, err = d.forge.MergeBase(ctx, d.Pull)
		return err
	})
	reads.Go(func() (err error) {
		if d.whole.diff, err = d.forge.Diff(ctx, d.Pull); errors.Is(err, forge.ErrCutShort) {
			d.whole.cutShort, err = err, nil
		}
		return err
	})
	return reads.Wait()
}

func (d Destination) stretches(ctx context.Context) ([]stretch, error) {
	if d.isOwn {
		d.whole.to = d.Head.ID
		return []stretch{d.whole}, d.whole.cutShort
	}
	// Airlock makes no merges, whatever a message says.
	commits := slices.DeleteFunc(slices.Clone(d.commits), func(c forge.Commit) bool { return len(c.Parents) != 1 })
	return forge.Each(commits, func(commit forge.Commit) (stretch, error) {
		diff, err := d.forge.CommitDiff(ctx, commit.ID)
		return stretch{from: commit.Parents[0], to: commit.ID, diff: diff}, err
	})
}

func (d Destination) readEarlier(ctx context.Context, again func(path string) bool) ([]change.Earlier, error) {
	stretches, err := d.stretches(ctx)
	if err != nil {
		return nil, err
	}
	edits := map[string][]edit{}
	for _, s := range stretches {
		for _, file := range s.diff {
			e := edit{from: s.from, to: s.to}
			if len(file.Hunks) > 0 && !file.Derived {
				e.patch = file
			}
			if file.Derived && file.OldPath != "" {
				e.rename = file
			}
			for _, path := range slices.Compact([]string{file.OldPath, file.NewPath}) {
				isRepeat := slices.ContainsFunc(edits[path], func(other edit) bool { return other.to == e.to })
				if path != "" && !isRepeat {
					edits[path] = append(edits[path], e)
				}
			}
		}
	}
	return forge.Each(slices.Sorted(maps.Keys(edits)), func(path string) (change.Earlier, error) {
		return d.measure(ctx, path, edits[path], again(path))
	})
}

// measure adds up the agent's edits of one path. Again means that the new change edits it too.
func (d Destination) measure(ctx context.Context, path string, edits []edit, again bool) (change.Earlier, error) {
	if rename := edits[0].rename; rename != nil && path == rename.NewPath {
		return d.measureRenamed(ctx, edits)
	}
	earlier := change.Earlier{Path: path}
	if edits[0].rename != nil && len(edits) == 1 && !again { // its lines count at the new path
		return earlier, nil
	}
	if len(edits) == 1 && edits[0].patch != nil && !again {
		earlier.Lines, earlier.Bytes = edits[0].patch.Lines, addedBytes(edits[0].patch.Hunks)
		return earlier, nil
	}

	var commits []plumbing.Hash
	for _, e := range edits {
		commits = append(commits, e.from, e.to)
	}
	versions, err := d.readVersions(ctx, path, append(commits, d.Head.ID))
	if err != nil {
		return earlier, err
	}

	// The versions are each edit's before and after, and then the head's. Edits count
	// as one unless a person's lies between them.
	start, unbroken := versions[0], true
	for i := 1; i < len(versions); i += 2 {
		after, next := versions[i], versions[i+1]
		continues := after.ID == next.ID && after.Mode == next.Mode
		unbroken = unbroken && continues
		if isLast := i+2 == len(versions); isLast || !continues {
			lines, bytes := size(start, after)
			earlier.Lines += lines
			earlier.Bytes += bytes
			start = next
		}
	}
	if again && unbroken {
		earlier.Original = &versions[0]
	}
	return earlier, nil
}

// measureRenamed counts only the edits of a file that the first edit moved to its path.
func (d Destination) measureRenamed(ctx context.Context, edits []edit) (earlier change.Earlier, err error) {
	first, rename := edits[0], edits[0].rename
	earlier.Path = rename.NewPath
	if len(edits) > 1 {
		if earlier, err = d.measure(ctx, rename.NewPath, edits[1:], false); err != nil {
			return earlier, err
		}
	}
	lines, bytes := rename.Lines, addedBytes(rename.Hunks)
	if len(rename.Hunks) == 0 { // unchanged, or the forge shows no patch
		var before, after change.Version
		var reads errgroup.Group
		reads.Go(func() (err error) { before, err = d.forge.Version(ctx, first.from, rename.OldPath); return err })
		reads.Go(func() (err error) { after, err = d.forge.Version(ctx, first.to, rename.NewPath); return err })
		if err = reads.Wait(); before.ID != after.ID {
			lines, bytes = size(before, after)
		}
	}
	earlier.Lines += lines
	earlier.Bytes += bytes
	return earlier, err
}

// readVersions reads a file at each commit, once for a commit that is repeated.
func (d Destination) readVersions(ctx context.Context, path string, commits []plumbing.Hash) ([]change.Version, error) {
	distinct := slices.Compact(slices.Clone(commits))
	read, err := forge.Each(distinct, func(commit plumbing.Hash) (change.Version, error) {
		return d.forge.Version(ctx, commit, path)
	})
	versions := make([]change.Version, len(commits))
	for i, commit := range commits {
		versions[i] = read[slices.Index(distinct, commit)]
	}
	return versions, err
}

// size counts as the limits do: lines added and deleted, and bytes added.
func size(before, after change.Version) (lines int, bytes int64) {
	if linediff.IsBinary(after.Data) {
		return 0, int64(len(after.Data))
	}
	if linediff.IsBinary(before.Data) {
		before.Data = nil
	}
	script := linediff.Diff(before.Data, after.Data)
	for _, hunk := range script.Hunks {
		bytes += int64(len(hunk.New.Text))
	}
	return script.Changed(), bytes
}

func addedBytes(hunks []*gitdiff.TextFragment) (bytes int64) {
	for _, hunk := range hunks {
		for _, line := range hunk.Lines {
			if line.Op == gitdiff.OpAdd {
				bytes += int64(len(line.Line))
			}
		}
	}
	return bytes
}
