// Demo runs both real binaries against a stand-in for GitHub on loopback. One
// change is refused, one becomes a pull request, and a comment becomes a commit
// on a person's pull request. It needs only Go and git.
package main

import (
	"fmt"
	"os"
	"strings"

	"github.com/airlock/airlock/internal/testrig"
	"github.com/airlock/airlock/internal/testrig/gitrepo"
	"github.com/airlock/airlock/internal/testrig/standin"
	"github.com/airlock/airlock/internal/testrig/testforge"
)

const policy = `allow:
  - data/prices.json
  - docs/*.md
pull-request:
  title: "chore(prices): {{.title}}"
follow-up: {pulls: any}
status:
`

func main() {
	fmt.Println("Building audit and publish...")
	os.Exit(testrig.RunProgram(run))
}

// demo is a repository on the forge, and a checkout of it in which the agent works.
type demo struct {
	*testrig.Program
	forge   *standin.Server
	repo    *gitrepo.Repo
	handoff string
}

func run(p *testrig.Program) {
	d := demo{Program: p, forge: standin.Start(p, p.TempDir()), handoff: p.TempDir()}
	defer d.forge.Close()
	d.repo = gitrepo.New(p, p.TempDir(), gitrepo.Files{
		".github/airlock.yml": policy,
		"data/prices.json":    "{\n  \"small\": 4,\n  \"large\": 9\n}\n",
		"deploy.sh":           "make deploy\n",
	})
	d.repo.Git("push", "-q", d.forge.CloneURL(), "main")
	show("The policy, in .github/airlock.yml", policy)

	d.refuseAChange()
	d.openAPullRequest()
	d.fixAPersonsPullRequest()
}

func (d demo) refuseAChange() {
	d.repo.Write(gitrepo.Files{
		"data/prices.json": "{\n  \"small\": 5,,\n  \"large\": 9\n}\n",
		"deploy.sh":        "make deploy PUBLIC=1\n",
	})
	refused := d.Binaries.Audit(d, d.repo.Dir, nil, "--out", d.handoff).Want(1)
	show("An agent strays. audit, which holds no token, refuses", refused.Stdout)
	d.repo.Git("checkout", ".")
}

func (d demo) openAPullRequest() {
	d.repo.Write(gitrepo.Files{
		"data/prices.json": "{\n  \"small\": 5,\n  \"large\": 9\n}\n",
		"docs/prices.md":   "The small plan now costs 5.\n",
		"report.md":        "The vendor raised the small plan. Thanks @everyone, this fixes #1.\n",
	})
	accepted := d.Binaries.Audit(d, d.repo.Dir, nil, "--out", d.handoff, "--title", "update the small plan", "--body-file", "report.md").Want(0)
	show("An agent does its job. audit accepts, and writes the handoff", accepted.Stdout)

	published := d.Binaries.Publish(d, d.forge.Env(), "--handoff", d.handoff, "--base", d.repo.Head()).Want(0)
	show("publish, with the token and no checkout, judges it again", published.Stdout)

	pull := d.forge.Pulls()[0]
	show("The pull request, with the agent's mention and closing keyword defused", pull.Title+"\n\n"+pull.Body+"\n")
	d.repo.Git("stash", "-qu")
}

func (d demo) fixAPersonsPullRequest() {
	const request = "/agent Please correct the spelling."
	d.repo.Git("checkout", "-qb", "plans")
	d.repo.Write(gitrepo.Files{"docs/plans.md": "There are too plans.\n"})
	d.repo.Commit("Describe the plans")
	d.repo.Git("push", "-q", d.forge.CloneURL(), "plans")
	number := d.forge.OpenPull("plans", "main", "Describe the plans")
	d.forge.Comment(number, request)
	show(fmt.Sprintf("A person opens pull request #%d, and comments on it", number), request+"\n")

	event := gitrepo.At(d, d.TempDir())
	event.Write(gitrepo.Files{"event.json": fmt.Sprintf(
		`{"sender": {"login": %q}, "issue": {"number": %d, "pull_request": {}}, "comment": {"id": %d, "body": %q}}`,
		testforge.Person, number, d.forge.Comments(number)[0].ID, request)})
	triggered := []string{"GITHUB_EVENT_NAME=issue_comment", "GITHUB_EVENT_PATH=" + event.Path("event.json")}

	d.repo.Write(gitrepo.Files{"docs/plans.md": "There are two plans.\n"})
	d.Binaries.Audit(d, d.repo.Dir, append(d.forge.EnvAs(standin.ReadOnly), triggered...), "--out", d.handoff, "--title", "correct the spelling").Want(0)
	published := d.Binaries.Publish(d, append(d.forge.Env(), triggered...), "--handoff", d.handoff).Want(0)
	show("The agent mends the file, and publish adds its commit", published.Stdout)
	show("The person's branch", d.forge.Bare.Git("log", "--format=%an: %s", "main..plans")+"\n")
	show("The answer", d.forge.Comments(number)[1].Body+"\n")
}

func show(heading, text string) {
	fmt.Printf("\n== %s\n\n", heading)
	for line := range strings.Lines(text) {
		fmt.Println(strings.TrimRight("    "+line, " \n"))
	}
}
