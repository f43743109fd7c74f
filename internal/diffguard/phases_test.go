package diffguard_test

import (
	"bytes"
	"compress/zlib"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/airlock/airlock/internal/change"
	"github.com/airlock/airlock/internal/diffguard"
	"github.com/airlock/airlock/internal/handoff"
	"github.com/airlock/airlock/internal/handoff/compose"
	"github.com/airlock/airlock/internal/handoff/ledger"
	"github.com/airlock/airlock/internal/judge"
	"github.com/airlock/airlock/internal/report"
	"github.com/airlock/airlock/internal/testrig"
	"github.com/airlock/airlock/internal/testrig/gitrepo"
	"github.com/airlock/airlock/internal/testrig/standin"
)

var binaries testrig.Binaries

func TestMain(m *testing.M) { os.Exit(testrig.Main(m, &binaries)) }

// forges has one stand-in for each test, which its scenes use in turn.
var forges sync.Map

func forgeOf(t *testing.T) *standin.Server {
	name, _, _ := strings.Cut(t.Name(), "/")
	forge, ok := forges.Load(name)
	if !ok {
		forge = standin.Start(t, t.TempDir())
		forges.Store(name, forge)
		t.Cleanup(func() { forges.Delete(name) })
	}
	return forge.(*standin.Server)
}

func orFail(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// wantInBothPhases runs the real audit on a checkout and the real publish on a
// handoff, and holds both to the findings that the rules gave in this process.
func (s scene) wantInBothPhases(t *testing.T, in diffguard.Input, objects change.Objects, want []report.Finding) {
	t.Helper()
	forge, base := forgeOf(t), in.Change.Base.Commit.String()
	store(t, forge.Bare, objects)
	forge.Bare.Write(gitrepo.Files{"refs/heads/main": base + "\n"})
	checkout := gitrepo.At(t, t.TempDir())
	checkout.Write(gitrepo.Files{".git/HEAD": base + "\n", ".git/refs/.keep": "", ".git/objects/info/alternates": forge.Bare.Path("objects")})

	env := append(forge.Env(), "GITHUB_SHA="+base, "AIRLOCK_SECRETS="+registered)
	dir := filepath.Join(t.TempDir(), "handoff")
	var audited testrig.Result
	if s.handMade {
		forgeHandoff(t, in, dir)
		s.base.writeTo(t, checkout)
		audited = binaries.Audit(t, checkout.Dir, env, "verify", "--handoff", dir, "--format", "json")
	} else {
		s.after().writeTo(t, checkout)
		audited = binaries.Audit(t, checkout.Dir, env, "--out", dir, "--format", "json")
		if report.Refuses(want) {
			forgeHandoff(t, in, dir)
		}
	}
	published := binaries.Publish(t, env, "--handoff", dir, "--dry-run", "--format", "json")

	status := 0
	if report.Refuses(want) {
		status = 1
	}
	byAudit, byPublish := audited.Want(status).Report().Findings, published.Want(status).Report().Findings
	byPublish = onTheChange(byPublish)
	if !slices.Equal(byAudit, byPublish) {
		t.Errorf("the phases differ:\n%.2000s\n%.2000s", fmt.Sprint(byAudit), fmt.Sprint(byPublish))
	}
	if !slices.EqualFunc(byAudit, want, sameFault) {
		t.Errorf("audit finds %q, and not %q", summary(byAudit), summary(want))
	}
}

// onTheChange drops the findings on what the agent's job reports and when it ran, which only publish asks.
func onTheChange(findings []report.Finding) []report.Finding {
	return slices.DeleteFunc(findings, func(f report.Finding) bool {
		return f.Rule == report.Validator || f.Rule == report.Handoff && f.Severity == report.Notice
	})
}

// forgeHandoff does what an agent with a shell can: it claims that audit accepted a change.
func forgeHandoff(t *testing.T, in diffguard.Input, dir string) {
	t.Helper()
	h := handoff.Handoff{Change: in.Change, Ledger: &ledger.Ledger{}, Manifest: handoff.Manifest{
		Format: handoff.Format, Policy: in.Policy.Path, PolicyDigest: in.Policy.Digest, AgentOutcome: judge.Success,
		Base: in.Change.Base.Commit.String(), Tree: in.Change.Tree.String(),
	}}
	h.Ledger.Begin(ledger.Audit, "agent", judge.Success)
	h.Ledger.Record(ledger.End, "verdict", string(report.Accepted))
	h.LedgerHead = h.Ledger.Head()
	orFail(t, compose.Write(&h, dir))
}

// store writes loose objects, which is much quicker than starting git for each scene.
func store(t *testing.T, bare *gitrepo.Repo, objects change.Objects) {
	t.Helper()
	var loose bytes.Buffer
	compressor := must(zlib.NewWriterLevel(nil, zlib.NoCompression))
	for id, object := range objects {
		loose.Reset()
		compressor.Reset(&loose)
		must(fmt.Fprintf(compressor, "%s %d\x00%s", object.Type, len(object.Data), object.Data))
		orFail(t, compressor.Close())
		bare.Write(gitrepo.Files{"objects/" + id.String()[:2] + "/" + id.String()[2:]: loose.String()})
	}
}

func (files tree) writeTo(t *testing.T, checkout *gitrepo.Repo) {
	t.Helper()
	for path, content := range files {
		if content == gone {
			continue
		}
		file := checkout.Path(path)
		orFail(t, os.MkdirAll(filepath.Dir(file), 0o755))
		if target, ok := strings.CutPrefix(content, link); ok {
			orFail(t, os.Symlink(target, file))
		} else if program, ok := strings.CutPrefix(content, executable); ok {
			orFail(t, os.WriteFile(file, []byte(program), 0o755))
		} else if strings.HasPrefix(content, submodule) {
			orFail(t, os.Mkdir(file, 0o755))
		} else {
			orFail(t, os.WriteFile(file, []byte(content), 0o644))
		}
	}
}
