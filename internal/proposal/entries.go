package proposal

import (
	"regexp"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/airlock/airlock/internal/content/document"
)

// Decode returns the text of an agent's file, or "" if it is blank.
func Decode(file []byte) string {
	text, _, _ := transform.String(unicode.BOMOverride(transform.Nop), string(file)) // bad input gives U+FFFD, not an error
	return firstText(text)
}

// readEntries reads the proposals: JSON objects one after another, or one array of them.
func (c *checker) readEntries(text string) []Entry {
	const form = `write each proposal as one JSON object on one line, like {"type":"noop","message":"nothing to do"}`
	file := c.proposalsPlace()
	if !c.fits(file, text) {
		return nil
	}
	c.findSecrets(file, text)
	var entries []Entry
	var lines strings.Builder
	for i, part := range Split(text) {
		at := file.onLine(part.Line)
		if i == MaxProposals {
			c.refuse(at, "have the agent propose less", "has more than %d proposals", MaxProposals)
			break
		}
		value, ok := c.readJSON(at, part.Text, form)
		fields, _ := value.(map[string]any)
		kind := strings.ToLower(strings.ReplaceAll(strings.TrimSpace(firstText(fields["type"])), "-", "_"))
		delete(fields, "type")
		if kind != "" {
			entries = append(entries, Entry{c, kind, at, fields})
			lines.WriteString(lineBreaks.Replace(part.Text) + "\n")
		} else if ok {
			c.refuse(at, form, "is not an object with a type")
		}
	}
	c.plan.Proposals = lines.String()
	return entries
}

// In valid JSON a line break is only ever space between values.
var lineBreaks = strings.NewReplacer("\r", "", "\n", "")

var openingFence = regexp.MustCompile("^(`{3,}|~{3,}) *\\w* *\r?$")

// unfence takes away a Markdown fence around a whole text. Each line keeps its number.
func unfence(text string) string {
	trimmed := strings.TrimSpace(text)
	first, rest, _ := strings.Cut(trimmed, "\n")
	fence := openingFence.FindStringSubmatch(first)
	if fence == nil || !strings.HasSuffix(rest, fence[1]) {
		return text
	}
	leading, _, _ := strings.Cut(text, first)
	return leading + "\n" + strings.TrimSuffix(rest, fence[1])
}

// Part is the text of what should be one JSON value, and the line on which it starts.
type Part struct {
	Line int
	Text string
}

// Split cuts a text of proposals into its values. It returns at most one part more than [MaxProposals].
func Split(text string) []Part {
	// Files that were joined have a byte order mark each.
	text = strings.TrimPrefix(strings.ReplaceAll(unfence(text), "\n\ufeff", "\n"), "\ufeff")
	isArray := strings.HasPrefix(strings.TrimSpace(text), "[")
	switch isOneValue := jsontext.Value(text).IsValid(); {
	case isArray && isOneValue:
		return splitArray(text)
	case isArray || isOneValue:
		start := len(text) - len(strings.TrimLeft(text, " \t\r\n"))
		return []Part{{1 + strings.Count(text[:start], "\n"), text[start:]}}
	}
	return splitObjects(text)
}

func splitArray(text string) []Part {
	var parts []Part
	line, counted := 1, 0
	array := jsontext.NewDecoder(strings.NewReader(text))
	_, err := array.ReadToken()
	for err == nil && array.PeekKind() != ']' && len(parts) <= MaxProposals {
		var element jsontext.Value
		element, err = array.ReadValue()
		start := int(array.InputOffset()) - len(element)
		line, counted = line+strings.Count(text[counted:start], "\n"), start
		parts = append(parts, Part{line, string(element)})
	}
	return parts
}

// splitObjects starts a part at each line that opens an object, so that a
// broken one does not hide the faults of those after it.
func splitObjects(text string) []Part {
	var parts []Part
	number, start, offset := 0, 0, 0
	for line := range strings.Lines(text) {
		number++
		trimmed := strings.TrimSpace(line)
		if strings.HasPrefix(trimmed, "{") || trimmed != "" && parts == nil {
			if len(parts) > MaxProposals {
				break
			}
			parts, start = append(parts, Part{Line: number}), offset
		}
		offset += len(line)
		if trimmed != "" {
			parts[len(parts)-1].Text = strings.TrimSpace(text[start:offset])
		}
	}
	return parts
}

// readJSON decodes a text that starts at a place, and scans each string that
// has an escape, behind which a secret could hide.
func (c *checker) readJSON(from place, text, hint string) (value any, ok bool) {
	roots, failure := document.Read(document.JSON, []byte(text), MaxDepth, c.Budget)
	if failure == nil {
		for node := range roots[0].All() {
			if node.Escaped {
				c.findSecrets(from.onLine(from.line+node.Line-1), node.Text)
			}
		}
		value, failure = roots[0].Value()
		if twice := roots[0].Duplicates(); len(twice) > 0 { // readers differ on which of the two counts
			failure = &document.Error{Line: twice[0].Line, Message: "duplicate key " + c.quoted(twice[0].Key)}
		}
	}
	if failure != nil {
		c.refuse(from.onLine(from.line+max(failure.Line, 1)-1), hint, "cannot be read as JSON: %v", failure)
		return nil, false
	}
	return value, true
}
