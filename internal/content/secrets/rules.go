package secrets

import (
	"bytes"
	"math"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/pelletier/go-toml/v2"
	"github.com/zricethezav/gitleaks/v8/config"
)

// rule is a rule in gitleaks' format, and what amendments add to it.
type rule struct {
	ID          string
	Regex       string
	Keywords    []string // in lower case
	Entropy     float64  // a secret has more bits a byte than this
	SecretGroup int      // 0 is the first group that matched, or else the whole match
	Path        string   // the rule is for such files only
	Allowlists  []*allowlist

	kind     Kind
	reach    int               // how far from a keyword a match may begin; 0 for most
	doubtful func([]byte) bool // such a secret is only Generic

	// Each is compiled when a scan first needs it.
	automaton  func() *automaton
	expression func() *regexp.Regexp
	paths      func() *regexp.Regexp
}

// allowlist describes content that is no secret. gitleaks' lists of exempt
// paths are not read, because an agent chooses its paths.
type allowlist struct {
	Condition   string
	RegexTarget string // "match", "line", or else the secret
	Regexes     []string
	StopWords   []string

	once      sync.Once
	automaton *automaton
	stopWords *index[string]
}

// ruleSet is gitleaks' configuration file.
type ruleSet struct {
	Rules     []*rule
	Allowlist *allowlist // for every rule
}

func gitleaksRules() ruleSet {
	var set ruleSet
	if err := toml.Unmarshal([]byte(config.DefaultConfig), &set); err != nil {
		panic(err) // the text is part of the program
	}
	return set
}

var allRules = sync.OnceValue(loadRules)

func loadRules() []*rule {
	set := gitleaksRules()
	// A rule with no expression judges a file by its name alone.
	rules := slices.DeleteFunc(append(set.Rules, furtherRules()...), func(r *rule) bool { return r.Regex == "" })
	for _, r := range rules {
		// An AND list is a path exemption with a further condition.
		r.Allowlists = slices.DeleteFunc(r.Allowlists, func(a *allowlist) bool { return a.Condition == "AND" })
		r.Allowlists = append(r.Allowlists, set.Allowlist)
		r.amend()
		r.automaton = sync.OnceValue(func() *automaton { return newAutomaton(r.Regex) })
		r.expression, r.paths = lazyRegexp(r.Regex), lazyRegexp(r.Path)
	}
	return rules
}

func lazyRegexp(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

// span is a range of the scanned data.
type span struct{ start, end int }

func (s span) of(data []byte) []byte { return data[s.start:s.end] }

// find returns the first match in data[from:], and the secret within it.
func (r *rule) find(data []byte, from int) (match, secret span, ok bool) {
	groups := r.expression().FindSubmatchIndex(data[from:])
	if groups == nil {
		return span{}, span{}, false
	}
	group := func(n int) span { return span{from + groups[2*n], from + groups[2*n+1]} }
	switch {
	case r.SecretGroup == wholeMatch:
		return group(0), group(0), true
	case r.SecretGroup > 0:
		return group(0), group(r.SecretGroup), true
	}
	for n := 1; n < len(groups)/2; n++ {
		if found := group(n); found.end > found.start {
			return group(0), found, true
		}
	}
	return group(0), group(0), true
}

// excuses reports whether a match is too regular to be a secret, or known to be none.
func (r *rule) excuses(data []byte, match, secret span) bool {
	if r.Entropy > 0 && entropy(secret.of(data)) <= r.Entropy {
		return true
	}
	return slices.ContainsFunc(r.Allowlists, func(a *allowlist) bool { return a.allows(data, match, secret) })
}

func (a *allowlist) allows(data []byte, match, secret span) bool {
	a.once.Do(a.compile)
	target := secret
	switch a.RegexTarget {
	case "match":
		target = withName(data, match)
	case "line":
		target = withLine(data, span{match.start, secret.end})
	}
	allowed := false
	if a.automaton != nil {
		allowed, _ = a.automaton.match(-1, target.of(data))
	}
	if value := secret.of(data); !allowed && a.stopWords != nil {
		a.stopWords.each(value, func(at int, word string) { allowed = allowed || beginsWith(value[at:], word) })
	}
	return allowed
}

func (a *allowlist) compile() {
	if len(a.Regexes) > 0 {
		a.automaton = newAutomaton(`(?s:.*)(?:(?:` + strings.Join(a.Regexes, `)|(?:`) + `))`)
	}
	if len(a.StopWords) > 0 {
		a.stopWords = new(index[string])
		for _, word := range a.StopWords {
			a.stopWords.add(word, strings.ToLower(word))
		}
	}
}

// withName widens a match to what [namePrefix] would have taken.
func withName(data []byte, s span) span {
	for limit := max(0, s.start-50); s.start > limit && (isKeyByte(data[s.start-1]) || data[s.start-1] == '.'); {
		s.start--
	}
	return s
}

// withLine widens a span to its lines, but not by much: a file may be one line.
func withLine(data []byte, s span) span {
	const most = 256
	from := max(0, s.start-most)
	rest, _, _ := bytes.Cut(data[s.end:min(len(data), s.end+most)], []byte("\n"))
	return span{from + bytes.LastIndexByte(data[from:s.start], '\n') + 1, s.end + len(rest)}
}

// entropy is Shannon's, in bits a byte.
func entropy(data []byte) float64 {
	var counts [256]int
	for _, b := range data {
		counts[b]++
	}
	bits := 0.0
	for _, count := range &counts {
		if count > 0 {
			share := float64(count) / float64(len(data))
			bits -= share * math.Log2(share)
		}
	}
	return bits
}
