//go:build e2e

package diffguard_test

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/airlock/airlock/internal/diffguard"
	"github.com/airlock/airlock/internal/report"
)

func isTestData(path string) bool {
	const testKey = "crypto/x509/platform_root_key.pem" // a real private key, which only platform_test.go reads
	return path == testKey || strings.Contains(path, "/testdata/") || strings.HasSuffix(path, "_test.go")
}

// inBatches adds every file below a folder, in changes that one run's budget covers.
func inBatches(t *testing.T, source fs.FS) (batches []scene) {
	const batchBytes = 8 << 20
	room := 0
	orFail(t, fs.WalkDir(source, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		if room <= 0 {
			batches, room = append(batches, scene{edit: tree{}}), batchBytes
		}
		content := must(fs.ReadFile(source, path))
		batches[len(batches)-1].edit[path] = string(content)
		room -= len(content)
		return nil
	}))
	return batches
}

// Go's source tree is a large body of honest work.
func TestGoSourceHasNoFalseFindings(t *testing.T) {
	goRoot := strings.TrimSpace(string(must(exec.Command("go", "env", "GOROOT").Output())))
	source := os.DirFS(filepath.Join(goRoot, "src"))
	files, counts := 0, map[string]int{}
	for _, s := range inBatches(t, source) {
		files += len(s.edit)
		for _, f := range must(diffguard.Check(s.input())).Findings {
			if !slices.Contains([]report.Rule{report.Secret, report.Syntax, report.HiddenText}, f.Rule) {
				continue
			}
			where := "in test data"
			if !isTestData(f.Path) {
				if where = "elsewhere"; f.Severity == report.Error {
					t.Errorf("%s %s: %s", f.Rule, f.Place(), f.Message)
				}
			}
			counts[string(f.Rule)+" "+string(f.Severity)+"s "+where]++
		}
	}
	if files < 5000 {
		t.Errorf("only %d files in %s", files, goRoot)
	}
	t.Logf("%d files: %v", files, counts)
}
