package forge

import (
	"context"
	"net/http"
	"slices"
	"strings"

	"github.com/google/go-github/v62/github"
)

// LatestComments reads the end of a conversation of any length in two round trips: at least
// a full page, unless its comments are very long. Gitea has no pages here, and sends them all.
func (c *Client) LatestComments(ctx context.Context, number int) ([]Post, error) {
	read := pagesOf[Post](ctx, c.keeping(elementsWithin(maxPartBytes, true)), c.path("/issues/%d/comments", number), nil)
	first, response, err := read(github.ListOptions{Page: 1, PerPage: fullPage})
	if err != nil || response.LastPage < 2 {
		return first, err
	}
	return readPages(read, response.LastPage-1, response.LastPage)
}

// Job is one job of a workflow run.
type Job struct {
	ID         int64  `json:"id"`
	Name       string `json:"name"`
	Conclusion string `json:"conclusion"`
}

// FailedJobs lists the jobs that failed or ran out of time in a run's latest attempt.
func (c *Client) FailedJobs(ctx context.Context, runID int64) ([]Job, error) {
	jobs, err := allPages(func(page github.ListOptions) ([]Job, *github.Response, error) {
		var reply struct {
			Jobs []Job `json:"jobs"`
		}
		response, err := c.call(ctx, http.MethodGet, c.path("/actions/runs/%d/jobs?page=%d&per_page=%d", runID, page.Page, page.PerPage), nil, &reply)
		return reply.Jobs, response, err
	})
	return slices.DeleteFunc(jobs, func(job Job) bool { return job.Conclusion != "failure" && job.Conclusion != "timed_out" }), err
}

// LogEnd reads the last bytes of a job's log.
func (c *Client) LogEnd(ctx context.Context, job Job, size int) (string, error) {
	var log strings.Builder
	err := c.downloading().keeping(lastBytes(size)).get(ctx, c.path("/actions/jobs/%d/logs", job.ID), &log)
	return log.String(), err
}
