package main

import (
	"context"
	"fmt"

	"github.com/airlock/airlock/cmd/publish/internal/deliver"
	"github.com/airlock/airlock/internal/judge"
	"github.com/airlock/airlock/internal/report"
	"github.com/airlock/airlock/internal/report/evidence"
)

// expectsHandoff reports whether the agent's job, on its own word, left one.
// A lie there can only keep that job's work from being published.
func (o options) expectsHandoff() bool { return o.agentJob == judge.Success && o.refused == "" }

func (p *publisher) noHandoff() report.Finding {
	const hint = "see the log and the summary of the agent's job"
	if rules := report.KnownRules(p.refused); len(rules) > 0 {
		return report.Errorf(report.Unfinished, hint, "audit refused the agent's work, by %s", report.JoinRules(rules))
	}
	return report.Errorf(report.Unfinished, hint, "the agent's job left nothing to publish: its result is %s", p.agentJob)
}

// postStatus tells the requester how the run ended, where the policy asks for that.
func (p *publisher) postStatus(ctx context.Context, failure error) error {
	job := p.job()
	if p.policy.Status == nil || job.Subject == 0 {
		return nil
	}
	ending := evidence.Ending{Failed: failure != nil, RunURL: job.RunURL}
	if p.delivered {
		ending.Delivered = p.verdict
	}
	if !p.expectsHandoff() {
		ending.AgentJob, ending.Refused = p.agentJob, report.KnownRules(p.refused)
	}
	// A comment is one request, however often it is edited or rerun. Any other event is its run.
	key := fmt.Sprint("run-", job.RunID)
	if post := p.Env.Event.Request.Post; post.ID != 0 {
		key = fmt.Sprint("post-", post.ID)
	}
	outcome, err := deliver.PostStatus(ctx, p.forge, job, key, evidence.Status(p.report, ending))
	p.report.Add(outcome.Findings...)
	p.report.Writes = append(p.report.Writes, outcome.Writes...)
	if err != nil {
		return fmt.Errorf("posting the status: %w", err)
	}
	return nil
}
