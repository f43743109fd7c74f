package forge

import (
	"context"
	"net/http"
	"strings"
)

// dialect is all that GitHub and Gitea do differently. What they do alike is a method of [Client].
type dialect interface {
	basicDialect
	historyDialect
	pullDialect
	diffDialect
	runDialect
	postDialect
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

type basicDialect interface {
	features() Features
	// adapt rewrites a request that go-github made for GitHub.
	adapt(r *http.Request)
	readSelf(ctx context.Context) (Account, error)
	canPush(ctx context.Context) (bool, error)
	hasWriteAccess(ctx context.Context, login string) (bool, error)
}

// Features is what a forge offers, where that differs between them.
type Features struct {
	// SignedCommits means that [Client.CreateCommit] works.
	SignedCommits bool
	// ScopedJobTokens means that a job's token always gets no more than its workflow's permissions grant.
	ScopedJobTokens bool
	// Controls means that it has the settings that audit controls compares.
	Controls bool
	// WholeDiffs means that a diff comes as git prints it, and not as pages of files.
	WholeDiffs bool
	// AuthorName and AuthorEmail are the default author of a commit.
	AuthorName, AuthorEmail string
}

// Features makes no request.
func (c *Client) Features() Features { return c.dialect.features() }
