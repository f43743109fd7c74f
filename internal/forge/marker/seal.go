package marker

import (
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
)

// Trailer names a line at the end of a commit's message.
type Trailer string

// Each of Airlock's commits has one of the first two, with the change's fingerprint, and ends with the seal.
const (
	ChangeTrailer   Trailer = "Airlock-Change"
	FollowUpTrailer Trailer = "Airlock-Follow-Up"
	PolicyTrailer   Trailer = "Airlock-Policy" // see [PolicyID]
	RunTrailer      Trailer = "Airlock-Run"    // the agent's run
	sealTrailer     Trailer = "Airlock-Seal"
)

// PolicyID names a policy in a commit, on one line whatever its path holds.
func PolicyID(path string) string { return escape(path) }

// Line returns the trailer with a value, after a line break.
func (t Trailer) Line(value string) string { return "\n" + string(t) + ": " + value }

// In returns the trailer's value in a message, or "".
func (t Trailer) In(message string) string {
	_, rest, _ := strings.Cut(message, t.Line(""))
	value, _, _ := strings.Cut(rest, "\n")
	return value
}

// Seal ends a message with a digest of the commit's content, which an amend, a
// rebase or a cherry-pick invalidates. It is no signature: it guards people's
// work against Airlock, and whoever can push to the branch needs no forgery.
func Seal(policy string, tree, parent plumbing.Hash, message string) string {
	return message + sealTrailer.Line(Digest(policy, tree.String(), parent.String(), message))
}

// IsSealed reports whether a commit is, unaltered, one that Airlock wrote under a policy.
func IsSealed(policy string, tree plumbing.Hash, parents []plumbing.Hash, message string) bool {
	message = strings.TrimRight(message, "\n")
	end := strings.LastIndex(message, sealTrailer.Line(""))
	return end >= 0 && len(parents) == 1 && message == Seal(policy, tree, parents[0], message[:end])
}
