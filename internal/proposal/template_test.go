package proposal_test

import (
	"errors"
	"os"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/airlock/airlock/internal/policy"
	"github.com/airlock/airlock/internal/proposal"
)

func withBody(template string) string { return "pull-request: {body: " + strconv.Quote(template) + "}" }

func TestTemplates(t *testing.T) {
	const result = `{"summary": "Prices rose", "count": 1200000, "rate": 2, "id": 12345678901234567891, "none": null, "ok": false,
		"notes": ["one\n\n# two", "---"], "url": "https://github.com/o/r/a b)", "log": "a\n` + "```" + `",
		"rows": [{"name": "a|b\nc", "price": 1.5, "tags": ["x", "y"]}, {"name": "<details>"}]}`
	for template, want := range map[string]string{
		`{{.body}}: {{.count}} {{.id}} {{.ok}}`:                                 "Prices rose: 1200000 12345678901234567891 false",
		`a{{.gone}}{{.gone.deep}}{{.none.deep}}{{printf "%s" .gone}}{{.none}}b`: "ab",
		`a{{list .gone}}{{table .gone "a"}}{{code .gone}}{{link .gone .gone}}b`: "ab",
		`{{len .gone}} {{len .rows}} {{.gone | default "n/a"}}`:                 "0 2 n/a",
		`{{range .rows}}{{with .name}}{{$.gone}}{{end}}{{.price}};{{end}}`:      "1.5;;",
		`{{define "x"}}({{.gone}}){{end}}{{$v := .}}{{template "x" $v}}`:        "()",
		`{{printf "%.2f %d %5v" .rate .count .rate}}`:                           "2.00 1200000     2",
		`{{gt .rate 1.5}} {{lt .gone 1}} {{eq .rate 1 2}} {{ne .gone "a"}}`:     "true true true true",
		`{{ge .count 9}} {{le "b" "a"}} {{eq .gone ""}} {{eq .ok false}}`:       "true false true true",
		`{{list .notes}}`:                           "- one # two\n- \\---",
		`{{list .summary}}`:                         "- Prices rose",
		`{{join " / " (index .rows 0).tags}}`:       "x / y",
		`{{link "a]" .url}}`:                        `[a\]](https://github.com/o/r/a%20b%29)`,
		`{{link "a" "https://evil.test"}}`:          "[a]`(https://evil.test)`",
		`{{fence .log}}`:                            "````\na\n```\n````",
		`{{(index .rows 0).name | code | cell}}`:    "`a\\|b\\nc`",
		`{{table .rows "name" "EUR=price" "tags"}}`: "| name | EUR | tags |\n| --- | --- | --- |\n| a\\|b c | 1.5 | x, y |\n| `<details>` |  |  |\n",
	} {
		if got := (run{policy: withBody(template), result: result}).plan(t).Body; got != want {
			t.Errorf("%s\n   = %q\nwant %q", template, got, want)
		}
	}
}

func TestAResultThatIsAList(t *testing.T) {
	equal(t, run{policy: withBody("{{list .result}}"), result: `["a", 1]`}.plan(t).Body, "- a\n- 1")
}

func TestTheReportOfARunWithNoChange(t *testing.T) {
	r := run{policy: withBody("Checked {{.count}} prices"), result: `{"count":3}`, noChange: true}
	equal(t, r.plan(t).Body, "Checked 3 prices")
	r.result = ""
	equal(t, r.plan(t).Body, "")
}

func TestAResultThatDoesNotFitItsTemplate(t *testing.T) {
	r := run{policy: withBody("{{index .rows 0}}"), result: `{"rows":[]}`}
	_, findings := r.audit(t)
	expect(t, findings, "error result result:0 does not fit pull-request.body")
	r.result, r.noChange = "", true
	r.plan(t)
}

func TestTemplatesAreBounded(t *testing.T) {
	result := `{"a":[` + strings.Repeat("1,", 5000) + `1]}`
	plan, findings := run{policy: withBody("{{range .a}}{{list $.a}}\n{{end}}"), result: result}.audit(t)
	expect(t, findings, "notice result pr-body.md:0 the text is cut to 50000")
	if n := utf8.RuneCountInString(plan.Body); n < 45_000 || n > 50_000 {
		t.Errorf("the body has %d runes", n)
	}
	_, findings = run{policy: withBody("{{range .a}}{{range $.a}}{{range $.a}}{{end}}{{end}}{{end}}"), result: result}.audit(t)
	expect(t, findings, "error result result:0 does not fit pull-request.body: the template takes more than")
}

func TestABrokenTemplateIsThePolicysFault(t *testing.T) {
	for _, settings := range []string{`title: "{{.title"`, `body: "{{tabel .rows}}"`, `commit-message: "{{end}}"`} {
		p := load(t, "pull-request: {"+settings+"}")
		_, _, err := proposal.Judge(p, proposal.AgentOutput{}, runContext)
		key, _, _ := strings.Cut(settings, ":")
		if !errors.Is(err, policy.ErrInvalid) || !strings.Contains(err.Error(), "pull-request."+key) {
			t.Errorf("%s: %v", settings, err)
		}
	}
}

func TestTheManualsExample(t *testing.T) {
	manual, err := os.ReadFile("../../docs/agent-output.md")
	if err != nil {
		t.Fatal(err)
	}
	first := func(language string) string {
		_, rest, _ := strings.Cut(string(manual), "```"+language+"\n")
		block, _, _ := strings.Cut(rest, "```")
		return block
	}
	settings := strings.NewReplacer("allow: [data/prices.json]", "", "schemas/price-report.json", "any.json").Replace(first("yaml"))
	plan := run{policy: settings, result: first("json")}.plan(t)
	equal(t, plan.Title, "chore(prices): raise Basic")
	equal(t, plan.Body, first("markdown"))
}

const closedSchema = `{"additionalProperties": false, "patternProperties": {"^x_": {}}, "properties": {
	"open": {}, "rows": {"items": {"$ref": "#/$defs/row"}}, "one": {"$ref": "#/$defs/row"}},
	"$defs": {"row": {"additionalProperties": false, "properties": {"name": {}}}}}`

func TestAFieldThatTheSchemaForbidsIsThePolicysFault(t *testing.T) {
	for template, field := range map[string]string{
		`{{list .misspelt}}`:                           ".misspelt",
		`{{if .open}}{{else}}{{(.opn) | code}}{{end}}`: ".opn",
		`{{.one.nam}}`:                                 ".one.nam",
		`{{with .one}}{{.open}}{{end}}`:                ".one.open",
		`{{range .rows}}{{.nam}}{{end}}`:               ".rows.[].nam",
		`{{range .rows}}{{$.name}}{{end}}`:             ".name",
		`{{table .rows "name" "Price=price"}}`:         ".rows.[].price",

		`{{.title}}{{.body}}{{.x_a}}{{.open.any}}{{table .rows "N=name"}}`:                        "",
		`{{range $r := .rows}}{{.name}}{{$r.name}}{{else}}{{.open}}{{end}}`:                       "",
		`{{with index .rows 0}}{{.name}}{{end}}{{with .open | default .one}}{{.anything}}{{end}}`: "",
	} {
		_, _, err := proposal.Judge(load(t, "result: {schema: closed.json}\n"+withBody(template)), proposal.AgentOutput{}, runContext)
		if field == "" && err != nil || field != "" && (!errors.Is(err, policy.ErrInvalid) || !strings.Contains(err.Error(), "uses "+field+",")) {
			t.Errorf("%s: %v", template, err)
		}
	}
}

func TestACommentFromTheBodyOrTheResult(t *testing.T) {
	const template = `comment: {body: "{{.body}}{{with .count}} ({{.}}){{end}}"}`
	for want, r := range map[string]run{
		"Ask `@user`": {body: "Ask @user"},
		"Two (2)":     {result: `{"summary": "Two", "count": 2}`},
		"Mine":        {body: "Unused", proposals: `{"type":"add_comment","body":"Mine"}`},
	} {
		r.policy, r.noChange = template, true
		equal(t, proposal.Of[proposal.Comment](r.plan(t)), []proposal.Comment{{Body: want}})
	}
	for _, silent := range []run{{policy: template, result: "{}"}, {policy: `comment: {body: "Answer: {{.body}}"}`}} {
		equal(t, len(silent.plan(t).Posts), 0)
	}
}
