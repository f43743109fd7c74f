package worktree

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/airlock/airlock/cmd/audit/internal/worktree/gitdir"
	"github.com/airlock/airlock/internal/change"
)

// maxCommits bounds each walk through the history.
const maxCommits = 5000

// ForeignWork says how commits that the agent did not make have come into a
// change, or returns "" if none have. It catches an honest agent's slip: a
// hostile one can make the same edits by hand, and the rules judge those.
// Target is the short name of a pull request's target branch, or "".
func (c *Checkout) ForeignWork(edits *change.Change, target string) (string, error) {
	if operation := c.repo.Unfinished(); operation != "" {
		return "a " + operation + " is under way in the checkout", nil
	}
	head, err := c.repo.Ref("HEAD")
	if err != nil {
		return "", err
	}
	h := history{Checkout: c, base: edits.Base.Commit, moves: c.repo.Moves()}
	if !h.isOwn(head) {
		return fmt.Sprintf("HEAD left the base %.7s for %.7s, by a %s", h.base, head, h.lastJump()), nil
	}
	if left := h.keptByReset(edits); !left.IsZero() {
		return fmt.Sprintf("HEAD left the base for %.7s, by a %s, and a reset kept that commit's files", left, anyJump), nil
	}
	if h.squashed(edits, c.fetchedBranch(target)) {
		return "a commit holds a squash merge of " + target, nil
	}
	return "", nil
}

// fetchedBranch returns zero for a branch that was not fetched.
func (c *Checkout) fetchedBranch(name string) plumbing.Hash {
	commit, _ := c.repo.Ref("refs/remotes/origin/" + name)
	return commit
}

// StartedFrom reports whether HEAD was ever at a commit, or may have been.
func (c *Checkout) StartedFrom(commit plumbing.Hash) bool {
	moves := c.repo.Moves()
	return len(moves) == 0 || slices.ContainsFunc(moves, func(m gitdir.Move) bool { return m.To == commit })
}

// history is a checkout's commits, as they stand to the base.
type history struct {
	*Checkout
	base  plumbing.Hash
	moves []gitdir.Move
}

// isOwn reports whether every line of history from tip ends at the base, through commits that were not fetched.
func (h history) isOwn(tip plumbing.Hash) bool {
	ends := h.baseAndAmendments()
	commits, reached := h.walk(ends, tip)
	if slices.Contains(reached, plumbing.ZeroHash) {
		return false
	}
	for _, move := range h.moves {
		if strings.HasPrefix(move.Command, "commit") {
			delete(commits, move.To) // made here, even if it has been pushed since
		}
	}
	if len(commits) == 0 {
		return true
	}
	fetched, _ := h.walk(ends, h.repo.FetchedTips()...)
	for id := range commits {
		if fetched[id] {
			return false
		}
	}
	return true
}

// walk goes from some tips down to the ends, newest first. Reached has the end of each
// line of history, which is zero for a root or the edge of a shallow clone.
func (h history) walk(ends map[plumbing.Hash]bool, tips ...plumbing.Hash) (commits map[plumbing.Hash]bool, reached []plumbing.Hash) {
	commits = map[plumbing.Hash]bool{}
	for queue := tips; len(queue) > 0; queue = queue[1:] {
		switch id := queue[0]; {
		case ends[id]:
			reached = append(reached, id)
		case !commits[id]:
			commits[id] = true
			if parents := h.parents(id); len(parents) > 0 && len(commits) < maxCommits {
				queue = append(queue, parents...)
			} else {
				reached = append(reached, plumbing.ZeroHash)
			}
		}
	}
	return commits, reached
}

// parents returns none for a commit that cannot be read.
func (h history) parents(commit plumbing.Hash) []plumbing.Hash {
	data, _ := h.Read(plumbing.CommitObject, commit)
	header, _ := change.ParseCommit(data)
	return header.Parents
}

// baseAndAmendments returns the base, and what git commit --amend made of it.
func (h history) baseAndAmendments() map[plumbing.Hash]bool {
	commits := map[plumbing.Hash]bool{h.base: true}
	for _, move := range h.moves {
		if commits[move.From] && move.Command == "commit (amend)" {
			commits[move.To] = true
		}
	}
	return commits
}

const anyJump = "checkout, merge or rebase"

// lastJump names the last command that moved HEAD to commits which it did not make.
func (h history) lastJump() string {
	for _, move := range slices.Backward(h.moves) {
		switch command := move.Command; {
		case strings.HasPrefix(command, "rebase"), strings.HasSuffix(command, "(finish)"): // the latter is pull --rebase
			return "rebase"
		case strings.HasPrefix(command, "merge"), strings.HasPrefix(command, "pull"), command == "commit (merge)":
			return "merge"
		case move.To == move.From, move.From.IsZero(): // a new branch, a stash, or the first checkout
		case command == "checkout", command == "reset":
			return command
		}
	}
	return anyJump
}

// keptByReset returns a commit of other people's whose work stayed on disk when a reset moved HEAD away, or zero.
func (h history) keptByReset(edits *change.Change) plumbing.Hash {
	const maxResets = 20
	resets := 0
	for _, move := range slices.Backward(h.moves) {
		switch {
		case move.From == move.To:
		case move.Command == "checkout", resets == maxResets:
			return plumbing.ZeroHash
		case move.Command == "reset":
			resets++
			if h.isOwn(move.From) {
				continue
			}
			if identical, untouched := h.overlap(edits, h.base, move.From); identical > 0 && untouched == 0 {
				return move.From
			}
		}
	}
	return plumbing.ZeroHash
}

// squashed reports whether a committed squash merge brought files of a branch into the change.
// Its one trace is an ORIG_HEAD that no entry in the log of HEAD explains.
func (h history) squashed(edits *change.Change, branch plumbing.Hash) bool {
	began, _ := h.repo.Ref("ORIG_HEAD") // a hint may be missing
	if began.IsZero() || branch.IsZero() {
		return false
	}
	committed := false
	for _, move := range h.moves {
		if move.From == began && move.Command != "checkout" {
			committed = committed || move.Command == "commit"
			if move.Command == "reset" || move.Command == "cherry-pick" { // a stash is a reset too
				return false
			}
		}
	}
	if !committed {
		return false
	}
	identical, _ := h.overlap(edits, h.mergeBase(branch), branch)
	return identical > 0
}

// mergeBase returns the nearest commit that a branch shares with the base, or zero.
func (h history) mergeBase(branch plumbing.Hash) plumbing.Hash {
	shared, _ := h.walk(nil, h.base)
	_, reached := h.walk(shared, branch)
	return cmp.Or(reached...)
}

// overlap counts, of the files that differ between two commits, those to which
// a change gives the same content, and those that it does not touch.
func (c *Checkout) overlap(edits *change.Change, from, to plumbing.Hash) (identical, untouched int) {
	other, err := change.NewSnapshot(c, to)
	if err != nil {
		return 0, 0
	}
	theirs, err := change.Load(c, from, other.Tree)
	if err != nil {
		return 0, 0 // it is too large to be part of a change, or was never fetched whole
	}
	ours := map[string]plumbing.Hash{}
	for _, f := range edits.Files {
		ours[f.Path] = f.New.ID
	}
	for _, f := range theirs.Files {
		if id, changed := ours[f.Path]; !changed {
			untouched++
		} else if id == f.New.ID {
			identical++
		}
	}
	return identical, untouched
}
