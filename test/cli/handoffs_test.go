//go:build unix

package cli_test

import (
	"bytes"
	"compress/zlib"
	"crypto/sha1"
	"encoding/binary"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/airlock/airlock/internal/bundle"
	"github.com/airlock/airlock/internal/change"
	"github.com/airlock/airlock/internal/handoff"
	"github.com/airlock/airlock/internal/policy"
	"github.com/airlock/airlock/internal/report"
	"github.com/airlock/airlock/internal/testrig/gitrepo"
)

// forgery is an honest handoff, taken apart so that a test can put it together wrongly.
type forgery struct {
	*world
	honest  *change.Change
	objects change.Objects
	tree    plumbing.Hash
	parents []string
	author  string
	refs    string
}

func newForgery(t *testing.T) *forgery {
	w := newWorld(t, docsPolicy, gitrepo.Files{".gitattributes": "*.bin filter=lfs\n"}).edit()
	w.accept()
	h, err := handoff.Read(w.handoff, plumbing.NewHash(w.base))
	must(t, err)
	_, err = h.Change.Base.ReadFile(".gitattributes")
	must(t, err)
	return &forgery{world: w, honest: h.Change, objects: h.Change.Base.Used(), tree: h.Change.Tree, parents: []string{w.base}, author: "A <a@b>"}
}

func (f *forgery) commit(parents ...string) plumbing.Hash {
	text := strings.Join(append([]string{"tree " + f.tree.String()}, parents...), "\nparent ") + "\n"
	return f.objects.Add(plumbing.CommitObject, fmt.Appendf(nil, "%sauthor %s 0 +0000\ncommitter %[2]s 0 +0000\n\nx\n\nSigned-off-by: %[2]s\n", text, f.author))
}

func (f *forgery) header() string {
	return fmt.Sprintf("# v2 git bundle\n-%s\n%s %s\n%s\n", f.base, f.commit(f.parents...), bundle.Ref, f.refs)
}

func (f *forgery) save() {
	file := bytes.NewBufferString(f.header())
	must(f.t, f.objects.WritePack(file, zlib.BestSpeed))
	write(f.t, f.handoffFile(handoff.BundleFile), file.String())
	replaceIn(f.t, f.handoffFile(handoff.ManifestFile), f.honest.Tree.String(), f.tree.String())
}

func entry(mode, name string, id plumbing.Hash) string {
	return mode + " " + name + "\x00" + string(id[:])
}

func (f *forgery) file(mode, name string) string {
	return entry(mode, name, f.objects.Add(plumbing.BlobObject, []byte("x\n")))
}

func (f *forgery) folder(name string, entries ...string) string {
	return entry("40000", name, f.objects.Add(plumbing.TreeObject, []byte(strings.Join(entries, ""))))
}

// docs replaces the allowed folder's entries.
func (f *forgery) docs(entries ...string) {
	root, err := f.honest.Base.Dir("")
	must(f.t, err)
	root = slices.Clone(root)
	at := slices.IndexFunc(root, func(e change.Entry) bool { return e.Name == "docs" })
	root[at].ID = f.objects.Add(plumbing.TreeObject, []byte(strings.Join(entries, "")))
	f.tree = f.objects.Add(plumbing.TreeObject, change.EncodeTree(root))
}

func (f *forgery) drop(revision string) {
	id := plumbing.NewHash(f.Git("rev-parse", revision))
	if _, ok := f.objects[id]; !ok {
		f.t.Fatalf("%s is not in the bundle", revision)
	}
	delete(f.objects, id)
}

type refusal[T any] struct {
	rule   report.Rule
	phrase string
	spoil  func(T)
}

func TestForgedBundlesAreRefused(t *testing.T) {
	t.Parallel()
	const plain = "100644"
	for name, c := range map[string]refusal[*forgery]{
		"two commits":     {report.Handoff, "only parent", func(f *forgery) { f.parents = []string{f.commit(f.base).String()} }},
		"a merge":         {report.Handoff, "only parent", func(f *forgery) { f.parents = []string{f.base, f.commit().String()} }},
		"no parent":       {report.Handoff, "only parent", func(f *forgery) { f.parents = nil }},
		"extra ref":       {report.Handoff, "one ref", func(f *forgery) { f.refs = f.base + " refs/heads/main\n" }},
		"no change":       {report.Handoff, "changes no file", func(f *forgery) { f.tree = f.honest.Base.Tree }},
		".git":            {report.PathName, "docs/.git/config", func(f *forgery) { f.docs(f.folder(".git", f.file(plain, "config"))) }},
		"dot dot":         {report.PathName, "docs/../a", func(f *forgery) { f.docs(f.folder("..", f.file(plain, "a"))) }},
		"dot":             {report.PathName, "docs/.", func(f *forgery) { f.docs(f.file(plain, ".")) }},
		"a slash":         {report.Handoff, "bad entry", func(f *forgery) { f.docs(f.file(plain, "a/b")) }},
		"duplicate":       {report.Handoff, "twice", func(f *forgery) { f.docs(f.file(plain, "a"), f.file(plain, "a")) }},
		"file and folder": {report.Handoff, "twice", func(f *forgery) { f.docs(f.file(plain, "a"), f.file(plain, "a.b"), f.folder("a", f.file(plain, "b"))) }},
		"unsorted":        {report.Handoff, "not sorted", func(f *forgery) { f.docs(f.file(plain, "b"), f.file(plain, "a")) }},
		"odd mode":        {report.Handoff, "odd file mode", func(f *forgery) { f.docs(f.file("100666", "a")) }},
		"padded mode":     {report.Handoff, "odd file mode", func(f *forgery) { f.docs("0" + f.folder("a", f.file(plain, "b"))) }},
		"device mode":     {report.Handoff, "bad entry", func(f *forgery) { f.docs(f.file("20644", "a")) }},
		"empty subtree":   {report.Handoff, "is empty", func(f *forgery) { f.docs(f.folder("a")) }},
		"null ID":         {report.Handoff, "null ID", func(f *forgery) { f.docs(entry("40000", "a", plumbing.ZeroHash)) }},
		"tree as a file":  {report.Handoff, "not a blob", func(f *forgery) { f.docs(entry(plain, "a", f.honest.Base.Tree)) }},
		"gitlink":         {report.Submodule, "docs/a", func(f *forgery) { f.docs(entry("160000", "a", plumbing.Hash{1})) }},

		"no changed blob": {report.Handoff, "missing object", func(f *forgery) { f.drop(f.WriteTree() + ":docs/a.md") }},
		"no changed tree": {report.Handoff, "missing object", func(f *forgery) { f.drop(f.WriteTree() + ":docs") }},
		"no base commit":  {report.Handoff, "missing object", func(f *forgery) { f.drop("HEAD") }},
		"no base tree":    {report.Handoff, "missing object", func(f *forgery) { f.drop("HEAD:docs") }},
		"no base blob":    {report.Handoff, "missing object", func(f *forgery) { f.drop("HEAD:docs/a.md") }},
		"no attributes":   {report.Handoff, "missing object", func(f *forgery) { f.drop("HEAD:.gitattributes") }},

		"exponential tree": {report.TooLarge, "hard limit", func(f *forgery) {
			entries := []string{f.file(plain, "a")}
			for range 60 {
				entries = []string{f.folder("a", entries...), f.folder("b", entries...)}
			}
			f.docs(entries...)
		}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := newForgery(t)
			c.spoil(f)
			f.save()
			f.wantRefused(c.rule, c.phrase)
		})
	}
}

func TestForgedMetadataNeverReachesTheForge(t *testing.T) {
	t.Parallel()
	f := newForgery(t)
	f.author = "Forged <forged@example.invalid>"
	extra := f.objects.Add(plumbing.BlobObject, []byte("smuggled"))
	f.save()
	write(t, f.handoffFile(handoff.BodyFile), "Hello @octocat, this fixes #1.\n<!-- hidden")
	f.publish().Want(0)
	wantNotIn(t, f.forge.Bare.Git("cat-file", "--batch-all-objects", "--batch"), "Forged", extra.String())
	wantIn(t, f.forge.Pulls()[0].Body, "`@octocat`")
	wantNotIn(t, f.forge.Pulls()[0].Body, " fixes #1")
}

// bomb is a pack of count blobs that each state one size and inflate to another.
func bomb(count int, stated, actual int64) string {
	var deflated bytes.Buffer
	compressor, _ := zlib.NewWriterLevel(&deflated, zlib.BestSpeed)
	_, _ = io.Copy(compressor, io.LimitReader(zeros{}, actual))
	compressor.Close()
	object := append(binary.AppendUvarint([]byte{0x80 | byte(plumbing.BlobObject)<<4}, uint64(stated>>4)), deflated.Bytes()...)
	pack := append(binary.BigEndian.AppendUint32([]byte("PACK\x00\x00\x00\x02"), uint32(count)), bytes.Repeat(object, count)...)
	checksum := sha1.Sum(pack)
	return string(pack) + string(checksum[:])
}

type zeros struct{}

func (zeros) Read(p []byte) (int, error) { clear(p); return len(p), nil }

func TestAPackThatInflatesToGigabytesIsRefusedInLittleMemory(t *testing.T) {
	t.Parallel()
	f := newForgery(t)
	for phrase, pack := range map[string]string{
		"would inflate": bomb(64, change.MaxFileBytes, change.MaxFileBytes),
		"MiB a file":    bomb(1, 8<<30, 16),
		"longer than":   bomb(64, 16, change.MaxFileBytes),
		"shorter than":  bomb(1, 32, 16),
	} {
		write(t, f.handoffFile(handoff.BundleFile), f.header()+pack)
		wantSmallMemory(t, f.publish().Want(1, phrase))
	}
	f.wantNoWrites()
}

func TestSpoiledHandoffFilesAreRefused(t *testing.T) {
	t.Parallel()
	manifest := func(old, replacement string) func(*world) {
		return func(w *world) { replaceIn(w.t, w.handoffFile(handoff.ManifestFile), old, replacement) }
	}
	pack := func(edit func([]byte) []byte) func(*world) {
		return func(w *world) {
			file := w.handoffFile(handoff.BundleFile)
			write(w.t, file, string(edit([]byte(read(w.t, file)))))
		}
	}
	cases := map[string]refusal[*world]{
		"unknown format": {report.Handoff, "format 3", manifest(`"format": 2`, `"format": 3, "later": 1`)},
		"unknown key":    {report.Handoff, `"branch"`, manifest("{", `{"branch": "main",`)},
		"duplicate key":  {report.Handoff, "duplicate", manifest("{", `{"format": 2,`)},
		"another tree":   {report.Handoff, "base and tree", manifest(`"tree": "`, `"tree": "0`)},
		"failed agent":   {report.Unfinished, "failure", manifest(`"success"`, `"failure"`)},
		"forbidden post": {report.Proposal, "comment", manifest("{", `{"proposals": "{\"type\": \"add_comment\", \"body\": \"x\"}",`)},
		"truncated":      {report.Handoff, "its pack", pack(func(data []byte) []byte { return data[:len(data)-30] })},
		"flipped bit":    {report.Handoff, "its pack", pack(func(data []byte) []byte { data[len(data)-40] ^= 4; return data })},
		"edited ledger": {report.Handoff, "event 1 was edited", func(w *world) {
			replaceIn(w.t, w.handoffFile(handoff.LedgerFile), "success", "other")
		}},
	}
	for _, name := range handoff.Files {
		swap := func(create func(w *world, file, moved string) error) func(*world) {
			return func(w *world) {
				moved := w.scratch("")
				must(w.t, os.Rename(w.handoffFile(name), moved))
				must(w.t, create(w, w.handoffFile(name), moved))
			}
		}
		maps.Copy(cases, map[string]refusal[*world]{
			"link as " + name: {report.Handoff, "not a regular file", swap(func(_ *world, file, moved string) error { return os.Symlink(moved, file) })},
			"FIFO as " + name: {report.Handoff, "not a regular file", swap(func(_ *world, file, _ string) error { return syscall.Mkfifo(file, 0o644) })},
		})
		if name != handoff.ManifestFile {
			cases["no "+name] = refusal[*world]{report.Handoff, "is missing", func(w *world) { must(w.t, os.Remove(w.handoffFile(name))) }}
		}
	}
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t, docsPolicy).edit()
			w.accept()
			c.spoil(w)
			w.wantRefused(c.rule, c.phrase)
		})
	}
}

func TestTheDigestBindsPolicyBaseTreeTextAndProposals(t *testing.T) {
	t.Parallel()
	w := newWorld(t, docsPolicy).edit()
	first := w.accept()
	for _, args := range [][]string{
		{"--title", "Other"}, {"--body-file", w.scratch("Other")}, {"--result", w.scratch("{}")},
		{"--proposals", w.scratch(`{"type": "noop", "message": "x"}`)}, {"--policy-file", w.scratch(docsPolicy + "# other")},
	} {
		w.accept(args...)
		w.wantRefused(report.Handoff, "digest", "--digest", first)
	}
	w.Write(gitrepo.Files{"docs/a.md": "other\n"})
	w.accept()
	w.wantRefused(report.Handoff, "digest", "--digest", first)
}

func TestAHandoffMadeUnderALaxerPolicyIsJudgedByTheRealOne(t *testing.T) {
	t.Parallel()
	w := newWorld(t, docsPolicy+"validators: {name: check, run: 'true'}")
	lax := w.scratch("allow: [{path: '**', permit: [protected, binary]}]")
	w.edit().accept("--policy-file", lax)
	w.wantRefused(report.Validator, `"check"`)
	w.Write(gitrepo.Files{"src/main.c": "changed\n", "docs/a.png": "\x00", policy.DefaultPath: "allow: ['**']\n"})
	w.accept("--policy-file", lax)
	w.wantRefused(report.NotAllowed, "src/main.c")
	w.wantRefused(report.Binary, "docs/a.png")
	w.wantRefused(report.PolicyFile, policy.DefaultPath)
}

func TestAHarmlessPolicyEditBetweenTheJobsLosesNoWork(t *testing.T) {
	t.Parallel()
	w := newWorld(t, docsPolicy).edit()
	w.accept()
	w.land(gitrepo.Files{policy.DefaultPath: docsPolicy + "# A comment.\n"})
	w.publish().Want(0, "another policy", "created")
}

func TestOnlyTheWorkflowsBaseWillDo(t *testing.T) {
	t.Parallel()
	w := newWorld(t, docsPolicy).edit()
	w.accept()
	w.land(gitrepo.Files{"src/main.c": "newer\n"})
	w.wantRefused(report.Base, "sits on "+w.base, "--base", w.forge.Branches()["main"])

	// A commit that the forge knows but the target lacks, like a fork's; then one that it does not know.
	for _, push := range []bool{true, false} {
		w.Write(gitrepo.Files{"src/main.c": fmt.Sprintln("unjudged", push)})
		w.Git("commit", "-qm", "Unjudged", "src/main.c")
		if push {
			w.Git("push", "-q", w.forge.CloneURL(), "HEAD:refs/heads/fork")
		}
		w.accept()
		w.wantRefused(report.Base, "sits on "+w.Head())
		w.wantRefused(report.Base, "not in the history of main", "--base", w.Head())
	}
}
