package main

import (
	"context"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/airlock/airlock/cmd/audit/internal/validator"
	"github.com/airlock/airlock/internal/handoff"
	"github.com/airlock/airlock/internal/judge"
	"github.com/airlock/airlock/internal/report"
)

// verifyOptions are the flags of audit verify.
type verifyOptions struct {
	sourceOptions
	Handoff string
	Digest  string
}

// runVerify runs every rule and validator again, on a clean checkout in a job
// where no agent ran. If all pass, the change is left applied to the checkout.
func runVerify(ctx context.Context, o verifyOptions, r *report.Report) (v *judge.Verdict, err error) {
	o.Verifying = true
	a, err := newAuditor(ctx, o.sourceOptions)
	if err != nil {
		return nil, err
	}
	defer a.close()
	r.Base = a.baseID()
	r.Add(a.refusal...)
	if r.Refused() {
		return nil, nil
	}

	h, findings, err := handoff.Open(o.Handoff, plumbing.NewHash(r.Base), o.Digest)
	r.Add(findings...)
	if err != nil || r.Refused() {
		return v, err
	}
	r.Digest = h.Digest()
	// Publish takes the digest as proof that this policy's validators ran.
	if h.PolicyDigest != a.policy.Digest {
		r.Add(report.Errorf(report.Verify, "run the agent's job again", "the handoff was made under another policy than %s", a.policy.Path))
	}
	if err := h.CompleteBase(a.policy, a.checkout.Read); err != nil {
		return v, err
	}
	c, err := a.caseFor(ctx, h.Change, r)
	if err != nil {
		return v, err
	}
	if v, err = h.Judge(c); err != nil {
		return v, err
	}
	v.AddTo(r)
	if r.Refused() || len(v.Validators) == 0 && h.Change == nil {
		return v, nil
	}

	if err := a.requireClean(ctx, o.Handoff); err != nil {
		return v, err
	}
	if err := validator.Setup(ctx, a.policy.Setup, a.validatorJob(v)); err != nil {
		return v, err
	}
	return v, a.validate(ctx, v, r)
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
