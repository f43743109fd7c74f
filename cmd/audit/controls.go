package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"

	"github.com/airlock/airlock/cmd/audit/internal/controls"
	"github.com/airlock/airlock/internal/cli"
	"github.com/airlock/airlock/internal/cli/plainfile"
	"github.com/airlock/airlock/internal/forge"
	"github.com/airlock/airlock/internal/report"
)

var controlsCommand = cli.Command{
	Name:    "controls",
	Summary: "Compare the repository's declared settings with the live ones on GitHub.",
	Define: func(flags *cli.Flags) cli.Action {
		var run controlsRun
		var repository string
		flags.Text(&run.file, "file", "the `FILE` of declared settings (default "+controls.DefaultPath+" in this checkout)")
		flags.Text(&repository, "repository", "the repository, as `OWNER/NAME` (default $GITHUB_REPOSITORY)")
		initialise := flags.Bool("init", false, "write the file from the live settings, unless it exists")
		format := flags.Format()

		return func(ctx context.Context, s *cli.Session) error {
			run.Session, run.format = s, *format
			run.file = cmp.Or(run.file, filepath.Join(rootAbove("."), controls.DefaultPath))
			s.Env.Repository = cmp.Or(repository, s.Env.Repository)
			if *initialise {
				return run.initialise(ctx)
			}
			return run.compare(ctx)
		}
	},
}

type controlsRun struct {
	*cli.Session
	file   string
	format cli.Format
}

func (r controlsRun) connect() (*forge.Client, error) {
	if r.Env.Repository == "" {
		return nil, report.Usagef("name the repository with --repository OWNER/NAME, or with GITHUB_REPOSITORY")
	}
	client, err := forge.New(r.Env, r.Out.Log)
	if err != nil {
		return nil, err
	}
	if !client.Features().Controls {
		return nil, report.Usagef("these settings are GitHub's, and GITHUB_API_URL names Gitea or Forgejo")
	}
	return client.ReadOnly(), nil
}

func (r controlsRun) compare(ctx context.Context) error {
	data, err := plainfile.Read(r.file, controls.MaxBytes)
	if errors.Is(err, fs.ErrNotExist) {
		return report.Usagef("there is no %s; correct --file, or write one with audit controls --init", r.file)
	} else if err != nil {
		return report.Usagef("%w", err)
	}
	declared, err := controls.Parse(r.file, data)
	if err != nil {
		return report.Usagef("%w", err)
	}
	client, err := r.connect()
	if err != nil {
		return err
	}
	result, err := controls.Compare(ctx, client, r.Env.Repository, declared)
	if err != nil {
		return err
	}
	if err := errors.Join(r.print(result, ""), r.Out.Actions.Summary(result.Markdown())); err != nil {
		return err
	}
	if result.Verdict != controls.OK {
		return cli.ErrRefused
	}
	return nil
}

func (r controlsRun) initialise(ctx context.Context) error {
	client, err := r.connect()
	if err != nil {
		return err
	}
	draft, err := controls.NewDraft(ctx, client, r.Env.Repository)
	if err != nil {
		return err
	}
	if err := draft.Save(r.file); errors.Is(err, fs.ErrExist) {
		return report.Usagef("%s exists, and --init overwrites nothing; remove it, or name another with --file", r.file)
	} else if err != nil {
		return fmt.Errorf("cannot write the declared settings: %w", err)
	}
	closing := "wrote " + r.file + "; it records what is, so read it before you commit it\n"
	if draft.Verdict == controls.Blocked {
		closing += "the blocked controls are left out, and so will not be checked\n"
	}
	return r.print(&draft.Comparison, closing)
}

func (r controlsRun) print(result *controls.Comparison, closing string) error {
	if r.format == cli.JSON {
		return r.Out.JSON(result)
	}
	return r.Out.Text(result.Text() + closing)
}
