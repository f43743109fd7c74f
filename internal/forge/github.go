package forge

import (
	"context"
	"errors"
	"net/http"
	"strings"
)

// ActionsLogin is the account of GitHub's job tokens.
const ActionsLogin = "github-actions[bot]"

func (gitHub) features() Features {
	return Features{
		SignedCommits: true, ScopedJobTokens: true, Controls: true,
		AuthorName: ActionsLogin, AuthorEmail: "41898282+" + ActionsLogin + "@users.noreply.github.com",
	}
}

func (gitHub) adapt(*http.Request) {}

func (g gitHub) readSelf(ctx context.Context) (Account, error) {
	// GET /user is closed to installation tokens, such as the one of Actions.
	if !strings.HasPrefix(g.token, "ghs_") {
		if user, err := g.user(ctx); Status(err) != http.StatusForbidden {
			return user, err
		}
	}
	var data struct {
		Viewer Account `json:"viewer"`
	}
	if err := g.query(ctx, "{ viewer { login } }", nil, &data); err != nil {
		return Account{}, err
	}
	if data.Viewer.Login == "" {
		return Account{}, errors.New("the forge does not say whose token this is, so Airlock cannot tell what it wrote before; rerun the job")
	}
	// GraphQL may leave off the suffix that REST shows.
	return Account{Login: strings.TrimSuffix(data.Viewer.Login, "[bot]") + "[bot]"}, nil
}

func (g gitHub) hasWriteAccess(ctx context.Context, login string) (bool, error) {
	return g.permits(ctx, login)
}

func (g gitHub) canPush(ctx context.Context) (bool, error) { return g.beginsPush(ctx) }

func (gitHub) mergeScheduled(_ context.Context, pull *Pull) (bool, error) {
	return pull.AutoMerge != nil, nil
}
