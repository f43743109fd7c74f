package secrets

import (
	"math/rand/v2"
	"regexp/syntax"
	"strings"
	"unicode"
)

// Every secret in these tests is made at run time, from a seed.

const (
	alphanumeric = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789"
	urlSafe      = alphanumeric + "-_"
)

type dice struct{ *rand.Rand }

func seeded(seed uint64) dice { return dice{rand.New(rand.NewPCG(seed, 1))} }

func (d dice) text(alphabet string, length int) string {
	text := make([]byte, length)
	for i := range text {
		text[i] = alphabet[d.IntN(len(alphabet))]
	}
	return string(text)
}

func pick[T any](d dice, choices ...T) T { return choices[d.IntN(len(choices))] }

// sample returns a text that the pattern matches, unless an assertion such as \b fails in it.
func (d dice) sample(pattern string) string {
	tree, err := syntax.Parse(pattern, syntax.Perl)
	if err != nil {
		panic(err)
	}
	var out strings.Builder
	d.write(&out, tree)
	return out.String()
}

func (d dice) write(out *strings.Builder, re *syntax.Regexp) {
	repeat := func(least, most int) {
		if most < 0 {
			most = least + 60
		}
		for range pick(d, least, most, least+d.IntN(most-least+1)) {
			d.write(out, re.Sub[0])
		}
	}
	switch re.Op {
	case syntax.OpLiteral:
		for _, r := range re.Rune {
			if re.Flags&syntax.FoldCase != 0 {
				r = pick(d, unicode.ToLower(r), unicode.ToUpper(r))
			}
			out.WriteRune(r)
		}
	case syntax.OpCharClass:
		var members []rune
		for i := 0; i < len(re.Rune); i += 2 {
			for r := re.Rune[i]; r <= min(re.Rune[i+1], '~'); r++ {
				members = append(members, r)
			}
		}
		out.WriteRune(pick(d, members...))
	case syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		out.WriteString(d.text(alphanumeric+" ./", 1))
	case syntax.OpAlternate:
		d.write(out, pick(d, re.Sub...))
	case syntax.OpQuest:
		repeat(0, 1)
	case syntax.OpStar:
		repeat(0, -1)
	case syntax.OpPlus:
		repeat(1, -1)
	case syntax.OpRepeat:
		repeat(re.Min, re.Max)
	default:
		for _, sub := range re.Sub {
			d.write(out, sub)
		}
	}
}

// filler is ordinary text, full of keywords that lead nowhere.
func (d dice) filler(words int) string {
	var out strings.Builder
	for range words {
		out.WriteString(pick(d, "they", "ask", "s.Next()", "key,", "token :=", "the", "path", "é→", "curl", "api", "\n", "test_case", "}"))
		out.WriteByte(' ')
	}
	return out.String()
}

func (d dice) githubToken() string { return "ghp" + "_" + d.text(alphanumeric, 36) }

func (d dice) jwt() string {
	return "eyJ" + d.text(alphanumeric, 33) + ".eyJ" + d.text(urlSafe, 380) + "." + d.text(urlSafe, 85) + "Q"
}

func pem(label, body string) string {
	return "-----BEGIN " + label + "-----\n" + wrap(body, 64, "\n") + "\n-----END " + label + "-----"
}

func wrap(text string, width int, lineBreak string) string {
	if len(text) <= width {
		return text
	}
	return text[:width] + lineBreak + wrap(text[width:], width, lineBreak)
}
