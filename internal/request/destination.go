package request

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"

	"github.com/go-git/go-git/v5/plumbing"
	"golang.org/x/sync/errgroup"

	"github.com/airlock/airlock/internal/cli/runner"
	"github.com/airlock/airlock/internal/forge"
	"github.com/airlock/airlock/internal/forge/marker"
	"github.com/airlock/airlock/internal/policy"
	"github.com/airlock/airlock/internal/report"
)

// maxLooks bounds the wait for a pull request to show its branch's latest commit.
const maxLooks = 4

// Query is what the workflow says about where a change goes. The agent has no say.
type Query struct {
	Policy *policy.Policy
	Env    runner.Env
	Pull   int    // --pull, or 0
	Target string // that a pull request must have; by default the policy's, if it names one
	// AnyAccount knows the agent's pull requests by their marker alone. It is for
	// phases that write nothing, whose token is often not of the account that publishes.
	AnyAccount bool
	// Known is a pull request that the caller has just read, or nil. It saves a round trip.
	Known *forge.Pull
}

// Destination is where a change goes. The zero value is the agent's own branch.
type Destination struct {
	Number int         // of the pull request whose branch it is, or 0
	Pull   *forge.Pull // nil if there is no pull request of that number
	// Head is the commit to start from. It is zero for a fork's or a closed pull request.
	Head forge.Commit
	// Refusal says why the pull request can take no commit. It counts only against a run that changes files.
	Refusal []report.Finding

	forge   *forge.Client
	policy  *policy.Policy
	isOwn   bool           // the agent opened the pull request
	commits []forge.Commit // the agent's, oldest first
	whole   stretch        // all that the agent's own pull request does
}

// IsPull reports whether the change is a commit for a pull request's branch.
func (d Destination) IsPull() bool { return d.Number != 0 }

// NeedsForge reports whether the destination can be other than the agent's own
// branch. If not, [FindDestination] makes no request and needs no client.
func (q Query) NeedsForge() bool {
	return q.Policy.AllowsChanges() && (q.Pull != 0 || q.Policy.FollowsAnyPull() && mayHavePull(q.Env.Event))
}

// mayHavePull is false of a workflow_run on the default branch, though a pull request may start from there.
func mayHavePull(event runner.Event) bool {
	run := event.Run
	onDefaultBranch := run.Branch != "" && run.Branch == event.DefaultBranch && !run.FromFork
	return !onDefaultBranch && (event.IsPull || run.Head != "")
}

// FindDestination returns the pull request that the workflow names, else, under
// follow-up.pulls: any, that of the event, else the agent's own branch.
func FindDestination(ctx context.Context, c *forge.Client, q Query) (Destination, error) {
	if !q.NeedsForge() {
		return Destination{}, nil
	}
	number := q.Pull
	if number == 0 {
		var err error
		if number, err = PullOfEvent(ctx, c, q.Env.Event); err != nil || number == 0 {
			return Destination{}, err
		}
	}
	// A forge takes a push into the pull request a moment later, and until then its lists are of the old head.
	for look := 1; look <= maxLooks; look++ {
		d := Destination{Number: number, forge: c, policy: q.Policy}
		if err := d.read(ctx, q); !errors.Is(err, errLagging) {
			return d, err
		}
		if err := forge.Pause(ctx, look); err != nil {
			return Destination{}, err
		}
		q.Known = nil
	}
	return Destination{}, fmt.Errorf("#%d does not show its branch's latest commit yet; rerun the job", number)
}

// PullOfEvent returns the pull request that an event is about, whatever the policy lets the agent do there, or 0.
func PullOfEvent(ctx context.Context, c *forge.Client, event runner.Event) (int, error) {
	if !mayHavePull(event) {
		return 0, nil
	}
	if event.IsPull {
		return event.Subject, nil
	}
	pulls, err := c.PullsAt(ctx, plumbing.NewHash(event.Run.Head))
	if err != nil {
		return 0, err
	}
	// Several branches can be at one commit.
	for _, pull := range pulls {
		if pull.IsOpen() && pull.Head.Ref == event.Run.Branch && (pull.Branch() == "") == event.Run.FromFork {
			return pull.Number, nil
		}
	}
	return 0, nil
}

var errLagging = errors.New("the pull request is behind its branch")

func (d *Destination) read(ctx context.Context, q Query) (err error) {
	d.Pull = q.Known
	if d.Pull == nil || d.Pull.Number != d.Number {
		d.Pull, err = d.forge.Pull(ctx, d.Number)
	}
	if forge.Status(err) == http.StatusNotFound {
		d.Pull = nil
		d.refuse("give --pull the number of an open pull request", "#%d is not a pull request", d.Number)
		return nil
	}
	if err != nil {
		return err
	}
	self := d.Pull.Author
	if !q.AnyAccount {
		if self, err = d.forge.Self(ctx); err != nil {
			return err
		}
	}
	mark := marker.Read(d.Pull.Body)
	d.isOwn = InNamespace(d.policy, d.Pull.Branch()) && d.Pull.Author.Is(self) && mark.Kind == marker.Pull && mark.Policy == d.policy.Path

	d.checkPull(self, cmp.Or(q.Target, string(d.policy.PullRequest.Base)))
	if !d.Pull.IsOpen() || d.Pull.Branch() == "" {
		return nil
	}
	err = d.readBranch(ctx)
	if errors.Is(err, forge.ErrCutShort) || forge.IsRefusal(err) {
		d.refuse("finish the pull request by hand", "the follow-ups in #%d cannot be counted: %v", d.Number, err)
		return nil
	}
	return err
}

// refuse keeps the first reason.
func (d *Destination) refuse(hint, format string, args ...any) {
	if d.Refusal == nil {
		d.Refusal = refusal(hint, format, args...)
	}
}

func refusal(hint, format string, args ...any) []report.Finding {
	return []report.Finding{report.Errorf(report.FollowUp, hint, format, args...)}
}

func (d *Destination) checkPull(self forge.Account, target string) {
	const ownOnly = "give --pull an open pull request that this agent made, or set follow-up.pulls: any"
	p, pull := d.policy, d.Pull
	switch {
	case p.FollowUp == nil:
		d.refuse("add a follow-up section to the policy, or leave out --pull", "the policy allows no follow-up commits")
	case !pull.IsOpen():
		d.Refusal = NotOpen(d.Number)
	case pull.Branch() == "":
		d.refuse("have the agent answer with a comment or a review", "#%d comes from a fork, which Airlock never writes", d.Number)
	case !p.FollowsAnyPull() && !InNamespace(p, pull.Branch()):
		d.refuse(ownOnly, "#%d is on the branch %s, outside the policy's %s", d.Number, pull.Branch(), p.PullRequest.Branch)
	case !p.FollowsAnyPull() && !d.isOwn:
		d.refuse(ownOnly, "#%d was not opened by %s under this policy, or has lost Airlock's marker", d.Number, self.Login)
	case pull.Branch() == target:
		d.refuse(otherBranch, "%s is the target branch, which Airlock never writes", target)
	case target != "" && pull.Base.Ref != target:
		d.refuse("name its target with --target", "#%d targets %s, not %s", d.Number, pull.Base.Ref, target)
	}
}

const otherBranch = "ask for the change in an issue, so that the agent opens a pull request of its own"

// readBranch reads, side by side, all that decides whether the branch may take a commit.
func (d *Destination) readBranch(ctx context.Context) error {
	var (
		branch               *forge.Branch
		head                 plumbing.Hash
		commits              []forge.Commit
		defaultBranch        string
		protected, scheduled bool
		reads                errgroup.Group
	)
	reads.Go(func() (err error) {
		if branch, err = d.forge.Branch(ctx, d.Pull.Branch()); err != nil {
			return err
		}
		d.Head.ID = branch.Tip
		protected, err = d.isProtected(ctx, branch)
		return err
	})
	reads.Go(func() (err error) { head, err = d.forge.Head(ctx, d.Pull); return err })
	reads.Go(func() (err error) { commits, err = d.forge.PullCommits(ctx, d.Pull); return err })
	reads.Go(func() (err error) { scheduled, err = d.forge.MergeScheduled(ctx, d.Pull); return err })
	reads.Go(func() (err error) { defaultBranch, err = d.forge.DefaultBranch(ctx); return err })
	if d.isOwn && d.Refusal == nil {
		reads.Go(func() error { return d.readWhole(ctx) })
	}
	err := reads.Wait()

	switch name := d.Pull.Branch(); {
	case name == defaultBranch:
		d.refuse(otherBranch, "%s is the default branch, which Airlock never writes", name)
	case protected:
		d.refuse(otherBranch, "%s is a protected branch, which Airlock never writes", name)
	case scheduled:
		d.Refusal = append(d.Refusal, MergeIsScheduled(d.Number)...)
	}
	if err != nil {
		return err
	}

	at := slices.IndexFunc(commits, func(c forge.Commit) bool { return c.ID == branch.Tip })
	if d.Refusal == nil && (at < 0 || head != branch.Tip) {
		return errLagging
	}
	if at >= 0 {
		d.Head = commits[at]
	}
	d.commits = slices.DeleteFunc(oldestFirst(commits), func(c forge.Commit) bool { return !d.isAgents(c) })
	if d.Refusal == nil {
		d.checkCount()
	}
	return nil
}

// isProtected looks past rulesets that merely cover every branch, as those for signatures often do.
func (d *Destination) isProtected(ctx context.Context, branch *forge.Branch) (bool, error) {
	if !branch.Protected || !branch.RulesOnly {
		return branch.Protected, nil
	}
	if d.isOwn {
		return false, nil
	}
	return d.forge.RulesGuardPushes(ctx, d.Pull.Branch())
}

// NotOpen is the refusal of a commit for a pull request that is merged or closed.
func NotOpen(number int) []report.Finding {
	return refusal("reopen it, or ask for the change in an issue", "#%d is not open", number)
}

// MergeIsScheduled is the refusal of a commit that would be merged unread.
func MergeIsScheduled(number int) []report.Finding {
	return refusal("cancel the scheduled merge, and rerun the job", "the merge of #%d is scheduled, so a new commit would be merged unread", number)
}

// MovedOn is the refusal of a commit that is not on the pull request's head.
func MovedOn(number int) []report.Finding {
	return refusal("run the agent again on the pull request's head, and give that commit as the base",
		"#%d has moved on since the agent checked it out, or the base was never its head", number)
}
