package brief

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/airlock/airlock/internal/forge"
)

// maxPartBytes is as much of one long reply as is held.
const maxPartBytes = 4 << 20

// diffStart reads the first files of a pull request's diff, in bounded memory however large it is.
func diffStart(ctx context.Context, c *forge.Client, pull *forge.Pull, files int) ([]*forge.DiffFile, error) {
	keep := elementsWithin(maxPartBytes, false)
	if c.Features().WholeDiffs {
		keep = patchesWithin(files, maxPartBytes)
	}
	return keeping(c, keep).DiffStart(ctx, pull, files)
}

// latestComments reads the end of a conversation of any length in two round trips: at least
// a full page, unless its comments are very long. Gitea has no pages here, and sends them all.
func latestComments(ctx context.Context, c *forge.Client, number int) ([]forge.Post, error) {
	c = keeping(c, elementsWithin(maxPartBytes, true))
	path := func(page int) string { return fmt.Sprintf("/issues/%d/comments?page=%d&per_page=100", number, page) }
	var first []forge.Post
	response, err := c.Get(ctx, path(1), &first)
	if err != nil || response.LastPage < 2 {
		return first, err
	}
	lastTwo, err := forge.Each([]int{response.LastPage - 1, response.LastPage}, func(page int) (posts []forge.Post, err error) {
		_, err = c.Get(ctx, path(page), &posts)
		return posts, err
	})
	return slices.Concat(lastTwo...), err
}

// job is one job of a workflow run.
type job struct {
	ID         int64  `json:"id"`
	Name       string `json:"name"`
	Conclusion string `json:"conclusion"`
}

type jobList struct {
	Jobs []job `json:"jobs"`
}

// failedJobs lists the jobs that failed or ran out of time in a run's latest attempt.
func failedJobs(ctx context.Context, c *forge.Client, runID int64) ([]job, error) {
	jobs, err := forge.ListIn(ctx, c, fmt.Sprintf("/actions/runs/%d/jobs", runID), func(page jobList) []job { return page.Jobs })
	return slices.DeleteFunc(jobs, func(j job) bool { return j.Conclusion != "failure" && j.Conclusion != "timed_out" }), err
}

// logEnd reads the last bytes of a job's log.
func logEnd(ctx context.Context, c *forge.Client, j job, size int) (string, error) {
	var log strings.Builder
	_, err := keeping(downloading(c), lastBytes(size)).Get(ctx, fmt.Sprintf("/actions/jobs/%d/logs", j.ID), &log)
	return log.String(), err
}
