package main

import (
	"context"
	"time"

	"github.com/airlock/airlock/cmd/audit/internal/validator"
	"github.com/airlock/airlock/internal/judge"
	"github.com/airlock/airlock/internal/policy"
	"github.com/airlock/airlock/internal/report"
)

// validation limits the validators while the agent is still at work, and audit is outside its sandbox.
type validation struct {
	OnlyReaders bool      // run no validator on the changed tree
	AgentBegan  time.Time // dependencies that were written since are the agent's
}

// validate runs the repository's own checks, unless one of their scripts has changed.
// The readers come first, since the agent's code could tamper with them.
func (a *auditor) validate(ctx context.Context, v *judge.Verdict, r *report.Report) error {
	if err := a.checkScripts(ctx, v.Change, r); err != nil || r.Refused() {
		return err
	}
	readers, others := byKind(v.Validators)
	if err := a.runValidators(ctx, readers, v, r); err != nil {
		return err
	}
	switch {
	case a.OnlyReaders:
		for _, other := range others {
			r.Add(report.Noticef(report.Validator, "run its command yourself if you can; audit runs it once you have finished",
				"validator %q runs the changed tree, so it has not run yet", other.Name))
		}
		return nil
	case a.Verifying && (r.Refused() || v.Change == nil):
		return nil
	case a.Verifying: // only now does the change reach the disk
		if err := a.checkout.Apply(v.Change); err != nil {
			return err
		}
	}
	return a.runValidators(ctx, others, v, r)
}

// byKind parts the validators that read the change from those that run the changed tree.
func byKind(validators []policy.Validator) (readers, others []policy.Validator) {
	for _, v := range validators {
		if v.ReadsChange() {
			readers = append(readers, v)
		} else {
			others = append(others, v)
		}
	}
	return readers, others
}

func (a *auditor) runValidators(ctx context.Context, validators []policy.Validator, v *judge.Verdict, r *report.Report) error {
	findings, err := validator.Run(ctx, validators, a.validatorJob(v))
	r.Add(findings...)
	return err
}

func (a *auditor) validatorJob(v *judge.Verdict) validator.Job {
	return validator.Job{
		Dir: a.root, Checkout: a.checkout, Base: a.base, Change: v.Change,
		Result: []byte(v.Plan.Result), Proposals: []byte(v.Plan.Proposals),
		Environ: a.Process.Environ, Secrets: a.Secrets, Home: &a.home, AgentBegan: a.AgentBegan,
		// Verify has scanned such a checkout. A person's could hold ignored work, or be edited meanwhile.
		CheckoutIsBase: a.Verifying && a.Env.InActions && a.policy.AllowsChanges() && len(a.aside) == 0,
	}
}
