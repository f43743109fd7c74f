package marker

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// The first markers had no spans. Their digest of the agent's words still shows
// which lines are Airlock's, and the footer is known by its fixed form.

// These bound the search. Text that it does not recognise is kept.
const (
	maxAdded  = 16 // lines of a person's, on each side of the agent's text
	maxHashed = 128 << 20
)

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

// releasedParts returns the spans of the agent's text and of the footer. One that is not
// found matches nothing.
func (p post) releasedParts(isAgentText func(string) bool) (parts string, foundText bool) {
	text, footer := strings.Join(p.above, "\n"), "0"
	if all := releasedFooter().FindAllStringIndex(text, -1); all != nil {
		at := all[len(all)-1]
		footer = span(trimmed(splitLines(text[at[0]:at[1]])))
		text = text[:at[0]]
	}
	if isAgentText("") {
		return footer, true
	}
	lines := splitLines(block(splitLines(text)))
	for start := range min(len(lines), maxAdded) {
		for end := len(lines); end > max(start, len(lines)-maxAdded); end-- {
			words := strings.Join(lines[start:end], "\n")
			if slices.ContainsFunc([]string{words, words + "\n", words + "\n\n"}, isAgentText) {
				return span(trimmed(lines[start:end])) + "," + footer, true
			}
		}
	}
	return "0," + footer, false
}

func (p post) releasedStickyParts() string {
	parts, _ := p.releasedParts(func(text string) bool { return Digest(text) == p.Text })
	return parts
}

// PullText is the digest of what the agent said about a change.
func PullText(title, commitMessage, body string, labels []string) string {
	return Digest(append([]string{title, commitMessage, body}, slices.Sorted(slices.Values(labels))...)...)
}

// UpgradePull gives a description's marker the spans that it lacks, where it has
// none. It needs the pull request's title, its commit's subject, and the sets
// of labels that it may have been opened with.
func UpgradePull(body, title, subject string, labelSets ...[]string) string {
	p := split(body)
	if p.title != "" {
		return body
	}
	m := p.Titled(subject)
	m.Kind = Pull // an edit may have taken the marker
	budget := maxHashed
	for _, guess := range guessTitles(title, subject) {
		for _, labels := range labelSets {
			parts, found := p.releasedParts(func(text string) bool {
				budget -= len(text)
				return budget > 0 && PullText(guess.title, guess.subject, text, labels) == p.Text
			})
			m.parts = parts
			if found {
				return m.Titled(guess.title).Restamp(body)
			}
			if budget <= 0 {
				return m.Restamp(body)
			}
		}
	}
	return m.Restamp(body)
}

type titleGuess struct{ title, subject string }

// guessTitles lists what the agent's title and commit message may have been, the likeliest first.
func guessTitles(title, subject string) []titleGuess {
	guesses := []titleGuess{{subject, subject}, {title, subject}, {title, title}} // the last if the commit has since been replaced
	words := strings.Split(title, " ")
	for cut := 1; cut < len(words); cut++ { // a person may have added words at one end
		guesses = append(guesses,
			titleGuess{strings.Join(words[cut:], " "), subject},
			titleGuess{strings.Join(words[:len(words)-cut], " "), subject})
	}
	return slices.Compact(guesses)
}
