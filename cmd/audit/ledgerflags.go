package main

import (
	"context"

	"github.com/airlock/airlock/internal/cli"
	"github.com/airlock/airlock/internal/report"
)

var ledgerCommand = cli.Command{
	Name:     "ledger",
	Operands: "FILE",
	Summary:  "Check a ledger's chain, and name the first edited or missing event.",
	Define: func(flags *cli.Flags) cli.Action {
		var head string
		flags.Digest(&head, "head", "the head in publish's step summary, in `HEX`")
		format := flags.Format()

		return func(_ context.Context, s *cli.Session) error {
			if len(s.Operands) != 1 {
				return report.Usagef("give one ledger: the ledger.jsonl of a handoff")
			}
			reading, err := ReadLedger(s.Operands[0], head)
			if err != nil {
				return err
			}
			if *format == cli.JSON {
				err = s.Out.JSON(reading)
			} else {
				err = s.Out.Text(reading.String())
			}
			if err == nil && reading.Verdict == report.Refused {
				return cli.ErrRefused
			}
			return err
		}
	},
}
