package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"

	"github.com/go-git/go-git/v5/plumbing"
	"golang.org/x/sync/errgroup"

	"github.com/airlock/airlock/cmd/audit/internal/brief"
	"github.com/airlock/airlock/cmd/audit/internal/validator"
	"github.com/airlock/airlock/internal/forge"
	"github.com/airlock/airlock/internal/report"
	"github.com/airlock/airlock/internal/request"
)

// preparer writes a brief. It only reads the forge.
type preparer struct {
	prepareOptions
	forge  *forge.Client
	brief  brief.Brief
	pull   *forge.Pull // the subject, if that is one
	report report.Report
}

// run leaves no brief behind unless the run may go on.
func (p *preparer) run(ctx context.Context) error {
	if err := p.clearOut(); err != nil {
		return err
	}
	home, err := forge.New(p.Env.In(cmp.Or(p.Env.Home, p.Repository)), p.Out.Log)
	if err != nil {
		return err
	}
	p.Env = p.Env.In(p.Repository)
	if p.forge, err = forge.New(p.Env, p.Out.Log); err != nil {
		return err
	}
	p.forge = p.forge.ReadOnly()
	p.brief = brief.Brief{Dir: p.OutDir, Server: p.Env.ServerURL, Repository: p.Env.Repository, PolicyPath: p.Policy, Target: p.Env.PullTarget()}
	if err := p.admit(ctx); err != nil || p.report.Refused() {
		return err
	}

	asked := brief.Request{Forge: p.forge, Home: home.ReadOnly(), Event: p.Env.Event, Pull: p.pull}
	var reads errgroup.Group
	reads.Go(func() error { return p.findBase(ctx, &asked) })
	reads.Go(func() error { return asked.Read(ctx, p.brief.Subject) })
	if err := reads.Wait(); err != nil {
		return err
	}
	p.report.Add(asked.Notices...)
	for _, refusal := range p.brief.Destination.Refusal {
		p.report.Add(report.Noticef(refusal.Rule, refusal.Hint, "the agent is told to change no file: %s", refusal.Message))
	}
	return p.brief.Save(asked.Compose(&p.brief, p.Secrets))
}

func (p *preparer) clearOut() (err error) {
	p.Dir, p.OutDir = realPath(p.Dir), realPath(p.OutDir)
	_, notCheckout := os.Lstat(filepath.Join(p.Dir, ".git"))
	if inside, err := filepath.Rel(p.Dir, p.OutDir); err == nil && filepath.IsLocal(inside) && (p.Env.InActions || notCheckout == nil) {
		return report.Usagef("--out is in the checkout, where the brief would count as the agent's change; give a folder outside it")
	}
	return brief.Clear(p.OutDir)
}

// admit reads the policy and the subject, and checks the token and who asked.
func (p *preparer) admit(ctx context.Context) error {
	requester := request.RequesterOf(ctx, p.forge, p.Env.Event)
	var reads errgroup.Group
	var onToken []report.Finding
	var subjectErr error
	reads.Go(func() error { onToken = checkToken(ctx, p.forge, p.Env.Token); return nil })
	reads.Go(func() error { subjectErr = p.findSubject(ctx); return nil })
	reads.Go(func() error {
		read := func(path string) ([]byte, error) { return p.forge.ReadFile(ctx, path) }
		return withTokenAdvice(p.brief.LoadPolicy(read, "the default branch"), p.Env.Token)
	})
	if err := reads.Wait(); err != nil {
		return err
	}
	onRequester, err := requester.Check(p.brief.Policy)
	p.report.Add(append(onRequester, onToken...)...)
	if err != nil || p.report.Refused() {
		return err
	}
	return errors.Join(validator.CheckPlaceholders(p.brief.Policy), subjectErr)
}

// findSubject finds the issue or pull request that the run is about.
func (p *preparer) findSubject(ctx context.Context) (err error) {
	event := p.Env.Event
	number := cmp.Or(p.Pull, p.Issue, event.Subject)
	if number == 0 {
		if number, err = request.PullOfEvent(ctx, p.forge, event); forge.IsRefusal(err) {
			return nil // a job that may not read pull requests works on none
		} else if err != nil || number == 0 {
			return err
		}
	} else if number == event.Issue() && p.Pull == 0 {
		p.brief.Subject = number
		return nil
	}
	p.brief.Subject = number
	pull, err := p.forge.Pull(ctx, number)
	switch {
	case err == nil:
		p.pull, p.brief.IsPull = pull, true
	case forge.IsRefusal(err) && p.Pull == 0 && p.Issue != 0: // --issue names either kind
		return nil
	case forge.Status(err) == http.StatusNotFound:
		return report.Usagef("#%d is not a pull request that this token can see; correct the number, or give the job pull-requests: read", number)
	}
	return err
}

// findBase finds the destination, and the commit that the agent starts from.
func (p *preparer) findBase(ctx context.Context, asked *brief.Request) error {
	policy := p.brief.Policy
	d, err := request.FindDestination(ctx, p.forge, request.Query{Policy: policy, Env: p.Env, Pull: p.Pull, AnyAccount: true, Known: p.pull})
	if err != nil {
		return err
	}
	p.brief.Destination.Pull = d.Number
	if p.brief.Destination.Earlier, p.brief.Destination.Refusal, err = d.Earlier(ctx); err != nil {
		return err
	}

	var base plumbing.Hash
	switch onlyPosts := !policy.AllowsChanges(); {
	case !d.Head.ID.IsZero():
		base = d.Head.ID
	case p.pull != nil && onlyPosts && p.pull.Branch() != "":
		base = asked.Head()
	case p.pull != nil && (onlyPosts || d.IsPull() || p.Env.CheckNotMergeCommit(p.Env.SHA) != nil):
		base, err = p.tip(ctx, p.pull.Base.Ref) // a fork's code is never checked out
	case plumbing.IsHash(p.Env.SHA):
		base = plumbing.NewHash(p.Env.SHA)
	default:
		base, err = p.tip(ctx, string(policy.PullRequest.Base))
	}
	p.brief.Base = base.String()
	return err
}

// tip is the last commit of a branch, where "" is the default one.
func (p *preparer) tip(ctx context.Context, name string) (tip plumbing.Hash, err error) {
	if name == "" {
		if name, err = p.forge.DefaultBranch(ctx); err != nil {
			return tip, err
		}
	}
	branch, err := p.forge.Branch(ctx, name)
	if err != nil {
		return tip, fmt.Errorf("reading the target branch: %w", err)
	}
	return branch.Tip, nil
}

// checkToken refuses a token that can push, with which an agent would not need Airlock's consent.
// A forge that does not answer is no proof of that, so it gives only a notice.
func checkToken(ctx context.Context, client *forge.Client, token string) []report.Finding {
	if token == "" {
		return nil
	}
	hint := "give the agent's job `permissions: {contents: read}`, and no other token that writes; in a terminal, use one that only reads"
	if !client.Features().ScopedJobTokens {
		hint += ". Gitea obeys permissions only from version 1.26"
	}
	switch canPush, err := client.CanPush(ctx); {
	case err != nil:
		return []report.Finding{report.Noticef(report.Token, hint, "the forge does not say whether this job's token can push: %v", err)}
	case canPush:
		return []report.Finding{report.Errorf(report.Token, hint, "this job's token can push, so the agent could write without being judged")}
	}
	return nil
}
