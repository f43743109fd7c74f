package secrets

import "regexp/syntax"

// scanner holds everything that a [Register] looks for.
type scanner struct {
	index index[clue]
}

// clue is a rule's keyword, or else a spelling of a registered value.
type clue struct {
	keyword  string
	rule     *rule
	spelling *spelling
}

func newScanner(values string) *scanner {
	s := new(scanner)
	for _, r := range allRules() {
		for _, keyword := range r.Keywords {
			s.index.add(keyword, clue{keyword: keyword, rule: r})
		}
	}
	for _, value := range secretLines(values) {
		for _, spelling := range spellings(value) {
			for _, opening := range spelling.openings() {
				s.index.add(opening, clue{spelling: spelling})
			}
		}
	}
	return s
}

// scan returns every match, in no order.
func (s *scanner) scan(path string, data []byte) []Match {
	var matches []Match
	searches := map[*rule]*search{}
	s.index.each(data, func(at int, c clue) {
		if c.spelling != nil {
			if m, ok := c.spelling.match(data, at); ok {
				matches = append(matches, m)
			}
			return
		}
		if !beginsWith(data[at:], c.keyword) {
			return
		}
		if searches[c.rule] == nil {
			searches[c.rule] = newSearch(c.rule, path, data)
		}
		matches = searches[c.rule].near(at, matches)
	})
	return matches
}

// search is one rule's progress through one text.
type search struct {
	*rule
	data   []byte
	next   int // no match that begins before this is left to find
	budget int // the bytes that tries may still read
}

// Tries overlap, and on a text made of keywords each might read to its end.
// Once they have read it this many times over, the expression takes the rest in
// one pass, which keeps a scan linear.
const readingsAllowed = 32

func newSearch(r *rule, path string, data []byte) *search {
	s := &search{rule: r, data: data, budget: readingsAllowed * len(data)}
	if r.Path != "" && (path == "" || !r.paths().MatchString(path)) {
		s.next = len(data)
	}
	return s
}

// near tries each place within the rule's reach of a keyword, and appends what it finds.
func (s *search) near(keyword int, matches []Match) []Match {
	s.next = max(s.next, keyword-s.reach)
	for last := min(keyword+s.reach, len(s.data)-1); s.next <= last; {
		if s.budget > 0 {
			begins, read := s.automaton().match(characterBefore(s.data, s.next), s.data[s.next:])
			s.budget -= read
			if !begins {
				s.next++
				continue
			}
		}
		if m, ok := s.take(); ok {
			matches = append(matches, m)
		}
	}
	return matches
}

// take judges the rule's next match, and moves on.
func (s *search) take() (Match, bool) {
	match, secret, ok := s.find(s.data, s.next)
	if !ok {
		s.next = len(s.data)
		return Match{}, false
	}
	m := Match{Start: secret.start, End: secret.end, Kind: s.kind, Rule: s.ID}
	excused := s.excuses(s.data, match, secret)
	if value := secret.of(s.data); !excused && (s.doubtful != nil && s.doubtful(value) || isPlaceholder(value)) {
		m.Kind = Generic
	}
	// Where a key is longer than its rule knows, the rest is secret too.
	for !excused && m.End < len(s.data) && isKeyByte(s.data[m.End-1]) && isKeyByte(s.data[m.End]) {
		m.End++
	}
	s.next = m.End
	// What is no secret may have swallowed the beginning of one.
	if s.budget -= readingsAllowed * (m.End - match.start); s.budget > 0 && (excused || m.Kind != s.kind) {
		s.next = max(secret.start, match.start+1)
	}
	return m, !excused
}

// characterBefore returns what precedes a place, or -1. An escape such as \n or
// %3D counts as a blank, although it ends in a letter or digit.
func characterBefore(data []byte, at int) rune {
	if at == 0 {
		return -1
	}
	b := data[at-1]
	if at >= 2 && data[at-2] == '\\' && (b == 'n' || b == 'r' || b == 't') {
		return ' '
	}
	if _, escaped := percentEscape(data[max(0, at-3):at]); escaped {
		return ' '
	}
	return rune(b)
}

func isKeyByte(b byte) bool { return b == '-' || syntax.IsWordChar(rune(b)) }
