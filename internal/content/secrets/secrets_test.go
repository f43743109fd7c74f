package secrets

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/airlock/airlock/internal/report"
)

func TestFindingLocatesAndNeverQuotes(t *testing.T) {
	d := seeded(20)
	values := []string{d.text(alphanumeric, 20), d.githubToken(), "7" + d.text(alphanumeric, 31)}
	matches := NewRegister(values[0]).Scan(fmt.Appendf(nil, "%s %s\napi_key = %s\n", values[0], values[1], values[2]))
	if len(matches) != 3 {
		t.Fatalf("got %v", matches)
	}
	for i, want := range []report.Severity{report.Error, report.Error, report.Notice} {
		f := matches[i].Finding("a.txt", 3)
		if f.Rule != report.Secret || f.Severity != want || f.Path != "a.txt" || f.Line != 3 || f.Hint == "" || strings.Contains(fmt.Sprint(f), values[i][4:12]) {
			t.Errorf("got %+v", f)
		}
	}
}

func TestOverlapsKeepTheSurestKind(t *testing.T) {
	token := seeded(21).githubToken()
	got := NewRegister(token[10:20], token[30:]+" and more").Scan([]byte("token = " + token + " and more."))
	if want := []Match{{8, 57, Registered, "as text"}}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestRedact(t *testing.T) {
	d := seeded(22)
	value, token := d.text(alphanumeric, 12), d.githubToken()
	for text, want := range map[string]string{
		"":                             "",
		"nothing \xff here":            "nothing \xff here",
		value + value:                  Mask + Mask,
		"a " + value + ", b " + token:  "a " + Mask + ", b " + Mask,
		"https://x:" + token + "@host": "https://x:" + Mask + "@host",
	} {
		if got := NewRegister(value).Redact(text); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
	if got := (*Register)(nil).Redact(token); got != Mask {
		t.Errorf("a nil register gave %q", got)
	}
}

func TestRedactPartMasksAcrossEveryCut(t *testing.T) {
	token := seeded(23).githubToken()
	text := "<< " + token + " >>"
	for from := range len(text) {
		for to := from + 1; to <= len(text); to++ {
			got := noValues.RedactPart(text, from, to)
			want := strings.Map(func(r rune) rune {
				if strings.ContainsRune(token, r) {
					return -1
				}
				return r
			}, text[from:to])
			if strings.Replace(got, Mask, "", 1) != want || strings.Contains(got, Mask) != (len(want) < to-from) {
				t.Fatalf("[%d:%d]: got %q", from, to, got)
			}
		}
	}
}

func TestScansMayRunAtOnce(t *testing.T) {
	register := NewRegister("a registered value")
	var group sync.WaitGroup
	for seed := range uint64(4) {
		group.Go(func() {
			d := seeded(seed)
			for range 50 {
				text := d.filler(50) + "\n" + d.jwt() + "\na registered value"
				if got := register.Scan([]byte(text)); len(got) != 2 {
					t.Errorf("got %v", got)
				}
			}
		})
	}
	group.Wait()
}

func FuzzScan(f *testing.F) {
	d := seeded(24)
	f.Add("a registered value", "a%20registered+val\n ue", d.githubToken())
	f.Add(`{"key": "one two three"}`, "key = "+d.jwt(), "curl -u a:b ")
	f.Fuzz(func(t *testing.T, value, before, after string) {
		register, text := NewRegister(value), before+value+after
		end := 0
		for _, m := range register.Scan([]byte(text)) {
			if m.Start < end || m.End <= m.Start || m.End > len(text) {
				t.Fatalf("%v is empty, out of order or out of range", m)
			}
			end = m.End
		}
		for _, line := range secretLines(value) {
			for piece := range strings.SplitSeq(register.Redact(text), Mask) {
				if strings.Contains(piece, line) {
					t.Fatalf("%q survives", line)
				}
			}
		}
	})
}
