package main

import (
	"cmp"
	"context"
	"errors"
	"strconv"

	"github.com/airlock/airlock/cmd/audit/internal/brief"
	"github.com/airlock/airlock/internal/cli"
	"github.com/airlock/airlock/internal/judge"
	"github.com/airlock/airlock/internal/policy"
	"github.com/airlock/airlock/internal/report"
)

var auditCommand = cli.Command{
	Summary: "Judge an agent's work against the policy, and write the handoff.",
	Define: func(flags *cli.Flags) cli.Action {
		var o auditOptions
		var briefDir string
		defineSource(flags, &o.sourceOptions)
		flags.Text(&briefDir, "brief", "take what no flag gives from the `DIR` that audit prepare wrote")
		flags.Text(&o.PolicyFile, "policy-file", "try the policy in `FILE`, which need not be committed")
		flags.Text(&o.OutDir, "out", "write the handoff to `DIR`; without it, only report")
		flags.StringVar(&o.Title, "title", "", "the pull request's title, as `TEXT`")
		flags.Text(&o.BodyFile, "body-file", "the `FILE` with the pull request's body")
		flags.Text(&o.Result, "result", "the `FILE` with the agent's structured result, in JSON")
		flags.Text(&o.Proposals, "proposals", "the `FILE` with what the agent asks to post, one JSON object a line")
		flags.StringVar(&o.AgentOutcome, "agent-outcome", judge.Success, "the `OUTCOME` of the agent's step")
		format := flags.Format()

		return func(ctx context.Context, s *cli.Session) error {
			if flags.Given("policy") && flags.Given("policy-file") {
				return report.Usagef("give --policy or --policy-file, not both")
			}
			o.Session = s
			if err := o.takeBrief(briefDir, flags); err != nil {
				return errors.Join(err, o.clearOut())
			}
			s.Env = s.Env.In(o.Repository)
			var r report.Report
			v, err := runAudit(ctx, o, &r)
			return s.Conclude(cli.Ending{Phase: "audit", Report: r, Verdict: v, Err: err, Outputs: outputs(r, v)}, *format)
		}
	},
}

var verifyCommand = cli.Command{
	Name:    "verify",
	Summary: "Apply a handoff to a clean checkout, and run every rule and validator again.",
	Define: func(flags *cli.Flags) cli.Action {
		var o verifyOptions
		defineSource(flags, &o.sourceOptions)
		flags.Text(&o.Handoff, "handoff", "the `DIR` that audit wrote")
		flags.Digest(&o.Digest, "digest", "refuse unless the handoff has this digest, in `HEX`")
		format := flags.Format()

		return func(ctx context.Context, s *cli.Session) error {
			if o.Handoff == "" {
				return report.Usagef("--handoff is required; give it the folder that audit wrote with --out")
			}
			o.Session, s.Env = s, s.Env.In(o.Repository)
			var r report.Report
			v, err := runVerify(ctx, o, &r)
			return s.Conclude(cli.Ending{Phase: "verify", Report: r, Verdict: v, Err: err, Outputs: outputs(r, v)}, *format)
		}
	},
}

func defineSource(flags *cli.Flags, source *sourceOptions) {
	source.Dir = "."
	flags.Text(&source.Dir, "dir", "the checkout's `DIR`")
	flags.Text(&source.Base, "base", "the `REV` that the work started from (default a pull request's head for a follow-up, else GITHUB_SHA in Actions, else HEAD)")
	flags.Policy(&source.Policy)
	flags.Repository(&source.Repository)
	flags.Number(&source.Pull, "pull", "the `NUMBER` of the pull request that gets the change as a commit")
}

// takeBrief fills in from a brief, if there is one, what no flag has given.
func (s *sourceOptions) takeBrief(dir string, flags *cli.Flags) (err error) {
	if dir == "" {
		return nil
	}
	if s.Brief, err = brief.Open(dir); err != nil {
		return err
	}
	s.Repository = cmp.Or(s.Repository, s.Brief.Repository)
	if !flags.Given("policy") {
		s.Policy = s.Brief.PolicyPath
	}
	if s.Pull == 0 || s.Pull == s.Brief.Destination.Pull {
		s.Base = cmp.Or(s.Base, s.Brief.Base)
	}
	if s.Env.Repository == "" { // as in a terminal
		s.Env.ServerURL = s.Brief.Server
	}
	return nil
}

func outputs(r report.Report, v *judge.Verdict) map[string]string {
	lifetime := policy.Day
	if v != nil {
		lifetime = v.Policy.Lifetime()
	}
	return map[string]string{
		"base":           r.Base,
		"tree":           r.Tree,
		"changed":        strconv.FormatBool(len(r.Files) > 0),
		"retention-days": strconv.Itoa(int((lifetime + policy.Day - 1) / policy.Day)),
	}
}
