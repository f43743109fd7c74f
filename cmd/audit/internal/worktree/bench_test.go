package worktree

import (
	"crypto/sha1"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/airlock/airlock/internal/change"
)

func generatedPath(i int) string { return fmt.Sprintf("pkg%d/part%d/file%d.go", i/1000, i/25, i) }

// generatedRepo has files of about 3 KB, in one pack.
func generatedRepo(b *testing.B, count int) *repo {
	r := newRepo(b, files{".gitignore": "*.log\n", ".gitattributes": "* text=auto\n"})
	random := rand.New(rand.NewPCG(1, 2))
	var script strings.Builder
	script.WriteString("commit refs/heads/main\ncommitter T <t@example.invalid> 0 +0000\ndata 0\nfrom refs/heads/main^0\n")
	for i := range count {
		var text []byte
		for range 20 + random.IntN(160) {
			text = fmt.Appendf(text, "\tvalue%d := compute(%d, input)\n", random.IntN(100), random.IntN(10000))
		}
		fmt.Fprintf(&script, "M 644 inline %s\ndata %d\n%s\n", generatedPath(i), len(text), text)
	}
	r.Pipe(script.String(), "-c", "core.compression=1", "fast-import", "--quiet")
	r.Git("reset", "-q", "--hard")
	r.base = r.Head()
	return r
}

// hashOnly is the floor: a parallel walk that hashes every file, and does nothing else.
func hashOnly(b *testing.B, root string) {
	var all sync.WaitGroup
	buffers := make(chan []byte, runtime.GOMAXPROCS(0))
	for range cap(buffers) {
		buffers <- make([]byte, 64<<10)
	}
	var walk func(dir string)
	walk = func(dir string) {
		buffer, sum := <-buffers, sha1.New()
		defer func() { buffers <- buffer }()
		entries, err := os.ReadDir(dir)
		for _, entry := range entries {
			path := filepath.Join(dir, entry.Name())
			if entry.IsDir() && entry.Name() != ".git" {
				all.Go(func() { walk(path) })
			} else if entry.Type().IsRegular() && err == nil {
				var f *os.File
				if f, err = os.Open(path); err == nil {
					sum.Reset()
					_, err = io.CopyBuffer(sum, struct{ io.Reader }{f}, buffer)
					sum.Sum(buffer[:0])
					f.Close()
				}
			}
		}
		if err != nil {
			b.Error(err)
		}
	}
	walk(root)
	all.Wait()
}

// BenchmarkScan times a scan and the loading of its change, beside the floor.
func BenchmarkScan(b *testing.B) {
	for _, count := range []int{5_000, 100_000} {
		b.Run(fmt.Sprint("files=", count), func(b *testing.B) {
			r := generatedRepo(b, count)
			b.Run("hash-only", func(b *testing.B) {
				for b.Loop() {
					hashOnly(b, r.Dir)
				}
			})
			for _, changed := range []int{3, 100, count / 10} {
				for i := range changed {
					r.Write(files{generatedPath(i * (count / changed)): fmt.Sprintln("edit", i)})
				}
				b.Run(fmt.Sprint("changed=", changed), func(b *testing.B) {
					b.ReportAllocs()
					for b.Loop() {
						c, err := Open(r.Dir)
						r.must(err)
						scan, err := c.Scan(b.Context(), plumbing.NewHash(r.base), Options{})
						r.must(err)
						_, err = change.Load(scan.New.Over(c), plumbing.NewHash(r.base), scan.Tree)
						r.must(err)
						r.must(c.Close())
					}
				})
				r.Git("checkout", "-q", ".")
			}
		})
	}
}
