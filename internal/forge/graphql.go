package forge

import (
	"context"
	"net/http"
	"strings"
)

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
	e := &Error{Request: "GraphQL " + operation, Status: graphQLStatus[failures[0].Type], Said: g.quote(strings.Join(messages, "; "))}
	e.Advice = g.advise(e)
	return e
}
