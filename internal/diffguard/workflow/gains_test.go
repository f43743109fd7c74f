package workflow

import (
	"strings"
	"testing"

	"github.com/airlock/airlock/internal/testrig/sample"
)

func TestOtherWorkflowsGainNothing(t *testing.T) {
	c := from(sample.Ordinary)
	job := func(refusal, text string) improvement {
		return improvement{sample.Ordinary, sample.Ordinary + "  more: " + text + "\n", refusal}
	}
	implicit := from(sample.Edit(sample.Ordinary, "permissions: {contents: read}\n", ""))
	p := sample.Policy(t, sample.PolicyText)
	for i, change := range []improvement{
		c("", "make test", "make check"), c("", "setup-go@4", "setup-go@5"), c("", "checkout@v4", "checkout"+sample.Pin), c("", "  test:", "  check:"),
		c("", "contents: write", "contents: read"), c("", "  pull_request:\n", ""), c("", "main, next", "main"), c("", "docs/**", "docs/**, a.md"),
		c("", "  pull_request:", "  pull_request: {branches: [main], paths: [src/**]}"), c("", "main, next", "main, next, '!old'"),
		job("", "{steps: [{run: make}]}"), job("", "{permissions: {packages: read}, steps: []}"),
		from(sample.Edit(sample.Ordinary, "run: make test", "uses: ./"))("", "setup-go@4", "setup-go@5"), // any action's own tests
		implicit("", "jobs:", "permissions: {contents: read}\njobs:"), implicit("", "  test:", "  check:"),

		c("permission contents: write", "{contents: read}", "{contents: write}"), c("permission issues: read", "{contents: read}", "{contents: read, issues: read}"),
		c("permission permissions: read-all", "{contents: read}", "read-all"), c("default permissions", "permissions: {contents: read}\n", ""),
		c("id-token: write", "packages: read", "id-token: write"), c("job test gains", "    runs-on:", "    <<: {permissions: write-all}\n    runs-on:"),
		job("job more gains", "{permissions: {contents: write}, steps: []}"), implicit("contents: write", "jobs:", "permissions: {contents: write}\njobs:"),
		from(sample.Edit(sample.Ordinary, "{contents: read}", "write-all"))("job release gains", "    permissions: {contents: write, packages: read}\n", ""),

		c("secret OTHER", "secrets.KEY", "secrets.OTHER"), c("secret KEY in a script of job test", "make test", "make ${{ Secrets['key'] }}"),
		c("secret KEY in job release", "        env:", "    env:"), c("secret KEY in every job", "        env:", "env:"), c("secret *", "secrets.KEY", "toJSON(secrets)"),
		c("secret KEY in a/b", "run: make release", "uses: a/b"+sample.Pin), c("environment production", "staging", "{name: production}"),
		job("every secret", "{uses: ./.github/workflows/a.yml, secrets: inherit}"),

		c("trigger pull_request_target", "pull_request:", "pull_request_target:"), c("its branches", "next]", "next, '**']"), c("its branches", "    branches: [main, next]\n", ""),
		c("its branches", "[main, next]", "[]"), c("its tags", "    paths-ignore", "    tags: [v*]\n    paths-ignore"), c("its paths-ignore", "docs/**", "a.md"),
		c("its types", "  pull_request:", "  pull_request: {types: [labeled]}"), c("its times", "* * 1", "* * *"),
		from(sample.Edit(sample.Ordinary, "next]", "'!next']"))("its branches", ", '!next'", ""),

		c("an agent: Claude Code", "make test", "npx @anthropic-ai/claude-code -p hi"), c("an agent: the agent", "actions/setup-go", "acme/robot"),
		c("unpinned action actions/setup-go@v6", "setup-go"+sample.Pin, "setup-go@v6"), c("unpinned action actions/checkout@main", "@v4", "@main"),
		job("unpinned action actions/checkout@v4", "{steps: [{uses: actions/checkout@v4}]}"),
	} {
		findings := CheckChange(p, ".github/workflows/ci.yml", []byte(change.before), []byte(change.after), "", nil)
		if (len(findings) == 0) != (change.refusal == "") || !strings.Contains(sample.Describe(findings), change.refusal) {
			t.Errorf("case %d: want the refusal %q:%s", i, change.refusal, sample.Describe(findings))
		}
	}
	if findings := CheckChange(p, ".github/workflows/ci.yml", []byte(sample.Ordinary), nil, "", nil); len(findings) > 0 {
		t.Errorf("deleting it:%s", sample.Describe(findings))
	}
	if findings := CheckChange(p, ".github/workflows/ci.yml", nil, []byte(sample.Ordinary), "", nil); !strings.Contains(sample.Describe(findings), "gains the trigger push") {
		t.Errorf("adding it:%s", sample.Describe(findings))
	}
}
