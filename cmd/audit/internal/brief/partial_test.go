package brief

import (
	"bytes"
	"errors"
	"io"
	"strings"
	"testing"
	"testing/iotest"
)

func TestKeepersHoldOnlyTheirPart(t *testing.T) {
	const small, header = "diff --git a/s b/s\n@@ -1 +1 @@\n+s\n", "diff --git a/l b/l\n"
	large := header + "@@ -1 +1 @@\n+" + strings.Repeat("x", 64<<10-1) + "diff --git a/forged b/forged\n"
	for _, c := range []struct {
		keep        keeper
		reply, want string
	}{
		{lastBytes(3), "ab", "ab"},
		{lastBytes(3), strings.Repeat("x", 23) + "abc", "abc"},
		{elementsWithin(4, false), `[11, 22, 33]`, `[11,22]`},
		{elementsWithin(4, true), `[11, 22, 33]`, `[22,33]`},
		{elementsWithin(4, true), `[11, 22222]`, `[]`},
		{patchesWithin(3, 1000), small + large + small + small, small + header + small},
	} {
		if kept, err := c.keep(iotest.HalfReader(strings.NewReader(c.reply))); err != nil || string(kept) != c.want {
			t.Errorf("of %.40q: %.200q, %v", c.reply, kept, err)
		}
		broken := io.MultiReader(strings.NewReader(c.reply[:2]), iotest.ErrReader(io.ErrUnexpectedEOF))
		if _, err := c.keep(broken); !errors.Is(err, io.ErrUnexpectedEOF) {
			t.Errorf("a reply that breaks off passes for %.40q: %v", c.reply, err)
		}
	}
}

func FuzzKeepers(f *testing.F) {
	f.Add([]byte("diff --git a/s b/s\n@@ -1 +1 @@\n+s\n"))
	f.Add([]byte(`[{"a": 1}, 2, "three"]`))
	f.Fuzz(func(t *testing.T, reply []byte) {
		if end, _ := lastBytes(5)(bytes.NewReader(reply)); !bytes.Equal(end, reply[max(len(reply)-5, 0):]) {
			t.Errorf("the end is %q", end)
		}
		for _, keep := range []keeper{elementsWithin(10, true), elementsWithin(10, false), patchesWithin(2, 80)} {
			if kept, _ := keep(bytes.NewReader(reply)); len(kept) > len(reply)+2 {
				t.Errorf("%q grew to %q", reply, kept)
			}
		}
	})
}
