package gitdir

import (
	"bytes"
	"compress/zlib"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/airlock/airlock/internal/change"
	"github.com/airlock/airlock/internal/testrig/gitrepo"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t testing.TB, dir string) *Repo {
	t.Helper()
	r, err := Open(dir)
	must(t, err)
	t.Cleanup(func() { must(t, r.Close()) })
	return r
}

func readFile(t testing.TB, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	must(t, err)
	return data
}

// history makes commits that each grow one file, so that packing them gives chains of deltas.
func history(t testing.TB, commits int, options ...string) *gitrepo.Repo {
	repo := gitrepo.At(t, t.TempDir())
	repo.Git(append([]string{"init", "-q", "-b", "main"}, options...)...)
	var script, text strings.Builder
	for i := range commits {
		fmt.Fprintf(&text, "line %d of a file that grows and grows\n", i)
		fmt.Fprintf(&script, "commit refs/heads/main\ncommitter T <t@example.invalid> %d +0000\ndata 0\nM 644 inline dir/file\ndata %d\n%s\n", i, text.Len(), &text)
	}
	repo.Pipe(script.String(), "fast-import", "--quiet")
	return repo
}

func wantAllObjects(t *testing.T, repo *gitrepo.Repo) {
	t.Helper()
	r := open(t, repo.Dir)
	for line := range strings.SplitSeq(repo.Git("cat-file", "--batch-all-objects", "--batch-check"), "\n") {
		id := plumbing.NewHash(line[:40])
		object, err := r.Object(id)
		must(t, err)
		size, err := r.Size(id)
		must(t, err)
		if got := fmt.Sprint(plumbing.ComputeHash(object.Type, object.Data), " ", object.Type, " ", size); got != line {
			t.Fatalf("read %s, want %s", got, line)
		}
		id[19]++
		if _, err := r.Object(id); !errors.Is(err, change.ErrMissing) {
			t.Fatalf("an absent object gave %v", err)
		}
	}
}

func TestEveryObjectInEveryStorage(t *testing.T) {
	t.Parallel()
	wantAllObjects(t, history(t, 10)) // few objects are left loose
	repo := history(t, 120)
	wantAllObjects(t, repo)
	repo.Git("-c", "repack.useDeltaBaseOffset=false", "repack", "-adfq", "--depth=4095")
	wantAllObjects(t, repo)

	// Offsets past 100 go into the table that is meant for packs over 2 GiB.
	pack := listFiles(repo.Path(".git/objects/pack"), "", ".pack")[0]
	must(t, os.Remove(strings.TrimSuffix(pack, "pack")+"idx"))
	repo.Git("index-pack", "--index-version=2,100", pack)
	wantAllObjects(t, repo)

	middle, last := history(t, 1), history(t, 2)
	middle.Write(gitrepo.Files{".git/objects/info/alternates": "# a comment\n" + strconv.Quote(repo.Path(".git/objects")) + "\n"})
	relative, err := filepath.Rel(last.Path(".git/objects"), middle.Path(".git/objects"))
	must(t, err)
	last.Write(gitrepo.Files{".git/objects/info/alternates": relative + "\n.\n"})
	wantAllObjects(t, last)
}

// IDs that are not spread evenly take the search through all its steps.
func TestSeekInACrowdedIndex(t *testing.T) {
	const count = 1000
	nth := func(i int) plumbing.Hash { return plumbing.Hash{0, 0x80, 0, byte(i >> 8), byte(i)} }
	data := append([]byte(indexSignature), bytes.Repeat([]byte{0, 0, count >> 8, count & 0xff}, 256)...)
	for i := range count {
		id := nth(2 * i)
		data = append(data, id[:]...)
	}
	path := filepath.Join(t.TempDir(), "crowded.idx")
	must(t, os.WriteFile(path, data, 0o644))
	index, err := openPackIndex(path)
	must(t, err)
	defer index.file.Close()
	for i := range 2*count - 1 {
		if position, found, err := index.seek(nth(i)); err != nil || position != int64(i+1)/2 || found != nth(i+i%2) {
			t.Fatalf("seeking %d gave %d, %s, %v", i, position, found, err)
		}
	}
}

func deflate(text string) string {
	var out bytes.Buffer
	w := zlib.NewWriter(&out)
	_, _ = w.Write([]byte(text))
	_ = w.Close()
	return out.String()
}

func TestBadLooseObjects(t *testing.T) {
	t.Parallel()
	repo := history(t, 1)
	id := plumbing.ComputeHash(plumbing.BlobObject, []byte("right"))
	for content, want := range map[string]error{
		deflate("blob 5\x00right"):           nil,
		deflate("blob 5\x00wrong"):           ErrCorrupt,
		deflate("tree 5\x00right"):           ErrCorrupt,
		deflate("blob 9\x00right"):           ErrCorrupt,
		deflate("blob 99999999999\x00right"): change.ErrTooLarge,
		deflate(strings.Repeat("blob", 99)):  ErrCorrupt,
		"not deflated":                       ErrCorrupt,
		"":                                   ErrCorrupt,
	} {
		repo.Write(gitrepo.Files{".git/objects/" + id.String()[:2] + "/" + id.String()[2:]: content})
		if _, err := open(t, repo.Dir).Object(id); !errors.Is(err, want) {
			t.Errorf("%q gave %v, want %v", content, err, want)
		}
	}
}

// packOf opens a pack with one entry, which its index lists under id.
func packOf(t testing.TB, dir string, id plumbing.Hash, entry string) *Repo {
	counts := strings.Repeat("\x00\x00\x00\x00", int(id[0])) + strings.Repeat("\x00\x00\x00\x01", 256-int(id[0]))
	gitrepo.At(t, dir).Write(gitrepo.Files{
		".git/HEAD":                "ref: refs/heads/main\n",
		".git/objects/pack/p.pack": "PACK\x00\x00\x00\x02\x00\x00\x00\x01" + entry,
		".git/objects/pack/p.idx":  indexSignature + counts + string(id[:]) + "crc.\x00\x00\x00\x0c",
	})
	return open(t, dir)
}

func packEntries(id plumbing.Hash) map[string]error {
	return map[string]error{
		"\x35" + deflate("right"):                                      nil,
		"\x35" + deflate("wrong"):                                      ErrCorrupt,
		"\x55" + deflate("right"):                                      ErrCorrupt,
		"\xbf\xff\xff\xff\x7f" + deflate("right"):                      change.ErrTooLarge,
		strings.Repeat("\xff", 40):                                     ErrCorrupt,
		"\x64\x00" + deflate("\x05\x05\x90\x05"):                       ErrCorrupt, // a delta on itself, by offset
		"\x74" + string(id[:]) + deflate("\x05\x05\x90\x05"):           ErrCorrupt, // and by ID
		"\x64\x7f" + deflate("\x05\x05\x90\x05"):                       ErrCorrupt, // a base before the file's start
		"\x66\x00" + deflate("\x05\xff\xff\xff\xff\x7f"):               change.ErrTooLarge,
		"\x74" + strings.Repeat("x", 20) + deflate("\x05\x05\x90\x05"): ErrCorrupt,
	}
}

func TestBadPackEntries(t *testing.T) {
	t.Parallel()
	id := plumbing.ComputeHash(plumbing.BlobObject, []byte("right"))
	for entry, want := range packEntries(id) {
		if _, err := packOf(t, t.TempDir(), id, entry).Object(id); !errors.Is(err, want) {
			t.Errorf("%q gave %v, want %v", entry, err, want)
		}
	}
}

func FuzzPackEntry(f *testing.F) {
	id := plumbing.ComputeHash(plumbing.BlobObject, []byte("right"))
	for entry := range packEntries(id) {
		f.Add(entry)
	}
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, entry string) {
		r := packOf(t, dir, id, entry)
		_, _ = r.Size(id)
		if object, err := r.Object(id); err == nil && string(object.Data) != "right" {
			t.Fatalf("read %q", object.Data)
		}
	})
}

func FuzzPackIndex(f *testing.F) {
	repo := history(f, 4)
	repo.Git("repack", "-adq")
	path := listFiles(repo.Path(".git/objects/pack"), "", ".idx")[0]
	id := plumbing.NewHash(repo.Git("rev-parse", "HEAD~3:dir/file"))
	f.Add(readFile(f, path))
	f.Fuzz(func(t *testing.T, index []byte) {
		must(t, os.Remove(path))
		must(t, os.WriteFile(path, index, 0o644))
		r := open(t, repo.Dir)
		_, _ = r.Resolve(id.String()[:4])
		if object, err := r.Object(id); err == nil && plumbing.ComputeHash(object.Type, object.Data) != id {
			t.Fatalf("read %q", object.Data)
		}
	})
}

func FuzzIndex(f *testing.F) {
	repo := gitrepo.New(f, f.TempDir(), gitrepo.Files{"a": "a", "dir/b": "b"})
	f.Add(readFile(f, repo.Path(".git/index")))
	repo.Git("update-index", "--index-version=4")
	f.Add(readFile(f, repo.Path(".git/index")))
	f.Fuzz(func(t *testing.T, index []byte) {
		stamps := map[Stamp]bool{}
		readStamps(index, stamps)
		for stamp := range stamps {
			if !bytes.Contains(index, stamp.Blob[:]) {
				t.Fatalf("%s is not in the index", stamp.Blob)
			}
		}
	})
}
