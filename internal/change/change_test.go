package change

import (
	"compress/zlib"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
	"pgregory.net/rapid"

	"github.com/airlock/airlock/internal/testrig/gitrepo"
	"github.com/airlock/airlock/internal/testrig/seeded"
)

// treeOf stores files, keeping the first of two that clash as file and folder.
func treeOf(objects Objects, files map[string]string) plumbing.Hash {
	folders := map[string]map[string]string{}
	var entries []Entry
	for path, content := range files {
		name, rest, nested := strings.Cut(path, "/")
		if _, clash := files[name]; !nested {
			entries = append(entries, Entry{name, filemode.Regular, objects.Add(plumbing.BlobObject, []byte(content))})
		} else if !clash {
			if folders[name] == nil {
				folders[name] = map[string]string{}
			}
			folders[name][rest] = content
		}
	}
	for name, inside := range folders {
		entries = append(entries, Entry{name, filemode.Dir, treeOf(objects, inside)})
	}
	slices.SortFunc(entries, CompareEntries)
	return objects.Add(plumbing.TreeObject, EncodeTree(entries))
}

func commitOf(objects Objects, tree plumbing.Hash) plumbing.Hash {
	return objects.Add(plumbing.CommitObject, fmt.Appendf(nil, "tree %s\nauthor A <a@b> 0 +0000\ncommitter A <a@b> 0 +0000\n\n.\n", tree))
}

func TestLoadAndPackAgreeWithGit(t *testing.T) {
	repo := gitrepo.New(t, t.TempDir(), nil)
	// Names on both sides of "/" in byte order, where git's order of trees is unusual.
	name := rapid.SampledFrom([]string{"a", "a.b", "a0", "a-", "b"})
	path := rapid.Map(rapid.SliceOfN(name, 1, 3), func(names []string) string { return strings.Join(names, "/") })
	files := rapid.MapOfN(path, rapid.SampledFrom([]string{"", "x", strings.Repeat("y", 3000)}), 0, 12)
	seeded.Check(t, func(t *rapid.T) {
		objects := Objects{}
		base, tree := commitOf(objects, treeOf(objects, files.Draw(t, "base"))), treeOf(objects, files.Draw(t, "new"))
		c, err := Load(objects, base, tree)
		if err != nil {
			t.Fatal(err)
		}
		var got []string
		for _, f := range c.Files {
			got = append(got, f.Path+"\t"+strings.ToUpper(string(f.Status()[:1])))
		}

		git := gitrepo.At(t, repo.Dir)
		var pack strings.Builder
		if err := objects.WritePack(&pack, zlib.BestSpeed); err != nil {
			t.Fatal(err)
		}
		git.Pipe(pack.String(), "unpack-objects", "--strict")
		var want []string
		for line := range strings.Lines(git.Git("diff-tree", "-r", "--name-status", base.String(), tree.String())) {
			fields := strings.Fields(line)
			want = append(want, fields[1]+"\t"+fields[0])
		}
		if slices.Sort(want); !slices.Equal(got, want) {
			t.Fatalf("got %q, want %q", got, want)
		}
		if again, err := Load(c.Base.Used(), base, tree); err != nil || again.Fingerprint() != c.Fingerprint() {
			t.Fatalf("the objects that were read do not give the change again: %v", err)
		}
	})
}

func TestOldRepositoriesOddModesAreNoChange(t *testing.T) {
	objects := Objects{}
	blob := objects.Add(plumbing.BlobObject, nil)
	base := commitOf(objects, objects.Add(plumbing.TreeObject, append([]byte("100664 a\x00"), blob[:]...)))
	c, err := Load(objects, base, treeOf(objects, map[string]string{"a": "", "b": "new"}))
	if err != nil || len(c.Files) != 1 || c.Files[0].Path != "b" {
		t.Fatalf("got %+v, %v", c, err)
	}
}

func TestHardLimits(t *testing.T) {
	many, repeated := map[string]string{}, map[string]string{}
	for i := range MaxFiles + 1 {
		many[fmt.Sprint(i)] = ""
	}
	for i := range MaxTotalBytes>>20 + 1 {
		repeated[fmt.Sprint(i)] = "large"
	}
	deep := map[string]string{}
	for i := range MaxObjects / 200 {
		deep[fmt.Sprint(i, strings.Repeat("/d", 200), "/f")] = fmt.Sprint(i)
	}
	for name, files := range map[string]map[string]string{
		"objects": deep,
		"files":   many,
		"bytes":   repeated,
		"depth":   {strings.Repeat("d/", MaxDepth+1) + "f": ""},
		"path":    {strings.Repeat("n", MaxPathBytes+1): ""},
	} {
		objects := Objects{}
		base, tree := commitOf(objects, treeOf(objects, nil)), treeOf(objects, files)
		objects[objects.Add(plumbing.BlobObject, []byte("large"))] = Object{plumbing.BlobObject, make([]byte, 1<<20)}
		if _, err := Load(objects, base, tree); !errors.Is(err, ErrTooLarge) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func FuzzParseTree(f *testing.F) {
	f.Add(EncodeTree([]Entry{{"a", filemode.Regular, plumbing.Hash{1}}, {"b", filemode.Dir, plumbing.Hash{2}}}))
	f.Fuzz(func(t *testing.T, data []byte) {
		entries, err := ParseTree(data)
		if err != nil {
			return
		}
		if again, err := ParseTree(EncodeTree(entries)); err != nil || !slices.Equal(entries, again) {
			t.Fatalf("%v became %v, %v", entries, again, err)
		}
	})
}
