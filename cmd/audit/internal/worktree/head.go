package worktree

import (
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
func (c *Checkout) ForeignWork(edits *change.Change) (string, error) {
	if operation := c.repo.Unfinished(); operation != "" {
		return "a " + operation + " is under way in the checkout", nil
	}
	head, err := c.repo.Ref("HEAD")
	if err != nil {
		return "", err
	}
	h := history{Checkout: c, base: edits.Base.Commit, moves: c.repo.Moves()}
	last := h.lastJump()
	if !h.isOwn(head) {
		return fmt.Sprintf("HEAD left the base %.7s for %.7s, by a %s", h.base, head, last), nil
	}
	if last != "reset" {
		return "", nil
	}
	// A reset may move HEAD back to the base, and leave the other commits' work on disk.
	before, err := c.repo.Ref("ORIG_HEAD")
	if err != nil || h.isOwn(before) || !c.repeats(edits, before) {
		return "", err
	}
	return fmt.Sprintf("HEAD left the base for %.7s, by a %s, and a reset kept that commit's files", before, anyJump), nil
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
	commits, endsAtBase := h.commitsFrom(tip)
	for _, move := range h.moves {
		if strings.HasPrefix(move.Reason, "commit") {
			delete(commits, move.To) // made here, even if it has been pushed since
		}
	}
	if !endsAtBase || len(commits) == 0 {
		return endsAtBase
	}
	fetched, _ := h.commitsFrom(h.repo.FetchedTips()...)
	for id := range commits {
		if fetched[id] {
			return false
		}
	}
	return true
}

// commitsFrom walks from some tips down to the base, newest first. A line of
// history may instead end at a root, or at the edge of a shallow clone.
func (h history) commitsFrom(tips ...plumbing.Hash) (commits map[plumbing.Hash]bool, endsAtBase bool) {
	ends := h.baseAndAmendments()
	commits, endsAtBase = map[plumbing.Hash]bool{}, true
	for queue := tips; len(queue) > 0; queue = queue[1:] {
		id := queue[0]
		if ends[id] || commits[id] {
			continue
		}
		commits[id] = true
		if parents := h.parents(id); len(parents) > 0 && len(commits) < maxCommits {
			queue = append(queue, parents...)
		} else {
			endsAtBase = false
		}
	}
	return commits, endsAtBase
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
	for i := 1; i < len(h.moves); i++ {
		if commits[h.moves[i-1].To] && strings.HasPrefix(h.moves[i].Reason, "commit (amend)") {
			commits[h.moves[i].To] = true
		}
	}
	return commits
}

const anyJump = "checkout, merge or rebase"

// lastJump names the last command that moved HEAD to commits which it did not make.
func (h history) lastJump() string {
	for i := len(h.moves) - 1; i > 0; i-- {
		command, _, _ := strings.Cut(h.moves[i].Reason, ":")
		switch {
		case strings.HasPrefix(command, "rebase"), strings.HasSuffix(command, "(finish)"): // the latter is pull --rebase
			return "rebase"
		case strings.HasPrefix(command, "merge"), strings.HasPrefix(command, "pull"), command == "commit (merge)":
			return "merge"
		case h.moves[i].To == h.moves[i-1].To: // a new branch, or a stash
		case command == "checkout", command == "reset":
			return command
		}
	}
	return anyJump
}

// repeats reports whether a change holds all that another commit does to its base.
func (c *Checkout) repeats(edits *change.Change, commit plumbing.Hash) bool {
	other, err := change.NewSnapshot(c, commit)
	if err != nil {
		return false
	}
	theirs, err := change.Load(c, edits.Base.Commit, other.Tree)
	if err != nil {
		return false // it is too large to be part of a change, or was never fetched whole
	}
	ours := map[string]plumbing.Hash{}
	for _, f := range edits.Files {
		ours[f.Path] = f.New.ID
	}
	identical := false
	for _, f := range theirs.Files {
		id, changed := ours[f.Path]
		if !changed {
			return false
		}
		identical = identical || id == f.New.ID
	}
	return identical
}
