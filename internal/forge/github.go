package forge

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/google/go-github/v62/github"
)

// ActionsLogin is the account of GitHub's job tokens.
const ActionsLogin = "github-actions[bot]"

func (gitHub) features() Features {
	return Features{
		SignedCommits: true, WholeEdits: true, ScopedJobTokens: true, Environments: true, Controls: true, ResolvesThreads: true,
		AuthorName: ActionsLogin, AuthorEmail: "41898282+" + ActionsLogin + "@users.noreply.github.com",
	}
}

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

// branch has a type of its own, as go-github's lacks the protection.
func (g gitHub) branch(ctx context.Context, name string) (*Branch, error) {
	var reply struct {
		github.Branch
		Protection struct {
			Enabled *bool `json:"enabled"`
		} `json:"protection"`
	}
	if err := g.get(ctx, g.path("/branches/%s", name), &reply); err != nil {
		return nil, err
	}
	tip, classic := listedCommitOf(reply.Commit), reply.Protection.Enabled
	return &Branch{Tip: tip.ID, Protected: reply.GetProtected(), RulesOnly: classic != nil && !*classic, name: reply.GetName(), commit: tip}, nil
}

func (g gitHub) commit(ctx context.Context, id plumbing.Hash) (Commit, error) {
	commit, err := checked(g.github.Git.GetCommit(ctx, g.owner, g.name, id.String()))
	return commitOf(commit), err
}

// isAncestor asks what the commit has that the tip lacks, so that a yes is an empty reply.
func (g gitHub) isAncestor(ctx context.Context, commit plumbing.Hash, tip string) (bool, error) {
	comparison, err := g.compare(ctx, tip, commit)
	if err != nil {
		return false, err
	}
	return comparison.TotalCommits != nil && *comparison.TotalCommits == 0, nil
}

func (g gitHub) compare(ctx context.Context, base string, head plumbing.Hash) (*github.CommitsComparison, error) {
	return checked(g.github.Repositories.CompareCommits(ctx, g.owner, g.name, base, head.String(), &github.ListOptions{PerPage: 1}))
}

func (g gitHub) treeEntries(ctx context.Context, revision string) ([]*github.TreeEntry, error) {
	tree, err := checked(g.github.Git.GetTree(ctx, g.owner, g.name, revision, false))
	if err != nil {
		return nil, err
	}
	if tree.GetTruncated() {
		return nil, fmt.Errorf("%w: the folder %s", ErrCutShort, revision)
	}
	return tree.Entries, nil
}

func (g gitHub) runCreated(ctx context.Context, runID int64) (time.Time, error) {
	run, err := checked(g.github.Actions.GetWorkflowRunByID(ctx, g.owner, g.name, runID))
	return run.GetCreatedAt().Time, err
}

// query reads through GitHub's GraphQL API. Document is what follows the word "query",
// and data receives the reply's member of that name.
func (g gitHub) query(ctx context.Context, document string, variables object, data any) error {
	return g.graphQL(querying(ctx), "query", document, variables, data)
}

// mutate is like query, for a write. It is sent again only under [repeatable].
func (g gitHub) mutate(ctx context.Context, document string, variables object) error {
	return g.graphQL(ctx, "mutation", document, variables, nil)
}

func (g gitHub) graphQL(ctx context.Context, operation, document string, variables object, data any) error {
	endpoint := "graphql"
	if strings.HasSuffix(g.api.Path, "/api/v3/") {
		endpoint = "../graphql"
	}
	request := object{"query": operation + " " + document}
	if len(variables) > 0 {
		request["variables"] = variables
	}
	reply := struct {
		Data   any            `json:"data"`
		Errors []graphQLError `json:"errors"`
	}{Data: data}
	if _, err := g.call(ctx, http.MethodPost, endpoint, request, &reply); err != nil {
		return err
	}
	if len(reply.Errors) > 0 {
		return g.graphQLFailure(operation, reply.Errors)
	}
	return nil
}

type graphQLError struct {
	Type    string `json:"type"`
	Message string `json:"message"`
}

// graphQLStatus gives each type of error, which comes with status 200, the status that REST has for it.
var graphQLStatus = map[string]int{
	"FORBIDDEN": http.StatusForbidden, "INSUFFICIENT_SCOPES": http.StatusForbidden,
	"NOT_FOUND": http.StatusNotFound, "UNPROCESSABLE": http.StatusUnprocessableEntity,
}

func (g gitHub) graphQLFailure(operation string, failures []graphQLError) *Error {
	messages := mapped(failures, func(f graphQLError) string { return f.Message })
	e := &Error{Request: "GraphQL " + operation, Status: graphQLStatus[failures[0].Type], Message: g.quote(strings.Join(messages, "; "))}
	e.Advice = g.advise(e)
	return e
}
