package brief

import (
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/go-git/go-git/v5/plumbing"
	"golang.org/x/sync/errgroup"

	"github.com/airlock/airlock/internal/cli/runner"
	"github.com/airlock/airlock/internal/forge"
	"github.com/airlock/airlock/internal/report"
)

const (
	maxJobs = 5
	// logReadBytes is more than is shown, so that redaction sees the start of a secret that the cut divides.
	logReadBytes = 4 * maxLogBytes
	maxAuthors   = 50
)

// Request is what the forge has on a run's issue or pull request, and on the run that failed.
type Request struct {
	Forge *forge.Client
	Home  *forge.Client // of the workflow's own repository, which has the runs
	Event runner.Event
	Pull  *forge.Pull // nil unless the subject is one

	// Notices name the parts that the forge would not give. The agent is told too.
	Notices []report.Finding

	mu       sync.Mutex // guards Notices
	issue    *forge.Issue
	comments []forge.Post
	threads  []*forge.Thread
	diff     []*forge.DiffFile
	jobs     []job
	logs     []string
	writers  []string
}

// Read reads all the parts side by side. Subject is 0 for a run that is about no issue or pull request.
func (r *Request) Read(ctx context.Context, subject int) error {
	var reads errgroup.Group
	optional := func(part string, read func() error) {
		reads.Go(func() error { return r.tolerate(part, read()) })
	}
	if r.Pull != nil {
		r.issue = &r.Pull.Issue
		optional("the diff", func() error { return r.readDiff(ctx) })
		optional("the review threads", func() (err error) {
			_, r.threads, err = r.Forge.ReviewsAndThreads(ctx, subject)
			return err
		})
	} else if subject != 0 {
		reads.Go(func() (err error) {
			r.issue, err = r.Forge.Issue(ctx, subject)
			return err
		})
	}
	if subject != 0 {
		optional("the comments", func() (err error) {
			r.comments, err = latestComments(ctx, r.Forge, subject)
			return err
		})
	}
	if r.Event.Run.ID != 0 {
		optional("the failed jobs", func() error { return r.readLogs(ctx) })
	}
	if err := reads.Wait(); err != nil {
		return err
	}
	r.findWriters(ctx)
	return nil
}

// tolerate lets a run go on without a part that its workflow gives no permission for, or that has expired.
func (r *Request) tolerate(part string, err error) error {
	if !forge.IsRefusal(err) {
		return err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.Notices = append(r.Notices, report.Noticef(report.Token,
		"if the agent needs it, give its job issues, pull-requests or actions: read", "the brief lacks %s: %v", part, err))
	return nil
}

// Head is the commit of the pull request that the run is about: the event's, though it may have moved on.
func (r *Request) Head() plumbing.Hash {
	if r.Event.Head != "" && r.Event.Subject == r.Pull.Number {
		return plumbing.NewHash(r.Event.Head)
	}
	return r.Pull.Head.Commit()
}

func (r *Request) readDiff(ctx context.Context) (err error) {
	if r.Head() != r.Pull.Head.Commit() {
		r.diff, err = r.Forge.DiffAt(ctx, r.Pull, r.Head())
		return err
	}
	if r.diff, err = diffStart(ctx, r.Forge, r.Pull, maxDiffFiles); errors.Is(err, forge.ErrCutShort) {
		return nil
	}
	return err
}

func (r *Request) readLogs(ctx context.Context) (err error) {
	if r.jobs, err = failedJobs(ctx, r.Home, r.Event.Run.ID); err != nil {
		return err
	}
	r.logs = make([]string, min(len(r.jobs), maxJobs))
	var reads errgroup.Group
	for i := range r.logs {
		reads.Go(func() (err error) {
			r.logs[i], err = logEnd(ctx, r.Home, r.jobs[i], logReadBytes)
			return r.tolerate("a job's log", err)
		})
	}
	return reads.Wait()
}

// findWriters asks the forge which of the latest authors may write. Anyone that it does not vouch for is an outsider.
func (r *Request) findWriters(ctx context.Context) {
	posts := slices.Clone(r.comments)
	for _, thread := range r.threads {
		for _, comment := range thread.Comments {
			posts = append(posts, comment.Post)
		}
	}
	slices.SortStableFunc(posts, func(a, b forge.Post) int { return a.Created.Compare(b.Created) })
	if r.issue != nil {
		posts = append(posts, r.issue.Post)
	}
	authors := []string{r.Event.Request.Post.Author}
	for _, post := range slices.Backward(posts) {
		if len(authors) < maxAuthors && !slices.Contains(authors, post.Author.Login) {
			authors = append(authors, post.Author.Login)
		}
	}

	var asking sync.WaitGroup
	for i, author := range authors {
		asking.Go(func() {
			if mayWrite, err := r.Forge.HasWriteAccess(ctx, author); err != nil || !mayWrite {
				authors[i] = ""
			}
		})
	}
	asking.Wait()
	r.writers = slices.DeleteFunc(authors, func(author string) bool { return author == "" })
}
