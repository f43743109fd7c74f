package validator

import (
	"crypto/sha256"
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/airlock/airlock/internal/content/secrets"
)

func TestLongOutputKeepsItsEndsInBoundedMemory(t *testing.T) {
	var o output
	total, _ := fmt.Fprint(&o, "first")
	for range 1000 {
		n, _ := fmt.Fprint(&o, strings.Repeat("é", 16_000))
		total += n
	}
	n, _ := fmt.Fprint(&o, "last!\n")
	text := o.text(nil)
	note := fmt.Sprintf("\n[%d bytes left out]\n", total+n-shownHead-shownTail)
	if !strings.HasPrefix(text, "firsté") || !strings.HasSuffix(text, "élast!") || !strings.Contains(text, note) || !utf8.ValidString(text) {
		t.Errorf("got %.20q…%q", text, text[len(text)-20:])
	}
	if len(text) > shownHead+shownTail+100 || cap(o.data) > 5*kept {
		t.Errorf("showed %d bytes and kept %d", len(text), cap(o.data))
	}
}

func TestNoPartOfASecretSurvivesACut(t *testing.T) {
	digits := fmt.Sprintf("%X", sha256.Sum256(nil))
	register := secrets.NewRegister(digits[40:])
	for _, secret := range []string{digits[40:], "ghp_" + digits[:36]} {
		for inside := range len(secret) + 1 {
			var o output
			fmt.Fprint(&o, strings.Repeat(".", shownHead-inside), secret)
			fmt.Fprint(&o, strings.Repeat(".", inside%2*4*kept+1))
			fmt.Fprint(&o, secret, strings.Repeat(".", shownTail-inside))
			head, rest, _ := strings.Cut(o.text(register), "\n")
			_, tail, _ := strings.Cut(rest, "\n")
			if left := strings.NewReplacer(".", "", secrets.Mask, "").Replace(head + tail); left != "" {
				t.Fatalf("with %d bytes inside the cut, %q is shown", inside, left)
			}
		}
	}
}

func TestOutputOfNothingButSecrets(t *testing.T) {
	var o output
	for range 100_000 {
		fmt.Fprint(&o, "a private value;")
	}
	if text := o.text(secrets.NewRegister("a private value")); strings.Count(text, " ") != 3 || strings.ContainsAny(text, "pv") {
		t.Errorf("got %q", strings.ReplaceAll(text, secrets.Mask+";", ""))
	}
}
