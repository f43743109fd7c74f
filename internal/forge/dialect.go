package forge

import (
	"context"
	"strings"
	"time"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/google/go-github/v62/github"
)

// dialect is all that GitHub and Gitea do differently. What they do alike is a method of [Client].
type dialect interface {
	features() Features
	readSelf(ctx context.Context) (Account, error)
	canPush(ctx context.Context) (bool, error)
	hasWriteAccess(ctx context.Context, login string) (bool, error)
	runCreated(ctx context.Context, runID int64) (time.Time, error)

	branch(ctx context.Context, name string) (*Branch, error)
	commit(ctx context.Context, id plumbing.Hash) (Commit, error)
	// isAncestor takes a commit's ID or a ref's full name as the tip.
	isAncestor(ctx context.Context, commit plumbing.Hash, tip string) (bool, error)
	treeEntries(ctx context.Context, revision string) ([]*github.TreeEntry, error)

	diff(ctx context.Context, pull *Pull) ([]*DiffFile, error)
	commitDiff(ctx context.Context, id plumbing.Hash) ([]*DiffFile, error)
	mergeBase(ctx context.Context, pull *Pull) (plumbing.Hash, error)
	pullCommits(ctx context.Context, number int) ([]*github.RepositoryCommit, error)

	pull(ctx context.Context, number int) (*Pull, error)
	head(ctx context.Context, pull *Pull) (plumbing.Hash, error)
	// pullsFrom may add others, and need not sort.
	pullsFrom(ctx context.Context, branch, target string) ([]*Pull, error)
	// timelineSchedulesMerge is for a forge whose pull requests do not say so themselves.
	timelineSchedulesMerge(ctx context.Context, number int) (bool, error)
	closePull(ctx context.Context, number int, body string) error
	countBranches(ctx context.Context, prefix string) (int, error)

	issue(ctx context.Context, number int) (*Issue, error)
	issuesBy(ctx context.Context, author Account) ([]*Issue, error)
	createIssue(ctx context.Context, n NewIssue) (*Issue, error)
	closeIssue(ctx context.Context, number int, body string) error
	// missingItem tells whether an error about an issue's parts means that there is no such issue.
	missingItem(ctx context.Context, number int, err error) error
	assign(ctx context.Context, issue *Issue, logins []string) ([]Account, error)

	removeLabel(ctx context.Context, number int, label Label) error
	labelChanges(ctx context.Context, number int) ([]LabelChange, error)

	reviewsAndThreads(ctx context.Context, number int) ([]*Review, []*Thread, error)
	createReview(ctx context.Context, number int, n NewReview) (Post, error)
	dismissReview(ctx context.Context, number int, id int64, message string) error
	reply(ctx context.Context, number int, thread *Thread, body string) (Post, error)
}

// gitHub and gitea are the two dialects. Forgejo speaks Gitea's.
type (
	gitHub struct{ *Client }
	gitea  struct{ *Client }
)

func dialectOf(c *Client) dialect {
	if strings.HasSuffix(c.api.Path, "/api/v1/") {
		return gitea{c}
	}
	return gitHub{c}
}

// Features is what a forge offers, where that differs between them.
type Features struct {
	// SignedCommits means that [Client.CreateCommit] works.
	SignedCommits bool
	// WholeEdits means that a title and a body land together, so that two writers cannot each win one.
	WholeEdits bool
	// ScopedJobTokens means that a job's token always gets no more than its workflow's permissions grant.
	ScopedJobTokens bool
	// Environments means that a run can wait for a person's approval.
	Environments bool
	// Controls means that it has the settings that audit controls compares.
	Controls bool
	// WholeDiffs means that a diff comes as git prints it, and not as pages of files.
	WholeDiffs bool
	// ResolvesThreads means that [Client.Resolve] works.
	ResolvesThreads bool
	// AuthorName and AuthorEmail are the default author of a commit.
	AuthorName, AuthorEmail string

	draftPrefix string // that makes a draft of a title
	pageSize    string // a second name for per_page, which most lists read
}

// Features makes no request.
func (c *Client) Features() Features { return c.dialect.features() }
