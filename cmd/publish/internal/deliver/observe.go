package deliver

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"strconv"

	"github.com/go-git/go-git/v5/plumbing"
	"golang.org/x/sync/errgroup"

	"github.com/airlock/airlock/internal/forge"
	"github.com/airlock/airlock/internal/forge/marker"
	"github.com/airlock/airlock/internal/request"
)

// maxOwnCommits bounds the walk down a branch. GitHub lists no more for a pull request.
const maxOwnCommits = 250

// branchState is the agent's branch and its pull requests at one moment.
type branchState struct {
	branch *forge.Branch // nil if there is none
	history

	self        forge.Account
	pull        *forge.Pull   // Airlock's open pull request, or nil
	mark        marker.Marker // of pull; zero if an edit removed it
	scheduled   bool          // someone has scheduled the merge of pull
	duplicates  []*forge.Pull
	foreignPull *forge.Pull  // an open pull request that is someone else's, or has another target
	closed      []closedPull // newest first
	othersOpen  int          // the agent's open pull requests on other branches, where they may reach the cap
}

// history is what a branch's commits say.
type history struct {
	tip forge.Commit
	// change is the fingerprint of the branch's change, if all its commits are Airlock's.
	change    string
	subject   string // of the commit that has that change
	followUps int
	run       int64 // the latest that made one of the commits
	// foreignCommit is, if not all are Airlock's, the newest that is not.
	foreignCommit plumbing.Hash
}

// closedPull is a pull request that was merged or closed.
type closedPull struct {
	*forge.Pull
	isOwn bool
	mark  marker.Marker // zero unless isOwn; Change and Base are those that it last held
	head  plumbing.Hash // read only where it matters
}

// observe reads all that [decide] needs, and nothing that it does not.
func (p *proposer) observe(ctx context.Context) (*branchState, error) {
	s := &branchState{}
	mayOpen := p.goal.hasChange() && p.progress.last == nothing
	var atCap bool
	var reads errgroup.Group
	reads.Go(func() error { return p.observeBranch(ctx, s) })
	reads.Go(func() error { return p.observePulls(ctx, s) })
	if mayOpen {
		reads.Go(func() (err error) { atCap, err = p.mayBeAtCap(ctx); return err })
	}
	err := reads.Wait()
	switch {
	case err != nil:
	case s.pull == nil && p.goal.hasChange():
		for i := range s.closed {
			reads.Go(func() error { return p.observeClosed(ctx, s, i) })
		}
		if atCap {
			reads.Go(func() (err error) { s.othersOpen, err = p.countOthersOpen(ctx); return err })
		}
		err = reads.Wait()
	case s.pull != nil && (p.goal.mayClose || p.goal.hasChange() && !p.goal.isCurrent(s)):
		s.scheduled, err = p.forge.MergeScheduled(ctx, s.pull)
	}
	return s, err
}

func (p *proposer) observeBranch(ctx context.Context, s *branchState) (err error) {
	s.branch, err = p.forge.Branch(ctx, p.goal.branch)
	switch {
	case errors.Is(err, forge.ErrNoBranch):
		return nil
	case err != nil:
		return err
	case p.draft != nil && s.branch.Tip == p.draft.commit.ID:
		s.tip = p.draft.commit
	default:
		if s.tip, err = p.forge.Tip(ctx, s.branch); err != nil {
			return err
		}
	}

	// A follow-up may sit on a person's commit, so walk down to the first commit, whose parent is the target's.
	commit := s.tip
	for ; s.followUps < maxOwnCommits && p.isSealed(commit); s.followUps++ {
		run, _ := strconv.ParseInt(marker.RunTrailer.In(commit.Message), 10, 64) // none is 0
		s.run = max(s.run, run)
		if s.change = marker.ChangeTrailer.In(commit.Message); s.change != "" {
			s.subject = subjectOf(commit.Message)
			return nil
		}
		if commit, err = p.forge.Commit(ctx, commit.Parents[0]); err != nil {
			return err
		}
	}
	s.foreignCommit = commit.ID
	return nil
}

func (p *proposer) observePulls(ctx context.Context, s *branchState) error {
	pulls, err := p.forge.PullsFrom(ctx, p.goal.branch, p.Target)
	if err != nil {
		return err
	}
	// A list may not yet show what this run has just opened.
	showsOpened := func(pull *forge.Pull) bool { return pull.IsOpen() || pull.Number == p.opened.Number }
	if p.opened != nil && !slices.ContainsFunc(pulls, showsOpened) {
		pulls = append(pulls, p.opened)
	}
	if len(pulls) == 0 {
		return nil
	}
	if s.self, err = p.account(ctx, pulls); err != nil {
		return err
	}
	for _, pull := range pulls {
		mark := marker.Read(pull.Body)
		isOwn := p.isOwn(pull, s.self) && pull.Base.Ref == p.Target
		switch {
		case !pull.IsOpen() && isOwn:
			s.closed = append(s.closed, closedPull{Pull: pull, isOwn: true, mark: mark})
		case !pull.IsOpen():
			s.closed = append(s.closed, closedPull{Pull: pull})
		case !isOwn:
			s.foreignPull = pull
		case s.pull == nil:
			s.pull, s.mark = pull, mark
		case mark.Kind == marker.Pull:
			s.duplicates = append(s.duplicates, pull)
		}
	}
	slices.Reverse(s.closed)
	return nil
}

// account returns whose pull requests are Airlock's. A dry run goes by their
// markers: its read-only token is often not of the account that will publish.
func (p *proposer) account(ctx context.Context, pulls []*forge.Pull) (forge.Account, error) {
	if p.opened != nil {
		return p.opened.Author, nil
	}
	for _, pull := range pulls {
		if p.DryRun && marker.Read(pull.Body).Policy == p.Policy.Path {
			return pull.Author, nil
		}
	}
	return p.forge.Self(ctx)
}

// isOwn is also true of a pull request whose marker an edit has removed.
func (p *proposer) isOwn(pull *forge.Pull, self forge.Account) bool {
	named := marker.Read(pull.Body).Policy
	return pull.Author.Is(self) && (named == p.Policy.Path || named == "")
}

// observeClosed reads what a pull request held when it closed. Its head commit
// knows better than its marker, which a run that died never brought up to date.
func (p *proposer) observeClosed(ctx context.Context, s *branchState, i int) (err error) {
	pull := &s.closed[i]
	mayHoldChange := pull.isOwn && (i == 0 || pull.mark.Change == p.goal.mark.Change)
	if !mayHoldChange && s.foreignCommit.IsZero() {
		return nil
	}
	pull.head, err = p.forge.Head(ctx, pull.Pull)
	if err != nil || !mayHoldChange || pull.head.IsZero() {
		return err
	}
	commit := s.tip
	if commit.ID != pull.head {
		commit, err = p.forge.Commit(ctx, pull.head)
	}
	if forge.Status(err) == http.StatusNotFound {
		return nil
	}
	if change := marker.ChangeTrailer.In(commit.Message); change != "" && p.isSealed(commit) {
		pull.mark.Change, pull.mark.Base = change, commit.Parents[0].String()
	}
	return err
}

// mayBeAtCap counts the agent's branches, which other people's pull requests do not add to.
func (p *proposer) mayBeAtCap(ctx context.Context) (bool, error) {
	branches, err := p.forge.CountBranches(ctx, string(p.Policy.PullRequest.Branch))
	if forge.IsRefusal(err) {
		return true, nil
	}
	return branches >= p.goal.maxOpen, err
}

// countOthersOpen counts over all branch suffixes.
func (p *proposer) countOthersOpen(ctx context.Context) (int, error) {
	pulls, err := p.forge.OpenPulls(ctx)
	if err != nil {
		return 0, err
	}
	self, err := p.forge.Self(ctx)
	branches := map[string]bool{}
	for _, pull := range pulls {
		if name := pull.Branch(); p.isOwn(pull, self) && request.InNamespace(p.Policy, name) && name != p.goal.branch {
			branches[name] = true
		}
	}
	return len(branches), err
}
