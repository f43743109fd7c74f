//go:build e2e

package standin

import (
	"strings"
	"testing"
)

func TestGraphQLMismatchesAreFound(t *testing.T) {
	const resolve = `mutation($id: ID!) { resolveReviewThread(input: {threadId: $id}) { clientMutationId } }`
	for complaint, exchange := range map[string]struct {
		request graphRequest
		data    fields
	}{
		`Cannot query field "nickname"`: {graphRequest{Query: `{ viewer { nickname } }`}, nil},
		"must be defined":               {graphRequest{Query: resolve}, nil},
		"which is no String!":           {graphRequest{Query: `{ viewer { login } }`}, fields{"viewer": fields{"login": nil}}},
	} {
		if err := checkGraphQL(exchange.request, exchange.data); err == nil || !strings.Contains(err.Error(), complaint) {
			t.Errorf("got %v, want %q", err, complaint)
		}
	}
}
