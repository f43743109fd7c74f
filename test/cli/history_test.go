package cli_test

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/airlock/airlock/internal/report"
	"github.com/airlock/airlock/internal/testrig/gitrepo"
)

// historyWorld is a clone at the base, which is the tip of the branch "work". On the forge,
// "old" is behind it, "ahead" is two commits ahead, "unrelated" shares nothing with it,
// and "clean" and "conflict" have each gone another way from its parent.
func historyWorld(t *testing.T, cloneOptions ...string) *world {
	w := newWorld(t, docsPolicy)
	commit := func(branch, from, file, content string) {
		w.Git("checkout", "-q", "-B", branch, from)
		w.Write(gitrepo.Files{file: content})
		w.Commit("Write " + file + " on " + branch)
	}
	w.Git("branch", "old")
	commit("work", "old", "docs/newer.md", "a person's\n")
	w.base = w.Head()
	commit("ahead", "work", "docs/b.md", "b\n")
	commit("ahead", "ahead", "docs/c.md", "c\n")
	commit("clean", "old", "docs/d.md", "d\n")
	commit("conflict", "old", "docs/newer.md", "another's\n")
	w.Git("branch", "unrelated", w.Git("commit-tree", "-m", "Start again", "old^{tree}"))
	origin := "file://" + w.Dir
	w.Repo = gitrepo.At(t, t.TempDir())
	w.Git(append(append([]string{"clone", "-q", "--no-single-branch", "-b", "work"}, cloneOptions...), origin, ".")...)
	return w
}

// runGit runs commands that are parted by semicolons. One that starts with ! must fail, and "edit FILE" writes a file.
func (w *world) runGit(script string) {
	w.t.Helper()
	for command := range strings.SplitSeq(script, ";") {
		switch words := strings.Fields(command); words[0] {
		case "edit":
			w.Write(gitrepo.Files{words[1]: "the agent's\n"})
		case "!":
			if w.Command(words[1:]...).Run() == nil {
				w.t.Fatalf("git %s succeeded", words[1:])
			}
		default:
			w.Git(words...)
		}
	}
}

const ownCommit = "edit docs/own.md; add .; commit -qm Own"

// histories gives the phrase of each refusal, and "" for the agent's own work.
var histories = map[string]string{
	"checkout -q old":              "HEAD left the base",
	"checkout -q unrelated":        "HEAD left the base",
	"checkout -q ahead":            "HEAD left the base",
	"checkout -q origin/ahead~1":   "HEAD left the base",
	"reset -q --hard origin/old":   "by a reset",
	"checkout -q old;" + ownCommit: "by a checkout",

	"merge -q origin/ahead":                                                          "by a merge",
	"merge -q --no-ff origin/ahead":                                                  "by a merge",
	"merge -q origin/clean;" + ownCommit:                                             "by a merge",
	"merge -q origin/clean; checkout -qb new":                                        "by a merge",
	"merge -q --squash origin/clean":                                                 "a merge is under way",
	"pull -q --no-rebase origin clean":                                               "by a merge",
	"pull -q --rebase origin clean":                                                  "by a rebase",
	"rebase -q origin/clean":                                                         "by a rebase",
	ownCommit + "; rebase -q origin/ahead":                                           "by a rebase",
	"! merge origin/conflict; edit docs/newer.md":                                    "a merge is under way",
	"! rebase origin/conflict; edit docs/newer.md":                                   "a rebase is under way",
	"! merge origin/conflict; edit docs/newer.md; commit -qam Resolve":               "by a merge",
	"merge -q origin/clean; reset -q origin/work":                                    "a reset kept",
	"checkout -q old; reset -q --soft origin/work":                                   "a reset kept",
	"merge -q origin/clean; reset -q origin/work; stash -qu; stash pop -q":           "a reset kept",
	"merge -q origin/clean; reset -q origin/work;" + ownCommit + "; reset -q HEAD~1": "a reset kept",

	"checkout -qb new;" + ownCommit:                                                 "",
	"edit docs/own.md; add .; commit -q --amend --no-edit":                          "",
	ownCommit + "; reset -q HEAD~1":                                                 "",
	ownCommit + "; rebase -qf origin/work":                                          "",
	"checkout -qb new;" + ownCommit + "; checkout -q work; merge -q --no-ff new":    "",
	"checkout -qb new;" + ownCommit + "; checkout -q work; pull -q --ff-only . new": "",
	"checkout -q old; edit docs/own.md; stash -qu; checkout -q work; stash pop -q":  "",
	"! merge origin/conflict; merge --abort":                                        "",
	"merge -q origin/clean; reset -q --hard origin/work":                            "",
	"cherry-pick origin/clean":                                                      "",
	"checkout -qb new;" + ownCommit + "; push -q origin new":                        "",
}

func (w *world) wantHistory(script, phrase string) {
	w.t.Helper()
	w.runGit(script)
	result := w.edit().audit("--base", w.base, "--format", "json")
	if phrase == "" {
		if r := result.Want(0).Report(); len(r.Findings) > 0 {
			w.t.Fatalf("findings: %+v", r.Findings)
		}
		return
	}
	wantError(w.t, result.Want(1).Report(), report.Base, phrase)
}

// copy is a second checkout in the same state.
func (w *world) copy(t *testing.T) *world {
	other := *w
	other.t, other.Repo, other.handoff = t, gitrepo.At(t, t.TempDir()), t.TempDir()
	must(t, os.CopyFS(other.Dir, os.DirFS(w.Dir)))
	other.Git("update-index", "-q", "--refresh")
	return &other
}

func TestOnlyTheAgentsOwnWorkShips(t *testing.T) {
	t.Parallel()
	start := historyWorld(t)
	for script, phrase := range histories {
		t.Run(script, func(t *testing.T) { start.copy(t).wantHistory(script, phrase) })
	}
}

func TestOnlyTheAgentsOwnWorkShipsFromAShallowClone(t *testing.T) {
	t.Parallel()
	start := historyWorld(t, "--depth=1")
	for script, phrase := range map[string]string{
		"checkout -qb new;" + ownCommit:                       "",
		"checkout -q old":                                     "HEAD left the base",
		"checkout -q ahead":                                   "HEAD left the base",
		"fetch -q --deepen=2; merge -q origin/ahead":          "by a merge",
		"merge -q --allow-unrelated-histories origin/clean":   "by a merge",
		"config core.logAllRefUpdates false; checkout -q old": "HEAD left the base",
	} {
		t.Run(script, func(t *testing.T) { start.copy(t).wantHistory(script, phrase) })
	}
}

func TestASquashMergeOfTheTargetIsRefused(t *testing.T) {
	t.Parallel()
	start := historyWorld(t)
	const squash, takeFile = "merge -q --squash origin/clean; commit -qm Update", "checkout -q origin/clean -- docs/d.md; commit -qm Take"
	for script, phrase := range map[string]string{
		squash:                   "squash merge of clean",
		ownCommit + ";" + squash: "squash merge of clean",
		"checkout -qb new;" + squash + ";" + ownCommit:                 "squash merge of clean",
		"pull -q --squash --no-rebase origin clean; commit -qm Update": "squash merge of clean",

		takeFile: "",
		"edit docs/own.md; stash -qu; stash pop -q;" + takeFile:                                       "",
		"merge -q origin/work; cherry-pick origin/clean":                                              "",
		"merge -q origin/work; rm -q docs/newer.md; commit -qm Revert":                                "",
		"checkout -qb new;" + ownCommit + "; checkout -q work; merge -q --squash new; commit -qm Own": "",
	} {
		t.Run(script, func(t *testing.T) {
			w := start.copy(t)
			w.env = append(slices.Clone(w.env), "GITHUB_BASE_REF=clean")
			w.wantHistory(script, phrase)
		})
	}
}

// actions/checkout makes no clone: it fetches one commit into an empty repository.
func TestOnlyTheAgentsOwnWorkShipsFromARunnersCheckout(t *testing.T) {
	t.Parallel()
	start := historyWorld(t)
	origin := start.Git("remote", "get-url", "origin")
	start.Repo = gitrepo.At(t, t.TempDir())
	start.runGit("init -q; remote add origin " + origin + "; fetch -q --no-tags --depth=1 origin +" + start.base +
		":refs/remotes/origin/work; checkout -q --force -B work refs/remotes/origin/work")
	const amend = "edit docs/own.md; add .; commit -q --amend -m Amended"
	for script, phrase := range map[string]string{
		ownCommit + "; commit -q --amend -m Reworded":                                                   "",
		amend + "; commit -q --amend -m Again":                                                          "",
		amend + "; reset -q origin/work":                                                                "",
		ownCommit + "; revert --no-edit HEAD":                                                           "",
		ownCommit + "; pull -q --rebase origin work":                                                    "",
		"switch -q --detach;" + ownCommit + "; fetch -q --unshallow":                                    "",
		"worktree add -q -b side .git/side; -C .git/side commit -q --allow-empty -m Own; merge -q side": "",
		"fetch -q --depth=1 origin old; checkout -q FETCH_HEAD":                                         "HEAD left the base",
		"pull -q --ff-only origin ahead":                                                                "by a merge",
	} {
		t.Run(script, func(t *testing.T) { start.copy(t).wantHistory(script, phrase) })
	}
}

func TestAPersonMayTryAPolicyOnPastCommits(t *testing.T) {
	t.Parallel()
	w := historyWorld(t)
	w.audit("--base", "HEAD~1").Want(0, "docs/newer.md", "notice[base]")
	w.Git("merge", "-q", "origin/ahead")
	binaries.Audit(t, w.Dir, w.env, "--base", w.base).Want(0, "docs/c.md", "notice[base]")
	w.audit("--base", w.base).Want(1, "error[base]")
	// In a workflow, nobody is there to read a notice.
	w.inActions(0).audit("--base", "origin/old").Want(1, "error[base]")
}
