package marker

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// The first markers had no spans. Their digest of the agent's words still shows
// which lines are Airlock's, and the footer is known by its fixed form.

// maxAdded is how many lines of a person's are looked past, on each side of the agent's text.
const maxAdded = 16

var releasedFooter = sync.OnceValue(func() *regexp.Regexp {
	lines := []string{
		"", `\|.*\|`, "- `.*`", `And \d+ more\.`, "- \\*\\*.*`\\.?",
		`\*\*The agent changed its own set-up\. Read these first:\*\*`,
		`\d.*\. An agent wrote the change and the text above\.`,
		`- \*\*Approved\*\* by the operator, from a terminal\.`,
		`- \*\*Unobserved:\*\* the agent's sandbox, network and tools\.`,
	}
	const origin = "Base `\\w+`, policy `.*`, digest `\\w+`(?:, \\[run\\]\\(<.*>\\))?\\."
	evidence := "---\n\n### Airlock evidence\n(?:(?:" + strings.Join(lines, "|") + ")\n)*" + origin
	const byline = "<sub>Written by the agent of `.*` and posted by Airlock(?: in \\[this run\\]\\(.*\\))?\\.</sub>"
	return regexp.MustCompile("(?m)^(?:" + evidence + "|" + byline + ")$")
})

// releasedParts returns the spans of the agent's text and of the footer. One that is not found matches nothing.
func (p post) releasedParts(isAgentText func(string) bool) string {
	text, footer := strings.Join(p.above, "\n"), "0"
	if all := releasedFooter().FindAllStringIndex(text, -1); all != nil {
		at := all[len(all)-1]
		footer = span(trimmed(splitLines(text[at[0]:at[1]])))
		text = text[:at[0]]
	}
	if isAgentText("") {
		return footer
	}
	lines := splitLines(block(splitLines(text)))
	for start := range min(len(lines), maxAdded) {
		for end := len(lines); end > max(start, len(lines)-maxAdded); end-- {
			words := strings.Join(lines[start:end], "\n")
			if slices.ContainsFunc([]string{words, words + "\n", words + "\n\n"}, isAgentText) {
				return span(trimmed(lines[start:end])) + "," + footer
			}
		}
	}
	return "0," + footer
}

func (p post) releasedStickyParts() string {
	return p.releasedParts(func(text string) bool { return Digest(text) == p.Text })
}

// PullText is the digest of what the agent said about a change.
func PullText(title, commitMessage, body string, labels []string) string {
	return Digest(append([]string{title, commitMessage, body}, slices.Sorted(slices.Values(labels))...)...)
}

// UpgradePull gives a description's marker the spans that it lacks, where it has
// none. It needs the pull request's title, its commit's subject, and the sets
// of labels that it may have been opened with, of which it surely got the first.
func UpgradePull(body, title, subject string, labelSets ...[]string) string {
	p := split(body)
	if p.title != "" {
		return body
	}
	m := p.Titled(subject).Labelled(labelSets[0])
	if p.Kind == "" { // an edit took the marker, so only the title can be known
		m.Kind = Pull
	}
	title = strings.TrimPrefix(title, "WIP: ") // a draft's, on Gitea
	// The last is for a commit that has since been replaced.
	pairs := slices.Compact([][2]string{{subject, subject}, {title, subject}, {title, title}})
	m.parts = p.releasedParts(func(text string) bool {
		for _, pair := range pairs {
			for _, labels := range labelSets {
				if PullText(pair[0], pair[1], text, labels) == p.Text {
					m = m.Titled(pair[0]).Labelled(labels)
					return true
				}
			}
		}
		return false
	})
	return m.Restamp(body)
}
