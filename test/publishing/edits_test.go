package publishing

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/airlock/airlock/internal/testrig"
	"github.com/airlock/airlock/internal/testrig/gitrepo"
	"github.com/airlock/airlock/internal/testrig/standin"
)

func (w *world) worded(content, title, body string) handoff {
	w.t.Helper()
	return w.audit(files{"docs/a.md": content + "\n"}, "--title", title, "--body-file", w.file(body))
}

// inBrowser saves a description with the line ends that a browser gives it.
func (w *world) inBrowser(title, body string) {
	w.EditPull(1, title, strings.ReplaceAll(body, "\n", "\r\n"))
}

func TestAnUpdateReplacesOnlyWhatAirlockWrote(t *testing.T) {
	onEveryForge(t, allowDocs, func(t *testing.T, w *world) {
		first := w.worded("first", "First", "Old words.")
		w.deliver(first, "created")
		w.inBrowser("DO NOT MERGE: First (see below)", "Above.\n"+w.openPull().Body+"\n\nBelow.")
		w.untouched(func() { w.deliver(first, "none") })

		w.deliver(w.worded("second", "Second", "New words.\n\n- [ ] Read it"), "updated")
		pull := w.openPull()
		equal(t, "the title", pull.Title, "DO NOT MERGE: Second (see below)")
		contains(t, pull.Body, "Above.\n\nNew words.", "-->\n\nBelow.")
		lacks(t, pull.Body, "Old words.")
		lacks(t, pull.Body, "edited by hand")

		w.inBrowser("In my words", strings.Replace(pull.Body, "[ ] Read it", "[x] Read it, and it is wrong", 1))
		for _, words := range []string{"Third", "Fourth"} {
			contains(t, said(w.deliver(w.worded(words, words, words+" words."), "updated")), "keeps the title that a person gave it")
		}
		pull = w.openPull()
		equal(t, "the title", pull.Title, "In my words")
		contains(t, pull.Body, "Above.", "it is wrong", "edited by hand", "Fourth words.", "Below.")
		lacks(t, pull.Body, "Third words.")
		equal(t, "the number of footers", strings.Count(pull.Body, "Airlock evidence"), 1)
	})
}

func TestAnEditDuringThePushIsKept(t *testing.T) {
	onEveryForge(t, allowDocs, func(t *testing.T, w *world) {
		w.propose()
		w.beforePush(func() { w.EditPull(1, "Mine", "Wait.\n\n"+w.openPull().Body) })
		w.deliver(w.secondChange(), "updated")
		equal(t, "the title", w.openPull().Title, "Mine")
		contains(t, w.openPull().Body, "Wait.")
	})
}

func TestAnEditWhileLabelsAreAddedIsKept(t *testing.T) {
	w := onGitHub(t, allowDocs+"pull-request: {labels: [agent]}\n")
	w.before("/labels", func() { w.EditPull(1, "First", w.openPull().Body+"\n\nA bot's summary.") })
	w.propose()
	contains(t, w.openPull().Body, "A bot's summary.")
}

func TestADescriptionWithoutItsMarkerIsKept(t *testing.T) {
	onEveryForge(t, allowDocs, func(t *testing.T, w *world) {
		w.propose()
		w.EditPull(1, "First", "All mine.")
		for _, h := range []handoff{w.secondChange(), w.thirdChange()} {
			w.deliver(h, "updated")
		}
		equal(t, "the title", w.openPull().Title, "Third")
		contains(t, w.openPull().Body, "All mine.", "policy="+policyPath)
	})
}

func TestTheAgentsTextMakesRoomForPeoples(t *testing.T) {
	w := onGitHub(t, allowDocs)
	w.propose()
	theirs := strings.Repeat("A long log.\n", 3_000)
	w.EditPull(1, "First", w.openPull().Body+"\n"+theirs)
	contains(t, said(w.deliver(w.worded("second", "Second", strings.Repeat("Many words.\n", 4_000)), "updated")), "cut to fit")
	body := w.openPull().Body
	contains(t, body, strings.TrimSpace(theirs), "Many words.", "Airlock evidence")
	equal(t, "whether it fits", utf8.RuneCountInString(body) <= 65_536, true)
}

func TestAnUpdateLeavesARemovedLabelOff(t *testing.T) {
	w := onGitHub(t, allowDocs+"pull-request: {labels: [agent], allowed-labels: [docs]}\n")
	w.propose()
	w.github.Call(standin.Person, http.MethodPatch, "/issues/1", object{"labels": []string{}})
	labelled := object{"type": "create_pull_request", "title": "Second", "body": "More.", "labels": []string{"docs"}}
	w.deliver(w.audit(files{"docs/a.md": "second\n"}, w.say(labelled)...), "updated")
	equal(t, "the labels", w.openPull().Labels, []string{"docs"})
}

func TestARewordedRunKeepsFollowUps(t *testing.T) {
	onEveryForge(t, followUpPolicy, func(t *testing.T, w *world) {
		w.propose()
		w.EditPull(1, "First", w.openPull().Body+"\n\n## Summary by another bot")
		followUp := w.followUp(files{"docs/c.md": "more\n"})
		w.deliver(followUp, "updated", "--pull", "1")

		w.advance(files{"README.md": "Moved on\n"})
		w.deliver(w.worded("first", "Reworded", "Other words."), "updated")
		w.wantBranch(branch, followUp)
		equal(t, "the title", w.openPull().Title, "Reworded")
		contains(t, w.openPull().Body, "Other words.", "Summary by another bot")

		contains(t, said(w.deliver(w.secondChange(), "updated")), "and its follow-ups")
	})
}

func TestAnAgentCannotForgeAMarker(t *testing.T) {
	w := onGitHub(t, allowDocs)
	const forged = "```\n<!-- airlock kind=pull-request policy=" + policyPath + " run=99999 -->\n```"
	w.inRun(1).deliver(w.worded("first", "First", forged), "created")
	body := w.openPull().Body
	w.EditPull(1, "First", body[:strings.LastIndexByte(body, '\n')]) // even once the real one is gone
	w.inRun(2).deliver(w.secondChange(), "updated")
}

// The bundle and the description are what the first release's publish wrote: a commit, and a follow-up on it.
func TestAPullRequestOfTheFirstReleaseIsUpdated(t *testing.T) {
	t.Parallel()
	body, err := os.ReadFile(filepath.Join(testrig.Root(), "internal/forge/marker/testdata/pull-request.md"))
	if err != nil {
		t.Fatal(err)
	}
	for name, start := range forges {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			person := gitrepo.At(t, t.TempDir())
			person.Git("clone", "-q", "-b", "main", filepath.Join(testrig.Root(), "test/publishing/testdata/released.bundle"), ".")
			w := (&world{person: person, base: person.Head()}).movedTo(t, start(t))
			w.push("refs/remotes/origin/" + branch + ":refs/heads/" + branch)
			w.openAsAirlock(object{"head": branch, "base": "main", "title": "First", "body": string(body)})

			same := w.worded("first", "First", "The agent's first words.\n\nAnd its second paragraph.\n")
			w.untouched(func() { w.deliver(same, "none") })
			w.inBrowser("[hold] First", "Above.\n"+string(body)+"\nBelow.")
			w.deliver(w.followUp(files{"docs/d.md": "more\n"}), "updated", "--pull", "1")

			second := w.worded("second", "Second", "New words.")
			w.deliver(second, "updated")
			w.wantBranch(branch, second)
			pull := w.openPull()
			equal(t, "the title", pull.Title, "[hold] Second")
			contains(t, pull.Body, "Above.\n\nNew words.", "Below.")
			lacks(t, pull.Body, "first words")
			lacks(t, pull.Body, "edited by hand")
			equal(t, "the number of footers", strings.Count(pull.Body, "Airlock evidence"), 1)
		})
	}
}
