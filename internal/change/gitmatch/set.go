package gitmatch

import (
	"math"
	"strings"
)

// byteSet is a bracket expression, one bit for each byte.
type byteSet [4]uint64

var everyByte = byteSet{math.MaxUint64, math.MaxUint64, math.MaxUint64, math.MaxUint64}

func (s *byteSet) has(b byte) bool { return s[b/64]&(1<<(b%64)) != 0 }

// add takes ranges, each as its first and last byte.
func (s *byteSet) add(letters Case, ranges ...byte) {
	for ; len(ranges) > 0; ranges = ranges[2:] {
		for i := int(ranges[0]); i <= int(ranges[1]); i++ {
			b := letters.fold(byte(i))
			s[b/64] |= 1 << (b % 64)
		}
	}
}

// compileSet reads what follows an opening bracket.
func compileSet(text string, letters Case) (set *byteSet, rest string, ok bool) {
	set = new(byteSet)
	negated := strings.HasPrefix(text, "!") || strings.HasPrefix(text, "^")
	if negated {
		text = text[1:]
	}
	for first := true; first || !strings.HasPrefix(text, "]"); first = false {
		var ranges []byte
		if ranges, text, ok = cutMember(text); !ok {
			return nil, "", false
		}
		set.add(letters, ranges...)
	}
	if negated {
		for i := range set {
			set[i] = ^set[i]
		}
	}
	return set, text[1:], true
}

// cutMember reads one class, range or byte of a bracket expression.
func cutMember(text string) (ranges []byte, rest string, ok bool) {
	if inner, opens := strings.CutPrefix(text, "[:"); opens {
		inner, rest, closes := strings.Cut(inner, "]")
		if class, isClass := strings.CutSuffix(inner, ":"); closes && isClass {
			ranges = []byte(classRanges(class))
			return ranges, rest, len(ranges) > 0
		}
	}
	low, rest, ok := cutByte(text)
	if len(rest) < 2 || rest[0] != '-' || rest[1] == ']' {
		return []byte{low, low}, rest, ok
	}
	high, rest, ok := cutByte(rest[1:])
	return []byte{low, low, low, high}, rest, ok // in git a backward range still holds its first byte
}

func cutByte(text string) (b byte, rest string, ok bool) {
	if text = strings.TrimPrefix(text, `\`); text == "" {
		return 0, "", false
	}
	return text[0], text[1:], true
}

func classRanges(class string) string {
	return map[string]string{
		"alnum": "09AZaz", "alpha": "AZaz", "blank": "  \t\t", "cntrl": "\x00\x1f\x7f\x7f",
		"digit": "09", "graph": "!~", "lower": "az", "print": " ~", "punct": "!/:@[`{~",
		"space": "  \t\n\r\r", "upper": "AZ", "xdigit": "09AFaf",
	}[class]
}
