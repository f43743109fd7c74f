//go:build unix

package main

import (
	"bytes"
	"crypto/sha1"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/airlock/airlock/internal/testrig"
	"github.com/airlock/airlock/internal/testrig/gitrepo"
)

const measureMode = "measure"

// samples is one command's cost over its turns.
type samples struct {
	times []time.Duration
	peak  int64
}

func (s *samples) add(start time.Time) { s.times = append(s.times, time.Since(start)) }

func (s *samples) median() time.Duration {
	return slices.Sorted(slices.Values(s.times))[len(s.times)/2]
}

func (s *samples) String() string { return fmt.Sprintf("%.0f", s.median().Seconds()*1000) }

func (s *samples) memory() string { return fmt.Sprint(s.peak >> 20) }

func ratio(slow, fast time.Duration) string {
	return fmt.Sprintf("%.1f×", float64(slow)/float64(fast))
}

// measure runs a command that must exit with status. It does so through a
// fresh copy of this program, because a child's peak memory starts from its parent's.
func (b *bench) measure(into *samples, status int, dir string, env []string, argv ...string) {
	self, err := os.Executable()
	b.Check(err)
	var output bytes.Buffer
	cmd := exec.Command(self, append([]string{measureMode}, argv...)...)
	cmd.Dir, cmd.Env, cmd.Stderr = dir, append(gitrepo.Env(), env...), &output
	figures, _ := cmd.Output()
	if got := cmd.ProcessState.ExitCode(); got != status {
		b.Fatalf("%v exited with %d, not %d:\n%.2000s", argv, got, status, &output)
	}
	var took time.Duration
	var peak int64
	_, err = fmt.Sscan(string(figures), &took, &peak)
	b.Check(err)
	into.times, into.peak = append(into.times, took), max(into.peak, peak)
}

func measureChild(argv []string) int {
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Stdout, cmd.Stderr = os.Stderr, os.Stderr
	start := time.Now()
	if err := cmd.Run(); cmd.ProcessState == nil {
		fmt.Fprintln(os.Stderr, err)
		return 127
	}
	fmt.Println(int64(time.Since(start)), testrig.PeakMemory(cmd.ProcessState))
	return cmd.ProcessState.ExitCode()
}

// hashTree is the floor for audit: it only hashes every file, on all cores.
func (b *bench) hashTree(into *samples, dir string) {
	start := time.Now()
	paths := make(chan string, 1024)
	var workers sync.WaitGroup
	for range runtime.GOMAXPROCS(0) {
		workers.Go(func() {
			buffer := make([]byte, 128<<10)
			for path := range paths {
				file, err := os.Open(path)
				b.Check(err)
				sum := sha1.New()
				_, err = io.CopyBuffer(sum, struct{ io.Reader }{file}, buffer)
				b.Check(err)
				sum.Sum(buffer[:0])
				file.Close()
			}
		})
	}
	b.Check(filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.Name() == ".git":
			return fs.SkipDir
		case entry.Type().IsRegular():
			paths <- path
		}
		return nil
	}))
	close(paths)
	workers.Wait()
	into.add(start)
}
