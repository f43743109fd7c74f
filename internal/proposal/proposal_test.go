package proposal_test

import (
	"fmt"
	"io/fs"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/airlock/airlock/internal/content/markdown"
	"github.com/airlock/airlock/internal/content/secrets"
	"github.com/airlock/airlock/internal/policy"
	"github.com/airlock/airlock/internal/proposal"
	"github.com/airlock/airlock/internal/report"
)

const (
	password = "correct-horse" + "-battery-9"
	schema   = `{"type": "object", "required": ["count"], "properties": {"count": {"type": "integer"}}}`
	outputs  = "comment: {max: 2}\nissue: {title-prefix: '[bot] ', labels: [agent], allowed-labels: [Bug]}\nreview: {max: 2, request-changes: true, replies: 1, resolve: true}\n" +
		"labels: {allowed: [Docs, area/*], removable: triage, max: 2}\nfollow-up: {max: 1}\n"
)

var runContext = proposal.Context{Forge: "https://github.com", Repository: "o/r", Issue: 7, HasChange: true, Secrets: secrets.NewRegister(password)}

func load(t testing.TB, settings string) *policy.Policy {
	t.Helper()
	files := map[string]string{"prices.yml": "allow: [a.txt]\n" + settings, "s.json": schema, "closed.json": closedSchema, "any.json": "{}"}
	p, err := policy.Load(func(path string) ([]byte, error) {
		if content, ok := files[path]; ok {
			return []byte(content), nil
		}
		return nil, fs.ErrNotExist
	}, "prices.yml", "the test")
	if err != nil {
		t.Fatal(err)
	}
	return p
}

// run is one agent's output under one policy.
type run struct {
	policy, title, body, result, proposals string
	noChange, followUp, stillWorking       bool
}

// audit decodes and judges, as audit does.
func (r run) audit(t testing.TB) (*proposal.Plan, []report.Finding) {
	t.Helper()
	c := runContext
	c.HasChange, c.FollowUp, c.StillWorking = !r.noChange, r.followUp, r.stillWorking
	decode := func(text string) string { return proposal.Decode([]byte(text)) }
	agent := proposal.AgentOutput{Title: r.title, Body: decode(r.body), Result: decode(r.result), Proposals: decode(r.proposals)}
	plan, findings, err := proposal.Judge(load(t, r.policy), agent, c)
	if err != nil {
		t.Fatal(err)
	}
	return plan, findings
}

// plan is for a run that must have no findings.
func (r run) plan(t testing.TB) *proposal.Plan {
	t.Helper()
	plan, findings := r.audit(t)
	expect(t, findings)
	return plan
}

// expect compares findings with the start of "severity rule path:line message".
func expect(t testing.TB, findings []report.Finding, want ...string) {
	t.Helper()
	var got []string
	ok := len(findings) == len(want)
	for i, f := range findings {
		got = append(got, fmt.Sprintf("%s %s %s:%d %s", f.Severity, f.Rule, f.Path, f.Line, f.Message))
		ok = ok && strings.HasPrefix(got[i], want[i]) && f.Hint != ""
	}
	if !ok {
		t.Errorf("findings:\n%s\nwant, each with a hint:\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}

func equal(t testing.TB, got, want any) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %#v\nwant %#v", got, want)
	}
}

func TestWhoseTitleAndBodyCount(t *testing.T) {
	r := run{
		title: "flag", body: "flag body",
		proposals: `{"type":"create_pull_request","title":"proposal","body":"proposal body"}`,
		result:    `{"title":"result","body":"result body","summary":"summary"}`,
	}
	check := func(title, body string) {
		t.Helper()
		plan := r.plan(t)
		equal(t, []string{plan.Title, plan.CommitMessage, plan.Body}, []string{title, title, body})
	}
	check("flag", "flag body")
	r.title, r.body = " ", "\n"
	check("proposal", "proposal body")
	r.proposals = ""
	check("result", "result body")
	r.result = `{"title":null,"summary":"summary"}`
	check("Changes from prices", "summary")
}

func TestTitles(t *testing.T) {
	const prefixed, fallback = `title: "chore: {{.title}}"`, `fallback-title: "chore: refresh"`
	for _, c := range []struct{ settings, title, result, wantTitle, wantMessage string }{
		{prefixed, "new prices", "", "chore: new prices", ""},
		{prefixed, "chore: new prices", "", "chore: new prices", ""},
		{prefixed, "Chore: new prices", "", "chore: new prices", ""},
		{`title: "[{{.area}}] {{.title}} (bot)", commit-message: "x: {{.title}}"`, "[db] x (bot)", `{"area":"db"}`, "[db] x (bot)", "x: [db] x (bot)"},
		{prefixed, "", "", "chore: Changes from prices", ""},
		{prefixed + ", " + fallback, "", `{"a":1}`, "chore: refresh", ""},
		{fallback, "", "", "chore: refresh", ""},
		{`title: "Fixed title", ` + fallback, "", "", "Fixed title", ""},
		{`title: "bump to {{.v}}", ` + fallback, "", `{"v":2}`, "bump to 2", ""},
		{`title: "bump to {{.v}}", ` + fallback, "", `{}`, "chore: refresh", ""},
		{`title: "bump to {{.v}}"`, "", "", "Changes from prices", ""},
		{`title: "{{.v}}"`, "mine", `{}`, "mine", ""},
		{`commit-message: "data: {{.title}} ({{.n}})"`, "a", `{"n":3}`, "a", "data: a (3)"},
		{`commit-message: "data: {{.n}}"`, "a", "", "a", ""},
		{`title: "fix {{.title}}", closes-issue: true`, "#7 [skip ci]\n@user", "", "fix issue #7 (skip ci) `@user`", ""},
	} {
		plan := run{policy: "pull-request: {" + c.settings + "}", title: c.title, result: c.result}.plan(t)
		if c.wantMessage == "" {
			c.wantMessage = c.wantTitle
		}
		equal(t, []string{plan.Title, plan.CommitMessage}, []string{c.wantTitle, c.wantMessage})
	}
}

func TestTitleMatch(t *testing.T) {
	r := run{policy: "pull-request: {title-match: '^fix: '}", title: "fix: a"}
	r.plan(t)
	r.title = "feat: a"
	_, findings := r.audit(t)
	expect(t, findings, `error title :0 the title "feat: a" does not match ^fix: `)
	r.noChange = true
	r.plan(t)
}

func TestOnlyTheBodyClosesTheTriggeringIssue(t *testing.T) {
	r := run{policy: outputs, body: "Fixes #7, fixes #8", proposals: `{"type":"add_comment","body":"Fixes #7"}`}
	equal(t, r.plan(t).Body, "Fixes `#7`, fixes `#8`")
	r.policy += "pull-request: {closes-issue: true}"
	equal(t, r.plan(t).Body, "Fixes #7, fixes `#8`")
	equal(t, proposal.Of[proposal.Comment](r.plan(t)), []proposal.Comment{{Body: "Fixes `#7`"}})
}

func TestJudgeCleansAForgedHandoff(t *testing.T) {
	said := proposal.AgentOutput{Title: "a\nCo-authored-by: x", Body: "@octocat @user https://docs.example.com/a <!-- airlock -->"}
	plan, findings, err := proposal.Judge(load(t, "mentions: [octocat]\nlinks: [docs.example.com]"), said, runContext)
	if err != nil {
		t.Fatal(err)
	}
	expect(t, findings)
	equal(t, plan.Title, "a Co-authored-by x")
	equal(t, plan.Body, "@octocat `@user` https://docs.example.com/a `<!-- airlock -->`")
}

func TestResults(t *testing.T) {
	const checked = "result: {schema: s.json}"
	for name, c := range map[string]struct {
		run
		want []string
	}{
		"valid":                {run{policy: checked, result: "\ufeff{\r\n\"count\": 1\r\n}\r\n"}, nil},
		"invalid":              {run{policy: checked, result: `{"count": "1"}`}, []string{"error result result:0 fails its schema at /count"}},
		"none, with a change":  {run{policy: checked, result: " \n"}, []string{"error result :0 files changed, but the agent gave no result"}},
		"none, with no change": {run{policy: checked, noChange: true}, nil},
		"broken":               {run{policy: checked, result: "{\n\"a\": 1\n\"b\": 2}"}, []string{"error result result:3 cannot be read as JSON: invalid character"}},
		"cut short":            {run{result: "{\n\"a\": [1,\n"}, []string{"error result result:2 cannot be read as JSON: it ends too soon"}},
		"fenced":               {run{policy: checked, result: "\n```json\r\n{\"count\": 1}\r\n```\r\n"}, nil},
		"fenced and broken":    {run{result: "```\n{,}\n```"}, []string{"error result result:2 cannot be read as JSON"}},
		"fenced, with prose":   {run{result: "Here:\n```json\n{}\n```"}, []string{"error result result:1 cannot be read as JSON"}},
		"none yet":             {run{policy: checked, stillWorking: true}, nil},
		"two values":           {run{result: "{}\n{}"}, []string{"error result result:2 cannot be read as JSON: more follows"}},
		"a key twice":          {run{result: `{"a":1,"a":2}`}, []string{"error result result:1 cannot be read as JSON: duplicate"}},
		"deep enough":          {run{result: strings.Repeat("[", 64) + strings.Repeat("]", 64)}, nil},
		"too deep":             {run{result: strings.Repeat("[", 100_000)}, []string{"error result result:1 cannot be read as JSON: it nests more than 64"}},
		"a vast number":        {run{policy: checked, result: `{"count":1e999999999}`}, []string{"error result result:1 cannot be read as JSON: a number is out of range"}},
		"too large":            {run{result: strings.Repeat("1", proposal.MaxBytes+1)}, []string{"error result result:0 is larger than 4MiB"}},
		"a body too large":     {run{body: strings.Repeat("a", proposal.MaxBytes+1)}, []string{"error result pr-body.md:0 is larger than 4MiB"}},
	} {
		t.Run(name, func(t *testing.T) {
			_, findings := c.audit(t)
			expect(t, findings, c.want...)
		})
	}
}

func TestSecretsRefuseOnce(t *testing.T) {
	head, tail := password[:9], password[9:]
	escaped := fmt.Sprintf(`\u%04x`, password[0]) + password[1:]
	for name, c := range map[string]struct {
		run
		place string
	}{
		"in the title":         {run{title: "a " + password}, "title:1"},
		"in the body":          {run{body: "a\n" + password}, "pr-body.md:2"},
		"past the cut":         {run{body: strings.Repeat("a line\n", 9999) + password}, "pr-body.md:10000"},
		"around a hidden mark": {run{body: head + "\u200b" + tail}, "pr-body.md:1"},
		"hidden in a result":   {run{result: `{"summary":"` + head + `\u200b` + tail + `"}`}, "result:1"},
		"by entity":            {run{body: "&#99;" + password[1:]}, "pr-body.md:1"},
		"around emphasis":      {run{body: head + "**" + tail + "**"}, "pr-body.md:1"},
		"in a result":          {run{result: "{\n\"summary\":\"" + password + "\"}"}, "result:2"},
		"escaped in JSON":      {run{result: "{\n\n\"unused\":[\"" + escaped + "\"]}"}, "result:3"},
		"in a proposal":        {run{proposals: "\n" + `{"type":"noop","message":"` + escaped + `"}`}, "proposals:2"},
		"joined by a template": {run{policy: `pull-request: {title: "{{.a}}{{.b}}"}`, result: `{"a":"` + head + `","b":"` + tail + `"}`}, "title:1"},
	} {
		t.Run(name, func(t *testing.T) {
			plan, findings := c.audit(t)
			findings = slices.DeleteFunc(findings, func(f report.Finding) bool { return strings.Contains(f.Message, "is cut") })
			expect(t, findings, "error secret "+c.place+" holds one of this run's secrets")
			if shown := fmt.Sprint(plan, findings); strings.Contains(shown, tail) {
				t.Errorf("the secret is in %.200s", shown)
			}
		})
	}
}

func FuzzJudge(f *testing.F) {
	f.Add("title", `{"count":1,"rows":[{"a":"|"}]}`, everyProposal)
	p := load(f, outputs+"result: {schema: s.json}\npull-request: {title: '{{.count}}', body: '{{table .rows \"a\"}}{{list .rows}}'}")
	f.Fuzz(func(t *testing.T, title, result, proposals string) {
		said := proposal.AgentOutput{Title: title, Result: result, Proposals: proposals}
		plan, findings, err := proposal.Judge(p, said, runContext)
		if err != nil {
			t.Fatal(err)
		}
		if report.Refuses(findings) {
			return
		}
		if again, _ := markdown.Clean(plan.Body, markdown.Options{Forge: runContext.Forge}); again != plan.Body {
			t.Errorf("the body is not inert: %q", plan.Body)
		}
		review := proposal.Of[proposal.ReviewComment](plan)
		if plan.Title == "" || len(proposal.Of[proposal.Comment](plan)) > 2 || len(proposal.Of[proposal.Issue](plan)) > 1 || len(review) > 2 {
			t.Errorf("accepted %+v", plan)
		}
		for _, c := range review {
			if c.Path == "" || c.Body == "" || c.StartLine < 0 || c.StartLine >= c.Line {
				t.Errorf("accepted %+v", c)
			}
		}
	})
}
