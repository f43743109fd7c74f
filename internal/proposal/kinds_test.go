package proposal_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/airlock/airlock/internal/proposal"
	"github.com/airlock/airlock/internal/report"
	"github.com/airlock/airlock/internal/testrig/golden"
)

const everyProposal = `{"type":"create_pull_request","title":"New prices","body":"By @user","labels":["data"]}
{"type":"push_to_pull_request_branch","message":"Round prices\n\nThey were long."}
{"type":"add_comment","body":"Done, café"}
{"type":"create_issue","title":"[bot] Stale feed","body":"See www.evil.test","labels":["bug"]}
{"type":"create_pull_request_review_comment","path":"./a.txt","line":12,"start_line":10,"side":"left","body":"Why?"}
{"type":"create_pull_request_review_comment","path":"a.txt","line":3,"start_line":3,"body":"Typo"}
{"type":"submit_pull_request_review","body":"Mostly @fine","event":"request_changes"}
{"type":"reply_to_pull_request_review_comment","comment_id":9007199254740993,"body":"Agreed"}
{"type":"resolve_pull_request_review_thread","thread_id":"PRRT_kw-A"}
{"type":"add_labels","labels":["docs","area/db","DOCS"]}
{"type":"remove_labels","labels":"triage"}
{"type":"missing_tool","tool":"jq","reason":"to read JSON","alternatives":["node","python"]}
{"type":"noop","message":"Nothing else"}
`

func TestEveryProposalHoweverItIsSaved(t *testing.T) {
	want := &proposal.Plan{
		Title: "New prices", CommitMessage: "Round prices", Body: "By `@user`", Labels: []string{"bot", "data"},
		Uncut: "New prices\nBy @user",
		Posts: []proposal.Planned{
			{Output: proposal.Comments, Post: proposal.Comment{Body: "Done, café"}},
			{Output: proposal.Issues, Post: proposal.Issue{Title: "[bot] Stale feed", Body: "See `www.evil.test`", Labels: []string{"agent", "Bug"}}},
			{Output: proposal.Reviews, Post: proposal.ReviewComment{Path: "a.txt", Line: 12, StartLine: 10, Side: "LEFT", Body: "Why?"}},
			{Output: proposal.Reviews, Post: proposal.ReviewComment{Path: "a.txt", Line: 3, Side: "RIGHT", Body: "Typo"}},
			{Output: proposal.Reviews, Post: proposal.ReviewSummary{Body: "Mostly `@fine`", RequestsChanges: true}},
			{Output: proposal.Reviews, Post: proposal.Reply{CommentID: 9007199254740993, Body: "Agreed"}},
			{Output: proposal.Reviews, Post: proposal.Resolve{ThreadID: "PRRT_kw-A"}},
			{Output: proposal.Labels, Post: proposal.Label{Name: "Docs"}},
			{Output: proposal.Labels, Post: proposal.Label{Name: "area/db", MustExist: true}},
			{Output: proposal.Labels, Post: proposal.Label{Name: "triage", Remove: true}},
		},
		Notes:    []proposal.Note{{Kind: "missing_tool", Text: "to read JSON\n\nTool: jq\n\nAlternatives: node, python"}, {Kind: "noop", Text: "Nothing else"}},
		Finished: true,
	}
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(everyProposal)
	if err != nil {
		t.Fatal(err)
	}
	for name, file := range map[string]string{
		"clean":              everyProposal,
		"BOM and CRLF":       "\ufeff" + strings.ReplaceAll(everyProposal, "\n", "\r\n"),
		"UTF-16":             wide,
		"blank lines":        "\n" + strings.ReplaceAll(everyProposal, "\n", " \n\t\n"),
		"no final newline":   strings.TrimSpace(everyProposal),
		"dashes":             strings.NewReplacer("add_comment", "add-comment", "create_pull_request", "Create-Pull-Request").Replace(everyProposal),
		"numbers as strings": strings.NewReplacer(":12", `:" 12"`, ":10", ":10.0", `["bug"]`, `"bug, agent"`).Replace(everyProposal),
		"an array":           "[\n" + strings.ReplaceAll(strings.TrimSpace(everyProposal), "\n", ",\n") + "\n]",
		"pretty-printed":     strings.NewReplacer(`{"`, "{\n  \"", `,"`, ",\n  \"", "}\n", "\n}\n").Replace(everyProposal),
		"fenced":             "```jsonl\n" + everyProposal + "```\n",
		"joined files":       strings.ReplaceAll(everyProposal, "\n", "\n\ufeff"),
		"nulls":              strings.ReplaceAll(everyProposal, "}\n", `,"repo":null}`+"\n"),
	} {
		t.Run(name, func(t *testing.T) {
			plan := run{policy: outputs + "pull-request: {labels: [bot], allowed-labels: [data]}", proposals: file}.plan(t)
			equal(t, strings.Count(plan.Proposals, "\n"), strings.Count(everyProposal, "\n"))
			for line := range strings.Lines(plan.Proposals) {
				equal(t, json.Valid([]byte(line)), true)
			}
			plan.Proposals = ""
			equal(t, plan, want)
		})
	}
}

func TestProposalsThatAreRefusedOrIgnored(t *testing.T) {
	const comment, review = `{"type":"add_comment","body":"a"}` + "\n", `{"type":"create_pull_request_review_comment","path":"a","body":"b",`
	for _, c := range []struct{ policy, proposals, want string }{
		{"", comment, "error proposal proposals:1 the policy does not allow add_comment"},
		{"", `{"type":"push_to_pull_request_branch","message":"a"}`, "error proposal proposals:1 the policy does not allow push"},
		{outputs, comment + "\n" + comment + comment, "error proposal proposals:4 this is add_comment number 3, and the policy allows 2"},
		{outputs, strings.Repeat(`{"type":"create_pull_request"}`+"\n", 2), "error proposal proposals:2 a run makes one commit"},
		{outputs, `{"type":"merge_pull_request"}`, `error proposal proposals:1 "merge_pull_request" is not a type`},
		{outputs, comment + `{"type":"noop",`, "error proposal proposals:2 cannot be read as JSON"},
		{outputs, "Here you go:\n" + comment, "error proposal proposals:1 cannot be read as JSON"},
		{outputs, "[\n" + comment + ",\n{}]", "error proposal proposals:4 is not an object with a type"},
		{outputs, "[\n" + comment + comment + "]", "error proposal proposals:3 cannot be read as JSON"},
		{outputs, "[[]]", "error proposal proposals:1 is not an object with a type"},
		{"", `{"type":"add_labels","labels":["a"]}`, "error proposal proposals:1 the policy does not allow add_labels"},
		{"labels: {allowed: a}", `{"type":"remove_labels","labels":["a"]}`, "error proposal proposals:1 the policy does not allow remove_labels"},
		{outputs, `{"type":"add_labels","labels":["triage"]}`, `notice proposal proposals:1 the label "triage" is left out`},
		{outputs, `{"type":"remove_labels","labels":["docs"]}`, `notice proposal proposals:1 the label "docs" is left out`},
		{outputs, `{"type":"add_labels","labels":"area/1,area/2,area/3"}`, "error proposal proposals:1 this is add_labels number 3, and the policy allows 2"},
		{"labels: {allowed: a, removable: a}", `[{"type":"add_labels","labels":"a"},{"type":"remove_labels","labels":"A"}]`, `error proposal proposals:1 the label "A" is both`},
		{"review:", `{"type":"reply_to_pull_request_review_comment","comment_id":1,"body":"a"}`, "error proposal proposals:1 the policy does not allow reply"},
		{"review:", `{"type":"resolve_pull_request_review_thread","thread_id":"a"}`, "error proposal proposals:1 the policy does not allow resolve"},
		{outputs, `{"type":"resolve_pull_request_review_thread","thread_id":"a b"}`, `error proposal proposals:1 "a b" is not the ID`},
		{outputs, `{"type":"reply_to_pull_request_review_comment","comment_id":"r1","body":"a"}`, "error proposal proposals:1 the comment_id of"},
		{outputs, strings.Repeat(`{"type":"submit_pull_request_review"}`+"\n", 2), "error proposal proposals:2 a run takes one"},
		{outputs, `{"type":"add_comment","body":"` + strings.Repeat("word ", 13_000) + `"}`, "notice proposal proposals:1 the text is cut to 60000"},
		{outputs, `{"type":"add_comment","body":" "}`, "error proposal proposals:1 add_comment has no body"},
		{outputs, `{"type":"add_comment","body":["a"]}`, "error proposal proposals:1 the body of add_comment is not text"},
		{outputs, `{"type":"create_issue","body":"a"}`, "error proposal proposals:1 create_issue has no title"},
		{outputs, review + `"line":0}`, "error proposal proposals:1 the line of"},
		{outputs, review + `"line":"3-5"}`, "error proposal proposals:1 the line of"},
		{outputs, review + `"line":"1.000"}`, "error proposal proposals:1 the line of"},
		{outputs, review + `"line":1,"start_line":2}`, "error proposal proposals:1 start_line 2 is after line 1"},
		{outputs, review + `"line":1,"side":"up"}`, `error proposal proposals:1 "UP" is not a side`},
		{outputs, `{"type":"add_comment","body":"a","item_number":1,"repo":"x/y"}`, `notice proposal proposals:1 ignored in add_comment: "item_number", "repo"`},
		{"", `{"type":"create_pull_request","branch":"main","draft":false}`, `notice proposal proposals:1 ignored in create_pull_request: "branch", "draft"`},
		{"", `{"type":"create_pull_request","labels":["automerge"]}`, `notice proposal proposals:1 the label "automerge" is left out`},
	} {
		plan, findings := run{policy: c.policy, proposals: c.proposals}.audit(t)
		expect(t, findings, c.want)
		equal(t, len(plan.Labels), 0)
	}
}

func TestAPullRequestWithNoChangeIsANotice(t *testing.T) {
	plan, findings := run{proposals: `{"type":"create_pull_request","title":"a","body":"b"}`, noChange: true}.audit(t)
	expect(t, findings, "notice proposal proposals:1 create_pull_request has no effect")
	equal(t, plan.Body, "b")
}

func TestWhetherTheAgentFinished(t *testing.T) {
	const gaveUp = `{"type":"report_incomplete","reason":"no network"}`
	for _, c := range []struct {
		run
		finished, incomplete bool
	}{
		{run{}, false, false},
		{run{result: "null", proposals: `{"type":"missing_data"}`}, false, false},
		{run{result: "{}"}, true, false},
		{run{proposals: `{"type":"noop"}`}, true, false},
		{run{result: "{}", proposals: gaveUp + "\n" + `{"type":"noop"}`}, false, true},
	} {
		plan := c.plan(t)
		equal(t, []bool{plan.Finished, plan.Incomplete}, []bool{c.finished, c.incomplete})
	}
}

func TestAFloodOfNoticesHidesNoRefusal(t *testing.T) {
	for _, last := range []string{`{"type":"merge"}`, strings.Repeat(`{"type":"noop"}`+"\n", proposal.MaxProposals)} {
		_, findings := run{proposals: strings.Repeat(`{"type":"noop","x":1}`+"\n", 500) + last}.audit(t)
		if !report.Refuses(findings) || len(findings) > 101 {
			t.Errorf("%d findings, refused: %v", len(findings), report.Refuses(findings))
		}
	}
}

func TestAReviewNeverApproves(t *testing.T) {
	for _, c := range [][2]string{{outputs, "APPROVE"}, {"review:", "REQUEST_CHANGES"}} {
		plan, findings := run{policy: c[0], proposals: `{"type":"submit_pull_request_review","body":"a","event":"` + c[1] + `"}`}.audit(t)
		expect(t, findings, "notice proposal proposals:1 the review is a COMMENT")
		equal(t, proposal.Of[proposal.ReviewSummary](plan), []proposal.ReviewSummary{{Body: "a"}})
	}
}

func TestAProposedCommitMessagePassesThroughTheTemplates(t *testing.T) {
	for settings, want := range map[string]string{
		``:                                   "mine",
		`commit-message: "data: {{.title}}"`: "data: mine",
		`commit-message: "Fixed"`:            "Fixed",
		`title: "chore: {{.title}}"`:         "chore: mine",
	} {
		for _, followUp := range []bool{false, true} {
			r := run{policy: "follow-up:\npull-request: {" + settings + "}", title: "a", followUp: followUp}
			r.proposals = `{"type":"push_to_pull_request_branch","message":"mine"}`
			equal(t, r.plan(t).CommitMessage, want)
		}
	}
}

func TestTheManualListsEveryKind(t *testing.T) {
	var table strings.Builder
	table.WriteString("| `type` | Fields (required in bold) | Needs, for example | Capped by |\n|---|---|---|---|\n")
	code := func(text string) string { return strings.TrimPrefix("`"+text+"`", "``") }
	for _, kind := range proposal.Kinds {
		var fields []string
		for _, field := range kind.Fields {
			if field.Required {
				field.Name = "**" + field.Name + "**"
			}
			fields = append(fields, field.Name)
		}
		limit := code(kind.Cap)
		if kind.Single(load(t, outputs)) {
			limit = "one a run"
		}
		fmt.Fprintf(&table, "| `%s` | %s | %s | %s |\n", kind.Type, strings.Join(fields, ", "), code(kind.Enable), limit)
	}
	golden.Section(t, "../../docs/agent-output.md", "kinds", table.String())
}

func TestEachKindIsAllowedByWhatItsRowSays(t *testing.T) {
	for _, kind := range proposal.Kinds {
		if kind.Grant(load(t, kind.Enable)).Max == 0 || kind.Enable != "" && kind.Grant(load(t, "")).Max != 0 {
			t.Errorf("%s does not follow from %q", kind.Type, kind.Enable)
		}
		if kind.Output == "" {
			continue
		}
		if approved := strings.Replace(kind.Enable, "{", "{approval: required, ", 1); !kind.Grant(load(t, approved)).Approval {
			t.Errorf("%s ignores %q", kind.Type, approved)
		}
	}
}
