package deliver

import (
	"context"
	"errors"
	"slices"

	"github.com/go-git/go-git/v5/plumbing"
	"golang.org/x/sync/errgroup"

	"github.com/airlock/airlock/internal/forge"
	"github.com/airlock/airlock/internal/policy"
	"github.com/airlock/airlock/internal/report"
)

// maxOwnCommits bounds the walk down a branch. GitHub lists no more for a pull request.
const maxOwnCommits = 250

// branchState is the agent's branch and its pull requests at one moment.
type branchState struct {
	name   string
	branch *forge.Branch // nil if there is none
	tip    forge.Commit
	// change is the fingerprint of the branch's change, if all its commits are Airlock's.
	change string
	// foreignCommit is, if they are not, the newest that is not.
	foreignCommit plumbing.Hash

	self        forge.Account
	pull        *forge.Pull // Airlock's open pull request, or nil
	mark        marker      // of pull; zero if an edit displaced it
	duplicates  []*forge.Pull
	foreignPull *forge.Pull   // an open pull request that is someone else's, or has another target
	closed      []*forge.Pull // newest first
}

// branchName joins with a dash, since git cannot hold both a and a/b.
func (d *delivery) branchName() (string, error) {
	name := string(d.Policy.PullRequest.Branch)
	if d.BranchSuffix == "" {
		return name, nil
	}
	var valid policy.Branch
	if err := valid.UnmarshalText([]byte(name + "-" + d.BranchSuffix)); err != nil {
		return "", report.Usagef("%w; give --branch-suffix a number or a plain word", err)
	}
	return string(valid), nil
}

// observe reads the branchState. Mine is a pull request that this run opened, which a list may not show yet.
func (d *delivery) observe(ctx context.Context, mine *forge.Pull) (*branchState, error) {
	name, err := d.branchName()
	if err != nil {
		return nil, err
	}
	s := &branchState{name: name}
	var reads errgroup.Group
	reads.Go(func() error { return d.observeBranch(ctx, s) })
	reads.Go(func() error { return d.observePulls(ctx, s, mine) })
	return s, reads.Wait()
}

func (d *delivery) observeBranch(ctx context.Context, s *branchState) (err error) {
	if s.branch, err = d.forge.Branch(ctx, s.name); errors.Is(err, forge.ErrNoBranch) {
		return nil
	} else if err != nil {
		return err
	}
	if s.tip, err = d.forge.Tip(ctx, s.branch); err != nil {
		return err
	}
	// A follow-up may sit on a person's commit, so walk down to the first commit, whose parent is the target's.
	commit := s.tip
	for depth := 0; depth < maxOwnCommits && isSealed(d.Policy, commit); depth++ {
		if s.change = trailer(commit, changeTrailer); s.change != "" {
			return nil
		}
		if commit, err = d.forge.Commit(ctx, commit.Parents[0]); err != nil {
			return err
		}
	}
	s.foreignCommit = commit.ID
	return nil
}

func (d *delivery) observePulls(ctx context.Context, s *branchState, mine *forge.Pull) error {
	pulls, err := d.forge.PullsFrom(ctx, s.name, d.Target)
	if mine != nil && !slices.ContainsFunc(pulls, func(p *forge.Pull) bool { return p.Number == mine.Number }) && !slices.ContainsFunc(pulls, (*forge.Pull).IsOpen) {
		pulls = append(pulls, mine)
	}
	if err != nil || len(pulls) == 0 {
		return err
	}
	if marked := slices.IndexFunc(pulls, func(p *forge.Pull) bool { return isMarked(p, d.Policy) }); d.DryRun && marked >= 0 {
		mine = pulls[marked]
	}
	if mine != nil {
		s.self = mine.Author
	} else if s.self, err = d.forge.Self(ctx); err != nil {
		return err
	}
	for _, pull := range pulls {
		_, m := cutMarker(pull.Body)
		switch {
		case !pull.IsOpen():
			s.closed = append(s.closed, pull)
		case !pull.Author.Is(s.self) || pull.Base.Ref != d.Target || m.policy != "" && m.policy != d.Policy.Path:
			s.foreignPull = pull
		case s.pull == nil:
			s.pull, s.mark = pull, m
		case m.kind == kindPull:
			s.duplicates = append(s.duplicates, pull)
		}
	}
	slices.Reverse(s.closed)
	return nil
}

// knows reports whether Airlock has made the branch's tip, or a pull request from it.
func (d *delivery) knows(s *branchState) bool {
	return s.pull != nil || isSealed(d.Policy, s.tip) || slices.ContainsFunc(s.closed, func(pull *forge.Pull) bool {
		return ownMarker(&pull.Post, s.self, d.Policy).kind == kindPull
	})
}

// show names a pull request in the outcome.
func (d *delivery) show(pull *forge.Pull, head forge.Commit) {
	d.Pull = &report.PullRequest{Number: pull.Number, URL: pull.URL, Branch: pull.Branch(), Verified: head.Verified}
	if !head.ID.IsZero() {
		d.Pull.HeadSHA = head.ID.String()
	}
}

func pullWrite(pull *forge.Pull, action string) report.Write {
	return report.Write{Kind: kindPull, Action: action, Number: pull.Number, URL: pull.URL}
}
