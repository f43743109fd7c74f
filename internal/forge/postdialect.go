package forge

import "context"

// postDialect is what the forges do differently with issues, comments, labels and reviews.
type postDialect interface {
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
	resolve(ctx context.Context, thread *Thread) error
}
