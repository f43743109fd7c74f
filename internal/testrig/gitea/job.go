package gitea

import (
	"encoding/base64"
	"errors"
	"net/http"
	"time"
)

const readOnlyWorkflow = `on: push
permissions: {contents: read}
jobs:
  job:
    runs-on: test
    steps: [{run: 'true'}]
`

// Job is a job of Gitea Actions that is running, with the test as its runner.
type Job struct {
	// Token is the job's own. Its workflow asks only for contents: read.
	Token         string
	RunID, TaskID string

	repo   *Repo
	runner http.Header
}

// StartJob commits a workflow to a new branch named job, off main, and takes the job that this starts.
func (r *Repo) StartJob() *Job {
	r.t.Helper()
	r.Call(http.MethodPatch, "", fields{"has_actions": true}, nil)
	job := &Job{repo: r, runner: http.Header{}}
	var registration struct{ Token string }
	r.Call(http.MethodPost, "/actions/runners/registration-token", nil, &registration)
	var registered struct{ Runner struct{ UUID, Token string } }
	job.CallAsRunner("Register", fields{"name": "test", "token": registration.Token, "labels": []string{"test"}}, &registered)
	job.runner = http.Header{"X-Runner-Uuid": {registered.Runner.UUID}, "X-Runner-Token": {registered.Runner.Token}}

	file := fields{"new_branch": "job", "content": base64.StdEncoding.EncodeToString([]byte(readOnlyWorkflow))}
	r.Call(http.MethodPost, "/contents/.gitea/workflows/job.yml", file, nil)
	for deadline := time.Now().Add(patience); time.Now().Before(deadline); time.Sleep(50 * time.Millisecond) {
		var fetched struct {
			Task struct {
				ID      string
				Context struct{ Token, RunID string }
			}
		}
		job.CallAsRunner("FetchTask", fields{}, &fetched)
		if task := fetched.Task; task.ID != "" {
			job.Token, job.RunID, job.TaskID = task.Context.Token, task.Context.RunID, task.ID
			return job
		}
	}
	r.check(errors.New("the workflow did not start"))
	return nil
}

// CallAsRunner calls a method of the runners' service, such as UpdateLog or UpdateTask.
func (j *Job) CallAsRunner(method string, in, out any) {
	j.repo.t.Helper()
	j.repo.check(j.repo.server.send(j.runner.Clone(), http.MethodPost, "/api/actions/runner.v1.RunnerService/"+method, in, out))
}
