package deliver

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"net/url"
	"strings"

	"github.com/airlock/airlock/internal/forge"
	"github.com/airlock/airlock/internal/policy"
)

// The kinds of marker and of [report.Write].
const (
	kindBranch  = "branch"
	kindPull    = "pull-request"
	kindComment = "comment"
	kindSticky  = "sticky"
	kindHeld    = "held"
	kindIssue   = "issue"
	kindReview  = "review"
)

// The states of a pull request's marker, which has none once all is done.
const (
	statePending   = "pending"   // labels, reviewers and the like are still to be added
	stateEmpty     = "empty"     // Airlock closed it, for the agent had no changes
	stateDuplicate = "duplicate" // Airlock closed it, for a racing run came first
)

const (
	markerStart = "<!-- airlock "
	markerEnd   = " -->"
)

// marker is the last line of all that Airlock posts, and its only memory.
type marker struct {
	kind, policy string
	text         string // a digest of the agent's words
	change, base string // a pull request's fingerprint, and the commit that it was judged on
	state        string
}

type markerField struct {
	name  string
	value *string
}

func (m *marker) fields() []markerField {
	return []markerField{{"kind", &m.kind}, {"policy", &m.policy}, {"change", &m.change}, {"base", &m.base}, {"text", &m.text}, {"state", &m.state}}
}

// sameWork reports whether two markers are of the same change and the same text.
func (m marker) sameWork(other marker) bool { return m.change == other.change && m.text == other.text }

// under returns the paragraphs that are not empty, and then the marker.
func (m marker) under(paragraphs ...string) string {
	var body strings.Builder
	for _, paragraph := range paragraphs {
		if paragraph = strings.TrimRight(paragraph, "\r\n"); paragraph != "" {
			body.WriteString(paragraph + "\n\n")
		}
	}
	var pairs []string
	for _, field := range m.fields() {
		if *field.value != "" {
			pairs = append(pairs, field.name+"="+strings.ReplaceAll(url.QueryEscape(*field.value), "%2F", "/"))
		}
	}
	return body.String() + markerStart + strings.Join(pairs, " ") + markerEnd
}

// cutMarker splits a body into its text and the marker on its last line. With no marker, that is zero.
func cutMarker(body string) (text string, m marker) {
	body = strings.TrimRight(body, " \t\r\n")
	lineStart := strings.LastIndexByte(body, '\n') + 1
	pairs, opens := strings.CutPrefix(body[lineStart:], markerStart)
	pairs, ends := strings.CutSuffix(pairs, markerEnd)
	values, err := url.ParseQuery(strings.ReplaceAll(pairs, " ", "&"))
	if !opens || !ends || err != nil {
		return body, marker{}
	}
	for _, field := range m.fields() {
		*field.value = values.Get(field.name)
	}
	return body[:lineStart], m
}

// ownMarker returns a post's marker if self wrote it under this policy, and else the zero marker.
func ownMarker(post *forge.Post, self forge.Account, p *policy.Policy) marker {
	if _, m := cutMarker(post.Body); post.Author.Is(self) && m.policy == p.Path {
		return m
	}
	return marker{}
}

// isMarked reports whether a pull request has this policy's marker, whoever
// opened it. Only a dry run goes by that: it writes nothing, and its read-only
// token is often not of the account that will publish.
func isMarked(pull *forge.Pull, p *policy.Policy) bool {
	return ownMarker(&pull.Post, pull.Author, p).kind == kindPull
}

// digest tells lists of strings apart, wherever their boundaries lie.
func digest(parts ...string) string {
	sum := sha256.New()
	for _, part := range parts {
		sum.Write(fmt.Appendf(nil, "%d:%s", len(part), part))
	}
	return hex.EncodeToString(sum.Sum(nil))
}
