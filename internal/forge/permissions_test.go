package forge

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/go-git/go-git/v5/plumbing"
)

func errorOf[T any](_ T, err error) error { return err }

func TestAMissingPermissionIsNamed(t *testing.T) {
	c, _ := serve(t, func(w http.ResponseWriter, r *http.Request) {
		const message = `"message": "Resource not accessible by integration"`
		if strings.HasSuffix(r.URL.Path, "/graphql") {
			fmt.Fprint(w, `{"data": null, "errors": [{"type": "FORBIDDEN", `+message+`}]}`)
			return
		}
		http.Error(w, "{"+message+"}", http.StatusForbidden)
	})
	ctx, id := t.Context(), plumbing.Hash{1}
	for _, test := range []struct {
		err  error
		name string
	}{
		{errorOf(c.HasWriteAccess(ctx, "someone")), "metadata"},
		{errorOf(c.RulesGuardPushes(ctx, "topic")), "metadata"},
		{errorOf(c.PullsAt(ctx, id)), "pull-requests: read"},
		{errorOf(c.ChangedBetween(ctx, id, plumbing.Hash{2}, []string{"a"})), "contents: read"},
		{errorOf(c.Version(ctx, id, "a/b")), "contents: read"},
		{errorOf(c.CommitDiff(ctx, id)), "contents: read"},
		{errorOf(c.Labels(ctx)), "issues: read or pull-requests: read"},
		{c.RemoveLabel(ctx, 1, Label{Name: "bug"}), "issues: write, or for a pull request pull-requests: write"},
		{errorOf(c.Get(ctx, "/actions/runs/1/jobs", nil)), "actions: read"},
		{gitHub{c}.query(ctx, "{ a }", nil, nil), "pull-requests: read"},
		{gitHub{c}.mutate(ctx, "{ a }", nil), "pull-requests: write and contents: write"},
	} {
		wantError(t, test.err, "the token lacks a permission")
		wantError(t, test.err, test.name)
	}
}

func TestReadOnlyClientPassesQueriesAlone(t *testing.T) {
	writer, requests := serve(t, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, `{"data": {}}`) })
	c := writer.ReadOnly()
	if err := (gitHub{c}).query(t.Context(), "{ a }", nil, nil); err != nil {
		t.Fatal(err)
	}
	for _, err := range []error{
		gitHub{c}.mutate(t.Context(), "{ a }", nil), gitHub{c}.mutate(repeatable(t.Context()), "{ a }", nil),
		c.ClosePull(t.Context(), &Pull{}, ""), gitea{c}.closePull(t.Context(), 1, ""), c.DeleteComment(t.Context(), 1),
	} {
		if !errors.Is(err, ErrReadOnly) {
			t.Errorf("a write ended with %v", err)
		}
	}
	if err := writer.DeleteComment(t.Context(), 1); err != nil || requests.Load() != 2 {
		t.Errorf("the client that it came from: %v, after %d requests", err, requests.Load())
	}
}
