// Publish is the second phase, and the boundary. It holds the write token, runs
// no other program, and believes nothing in the handoff: repository, base,
// branch and policy come from the workflow and the forge. publish.go has the
// phase from top to bottom.
package main

import (
	"context"
	"os"

	"github.com/airlock/airlock/internal/cli"
	"github.com/airlock/airlock/internal/judge"
	"github.com/airlock/airlock/internal/policy"
	"github.com/airlock/airlock/internal/report"
)

func main() { os.Exit(cli.Main("publish", command)) }

var command = cli.Command{
	Summary: "Judge a handoff again, and open the pull request or post what the agent proposed.",
	Define: func(flags *cli.Flags) cli.Action {
		o := defineOptions(flags)
		format := flags.Format()

		return func(ctx context.Context, s *cli.Session) error {
			if err := o.check(s.Env.Token); err != nil {
				return err
			}
			s.Env = s.Env.In(o.repository)
			p := &publisher{options: *o, Session: s}
			err := p.run(ctx)
			return s.Conclude(cli.Ending{Phase: "publish", Report: p.report, Verdict: p.verdict, Err: err, Outputs: p.outputs()}, *format)
		}
	},
}

// options are publish's flags.
type options struct {
	handoffDir, digest, policyPath         string
	repository, base, target, branchSuffix string
	pull, issue                            int
	verified, environment, approve         string
	agentJob, refused                      string
	dryRun                                 bool
}

func defineOptions(flags *cli.Flags) *options {
	o := &options{agentJob: judge.Success}
	flags.Text(&o.handoffDir, "handoff", "the `DIR` that audit wrote")
	flags.Digest(&o.digest, "digest", "refuse unless the handoff has this digest, in `HEX`")
	flags.Policy(&o.policyPath)
	flags.Repository(&o.repository)
	flags.Text(&o.base, "base", "the `SHA` of the commit that the change must sit on (default GITHUB_SHA)")
	flags.Text(&o.target, "target", "the `BRANCH` to propose to (default the policy's, else the default branch)")
	flags.Text(&o.branchSuffix, "branch-suffix", "`TEXT` to add to the branch's name, for one pull request a task")
	flags.Number(&o.pull, "pull", "add a follow-up commit to pull request `N`")
	flags.Number(&o.issue, "issue", "post on issue or pull request `N` (default the one that triggered the run)")
	flags.Digest(&o.verified, "verified", "the digest, in `HEX`, on which audit verify succeeded")
	flags.Text(&o.environment, "environment", "take approval only from the environment with this `NAME`")
	flags.Digest(&o.approve, "approve", "from a terminal, approve the handoff with this digest, in `HEX`")
	flags.Choice(&o.agentJob, "agent-job", "the `RESULT` of the agent's job", judge.Success, "failure", "cancelled", judge.Skipped)
	flags.Text(&o.refused, "refused", "the `RULES` by which audit refused the work, for the status")
	flags.BoolVar(&o.dryRun, "dry-run", false, "do all but write")
	return o
}

func (o *options) check(token string) error {
	switch {
	case o.handoffDir == "" && o.expectsHandoff():
		return report.Usagef("--handoff is required; give it the folder that audit wrote with --out")
	case token == "":
		return report.Usagef("GITHUB_TOKEN is not set; give this step a token that can write, or for --dry-run read")
	case o.target != "":
		var target policy.Branch
		if err := target.UnmarshalText([]byte(o.target)); err != nil {
			return report.Usagef("--target: %w", err)
		}
		o.target = string(target)
	}
	return nil
}
