package gitmatch

import "strings"

// glob is a compiled wildcard pattern, one segment for each name in a path.
// Matching backs up to the latest star only, so it is never exponential.
type glob []segment

type segment struct {
	tokens  []token
	folders bool // "**": any number of names, or none
}

// token is a star, or one byte: any of a set, or else a literal.
type token struct {
	set     *byteSet
	literal byte
	star    bool
}

var anyName = segment{tokens: []token{{star: true}}}

// compile reports false for a malformed pattern, which in git matches nothing.
func compile(text string, letters Case) (glob, bool) {
	var compiled glob
	for {
		tokens, rest, ok := compileName(text, letters)
		if !ok {
			return nil, false
		}
		switch name := text[:len(text)-len(rest)]; {
		case len(name) < 2 || strings.Trim(name, "*") != "":
			compiled = append(compiled, segment{tokens: tokens})
		case strings.HasPrefix(rest, "/"):
			compiled = append(compiled, segment{folders: true})
		default: // at the end, or before an escaped slash, "**" needs at least one name
			compiled = append(compiled, anyName, segment{folders: true})
		}
		if rest == "" {
			return compiled, true
		}
		_, text, _ = strings.Cut(rest, "/")
	}
}

// compileName reads up to a slash, escaped or not.
func compileName(text string, letters Case) (tokens []token, rest string, ok bool) {
	for text != "" && text[0] != '/' && !strings.HasPrefix(text, `\/`) {
		first := text[0]
		text = text[1:]
		var next token
		switch first {
		case '*':
			next.star, text = true, strings.TrimLeft(text, "*")
		case '?':
			next.set = &everyByte
		case '[':
			if next.set, text, ok = compileSet(text, letters); !ok {
				return nil, "", false
			}
		case '\\':
			if text == "" {
				return nil, "", false
			}
			next.literal, text = letters.fold(text[0]), text[1:]
		default:
			next.literal = letters.fold(first)
		}
		tokens = append(tokens, next)
	}
	return tokens, text, true
}

func (g glob) matches(path string) bool {
	// at and retryAt are where names start; past the last name they exceed len(path).
	next, at, retryNext, retryAt := 0, 0, -1, 0
	for at <= len(path) {
		name, _, _ := strings.Cut(path[at:], "/")
		switch {
		case next < len(g) && g[next].folders:
			next++
			retryNext, retryAt = next, at
		case next < len(g) && g[next].matches(name):
			next, at = next+1, at+len(name)+1
		case retryNext < 0:
			return false
		default:
			skipped, _, _ := strings.Cut(path[retryAt:], "/")
			retryAt += len(skipped) + 1
			next, at = retryNext, retryAt
		}
	}
	for next < len(g) && g[next].folders {
		next++
	}
	return next == len(g)
}

func (s *segment) matches(name string) bool {
	tokens := s.tokens
	// Most patterns end in a literal, and most names fail on it.
	for len(tokens) > 0 && !tokens[len(tokens)-1].star {
		if name == "" || !tokens[len(tokens)-1].accepts(name[len(name)-1]) {
			return false
		}
		tokens, name = tokens[:len(tokens)-1], name[:len(name)-1]
	}
	if len(tokens) == 0 {
		return name == ""
	}
	next, at, retryNext, retryAt := 0, 0, -1, 0
	for next < len(tokens)-1 {
		switch {
		case tokens[next].star:
			next++
			retryNext, retryAt = next, at
		case at < len(name) && tokens[next].accepts(name[at]):
			next, at = next+1, at+1
		case retryNext < 0 || at == len(name):
			return false
		default:
			retryAt++
			next, at = retryNext, retryAt
		}
	}
	return true // the final star takes the rest
}

func (t token) accepts(b byte) bool {
	if t.set != nil {
		return t.set.has(b)
	}
	return t.literal == b
}
