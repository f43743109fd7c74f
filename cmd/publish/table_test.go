package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/airlock/airlock/internal/cli"
	"github.com/airlock/airlock/internal/content/secrets"
	"github.com/airlock/airlock/internal/handoff/compose"
	"github.com/airlock/airlock/internal/judge"
	"github.com/airlock/airlock/internal/policy"
	"github.com/airlock/airlock/internal/proposal"
	"github.com/airlock/airlock/internal/report"
	"github.com/airlock/airlock/internal/report/evidence"
	"github.com/airlock/airlock/internal/testrig/gitrepo"
	"github.com/airlock/airlock/internal/testrig/madeup"
	"github.com/airlock/airlock/internal/testrig/standin"
)

func TestANewKindOfOutputFailsClosed(t *testing.T) {
	madeup.Add(t)
	repo := gitrepo.New(t, t.TempDir(), gitrepo.Files{policy.DefaultPath: "comment:"})
	server := standin.Start(t, t.TempDir())
	repo.Git("push", "-q", server.CloneURL(), "main")
	server.OpenIssue("A question", "")
	server.ClearRequests()
	p, err := policy.Load(func(path string) ([]byte, error) { return os.ReadFile(repo.Path(path)) }, policy.DefaultPath, "")
	if err != nil {
		t.Fatal(err)
	}

	audit := func(postcards int) (v *judge.Verdict, dir, digest string) {
		proposals := `{"type": "add_comment", "body": "Hello"}` + strings.Repeat("\n"+`{"type": "send_postcard", "greeting": "Hello @all"}`, postcards)
		v, err := judge.Run(judge.Case{
			Policy: p, Context: proposal.Context{Secrets: secrets.NewRegister()},
			Agent: proposal.AgentOutput{Proposals: proposals}, AgentOutcome: judge.Success,
		})
		if err != nil {
			t.Fatal(err)
		}
		h, dir := compose.New(v, report.Report{Verdict: report.Accepted}), filepath.Join(t.TempDir(), "handoff")
		if err := compose.Write(h, dir); err != nil {
			t.Fatal(err)
		}
		return v, dir, h.Digest()
	}
	publish := func(status int, phrase string, args ...string) {
		t.Helper()
		var out strings.Builder
		process := cli.Process{Args: append(args, "--issue", "1"), Environ: server.Env(), Stdout: &out, Stderr: &out}
		if got := cli.Run(t.Context(), process, "publish", command); got != status || !strings.Contains(out.String(), phrase) {
			t.Errorf("status %d, want %d with %q:\n%s", got, status, phrase, &out)
		}
	}

	_, dir, _ := audit(3)
	publish(1, "this is send_postcard number 3, and the policy allows 2", "--handoff", dir)

	v, dir, digest := audit(2)
	publish(1, "requires approval for postcard", "--handoff", dir)
	if card := evidence.Card(v, report.Report{}, true); !strings.Contains(card, "### Postcard\n\n```\nHello `@all`\n```") {
		t.Errorf("the card does not show it:\n%s", card)
	}
	publish(3, `no writer for the output "postcard"`, "--handoff", dir, "--approve", digest)
	if writes := server.Writes(); len(writes) > 0 {
		t.Errorf("the forge was written: %v", writes)
	}
}
