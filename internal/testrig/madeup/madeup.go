// Package madeup adds a kind of proposal that Airlock does not have, so that
// tests can see what follows from a row of the table alone.
package madeup

import (
	"slices"
	"testing"

	"github.com/airlock/airlock/internal/policy"
	"github.com/airlock/airlock/internal/proposal"
)

type postcard struct{ greeting string }

func (p postcard) Show() (heading, text string) { return "Postcard", p.greeting }

// Kind is allowed twice by every policy, and needs approval.
var Kind = proposal.Kind{
	Type: "send_postcard", Purpose: "Send a postcard to the maintainers.",
	Fields: []proposal.Field{{Name: "greeting", Type: proposal.Text, Required: true, Purpose: "What it says."}},
	Output: "postcard", Enable: "postcard: {}", Cap: "postcard.max",
	Grant: func(*policy.Policy) proposal.Grant { return proposal.Grant{Max: 2, Approval: true} },
	Read:  func(e proposal.Entry) []proposal.Post { return []proposal.Post{postcard{e.Markdown("greeting")}} },
}

// Add puts [Kind] in the table until the test ends. The test must not be parallel.
func Add(t testing.TB) {
	original := proposal.Kinds
	proposal.Kinds = append(slices.Clone(original), Kind)
	t.Cleanup(func() { proposal.Kinds = original })
}
