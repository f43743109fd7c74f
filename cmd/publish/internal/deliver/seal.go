package deliver

import (
	"strings"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/airlock/airlock/internal/forge"
	"github.com/airlock/airlock/internal/policy"
)

// The trailers of Airlock's commits. Each has one of the first two, with the
// change's fingerprint, and ends with the seal.
const (
	changeTrailer   = "\nAirlock-Change: "
	followUpTrailer = "\nAirlock-Follow-Up: "
	sealTrailer     = "\nAirlock-Seal: "
)

// seal ends a message with a digest of the commit's content, which an amend, a
// rebase or a cherry-pick invalidates. It is no signature: it guards people's
// work against Airlock, and whoever can push to the branch needs no forgery.
func seal(p *policy.Policy, tree, parent plumbing.Hash, message string) string {
	return message + sealTrailer + digest(p.Path, tree.String(), parent.String(), message)
}

// isSealed reports whether a commit is, unaltered, one that Airlock wrote under this policy.
func isSealed(p *policy.Policy, commit forge.Commit) bool {
	message := strings.TrimRight(commit.Message, "\n")
	end := strings.LastIndex(message, sealTrailer)
	return end >= 0 && len(commit.Parents) == 1 && message == seal(p, commit.Tree, commit.Parents[0], message[:end])
}

// trailer returns the value of one of a commit's trailers, or "".
func trailer(commit forge.Commit, name string) string {
	_, rest, _ := strings.Cut(commit.Message, name)
	value, _, _ := strings.Cut(rest, "\n")
	return value
}
