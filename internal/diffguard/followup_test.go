package diffguard_test

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/airlock/airlock/internal/policy"
	"github.com/airlock/airlock/internal/testrig/gitrepo"
	"github.com/airlock/airlock/internal/testrig/standin"
)

// followUp is a change on a pull request that a first run has really opened.
type followUp struct {
	policy              string
	target, first, edit tree
	want                string
}

func (c followUp) run(t *testing.T) {
	const lax = ".github/lax.yml"
	repo, forge := gitrepo.New(t, t.TempDir(), gitrepo.Files{policy.DefaultPath: c.policy + "\nfollow-up:\n", lax: permit("hidden-text")}), standin.Start(t, t.TempDir())
	apply := func(files tree) {
		for path := range files {
			repo.Remove(path)
		}
		files.writeTo(t, repo)
	}
	apply(c.target)
	env, dir := append(forge.Env(), "GITHUB_SHA="+repo.Commit("Target")), filepath.Join(t.TempDir(), "handoff")
	repo.Git("push", "-q", forge.Bare.Dir, "main")
	apply(c.first)
	binaries.Audit(t, repo.Dir, env, "--out", dir).Want(0)
	binaries.Publish(t, env, "--handoff", dir).Want(0)

	repo.Commit("The first run")
	repo.Git("fetch", "-q", forge.Bare.Dir, "airlock/airlock")
	repo.Git("checkout", "-q", "-B", "airlock/airlock", "FETCH_HEAD")
	apply(c.edit)
	audited := binaries.Audit(t, repo.Dir, env, "--pull", "1", "--format", "json").Report()

	// Whatever audit says, publish gets a handoff that claims this policy.
	binaries.Audit(t, repo.Dir, env, "--out", dir, "--policy", lax, "--base", repo.Head()).Want(0)
	manifest := filepath.Join(dir, "handoff.json")
	orFail(t, os.WriteFile(manifest, bytes.Replace(must(os.ReadFile(manifest)), []byte(lax), []byte(policy.DefaultPath), 1), 0o644))
	published := binaries.Publish(t, env, "--handoff", dir, "--pull", "1", "--dry-run", "--format", "json").Report()

	byAudit, byPublish := summary(audited.Findings), summary(onTheChange(slices.Clone(published.Findings)))
	if byAudit != c.want || byPublish != c.want {
		t.Errorf("want %q; audit finds %+v, and publish %+v", c.want, audited.Findings, published.Findings)
	}
}

func TestFollowUpInBothPhases(t *testing.T) {
	t.Parallel()
	const small = allowAll + "limits: {files: 2, lines: 4, bytes: 10}"
	const addOnly = "allow: [{path: '*', ops: [add]}]\n"
	long := numbered("line", 600)
	for name, c := range map[string]followUp{
		"files add up":       {policy: small, first: tree{"a": "", "b": ""}, edit: tree{"c": ""}, want: "too-large"},
		"lines add up":       {policy: small, first: tree{"a": "1\n2\n3\n4\n"}, edit: tree{"c": "x\n"}, want: "too-large"},
		"bytes add up":       {policy: small, first: tree{"a": "12345678\n"}, edit: tree{"c": "x\n"}, want: "too-large"},
		"rework counts once": {policy: small, first: tree{"a": "1\n2\n3\n4\n"}, edit: tree{"a": "5\n6\n7\n8\n"}},
		"its own new file":   {policy: addOnly, target: tree{"b": "1\n"}, first: tree{"a": "1\n"}, edit: tree{"a": "2\n", "b": "2\n"}, want: "not-allowed b"},
		"undone":             {policy: addOnly + "limits: {files: 1}", first: tree{"a": "1\n"}, edit: tree{"a": gone, "b": "2\n"}},
		"max-lines":          {policy: "allow: [{path: a, max-lines: 2}]", first: tree{"a": "1\n2\n"}, edit: tree{"a": "1\n2\n3\n"}, want: "too-large a"},
		"generated":          {policy: "allow: [{path: a, generated: true}, c]", first: tree{"a": long + long}, edit: tree{"c": "x\n"}},
		"delete and add": {
			policy: "allow: [{path: a, ops: [add, delete]}]", target: tree{"a": "0\n"}, first: tree{"a": gone}, edit: tree{"a": "1\n"}, want: "not-allowed a",
		},
		"moved out of a waiver": {
			policy: "allow: [{path: a, permit: [hidden-text]}, b]", first: tree{"a": "x\u202e\n"}, edit: tree{"a": gone, "b": "x\u202e\n"}, want: "hidden-text b:1",
		},
		"after a rename": {policy: allowAll, target: tree{"a": long}, first: tree{"a": gone, "b": long}, edit: tree{"c": "x\n"}},
		"a renamed file": {policy: allowAll, target: tree{"a": long}, first: tree{"a": gone, "b": long}, edit: tree{"b": long + "x\n"}},
	} {
		t.Run(name, c.run)
	}
}
