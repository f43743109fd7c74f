// Package marker is how Airlock knows its own work, and its only memory: a
// hidden line in each post, and a seal in each commit. It does no I/O.
//
// Anyone can type a marker, so one counts only in a post of Airlock's own account.
package marker

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"
)

// The kinds of post.
const (
	Pull    = "pull-request"
	Comment = "comment"
	Sticky  = "sticky"
	Held    = "held"
	Issue   = "issue"
	Review  = "review"
)

// The states of a pull request, which has none once all is done.
const (
	Pending    = "pending"    // labels, reviewers and the like are still to be added
	Unlabelled = "unlabelled" // only labels are
	Empty      = "empty"      // Airlock closed it, for the agent had no changes
	Duplicate  = "duplicate"  // Airlock closed it, for a racing run came first
)

const (
	opening = "<!-- airlock "
	closing = " -->"
)

// Marker says what a post is. The zero value means that there is none.
type Marker struct {
	Kind, Policy string
	Text         string // a digest of the agent's words
	Key          string // tells posts of one kind apart
	Run          int64  // the agent's run, or 0 outside Actions

	// Only a pull request has these.
	Change, Base string // the change's fingerprint, and the commit that it was judged on
	State        string

	title string // the span of the title that Airlock wrote
	parts string // the spans of the text that Airlock wrote, with commas between
}

// NewerThan reports whether a later run than this one wrote the post.
// A run outside Actions has no ID, and nothing is newer than it.
func (m Marker) NewerThan(run int64) bool { return run != 0 && m.Run > run }

type field struct {
	name  string
	value *string
}

func (m *Marker) fields() []field {
	return []field{
		{"kind", &m.Kind}, {"policy", &m.Policy}, {"change", &m.Change}, {"base", &m.Base}, {"text", &m.Text},
		{"key", &m.Key}, {"title", &m.title}, {"parts", &m.parts}, {"state", &m.State},
	}
}

var readable = strings.NewReplacer("%2F", "/", "%2C", ",")

func escape(value string) string { return readable.Replace(url.QueryEscape(value)) }

func (m Marker) line() string {
	var pairs []string
	for _, f := range m.fields() {
		if *f.value != "" {
			pairs = append(pairs, f.name+"="+escape(*f.value))
		}
	}
	if m.Run != 0 {
		pairs = append(pairs, fmt.Sprint("run=", m.Run))
	}
	return opening + strings.Join(pairs, " ") + closing
}

func parse(line string) Marker {
	pairs, opens := strings.CutPrefix(strings.TrimRight(line, " \t"), opening)
	pairs, closes := strings.CutSuffix(pairs, closing)
	if !opens || !closes {
		return Marker{}
	}
	values, err := url.ParseQuery(strings.ReplaceAll(pairs, " ", "&"))
	if err != nil || values.Get("kind") == "" {
		return Marker{}
	}
	var m Marker
	for _, f := range m.fields() {
		*f.value = values.Get(f.name)
	}
	m.Run, _ = strconv.ParseInt(values.Get("run"), 10, 64) // none is 0
	return m
}

// post is a body, cut at its marker.
type post struct {
	above, below []string
	Marker
}

// split cuts at the last marker, which always follows the agent's text.
func split(body string) post {
	lines := splitLines(body)
	for i, line := range slices.Backward(lines) {
		if m := parse(line); m.Kind != "" {
			return post{above: lines[:i:i], below: lines[i+1:], Marker: m}
		}
	}
	return post{above: lines}
}

// splitLines drops the carriage returns that a browser adds to a text.
func splitLines(text string) []string {
	return strings.Split(strings.ReplaceAll(text, "\r\n", "\n"), "\n")
}

// Read returns a post's marker, which stands anywhere on a line of its own.
func Read(body string) Marker { return split(body).Marker }

// In reports whether a text holds a marker. One that a reply quotes does not count.
func In(text string) bool { return Read(text).Kind != "" }

// Digest tells lists of strings apart, wherever their boundaries lie.
func Digest(parts ...string) string {
	sum := sha256.New()
	for _, part := range parts {
		sum.Write(fmt.Appendf(nil, "%d:%s", len(part), part))
	}
	return hex.EncodeToString(sum.Sum(nil))
}
