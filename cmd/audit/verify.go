package main

import (
	"context"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/airlock/airlock/cmd/audit/internal/validator"
	"github.com/airlock/airlock/internal/judge"
	"github.com/airlock/airlock/internal/report"
)

// VerifyOptions are the flags of audit verify.
type VerifyOptions struct {
	Source
	Handoff string
	Digest  string
}

// Verify runs every rule and validator again, on a clean checkout in a job
// where no agent ran. It leaves the change applied to the checkout.
func Verify(ctx context.Context, o VerifyOptions, r *report.Report) (*judge.Judgement, error) {
	a, err := newAuditor(ctx, o.Source)
	if err != nil {
		return nil, err
	}
	defer a.close()
	r.Base = a.baseID()

	h, err := judge.Open(o.Handoff, plumbing.NewHash(r.Base), o.Digest, r)
	if h == nil {
		return nil, err
	}
	// Publish takes the digest as proof that this policy's validators ran.
	if h.PolicyDigest != a.policy.Digest {
		r.Add(report.Errorf(report.Verify, "run the agent's job again", "the handoff was made under another policy than %s", a.policy.Path))
	}
	j, err := judge.RunOpened(judge.Case{Policy: a.policy, Handoff: h, Env: o.Env, Secrets: o.Secrets}, r)
	if err != nil || r.Verdict == report.Refused || len(j.Validators) == 0 && h.Change == nil {
		return j, err
	}

	if err := a.requireClean(ctx, o.Handoff); err != nil {
		return j, err
	}
	if err := validator.Setup(ctx, a.policy.Setup, a.validatorJob(j)); err != nil {
		return j, err
	}
	if h.Change != nil {
		if err := a.checkout.Apply(h.Change); err != nil {
			return j, err
		}
	}
	return j, a.validate(ctx, j, r)
}

func (a *auditor) requireClean(ctx context.Context, handoffDir string) error {
	var found report.Report
	edits, err := a.readChange(ctx, handoffDir, &found)
	switch {
	case edits != nil:
		return report.Usagef("the checkout differs from the base at %q; verify needs a clean checkout, in a job of its own", edits.Files[0].Path)
	case found.Verdict == report.Refused:
		return report.Usagef("the checkout differs from the base; verify needs a clean checkout, in a job of its own")
	}
	return err
}
