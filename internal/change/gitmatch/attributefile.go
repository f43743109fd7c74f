package gitmatch

import "strings"

const (
	blanks = " \t\r\n"
	// maxAttributeLine is the length from which git skips a line.
	maxAttributeLine = 2048
)

type attributeRule struct {
	Pattern
	assignments []assignment
}

// parse skips the lines that git skips with a warning.
func (f *attributeFile) parse(data []byte, letters Case) {
	for line := range Lines(data) {
		text := strings.TrimLeft(line, blanks)
		if text == "" || text[0] == '#' || len(line) >= maxAttributeLine {
			continue
		}
		subject, rest, quoted := Unquote(text)
		if !quoted {
			end := strings.IndexAny(text+" ", blanks)
			subject, rest = text[:end], text[end:]
		}
		assignments := parseAssignments(rest)
		if assignments == nil {
			continue
		}
		if macro, ok := strings.CutPrefix(subject, "[attr]"); ok && macro != "" {
			if f.folder == "" {
				f.macros[macro] = assignments
			}
		} else if p, ok := ParsePattern(subject, letters); ok && !strings.HasPrefix(subject, "!") {
			f.rules = append(f.rules, attributeRule{Pattern: p, assignments: assignments})
		}
	}
}

// parseAssignments returns nil if any name is invalid.
func parseAssignments(text string) []assignment {
	list := []assignment{}
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune(blanks, r) }) {
		name, value, valued := strings.Cut(word, "=")
		attribute := Attribute{State: Set}
		switch {
		case word[0] == '-':
			name, attribute.State = name[1:], Unset
		case word[0] == '!':
			name, attribute.State = name[1:], Unspecified
		case valued:
			attribute = Attribute{State: Valued, Value: value}
		}
		if !validName(name) {
			return nil
		}
		list = append(list, assignment{name: name, Attribute: attribute})
	}
	return list
}

func validName(name string) bool {
	const allowed = "-._0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
	return name != "" && name[0] != '-' && strings.Trim(name, allowed) == ""
}

// Unquote reads the C-style quoted string that opens text, in which git spells
// unusual paths. Unlike Go's, it may hold any byte, and has no hex escapes.
func Unquote(text string) (value, rest string, ok bool) {
	const escapes, meanings = `abfnrtv\"`, "\a\b\f\n\r\t\v\\\""
	rest, ok = strings.CutPrefix(text, `"`)
	var out []byte
	for ok && rest != "" {
		switch b := rest[0]; {
		case b == '"':
			return string(out), rest[1:], true
		case b != '\\':
			out, rest = append(out, b), rest[1:]
		case len(rest) > 1 && strings.IndexByte(escapes, rest[1]) >= 0:
			out, rest = append(out, meanings[strings.IndexByte(escapes, rest[1])]), rest[2:]
		case len(rest) > 3 && rest[1] <= '3' && strings.Trim(rest[1:4], "01234567") == "":
			out, rest = append(out, (rest[1]-'0')<<6|(rest[2]-'0')<<3|(rest[3]-'0')), rest[4:]
		default:
			ok = false
		}
	}
	return "", "", false
}
