package secrets

import (
	"bytes"
	"encoding/base64"
	"encoding/hex"
	"slices"
	"strings"
	"unicode/utf8"
)

// A shorter line would turn up in honest text.
const minCharacters = 8

var (
	// boilerplate matches the lines that every key or credentials file of a kind
	// has. Registered, they would refuse any manual that shows such a file.
	boilerplate = lazyRegexp(`^(?:-----(?:BEGIN|END) [A-Z0-9 ]+-----` +
		`|Proc-Type: 4,ENCRYPTED|b3BlbnNzaC1rZXktdjEAAAAABG5vbmU[A-Za-z0-9+/]{0,39}` + // PEM's and OpenSSH's headers
		`|\[default\]|(?:- )?[a-z-]+:|"[\w.-]+": ?[{\[]` + // the opening of a section
		`|"?(?i:type|token_type|kind|apiVersion|region|project_id|client_email|universe_domain)"?(?:: | ?= ?|":)"?[\w@./-]+"?,?` +
		`|"(?:(?:auth|token)_uri|\w+_cert_url|\w+EndpointUrl|\w+ResourceId)": ?"https://[^"?@]+",?)$`)

	// secretField matches a field, in JSON or on a line of its own, whose name
	// says that its value is secret even without the name.
	secretField = lazyRegexp(`(?i)"` + secretName + `": ?"((?:[^"\\]|\\.)+)"|^(?:export )?` + secretName + `(?:: | ?= ?)["']?([^\s"'=][^\s"']*)["']?$`)
)

const secretName = `[\w.-]*(?:key|key_id|key-data|secret|token|password)`

// secretLines returns the values to look for.
func secretLines(text string) []string {
	var lines []string
	for line := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == '\n' || r == '\r' }) {
		line = strings.TrimSpace(strings.TrimPrefix(line, "\uFEFF"))
		// A token has none of this punctuation, and so compiles no expression.
		structured := strings.ContainsAny(line, ` ":=[`) || strings.HasPrefix(line, "b3Bl")
		if utf8.RuneCountInString(line) < minCharacters || structured && boilerplate().MatchString(line) {
			continue
		}
		lines = append(lines, line)
		if structured {
			for _, field := range secretField().FindAllStringSubmatch(line, -1) {
				lines = append(lines, secretLines(strings.ReplaceAll(field[1]+field[2], `\n`, "\n"))...)
			}
		}
	}
	slices.Sort(lines)
	return slices.Compact(lines)
}

// spelling is one way to write a registered value.
type spelling struct {
	text     string
	encoding string
	anyCase  bool
	// In base64 a character at either end may mix the value's bits with its
	// neighbour's. It is not in text, but is part of a match.
	mixedFirst, mixedLast bool
}

func spellings(value string) []*spelling {
	all := []*spelling{
		{text: value, encoding: "as text"},
		{text: hex.EncodeToString([]byte(value)), encoding: "in hex", anyCase: true},
	}
	// How base64 writes a value depends on its offset in what is encoded.
	for offset := range 3 {
		padded := append(make([]byte, offset), value...)
		from, to := (offset*8+5)/6, len(padded)*8/6
		for _, alphabet := range []*base64.Encoding{base64.RawStdEncoding, base64.RawURLEncoding} {
			if text := alphabet.EncodeToString(padded)[from:to]; text != all[len(all)-1].text {
				all = append(all, &spelling{text: text, encoding: "in base64", mixedFirst: offset > 0, mixedLast: len(padded)%3 > 0})
			}
		}
	}
	return all
}

// interruptions are the bytes at which a text can depart from a spelling and
// still hold it: a line break, an escape, or the NUL of UTF-16.
const interruptions = "\n\r\\%\x00"

// openings returns words for an [index], one of which begins any match.
func (s *spelling) openings() []string {
	var words []string
	for _, text := range slices.Compact([]string{s.text, strings.ReplaceAll(s.text, " ", "+")}) {
		words = append(words, text)
		for n := 1; n < gramLength; n++ {
			words = append(words, text[:n]+"%")
		}
	}
	return append(words, "%"+hex.EncodeToString([]byte{s.text[0]}))
}

// match reports whether the spelling begins at a place.
func (s *spelling) match(data []byte, at int) (Match, bool) {
	length := len(s.text)
	if rest := data[at:]; len(rest) < length || string(rest[:length]) != s.text {
		if length = s.interrupted(rest); length == 0 {
			return Match{}, false
		}
	}
	m := Match{Start: at, End: at + length, Kind: Registered, Rule: s.encoding}
	if s.mixedFirst && m.Start > 0 && isBase64(data[m.Start-1]) {
		m.Start--
	}
	if s.mixedLast && m.End < len(data) && isBase64(data[m.End]) {
		m.End++
	}
	return m, true
}

// interrupted returns the length of the spelling at the start of data, or 0,
// where any of its bytes may be escaped and its lines may be wrapped.
func (s *spelling) interrupted(data []byte) int {
	rest := data
	for i := 0; i < len(s.text); {
		if len(rest) == 0 {
			return 0
		}
		want, got := s.text[i], rest[0]
		if s.anyCase {
			got = lower(got)
		}
		escaped, isEscape := percentEscape(rest)
		switch {
		case isEscape && escaped == want:
			rest, i = rest[3:], i+1
		case got == want || got == '+' && want == ' ':
			rest, i = rest[1:], i+1
		case i == 0:
			return 0
		case isEscape && (escaped == '\n' || escaped == '\r'):
			rest = rest[3:]
		case got == '\n' || got == '\r':
			rest = bytes.TrimLeft(rest[1:], " \t")
		case bytes.HasPrefix(rest, []byte(`\n`)) || bytes.HasPrefix(rest, []byte(`\r`)):
			rest = rest[2:]
		case got == '\\' || got == 0:
			rest = rest[1:]
		default:
			return 0
		}
	}
	return len(data) - len(rest)
}

// percentEscape decodes a URL's %XX at the start of data.
func percentEscape(data []byte) (b byte, ok bool) {
	if len(data) < 3 || data[0] != '%' {
		return 0, false
	}
	var decoded [1]byte
	_, err := hex.Decode(decoded[:], data[1:3])
	return decoded[0], err == nil
}

func isBase64(b byte) bool { return isKeyByte(b) || b == '+' || b == '/' }
