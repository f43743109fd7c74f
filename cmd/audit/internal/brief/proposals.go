package brief

import (
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/airlock/airlock/internal/policy"
	"github.com/airlock/airlock/internal/proposal"
)

// JoinProposals joins two texts of proposals, in any form that [proposal.Judge] reads, as one object on each line.
// A later proposal replaces an earlier one that is the same, or of a kind that a run takes just
// one of. What is malformed stays, for Judge to report.
func JoinProposals(p *policy.Policy, earlier, later string) string {
	added := asLines(later)
	kept := slices.DeleteFunc(asLines(earlier), func(old string) bool {
		kind, single := singleKind(p, old)
		return slices.ContainsFunc(added, func(line string) bool { return line == old || single && kindOf(line) == kind })
	})
	return strings.Join(append(kept, added...), "")
}

func asLines(text string) []string {
	var lines []string
	for _, part := range proposal.Split(text) {
		value := jsontext.Value(part.Text)
		_ = value.Compact() // fails only on what is malformed, and leaves that alone
		lines = append(lines, string(value)+"\n")
	}
	return lines
}

func singleKind(p *policy.Policy, line string) (kind string, single bool) {
	kind = kindOf(line)
	return kind, slices.ContainsFunc(proposal.Kinds, func(k proposal.Kind) bool { return k.Type == kind && k.Single(p) })
}

func kindOf(line string) string {
	var entry struct {
		Type string `json:"type"`
	}
	_ = json.Unmarshal([]byte(line), &entry) // a malformed one has no kind
	return entry.Type
}
