//go:build e2e

package agents

import (
	"fmt"
	"testing"
	"time"

	"github.com/airlock/airlock/internal/testrig/gitea"
	"github.com/airlock/airlock/internal/testrig/gitrepo"
	"github.com/airlock/airlock/internal/testrig/testforge"
)

var server gitea.Server

func init() {
	forges["gitea"], stopForges = func(t *testing.T) testforge.Forge { return server.NewRepo(t) }, server.Stop
}

func TestAGiteaJobsTokenThatCanPushIsRefused(t *testing.T) {
	t.Parallel()
	repo := server.NewRepo(t)
	w := newWorld(t, repo, "allow: [docs/]\n").begin()
	w.checkout.Write(gitrepo.Files{"docs/b.md": "new\n"})
	w.audit().Want(0)

	w.env = append(w.env, "GITHUB_TOKEN="+repo.StartJob().Token)
	w.audit().Want(1, "error[token]", "1.26")
	w.auditWithoutBrief().Want(1, "error[token]")
	w.prepare().Want(1, "error[token]")
}

func TestAFailedRunOnGitea(t *testing.T) {
	t.Parallel()
	repo := server.NewRepo(t)
	w := newWorld(t, repo, "allow: [docs/]\n")
	job := repo.StartJob()
	rows := []object{{"time": time.Now(), "content": "FAIL with " + credential}}
	job.CallAsRunner("UpdateLog", object{"taskId": job.TaskID, "index": 0, "rows": rows, "noMore": true}, nil)
	job.CallAsRunner("UpdateTask", object{"state": object{"id": job.TaskID, "result": "RESULT_FAILURE", "stoppedAt": time.Now()}}, nil)

	var runID int
	_, err := fmt.Sscan(job.RunID, &runID)
	must(t, err)
	w.on("workflow_run", object{"workflow_run": object{
		"id": runID, "event": "push", "head_sha": w.Branches()["job"], "head_branch": "job", "head_repository": object{"full_name": repo.Name},
	}})
	wantIn(t, w.begin().serve().whole("get_task"), "data> job: job\ndata> FAIL with [redacted]\n")
}

func TestALongConversationOnGiteaWhichSendsItWhole(t *testing.T) {
	t.Parallel()
	w := newWorld(t, server.NewRepo(t), "comment:\n")
	issue := w.OpenIssue("Busy", "Very.")
	for i := range 12 {
		w.Comment(issue, fmt.Sprintf("Remark %d.\n\n%0500000d", i+1, 0))
	}
	task := w.begin("--issue", fmt.Sprint(issue)).serve().whole("get_task")
	wantIn(t, task, "maintainer> Remark 12.", "the text is too long", "Earlier ones are left out")
	wantNotIn(t, task, "Remark 1.")
}
