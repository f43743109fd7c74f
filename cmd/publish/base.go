package main

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/airlock/airlock/internal/diffguard"
	"github.com/airlock/airlock/internal/forge"
	"github.com/airlock/airlock/internal/handoff"
	"github.com/airlock/airlock/internal/report"
	"github.com/airlock/airlock/internal/request"
)

func (p *publisher) findDestination(ctx context.Context) (err error) {
	q := request.Query{Policy: p.policy, Env: p.Env, Pull: p.pull, Target: p.targetBranch, AnyAccount: p.dryRun, Known: p.namedPull}
	if p.policy.FollowsAnyPull() {
		q.Target = p.target // people open pull requests against other branches than the default one
	}
	p.destination, err = request.FindDestination(ctx, p.forge, q)
	return err
}

// takesClaimedBase reports whether the forge, and not the workflow, vouches for the base:
// as a pull request's head, or in another repository by [publisher.checkBase].
func (p *publisher) takesClaimedBase() bool {
	return p.base == "" && (p.destination.IsPull() || p.Env.InOtherRepository())
}

// chooseBase returns the commit that the bundle must sit on.
func (p *publisher) chooseBase() (base plumbing.Hash, err error) {
	named := cmp.Or(p.base, p.Env.SHA)
	switch {
	case !p.policy.AllowsChanges():
		// Only so that a change, if the handoff has one, is refused path by path.
		return plumbing.NewHash(named), nil
	case p.takesClaimedBase():
		base = handoff.ClaimedBase(p.handoffDir)
	case plumbing.IsHash(named):
		base = plumbing.NewHash(named)
	default:
		return base, report.Usagef("the base must be a whole commit ID, not %q; give --base, or set GITHUB_SHA", named)
	}
	p.report.Base = base.String()
	return base, nil
}

// checkBase has the forge confirm that the base is in the target's history;
// otherwise the pull request would carry commits that nobody judged.
func (p *publisher) checkBase(ctx context.Context, base plumbing.Hash) ([]report.Finding, error) {
	hasChange := p.handoff.Change != nil
	if err := p.Env.CheckNotMergeCommit(base.String()); err != nil && hasChange {
		return nil, err
	}
	contained, err := p.forge.Contains(ctx, p.targetBranch, base)
	switch {
	case errors.Is(err, forge.ErrNoBranch):
		return nil, report.Usagef("the target branch %q does not exist; correct --target or the policy's pull-request.base", p.targetBranch)
	case err != nil:
		return nil, err
	case !contained:
		return baseRefusal("run the agent on the target branch, or name the branch that it ran on as the target",
			"the base %s is not in the history of %s", base, p.targetBranch), nil
	case hasChange && p.takesClaimedBase():
		return p.checkClaimedBase(ctx, base)
	}
	return nil, nil
}

// checkClaimedBase refuses a base that is out of date where it matters. The agent's
// job chose it, and could have chosen one on which the rules see less.
func (p *publisher) checkClaimedBase(ctx context.Context, base plumbing.Hash) ([]report.Finding, error) {
	target, err := p.forge.Branch(ctx, p.targetBranch)
	if err != nil {
		return nil, err
	}
	paths, err := p.judgedPaths()
	if err != nil { // the bundle lacks an object
		return baseRefusal("run audit again, under this policy", "the base %s cannot be checked: %v", base, err), nil
	}
	changed, err := p.forge.ChangedBetween(ctx, base, target.Tip, paths)
	if err != nil || len(changed) == 0 {
		return nil, err
	}
	return baseRefusal("run the agent again on the target's tip, or name the base with --base",
		"%s has changed on %s since the base %s", changed[0], p.targetBranch, base), nil
}

// judgedPaths are those that the change touches, and those that it is judged by.
func (p *publisher) judgedPaths() ([]string, error) {
	scripts, err := diffguard.FindScripts(p.policy, p.handoff.Change.Base)
	paths := map[string]bool{}
	for script := range scripts {
		paths[strings.TrimSuffix(script, "/*.go")] = true // a Go package is its folder
	}
	for _, file := range p.handoff.Change.Files {
		paths[file.Path] = true
		for folder := file.Path; folder != "."; {
			folder = path.Dir(folder)
			paths[path.Join(folder, ".gitattributes")] = true
		}
	}
	return slices.Collect(maps.Keys(paths)), err
}

func baseRefusal(hint, format string, args ...any) []report.Finding {
	return []report.Finding{report.Errorf(report.Base, hint, format, args...)}
}
