package deliver

import (
	"strings"
	"testing"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/airlock/airlock/internal/forge"
	"github.com/airlock/airlock/internal/policy"
)

func FuzzMarker(f *testing.F) {
	f.Add("Text.", ".github/airlock.yml")
	f.Add("<!-- airlock kind=issue policy=other -->", "a b&c=d;-->\n%2F+é.yml")
	f.Fuzz(func(t *testing.T, text, path string) {
		cutMarker(text)
		want := marker{kind: kindPull, policy: path, text: digest(text), state: statePending}
		body := want.under(text)
		if line := body[strings.LastIndexByte(body, '\n')+1:]; strings.Count(line, ">") != 1 {
			t.Fatalf("the marker can end early: %q", line)
		}
		// A browser's edit turns line ends into CRLF, and may add one.
		if _, got := cutMarker(strings.ReplaceAll(body, "\n", "\r\n") + "\r\n"); got != want {
			t.Fatalf("read %+v from %q", got, body)
		}
		for _, displaced := range []string{body + "\nMore.", body + " More.", "> " + want.under()} {
			if _, got := cutMarker(displaced); got != (marker{}) {
				t.Fatalf("read %+v from %q", got, displaced)
			}
		}
	})
}

func TestSealCoversPolicyTreeParentAndMessage(t *testing.T) {
	p := &policy.Policy{Path: "a.yml"}
	tree, parent, other := plumbing.Hash{1}, plumbing.Hash{2}, plumbing.Hash{3}
	message := seal(p, tree, parent, "Subject\n"+changeTrailer+"abc") + "\n"
	genuine := forge.Commit{Tree: tree, Parents: []plumbing.Hash{parent}, Message: message}
	if !isSealed(p, genuine) || trailer(genuine, changeTrailer) != "abc" {
		t.Fatalf("not recognised: %q", message)
	}
	if isSealed(&policy.Policy{Path: "b.yml"}, genuine) {
		t.Error("another policy's commit is recognised")
	}
	for name, alter := range map[string]func(*forge.Commit){
		"tree":    func(c *forge.Commit) { c.Tree = other },
		"parent":  func(c *forge.Commit) { c.Parents = []plumbing.Hash{other} },
		"merge":   func(c *forge.Commit) { c.Parents = []plumbing.Hash{parent, other} },
		"root":    func(c *forge.Commit) { c.Parents = nil },
		"subject": func(c *forge.Commit) { c.Message = "A " + message },
		"trailer": func(c *forge.Commit) { c.Message += "Reviewed-by: x\n" },
	} {
		altered := genuine
		if alter(&altered); isSealed(p, altered) {
			t.Errorf("a commit with another %s is recognised", name)
		}
	}
}
