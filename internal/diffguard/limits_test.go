package diffguard_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/airlock/airlock/internal/change"
	"github.com/airlock/airlock/internal/change/linediff"
)

func TestLimits(t *testing.T) {
	const small = "allow: [{path: '*', permit: [binary]}]\nlimits: {files: 2, lines: 4, bytes: 10}"
	const goLine = "allow: [{path: '*', max-lines: 2, lines-match: '^go [0-9.]+$', permit: [binary]}]"
	play(t, map[string]scene{
		"at the limits":   {policy: small, base: tree{"a": "kept, and long\nx\n"}, edit: tree{"a": "kept, and long\n1234\n", "b": "12\n3\n"}},
		"files":           {policy: small, edit: tree{"a": "", "b": "", "c": ""}, want: "too-large", says: "3 files"},
		"lines":           {policy: small, base: tree{"a": "1\n2\n3\n"}, edit: tree{"a": "4\n5\n"}, want: "too-large", says: "5 lines"},
		"bytes":           {policy: small, edit: tree{"a": "1234567890\n"}, want: "too-large", says: "11 bytes"},
		"a binary, whole": {policy: small, base: tree{"a": "\x00\n12345678\n"}, edit: tree{"a": "\x00\n12345678\n9"}, want: "too-large", says: "12 bytes"},
		"text to binary":  {policy: small, base: tree{"a": numbered("a", 5)}, edit: tree{"a": "\x00"}, want: "too-large", says: "5 lines"},
		"-diff":           {policy: small, base: tree{".gitattributes": "* -diff"}, edit: tree{"a": "1\n2\n3\n4\n5\n"}, want: "too-large"},
		"a rename":        {policy: small, base: tree{"a": "1\n2\n3\n"}, edit: tree{"a": gone, "b": "1\n2\n3\n"}, want: "too-large", says: "6 lines"},

		"each file": {policy: goLine, base: tree{"a": "m\r\ngo 1.2\r\n", "b": "\ufeffgo 1"}, edit: tree{"a": "m\r\ngo 1.3\r\n", "b": "\ufeffgo 2"}},
		"max-lines": {policy: goLine, edit: tree{"a": "go 1\ngo 2\ngo 3\n"}, want: "too-large a", says: "max-lines"},
		"added":     {policy: goLine, base: tree{"a": "m\n"}, edit: tree{"a": "m\nreplace x\n"}, want: "line-pattern a:2", says: "replace x"},
		"deleted":   {policy: goLine, base: tree{"a": "m\nrequire y\n"}, edit: tree{"a": "m\n"}, want: "line-pattern a:1", says: "require y"},
		"moved":     {policy: goLine, base: tree{"a": "m\n"}, edit: tree{"a": gone, "b": "m\n"}, want: "line-pattern a; line-pattern b:1"},
		"no lines":  {policy: goLine, edit: tree{"a": "\x00"}, want: "line-pattern a"},
	})
}

// With many files each gets little of the first search, so the limit must bring more.
func TestLimitIsExact(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 3))
	digits := func() string {
		var text strings.Builder
		for range 1500 {
			fmt.Fprintln(&text, random.IntN(3))
		}
		return text.String()
	}
	s := scene{base: tree{"a": digits(), "b": digits()}, edit: tree{"a": digits(), "b": digits()}}
	lines := 0
	for name := range s.base {
		lines += linediff.Diff([]byte(s.base[name]), []byte(s.edit[name])).Changed()
	}
	for i := range 2000 {
		s.edit[fmt.Sprint("empty/", i)] = ""
	}
	fits, over := s, s
	fits.policy = fmt.Sprintf("%slimits: {files: 3000, lines: %d}", allowAll, lines)
	over.policy, over.want = fmt.Sprintf("%slimits: {files: 3000, lines: %d}", allowAll, lines-1), "too-large"
	play(t, map[string]scene{"fits": fits, "one over": over})
}

func original(content string) *change.Version {
	if content == gone {
		return &change.Version{}
	}
	v := version(change.Objects{}, content)
	return &v
}

func TestFollowUp(t *testing.T) {
	const small = allowAll + "limits: {files: 2, lines: 4, bytes: 10}"
	type earlier = []change.Earlier
	play(t, map[string]scene{
		"files add up": {policy: small, earlier: earlier{{Path: "a"}, {Path: "b"}}, edit: tree{"c": ""}, want: "too-large", says: "pull request touches 3"},
		"lines add up": {policy: small, earlier: earlier{{Path: "a", Lines: 4}}, edit: tree{"c": "x\n"}, want: "too-large", says: "5 lines"},
		"bytes add up": {policy: small, earlier: earlier{{Path: "a", Bytes: 9}}, edit: tree{"c": "x\n"}, want: "too-large", says: "11 bytes"},
		"rework counts once": {
			policy: small, earlier: earlier{{Path: "a", Lines: 4, Bytes: 8, Original: original(gone)}},
			base: tree{"a": "1\n2\n3\n4\n"}, edit: tree{"a": "5\n6\n7\n8\n"},
		},
		"no original": {policy: small, earlier: earlier{{Path: "a", Lines: 4}}, base: tree{"a": "1\n"}, edit: tree{"a": "1\n2\n"}, want: "too-large"},
		"undone": {
			policy:  "allow: [{path: '*', ops: [add]}]\nlimits: {files: 1}",
			earlier: earlier{{Path: "a", Lines: 1, Original: original(gone)}}, base: tree{"a": "1\n"}, edit: tree{"a": gone, "b": "2\n"},
		},
		"max-lines": {
			policy: "allow: [{path: a, max-lines: 2}]", earlier: earlier{{Path: "a", Lines: 2, Original: original("0\n")}},
			base: tree{"a": "0\n1\n2\n"}, edit: tree{"a": "0\n1\n2\n3\n"}, want: "too-large a",
		},
		"delete and add is modify": {
			policy: "allow: [{path: a, ops: [add, delete]}]", earlier: earlier{{Path: "a", Lines: 1, Original: original("0\n")}},
			edit: tree{"a": "1\n"}, want: "not-allowed a",
		},
		"moved out of a waiver": {
			policy: "allow: [{path: a, permit: [hidden-text]}, b]", earlier: earlier{{Path: "a", Lines: 1, Original: original(gone)}},
			base: tree{"a": "x\u202e\n"}, edit: tree{"a": gone, "b": "x\u202e\n"}, want: "hidden-text b:1",
		},
	})
}
