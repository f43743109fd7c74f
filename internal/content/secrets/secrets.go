// Package secrets finds and redacts credentials: the values that a run
// registers, and whatever has the shape of a provider's key.
//
// A scan is one pass over the text. An index (index.go) names the places where
// a keyword or a registered value may begin. There a registered value is
// compared (registered.go), or a rule is tried (search.go). The rules are
// gitleaks' (rules.go), with amendments (amendments.go). Its own scanner is
// not used: it runs package regexp over all the text for each keyword that it
// meets, at about a hundred nanoseconds a byte, and it links os/exec.
package secrets

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/airlock/airlock/internal/report"
)

// Mask is what [Register.Redact] puts in a secret's place.
const Mask = "[redacted]"

// Kind says how sure a match is. A lower kind is surer.
type Kind int

// The kinds of match.
const (
	Registered Kind = iota // a value given to [NewRegister]
	Provider               // the shape of one provider's credential
	Generic                // what may be a credential, but is as often a name or an ID
)

// Match locates a secret at data[Start:End].
type Match struct {
	Start, End int
	Kind       Kind
	Rule       string // the rule's ID, or how a registered value is encoded
}

// Finding reports the match without quoting it.
func (m Match) Finding(path string, line int) report.Finding {
	f := report.Finding{Rule: report.Secret, Severity: report.Error, Path: path, Line: line}
	switch m.Kind {
	case Registered:
		f.Message = "holds one of this run's secrets (" + m.Rule + ")"
		f.Hint = "remove it, and rotate the secret"
	case Provider:
		f.Message = "holds a credential (" + m.Rule + ")"
		f.Hint = "remove it, and revoke it if it is real; in an example, write a placeholder such as <token>"
	case Generic:
		f.Severity = report.Notice
		f.Message = "may hold a credential (" + m.Rule + ")"
		f.Hint = "check that the value is not a secret"
	}
	return f
}

// Register knows the secrets of one run. It is safe for concurrent use. A nil
// Register has no values, and still finds what the rules find.
type Register struct {
	scanner func() *scanner
}

// NewRegister registers each line of each value, apart from lines that are
// short or that every file of their kind has. The work waits for the first scan.
func NewRegister(values ...string) *Register {
	text := strings.Join(values, "\n")
	return &Register{sync.OnceValue(func() *scanner { return newScanner(text) })}
}

var noValues = NewRegister()

// Scan returns the secrets in data, sorted and not overlapping.
func (r *Register) Scan(data []byte) []Match { return r.ScanFile("", data) }

// ScanFile is [Register.Scan] with the rules for one type of file as well, such
// as a Kubernetes Secret in YAML. No path switches a rule off.
func (r *Register) ScanFile(path string, data []byte) []Match {
	return merge(cmp.Or(r, noValues).scanner().scan(path, data))
}

// Redact returns text with [Mask] in the place of each match, of any kind.
func (r *Register) Redact(text string) string {
	matches := r.Scan([]byte(text))
	if len(matches) == 0 {
		return text
	}
	return mask(text, matches, 0, len(text))
}

// RedactPart returns text[from:to], redacted. It looks at all of text, so that
// it also masks the piece of a secret that lies across either end.
func (r *Register) RedactPart(text string, from, to int) string {
	return mask(text, r.Scan([]byte(text)), from, to)
}

func mask(text string, matches []Match, from, to int) string {
	var out strings.Builder
	for _, m := range matches {
		if m.End > from && m.Start < to {
			out.WriteString(text[from:max(from, m.Start)])
			out.WriteString(Mask)
			from = min(m.End, to)
		}
	}
	out.WriteString(text[from:to])
	return out.String()
}

// merge joins overlapping matches under the surest one's name.
func merge(matches []Match) []Match {
	slices.SortFunc(matches, func(a, b Match) int {
		return cmp.Or(cmp.Compare(a.Start, b.Start), cmp.Compare(b.End, a.End), cmp.Compare(a.Rule, b.Rule))
	})
	merged := matches[:0]
	for _, m := range matches {
		if len(merged) == 0 || m.Start >= merged[len(merged)-1].End {
			merged = append(merged, m)
			continue
		}
		last := &merged[len(merged)-1]
		last.End = max(last.End, m.End)
		if m.Kind < last.Kind {
			last.Kind, last.Rule = m.Kind, m.Rule
		}
	}
	return merged
}
