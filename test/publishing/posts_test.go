package publishing

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/airlock/airlock/internal/testrig/standin"
	"github.com/airlock/airlock/internal/testrig/testforge"
)

const everythingPolicy = allowDocs + `pull-request: {labels: [agent], reviewers: [reviewer]}
comment: {}
issue: {title-prefix: "[agent] ", labels: [agent], assignees: [reviewer]}
review: {}
`

var (
	aComment = comment("Looks fine.")
	anIssue  = object{"type": "create_issue", "title": "A broken link", "body": "On the front page."}
)

func comment(body string) object { return object{"type": "add_comment", "body": body} }

// words is a post's first paragraph.
func words(body string) string {
	first, _, _ := strings.Cut(body, "\n\n")
	return first
}

// everything has the person open #1, and an agent ask for one of each output.
func (w *world) everything() handoff {
	w.work("main", "feature", commit(files{"docs/b.md": "two\nthree\n"}))
	w.OpenPull("feature", "main", "A feature")
	return w.audit(files{"docs/a.md": "first\n"}, w.say(aComment, anIssue, inline("docs/b.md", "RIGHT", 0, 2))...)
}

func (w *world) wantOneOfEverything(h handoff) {
	w.t.Helper()
	t := w.t
	equal(t, "the number of branches", len(w.Branches()), 3)
	w.wantBranch(branch, h)
	pull := only(t, "pull requests of the agent", w.Pulls()[1:])
	equal(t, "state, labels and reviewers", [][]string{{pull.State}, pull.Labels, pull.Reviewers}, [][]string{{"open"}, {"agent"}, {"reviewer"}})
	contains(t, only(t, "comments", w.Comments(1)).Body, "Looks fine.")
	issue := only(t, "issues", w.Issues())
	equal(t, "title, labels and assignees", [][]string{{issue.Title}, issue.Labels, issue.Assignees}, [][]string{{"[agent] A broken link"}, {"agent"}, {"reviewer"}})
	review := only(t, "reviews", w.Reviews(1))
	equal(t, "the review's state", review.State, "COMMENTED")
	remark := only(t, "inline comments", review.Comments)
	remark.Body = words(remark.Body)
	equal(t, "the inline comment", remark, testforge.ReviewComment{Path: "docs/b.md", Side: "RIGHT", Line: 2, Body: "About docs/b.md RIGHT 0-2."})
}

func TestEachOutputLandsOnceAfterTwoRuns(t *testing.T) {
	onEveryForge(t, everythingPolicy, func(_ *testing.T, w *world) {
		h := w.everything()
		w.env = []string{"GITHUB_RUN_ID=1"}
		w.deliver(h, "created", "--issue", "1")
		w.env = []string{"GITHUB_RUN_ID=2"}
		w.deliver(h, "none", "--issue", "1") // notes the newer run in the pull request
		w.untouched(func() { w.deliver(h, "none", "--issue", "1") })
		w.wantOneOfEverything(h)
	})
}

func TestCommentsGoToTheTriggeringIssue(t *testing.T) {
	onEveryForge(t, "comment: {max: 3}\n", func(t *testing.T, w *world) {
		w.OpenIssue("Another", "Text.")
		number := w.OpenIssue("A question", "Why?")
		h := w.audit(nil, w.say(comment("One."), comment("Two."), comment("One."))...)
		w.publish(h).Want(1, "no issue or pull request triggered this run")
		w.publish(h, "--issue", "99").Want(2, "#99")

		w.trigger("issues", object{"issue": object{"number": number}})
		w.deliver(h, "none")
		w.deliver(w.audit(nil, w.say(comment("Two."), comment("Three."))...), "none")
		var openings []string
		for _, c := range w.Comments(number) {
			openings = append(openings, strings.Fields(c.Body)[0])
		}
		equal(t, "the comments", openings, []string{"One.", "Two.", "Three."})
	})
}

func TestStickyComment(t *testing.T) {
	onEveryForge(t, "comment: {sticky: true, max: 2}\n", func(t *testing.T, w *world) {
		const other = ".github/other.yml"
		w.advance(files{other: "comment: {sticky: true}\n"})
		w.OpenIssue("A question", "Why?")
		w.deliver(w.audit(nil, w.say(comment("Old."))...), "none", "--issue", "1")
		first := only(t, "comments", w.Comments(1))
		w.Comment(1, first.Body) // a person's copy, marker and all
		w.deliver(w.audit(nil, append(w.say(comment("Another agent.")), "--policy", other)...), "none", "--issue", "1", "--policy", other)

		h := w.audit(nil, w.say(comment("New."), comment("And more."))...)
		w.deliver(h, "none", "--issue", "1")
		w.untouched(func() { w.deliver(h, "none", "--issue", "1") })
		comments := w.Comments(1)
		equal(t, "the number of comments", len(comments), 3)
		contains(t, comments[0].Body, "New.", "And more.")
		equal(t, "the person's comment", comments[1].Body, first.Body)
		contains(t, comments[2].Body, "Another agent.")
	})
}

func TestMarkerCountsOnlyInOurOwnPost(t *testing.T) {
	w := onGitHub(t, "comment: {}\n")
	w.OpenIssue("One", "Text.")
	w.OpenIssue("Two", "Text.")
	h := w.audit(nil, w.say(aComment)...)
	w.deliver(h, "none", "--issue", "1")
	genuine := only(t, "comments", w.Comments(1)).Body

	w.Comment(2, genuine)
	w.github.Call(standin.App, http.MethodPost, "/issues/2/comments", object{"body": genuine})
	w.github.Call(standin.Actions, http.MethodPost, "/issues/2/comments", object{"body": "Echoed by another workflow:\n> " + strings.ReplaceAll(genuine, "\n", "\n> ")})
	w.deliver(h, "none", "--issue", "2")
	equal(t, "the number of comments", len(w.Comments(2)), 4)

	w.EditComment(w.Comments(1)[0].ID, genuine+"\n\nAdded by another bot.")
	w.untouched(func() { w.deliver(h, "none", "--issue", "1") })
}

func TestClosedIssueIsNotFiledAgain(t *testing.T) {
	onEveryForge(t, "issue: {assignees: [nobody, reviewer]}\n", func(t *testing.T, w *world) {
		h := w.audit(nil, w.say(anIssue)...)
		contains(t, said(w.deliver(h, "none")), "did not get the assignees nobody")
		equal(t, "the assignees", only(t, "issues", w.Issues()).Assignees, []string{"reviewer"})
		w.CloseItem(1)
		w.untouched(func() { w.deliver(h, "none") })
	})
}

func TestRewordedIssueIsNotFiledBesideTheOpenOne(t *testing.T) {
	onEveryForge(t, "issue: {max: 2}\n", func(t *testing.T, w *world) {
		reworded := object{"type": "create_issue", "title": anIssue["title"], "body": "The front page has one."}
		w.deliver(w.audit(nil, w.say(anIssue)...), "none")
		h := w.audit(nil, w.say(reworded)...)
		contains(t, said(w.deliver(h, "none")), "#1 has the same title")
		w.untouched(func() { contains(t, said(w.deliver(h, "none")), "#1 has the same title") })
		contains(t, only(t, "issues", w.Issues()).Body, "On the front page.")
		contains(t, only(t, "comments", w.Comments(1)).Body, "The front page has one.")
		w.deliver(w.audit(nil, w.say(object{"type": "create_issue", "title": anIssue["title"], "body": "A third wording."})...), "none")
		contains(t, only(t, "comments", w.Comments(1)).Body, "A third wording.")

		w.CloseItem(1)
		w.deliver(h, "none")
		equal(t, "the number of issues once the first is closed", len(w.Issues()), 2)

		another := object{"type": "create_issue", "title": anIssue["title"], "body": "In the footer."}
		w.deliver(w.audit(nil, w.say(reworded, another)...), "none")
		equal(t, "the number of issues where one run means two", len(w.Issues()), 3)
	})
}

func TestListsAreReadToTheirEnd(t *testing.T) {
	w := onGitHub(t, everythingPolicy)
	h := w.everything()
	crowd := func() {
		for i := range 3 {
			w.Comment(1, "Me too.")
			w.github.Call(standin.Actions, http.MethodPost, "/issues", object{"title": fmt.Sprint("From another workflow ", i)})
			w.github.Call(standin.Person, http.MethodPost, "/pulls/1/reviews", object{"event": "COMMENT", "body": "Hm."})
		}
	}
	crowd()
	w.deliver(h, "created", "--issue", "1")
	crowd()
	w.github.Configure(func(s *standin.Settings) { s.MaxPerPage = 2 })
	w.untouched(func() { w.deliver(h, "none", "--issue", "1") })
	if !slices.ContainsFunc(w.github.Requests(), func(r standin.Request) bool { return strings.Contains(r.Query, "page=4") }) {
		t.Fatal("no list was long enough to need paging")
	}
}

func lacks(t *testing.T, text, phrase string) {
	t.Helper()
	if strings.Contains(text, phrase) {
		t.Fatalf("%q is in:\n%s", phrase, text)
	}
}
