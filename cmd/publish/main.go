// Publish judges a handoff again from nothing, and writes to the forge what the policy allows.
package main

import (
	"context"
	"os"
	"strconv"

	"github.com/airlock/airlock/internal/cli"
	"github.com/airlock/airlock/internal/policy"
	"github.com/airlock/airlock/internal/report"
)

func main() {
	os.Exit(cli.Main("publish", cli.Command{
		Summary: "Judge a handoff again, and open the pull request or post what the agent proposed.",
		Define:  define,
	}))
}

func define(flags *cli.Flags) cli.Action {
	var o Options
	flags.Text(&o.Handoff, "handoff", "the `DIR` that audit wrote")
	flags.Text(&o.Base, "base", "the `SHA` of the commit that the change must sit on (default GITHUB_SHA)")
	flags.Policy(&o.Policy)
	flags.Digest(&o.Digest, "digest", "refuse unless the handoff has this digest, in `HEX`")
	flags.BoolVar(&o.DryRun, "dry-run", false, "do all but write")
	flags.Text(&o.Target, "target", "the `BRANCH` to propose to (default the policy's, else the default branch)")
	flags.Number(&o.Pull, "pull", "add a follow-up commit to pull request `N`")
	flags.Number(&o.Issue, "issue", "comment on, or review, issue or pull request `N` (default the one that triggered the run)")
	flags.Text(&o.BranchSuffix, "branch-suffix", "`TEXT` to add to the branch's name, for one pull request a task")
	flags.Digest(&o.Verified, "verified", "the digest, in `HEX`, on which audit verify succeeded")
	flags.Text(&o.Environment, "environment", "take approval only from the environment with this `NAME`")
	flags.Digest(&o.Approve, "approve", "from a terminal, approve the handoff with this digest, in `HEX`")
	format := flags.Format()

	return func(ctx context.Context, s *cli.Session) error {
		switch {
		case o.Handoff == "":
			return report.Usagef("--handoff is required; give it the folder that audit wrote with --out")
		case s.Env.Token == "":
			return report.Usagef("GITHUB_TOKEN is not set; give this step a token that can write, or for --dry-run read")
		case o.Target != "":
			var target policy.Branch
			if err := target.UnmarshalText([]byte(o.Target)); err != nil {
				return report.Usagef("--target: %w", err)
			}
			o.Target = string(target)
		}
		o.Env, o.Secrets, o.Log = s.Env, s.Secrets, s.Out.Log
		var r report.Report
		j, err := Run(ctx, o, &r)
		return s.Conclude(cli.Ending{Phase: "publish", Report: r, Judgement: j, Err: err, Outputs: outputs(r)}, *format)
	}
}

// outputs carry the names that create-pull-request gives them.
func outputs(r report.Report) map[string]string {
	outputs := map[string]string{"ledger-head": r.LedgerHead, "pull-request-operation": r.Operation}
	if r.DryRun {
		// A later step acts on this, and nothing has happened.
		outputs["pull-request-operation"] = "none"
	}
	if pull := r.PullRequest; pull != nil && pull.Number != 0 {
		outputs["pull-request-number"] = strconv.Itoa(pull.Number)
		outputs["pull-request-url"] = pull.URL
		outputs["pull-request-branch"] = pull.Branch
		outputs["pull-request-head-sha"] = pull.HeadSHA
		outputs["pull-request-commits-verified"] = strconv.FormatBool(pull.Verified)
	}
	return outputs
}
