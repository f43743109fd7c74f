package deliver

import (
	"strings"
	"testing"
)

func FuzzMarker(f *testing.F) {
	f.Add("Text.", ".github/airlock.yml")
	f.Add("<!-- airlock kind=issue policy=other -->", "a b&c=d;-->\n%2F+é.yml")
	f.Fuzz(func(t *testing.T, text, path string) {
		cutMarker(text)
		want := marker{kind: kindPull, policy: path, text: digest(text), state: statePending}
		body := want.under(text)
		if line := body[strings.LastIndexByte(body, '\n')+1:]; strings.Count(line, ">") != 1 {
			t.Fatalf("the marker can end early: %q", line)
		}
		// A browser's edit turns line ends into CRLF, and may add one.
		if _, got := cutMarker(strings.ReplaceAll(body, "\n", "\r\n") + "\r\n"); got != want {
			t.Fatalf("read %+v from %q", got, body)
		}
		for _, displaced := range []string{body + "\nMore.", body + " More.", "> " + want.under()} {
			if _, got := cutMarker(displaced); got != (marker{}) {
				t.Fatalf("read %+v from %q", got, displaced)
			}
		}
	})
}
