package linediff

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
)

// distance is the textbook table, as an oracle.
func distance(before, after []byte) int {
	a, b := slices.Collect(bytes.Lines(before)), slices.Collect(bytes.Lines(after))
	row := make([]int, len(b)+1)
	for _, line := range a {
		diagonal := 0
		for j := range b {
			best := max(row[j], row[j+1])
			if bytes.Equal(line, b[j]) {
				best = diagonal + 1
			}
			diagonal, row[j+1] = row[j+1], best
		}
	}
	return len(a) + len(b) - 2*row[len(b)]
}

// checkScript requires that a script's hunks, places and counts describe the two texts.
func checkScript(t *testing.T, before, after []byte, s Script) {
	t.Helper()
	var rebuilt []byte
	var at, added, deleted int
	for _, h := range s.Hunks {
		rebuilt = append(rebuilt, before[at:h.Old.Offset]...)
		if h.New.Offset != len(rebuilt) || !bytes.Equal(h.Old.Text, before[h.Old.Offset:h.Old.End()]) {
			t.Fatalf("%q to %q: misplaced hunk %+v", before, after, h)
		}
		if len(s.Hunks) < 1000 && (h.Old.Line != Count(before[:h.Old.Offset])+1 || h.New.Line != Count(rebuilt)+1) {
			t.Fatalf("%q to %q: misnumbered hunk %+v", before, after, h)
		}
		rebuilt, at = append(rebuilt, h.New.Text...), h.Old.End()
		added, deleted = added+Count(h.New.Text), deleted+Count(h.Old.Text)
	}
	if rebuilt = append(rebuilt, before[at:]...); !bytes.Equal(rebuilt, after) || added != s.Added || deleted != s.Deleted {
		t.Fatalf("%.200q to %.200q: got %.200q, +%d -%d for hunks of +%d -%d", before, after, rebuilt, s.Added, s.Deleted, added, deleted)
	}
}

func checkEfforts(t *testing.T, before, after []byte) {
	t.Helper()
	want := distance(before, after)
	for _, effort := range []Effort{{}, {Distance: want / 2}, {Distance: want}, {Steps: 1 << 24}} {
		s := DiffWithin(before, after, effort)
		checkScript(t, before, after, s)
		promised := effort.Distance >= want || effort.Steps > 0
		if s.AtLeast > want || promised && !s.Minimal() || !s.Minimal() && s.AtLeast <= effort.Distance {
			t.Fatalf("%q to %q with %+v: changed %d, at least %d; the minimum is %d", before, after, effort, s.Changed(), s.AtLeast, want)
		}
	}
}

func randomText(random *rand.Rand, lines, distinct int) []byte {
	var text []byte
	for range lines {
		text = fmt.Appendf(text, "%d\n", random.IntN(distinct))
	}
	return text
}

func TestDiffIsMinimal(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 3000 {
		size, distinct := 1<<random.IntN(9), 1+random.IntN(1<<random.IntN(8))
		before, after := randomText(random, random.IntN(size), distinct), randomText(random, random.IntN(size), distinct)
		if random.IntN(3) == 0 {
			after = slices.Concat(before[:random.IntN(len(before)+1)], after[:len(after)/8], before[random.IntN(len(before)+1):])
		}
		checkEfforts(t, before, after)
	}
}

func FuzzDiff(f *testing.F) {
	f.Add([]byte("a\nb\nc"), []byte("a\nb\nc\n"))
	f.Add([]byte("xa\n"), []byte("a\n"))
	f.Add(bytes.Repeat([]byte("a\n\n"), 20), bytes.Repeat([]byte("\n\na\n"), 20))
	f.Fuzz(func(t *testing.T, before, after []byte) {
		if len(before)+len(after) < 2000 {
			checkEfforts(t, before, after)
		}
	})
}

// hardCases are pairs of texts of about one size that make diff programs slow.
func hardCases(size int) map[string][2][]byte {
	random := rand.New(rand.NewPCG(2, 2))
	build := func(line func(i int) string) (text []byte) {
		for i := 0; len(text) < size; i++ {
			text = append(text, line(i)...)
		}
		return text
	}
	code := func(word string) []byte {
		return build(func(i int) string { return fmt.Sprintf("if %s(%d) {\n\treturn value%d\n}\n\n", word, i, i) })
	}
	shuffle := func(text []byte) []byte {
		lines := slices.Collect(bytes.Lines(text))
		random.Shuffle(len(lines), func(i, j int) { lines[i], lines[j] = lines[j], lines[i] })
		return bytes.Join(lines, nil)
	}
	sprinkle := func(count int) []byte {
		text := bytes.Repeat([]byte("0\n"), size/2)
		for range count {
			text[2*random.IntN(size/2)] = '1'
		}
		return text
	}
	rows := build(func(i int) string { return fmt.Sprintf("%d,a row of ordinary length\n", i) })
	return map[string][2][]byte{
		"rewritten":      {code("before"), code("after")},
		"shuffled rows":  {rows, shuffle(rows)},
		"shuffled code":  {code("f"), shuffle(code("f"))},
		"two lines":      {randomText(random, size/2, 2), randomText(random, size/2, 2)},
		"one line, near": {sprinkle(200), sprinkle(200)},
		"one line, far":  {sprinkle(size / 500), sprinkle(size / 500)},
	}
}

func TestLongTextsAreComparedInWindows(t *testing.T) {
	var before, after []byte
	for i := range 2*windowLines + 5 {
		before = fmt.Appendf(before, "%d\n", i)
		if i%100_000 == 0 {
			after = append(after, "new\nlines\n"...)
		} else {
			after = fmt.Appendf(after, "%d\n", i)
		}
	}
	s := Diff(before, after)
	checkScript(t, before, after, s)
	if s.Deleted != 11 || s.Added != 22 {
		t.Errorf("got +%d -%d", s.Added, s.Deleted)
	}
}

func TestTheLastHunkSpansTheRest(t *testing.T) {
	s := DiffWithin([]byte("1\na\n2\nb\n3\nc\n"), []byte("a\nx\nb\ny\nz\nc\n"), Effort{Hunks: 2})
	if last := s.Hunks[len(s.Hunks)-1]; len(s.Hunks) != 2 || string(last.Old.Text) != "2\nb\n3\n" || string(last.New.Text) != "x\nb\ny\nz\n" || s.Changed() != 6 {
		t.Errorf("got %+v", s)
	}
}

func TestHardCases(t *testing.T) {
	needSearch := []string{"shuffled code", "two lines", "one line, far"}
	for name, texts := range hardCases(1 << 20) {
		s := DiffWithin(texts[0], texts[1], Effort{Distance: 1000})
		checkScript(t, texts[0], texts[1], s)
		if !s.Minimal() && (s.AtLeast <= 1000 || !slices.Contains(needSearch, name)) {
			t.Errorf("%s: changed %d, at least %d", name, s.Changed(), s.AtLeast)
		}
	}
}

func BenchmarkDiff(b *testing.B) {
	for _, megabytes := range []int{1, 10} {
		for name, texts := range hardCases(megabytes << 20) {
			b.Run(fmt.Sprintf("%s/%dMB", name, megabytes), func(b *testing.B) {
				b.SetBytes(int64(len(texts[0])))
				b.ReportAllocs()
				for b.Loop() {
					DiffWithin(texts[0], texts[1], Effort{Distance: 1000})
				}
			})
		}
	}
}
