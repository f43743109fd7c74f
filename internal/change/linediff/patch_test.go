package linediff_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"

	"github.com/airlock/airlock/internal/change"
	"github.com/airlock/airlock/internal/change/linediff"
	"github.com/airlock/airlock/internal/testrig/gitrepo"
)

func blob(mode filemode.FileMode, content string) change.Version {
	return change.Version{Mode: mode, ID: plumbing.ComputeHash(plumbing.BlobObject, []byte(content)), Data: []byte(content)}
}

func regular(content string) change.Version { return blob(filemode.Regular, content) }

func patchOf(t *testing.T, files ...*change.File) string {
	t.Helper()
	var patch bytes.Buffer
	if err := linediff.WritePatch(&patch, files); err != nil {
		t.Fatal(err)
	}
	return patch.String()
}

// Git builds the old side from one patch and the new from another, and checks the blobs by their IDs.
func TestGitAppliesPatches(t *testing.T) {
	random := rand.New(rand.NewPCG(6, 6))
	noise := make([]byte, 1000)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	files := []*change.File{
		{Path: "a b", Old: regular("1\n"), New: regular("1")},
		{Path: "é \"\\\t", Old: regular("1\r\n"), New: regular("2\r\n")},
		{Path: "empty", New: regular("")},
		{Path: "was empty", Old: regular("")},
		{Path: "mode", Old: regular("1\n"), New: blob(filemode.Executable, "1\n")},
		{Path: "mode and text", Old: blob(filemode.Executable, "1\n"), New: regular("2\n")},
		{Path: "link", Old: regular("1\n"), New: blob(filemode.Symlink, "target")},
		{Path: "binary", Old: regular("text\n"), New: regular("\x00" + string(noise))},
		{Path: "binary gone", Old: regular("\x00")},
		{Path: "folder", Old: regular("1\n")},
		{Path: "folder/file", New: regular("1\n")},
		{Path: "module", Old: blob(filemode.Submodule, "1"), New: blob(filemode.Submodule, "2")},
	}
	for i := range 200 {
		var before, after []string
		for range random.IntN(60) {
			line := strconv.Itoa(random.IntN(8))
			if random.IntN(12) > 0 {
				before = append(before, line)
			}
			if random.IntN(12) > 0 {
				after = append(after, line)
			}
		}
		ends := []string{"", "\n"}
		old, updated := strings.Join(before, "\n")+ends[i%2], strings.Join(after, "\n")+ends[i/2%2]
		if old != updated {
			files = append(files, &change.File{Path: fmt.Sprint("random/", i), Old: regular(old), New: regular(updated)})
		}
	}

	var start []*change.File
	want := map[string]bool{}
	for _, f := range files {
		if f.Old.Exists() {
			start = append(start, &change.File{Path: f.Path, New: f.Old})
		}
		if f.New.Exists() {
			want[fmt.Sprintf("%o %s 0\t%s", uint32(f.New.Mode), f.New.ID, f.Path)] = true
		}
	}
	repo := gitrepo.New(t, t.TempDir(), nil)
	repo.Pipe(patchOf(t, start...), "apply", "--cached")
	repo.Pipe(patchOf(t, files...), "apply", "--cached")
	for entry := range strings.SplitSeq(strings.TrimSuffix(repo.Git("ls-files", "-sz"), "\x00"), "\x00") {
		if !want[entry] {
			t.Errorf("git made %q", entry)
		}
		delete(want, entry)
	}
	if len(want) > 0 {
		t.Errorf("git did not make %v", want)
	}
}

func TestPatchReadsAsGits(t *testing.T) {
	var numbers strings.Builder
	for i := range 30 {
		fmt.Fprintln(&numbers, i)
	}
	before := numbers.String()
	after := strings.NewReplacer("\n2\n", "\ntwo\n", "\n9\n", "\n", "\n17\n", "\n17\nmore\n", "29\n", "29").Replace(before)
	repo := gitrepo.New(t, t.TempDir(), gitrepo.Files{"a b": before})
	repo.Write(gitrepo.Files{"a b": after})
	got := patchOf(t, &change.File{Path: "a b", Old: regular(before), New: regular(after)})
	if want := repo.Git("diff", "--full-index") + "\n"; got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestPatchReportsAFailedWrite(t *testing.T) {
	var closed *os.File
	if linediff.WritePatch(closed, []*change.File{{Path: "a", New: regular("1\n")}}) == nil {
		t.Error("no error")
	}
}
