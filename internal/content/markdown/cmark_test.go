//go:build e2e

package markdown_test

import (
	"os/exec"
	"strings"
	"testing"
)

// renderCmark renders as GitHub does, before its sanitiser.
func renderCmark(t testing.TB, source string) string {
	cmd := exec.CommandContext(t.Context(), "cmark-gfm", "--unsafe", "-e", "table", "-e", "autolink", "-e", "strikethrough", "-e", "tasklist", "-e", "footnotes")
	cmd.Stdin = strings.NewReader(source)
	page, err := cmd.Output()
	if err != nil {
		t.Fatalf("running cmark-gfm: %v", err)
	}
	return string(page)
}

func TestGeneratedTextsAreInertToCmark(t *testing.T) { checkGenerated(t, renderCmark) }

func FuzzCleanWithCmark(f *testing.F) { fuzzWith(f, renderCmark) }

func TestCodeIsCodeToCmark(t *testing.T) {
	for _, text := range awkwardCode {
		checkCode(t, renderCmark, text)
	}
}
