package markdown

import (
	"bytes"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// emphasis is what may stand inside a word without showing.
const emphasis = "*_~" + markup

// closingKeywords are GitHub's and Gitea's.
var closingKeywords = []string{
	"close", "closes", "closed", "fix", "fixes", "fixed", "resolve", "resolves", "resolved", "reopen", "reopens", "reopened",
}

var issueURL = pattern(`(?i)/(?:issues|pulls?)/\d`)

// afterKeyword reports whether a text ends with a closing keyword, and whatever
// may come between one and its issue.
func afterKeyword(text []byte) bool {
	const longestGap = 300 // after a longer one, assume the worst
	tail := text[max(0, len(text)-longestGap):]
	tail = bytes.TrimRightFunc(tail, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(`:>[]\`+emphasis, r) })
	if len(tail) < 20 && len(text) > longestGap {
		return true
	}
	word := ""
	for _, c := range slices.Backward(tail) {
		switch {
		case isAlphanumeric(c) && len(word) < len("resolved"):
			word = string(c|0x20) + word
		case isAlphanumeric(c):
			return false
		case strings.IndexByte(emphasis, c) < 0 || slices.Contains(closingKeywords, word):
			return slices.Contains(closingKeywords, word)
		}
	}
	return slices.Contains(closingKeywords, word)
}

// closes reports whether an address, after some text, would close an issue that it may not.
func (o Options) closes(before []byte, address string) bool {
	return !o.mayClose(address) && afterKeyword(before)
}

// mayClose reports whether an address is no issue's, or the one issue's that may be closed.
func (o Options) mayClose(address string) bool {
	return !issueURL().MatchString(address) || o.isClosable(address)
}

// isClosable reports whether a reference names the issue that may be closed.
func (o Options) isClosable(reference string) bool {
	prefix, ok := strings.CutSuffix(reference, strconv.Itoa(o.Closes))
	return ok && o.Closes > 0 &&
		containsFold([]string{"#", "GH-", o.Repository + "#", strings.TrimSuffix(o.Forge, "/") + "/" + o.Repository + "/issues/"}, prefix)
}

func containsFold(list []string, text string) bool {
	return slices.ContainsFunc(list, func(s string) bool { return strings.EqualFold(s, text) })
}
