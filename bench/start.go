//go:build unix

package main

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/airlock/airlock/internal/testrig"
	"github.com/airlock/airlock/internal/testrig/gitrepo"
)

// bytesPerSecond is the speed that a download is taken to have: 100 Mbit/s.
const bytesPerSecond = 12_500_000

// timeStart times the actions' own script, as it installs each binary from a release on loopback.
func (b *bench) timeStart() {
	const name = "A job's start"
	if !b.only.MatchString(name) {
		return
	}
	fmt.Println("| " + name + " | Download, MB | Time | At 150 ms and 100 Mbit/s |\n|---|--:|--:|--:|")
	for _, program := range []string{"audit", "publish"} {
		binary, err := os.ReadFile(b.binary(program))
		b.Check(err)
		action, packed := b.actionPinning(program, binary), b.compressed(binary)
		near := b.timeInstall(action, program, packed, 0)
		// GitHub answers a download with a redirect, so there are two requests.
		far := b.timeInstall(action, program, packed, 2*latency+time.Duration(len(packed))*time.Second/bytesPerSecond)
		fmt.Printf("| `%s` | %.1f | %s | %s |\n", program, float64(len(packed))/1e6, near, far)
	}
	fmt.Println()
}

// compressed packs a binary as scripts/release.sh does.
func (b *bench) compressed(binary []byte) []byte {
	xz := exec.Command("xz", "-3")
	xz.Stdin = bytes.NewReader(binary)
	packed, err := xz.Output()
	b.Check(err)
	return packed
}

// actionPinning returns a copy of the project whose release is that one binary.
func (b *bench) actionPinning(program string, binary []byte) *gitrepo.Repo {
	action := gitrepo.At(b, b.TempDir())
	action.Git("clone", "-q", testrig.Root(), ".")
	sources, err := exec.Command("bash", "-c", `source "$0" && source_digest`, action.Path("scripts/lib.sh")).Output()
	b.Check(err)
	action.Write(gitrepo.Files{
		"release/manifest":      "version v0.0.0\nurl off\nsources " + strings.TrimSpace(string(sources)) + "\n",
		"release/checksums.txt": fmt.Sprintf("%x  %s-%s-%s\n", sha256.Sum256(binary), program, runtime.GOOS, runtime.GOARCH),
	})
	return action
}

func (b *bench) timeInstall(action *gitrepo.Repo, program string, packed []byte, wait time.Duration) *samples {
	downloads := make(chan struct{}, b.turns)
	release := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		time.Sleep(wait)
		downloads <- struct{}{}
		_, _ = w.Write(packed) // the script's checksum finds a short write
	}))
	defer release.Close()
	var s samples
	for range b.turns {
		// With no proxy, a fall back to a build fails, and reaches no host.
		env := []string{"AIRLOCK_RELEASE_URL=" + release.URL, "GOPROXY=off"}
		b.measure(&s, 0, action.Dir, env, "bash", action.Path("scripts/install.sh"), program, filepath.Join(b.TempDir(), "bin"))
	}
	if len(downloads) != b.turns {
		b.Fatalf("%d of %d starts downloaded %s", len(downloads), b.turns, program)
	}
	return &s
}
