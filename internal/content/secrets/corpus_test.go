package secrets

import (
	"encoding/base64"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// eachGoSource visits the files of Go's own src tree, outside test data.
func eachGoSource(tb testing.TB, visit func(path string, data []byte)) {
	root, err := exec.Command("go", "env", "GOROOT").Output()
	if err != nil {
		tb.Fatal(err)
	}
	tree := os.DirFS(filepath.Join(strings.TrimSpace(string(root)), "src"))
	testData := regexp.MustCompile(`(^|/)(testdata|testcert)/|_test\.go$|/platform_root_key\.pem$`)
	err = fs.WalkDir(tree, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() || testData.MatchString(path) {
			return err
		}
		data, err := fs.ReadFile(tree, path)
		visit(path, data)
		return err
	})
	if err != nil {
		tb.Fatal(err)
	}
}

func TestGoSourceHoldsNoSecret(t *testing.T) {
	files := 0
	eachGoSource(t, func(path string, data []byte) {
		files++
		for _, m := range noValues.ScanFile(path, data) {
			if m.Kind == Generic && strings.HasSuffix(path, "sumdb/note/note.go") {
				continue // its manual does show keys
			}
			t.Errorf("%s: %s (kind %d) takes %.60q for a secret", path, m.Rule, m.Kind, data[m.Start:m.End])
		}
	})
	if files < 1000 {
		t.Errorf("only %d files were scanned", files)
	}
}

func benchmarkFiles(b *testing.B, files ...[]byte) {
	register, size := NewRegister("ghs_1_"+seeded(1).jwt()), 0
	for _, data := range files {
		size += len(data)
	}
	b.SetBytes(int64(size))
	b.ReportAllocs()
	for b.Loop() {
		for _, data := range files {
			register.Scan(data)
		}
	}
}

func BenchmarkScanGoSource(b *testing.B) {
	var files [][]byte
	eachGoSource(b, func(_ string, data []byte) { files = append(files, data) })
	benchmarkFiles(b, files...)
}

// Each text is timed at two sizes. The speeds should be the same.
func BenchmarkScan(b *testing.B) {
	d := seeded(1)
	var keywords []string
	for _, r := range allRules() {
		keywords = append(keywords, r.Keywords...)
	}
	for _, text := range []struct {
		name  string
		piece func() string
	}{
		{"base64", func() string { return base64.StdEncoding.EncodeToString([]byte(d.text(urlSafe+"\x00\x80\xff", 57))) }},
		{"JSON with keys", func() string { return `{"key": "` + d.text(alphanumeric, 24) + `", "price": 12.5, "name": "a thing"},` }},
		{"tokens", func() string { return d.githubToken() + "\n" }},
		{"all keywords", func() string { return pick(d, keywords...) + pick(d, "", " ", "=") }},
		{"key", func() string { return "key" }},
		{"curl", func() string { return "curl " }},
		{"PEM headers", func() string { return pem("PRIVATE KEY", "")[:28] }},
	} {
		for _, size := range []struct {
			name  string
			bytes int
		}{{"200kB", 200_000}, {"2MB", 2_000_000}} {
			b.Run(text.name+"/"+size.name, func(b *testing.B) {
				var data []byte
				for len(data) < size.bytes {
					data = append(data, text.piece()...)
				}
				benchmarkFiles(b, data)
			})
		}
	}
}

func BenchmarkRedactLine(b *testing.B) {
	register := NewRegister(seeded(1).githubToken())
	b.ReportAllocs()
	for b.Loop() {
		register.Redact("docs/keys.md:12: error: the line ends in white space; remove it")
	}
}

// BenchmarkStart is what a process pays before its first scan.
func BenchmarkStart(b *testing.B) {
	token := "ghs_1_" + seeded(1).jwt()
	b.ReportAllocs()
	for b.Loop() {
		loadRules()
		newScanner(token)
	}
}
