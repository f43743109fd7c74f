package scaffold

import (
	"os"
	"path/filepath"
	"runtime/debug"
	"testing"
)

func TestADownloadedModuleKnowsItsCommit(t *testing.T) {
	build := &debug.BuildInfo{Main: debug.Module{Path: "github.com/Acme/gate", Version: "v0.1.0"}}
	for info, want := range map[string]string{
		`{"Version":"v0.1.0","Origin":{"VCS":"git","Hash":"` + fork.Commit + `"}}`: fork.Commit,
		`{"Version":"v0.1.0"}`:       Placeholder,
		`{"Origin":{"Hash":"main"}}`: Placeholder,
		`{`:                          Placeholder,
	} {
		cache := filepath.ToSlash(t.TempDir())
		versions := cache + "/cache/download/github.com/!acme/gate/@v"
		if err := os.MkdirAll(versions, 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(versions+"/v0.1.0.info", []byte(info), 0o644); err != nil {
			t.Fatal(err)
		}
		if got := BuiltAction(build, cache+"/github.com/!acme/gate@v0.1.0/cmd/audit/init.go"); got != (Action{"Acme/gate", want}) {
			t.Errorf("%s: %v", info, got)
		}
	}
}
