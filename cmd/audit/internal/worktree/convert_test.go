package worktree

import (
	"crypto/sha256"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"
)

// contents are the line endings and bytes on which git's conversions turn.
var contents = []string{
	"", "a\nb\n", "a\r\nb\r\n", "a\r\nb\n", "a\rb\r\n", "a\r\r\nb", "a\x00\r\nb\n", "a\x01\r\n", "a\r\n\x1a", "a\x1a\nb\n",
	strings.Repeat("x", 128) + "\x01\r\n", strings.Repeat("x", 127) + "\x7f\n", "\x1b\b\f\t\r\n",
	"$Id$\n", "$Id: old $\r\n", "$Id: from another system $\n", "$Id:\n$ $Id:x$Id$ $Id",
}

// attributeSets are what .gitattributes can say of conversions.
var attributeSets = []string{
	"", "text", "-text", "binary", "text=auto", "text eol=crlf", "eol=crlf", "eol=lf", "text=auto eol=crlf",
	"text=auto eol=lf", "-text eol=crlf", "crlf", "-crlf", "crlf=input", "text=input", "text=odd", "ident", "ident eol=crlf",
}

// Every content is committed as it is under every set of attributes, checked
// out by git, and then replaced by every other content.
func TestConversions(t *testing.T) {
	t.Parallel()
	eachFile := func(content func(i, j int) string) files {
		all := files{}
		for set := range attributeSets {
			for i := range contents {
				for j := range 3 {
					all[fmt.Sprintf("%d/%d-%d", set, i, j)] = content(i, j)
				}
			}
		}
		return all
	}
	origin := newRepo(t, eachFile(func(i, _ int) string { return contents[i] }))
	var rules strings.Builder
	for set, attributes := range attributeSets {
		fmt.Fprintf(&rules, "/%d/* %s\n", set, attributes)
	}
	origin.Write(files{".gitattributes": rules.String()})
	origin.Git("add", ".gitattributes")
	origin.Git("commit", "-qm", "Attributes")
	origin.base = origin.Head()
	for _, setting := range []string{"core.autocrlf=false", "core.autocrlf=true", "core.autocrlf=input", "core.eol=crlf"} {
		r := origin.clone("-c", setting)
		r.wantChange(Options{})
		r.wantChange(Options{Guarded: everything})
		r.Write(eachFile(func(i, j int) string { return "edit" + contents[(i+j*j*2)%len(contents)] }))
		r.wantGitsTree()
	}
}

func TestLineEndingsAloneAreNoChange(t *testing.T) {
	t.Parallel()
	r := newRepo(t, files{".gitattributes": "* text=auto\n", "a/b.txt": "one\ntwo\n"})
	r.Write(files{"a/b.txt": "one\r\ntwo\n"})
	r.wantChange(Options{})
}

func TestEncodings(t *testing.T) {
	t.Parallel()
	samples := map[string][2]string{
		"UTF-16":       {"\xff\xfea\x00\n\x00", "\xfe\xff\x00b\x00\r\x00\n"},
		"utf-16le":     {"a\x00", "\xe9\x00\r\x00\n\x00"},
		"UTF-16BE":     {"\x00a", "\xd8\x3d\xde\x00"},
		"UTF-16LE-BOM": {"\xff\xfea\x00", "\xff\xfeb\x00"},
		"UTF-32":       {"\xff\xfe\x00\x00a\x00\x00\x00", "\x00\x00\xfe\xff\x00\x00\x00b"},
		"ISO-8859-1":   {"caf\xe9\n", "na\xefve\n"},
		"CP1252":       {"\x80\n", "\x93q\x94\n"},
		"SHIFT-JIS":    {"\x82\xa0\x81\x60\n", "\x82\xa2\n"},
		"UTF-8":        {"é\n", "è\n"},
	}
	before, after := files{}, files{}
	for name, sample := range samples {
		before[".gitattributes"] += fmt.Sprintf("%s text eol=crlf working-tree-encoding=%[1]s\n", name)
		before[name], after[name] = sample[0], sample[1]
	}
	r := newRepo(t, before).clone()
	r.wantFindings(r.wantChange(Options{}))
	r.Write(after)
	r.wantGitsTree()
	r.rebase()
	r.Write(files{"UTF-16": "saved as UTF-8\n", "utf-16le": "\xff\xfea\x00"})
	r.wantFindings(r.wantChange(Options{}), "filter UTF-16", "filter utf-16le")
}

func TestLFS(t *testing.T) {
	t.Parallel()
	pointer := func(content string) string {
		return fmt.Sprintf("version https://git-lfs.github.com/spec/v1\noid sha256:%x\nsize %d\n", sha256.Sum256([]byte(content)), len(content))
	}
	small, large := "small\r\n", strings.Repeat("large\r\n", workspaceBytes/4)
	r := newRepo(t, files{".gitattributes": "*.bin filter=lfs text\n", "s.bin": pointer(small), "l.bin": pointer(large)})
	r.wantChange(Options{})
	r.Write(files{"s.bin": small, "l.bin": large})
	r.wantChange(Options{})
	edited := files{"s.bin": "SMALL\r\n", "l.bin": "L" + large[1:], "new.bin": "new\r\n"}
	r.Write(edited)
	ch, _ := r.scan(Options{})
	for _, f := range ch.Files {
		if string(f.New.Data) == edited[f.Path] {
			delete(edited, f.Path)
		}
	}
	if len(edited) > 0 {
		t.Fatalf("%d edited files are not in the tree as they are on disk", len(edited))
	}
}

func TestOtherFilters(t *testing.T) {
	for _, index := range []string{"--index-version=2", "--index-version=4", "--split-index"} {
		t.Run(index, func(t *testing.T) {
			t.Parallel()
			origin := newRepo(t, files{".gitattributes": "*.txt filter=Upper\n", "a.txt": "a\n", "dir/b.txt": "b\n", "dir/long-name.txt": "c\n"})
			r := origin.clone("-c", "filter.Upper.smudge=tr a-z A-Z", "-c", "filter.Upper.clean=tr A-Z a-z")
			r.Git("update-index", "--skip-worktree", "a.txt")
			r.Git("update-index", index)
			r.wantChange(Options{})
			r.wantChange(Options{Guarded: paths("a.txt")}, "modify a.txt")
			time.Sleep(20 * time.Millisecond) // the file system's clock moves in ticks
			r.overwriteKeepingTime("dir/b.txt", "X\n")
			r.wantChange(Options{}, "modify dir/b.txt")
		})
	}
}

func (r *repo) overwriteKeepingTime(name, content string) {
	info, err := os.Stat(r.Path(name))
	r.must(err)
	r.Write(files{name: content})
	r.must(os.Chtimes(r.Path(name), info.ModTime(), info.ModTime()))
}

func TestUserSettings(t *testing.T) {
	home := newRepo(t, files{
		".gitconfig": "[include]\n\tpath = more\n", "more": "[core]\n\tautocrlf\n", ".config/git/ignore": ".DS_Store\n", "other": "*.swp\n",
	})
	t.Setenv("HOME", home.Dir)
	t.Setenv("XDG_CONFIG_HOME", "")
	r := newRepo(t, files{"a.txt": "a\n"})
	r.Write(files{"a.txt": "a\r\n", ".DS_Store": "x", "a.swp": "x"})
	r.wantNotice(r.wantChange(Options{}, "add a.swp"), "hidden by ignore rules that are not in the base: .DS_Store")
	r.Git("config", "core.excludesFile", "~/other")
	r.Git("config", "core.autocrlf", "false")
	r.wantChange(Options{}, "add .DS_Store", "modify a.txt")
}
