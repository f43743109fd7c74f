package gitdir

import (
	"slices"
	"strings"
	"testing"

	"github.com/airlock/airlock/internal/testrig/gitrepo"
)

const sampleConfig = "\ufeff# comment\r\n[Core]\r\n\tAutoCRLF = input ; why\r\n\tbare\r\n\tempty =\n" +
	"[core] eol=crlf\n[filter \"Odd \\\"]name\"]\n\tsmudge = \"a # b \" c\\\n d\\t\\\\  \n[old.Style]\nkey = [x]"

func TestConfigAgreesWithGit(t *testing.T) {
	repo := gitrepo.At(t, t.TempDir())
	repo.Write(gitrepo.Files{"config": sampleConfig})
	want := strings.Split(strings.Replace(repo.Git("config", "--file", "config", "--list"), "core.bare", "core.bare=true", 1), "\n")
	var got []string
	parseConfig(sampleConfig, func(key, value string) { got = append(got, key+"="+value) })
	if !slices.Equal(got, want) {
		t.Fatalf("read %q, want %q", got, want)
	}
}

func TestConfigThatIncludesItself(t *testing.T) {
	repo := gitrepo.At(t, t.TempDir())
	repo.Write(gitrepo.Files{"config": "[include]\npath = config\npath = config\n[core]\nfileMode = off\n"})
	config := Config{}
	config.load(repo.Path("config"), 0)
	if config.Bool("core.filemode", true) || !config.Bool("core.symlinks", true) {
		t.Fatalf("read %q", config)
	}
}

func FuzzConfig(f *testing.F) {
	f.Add(sampleConfig)
	f.Fuzz(func(t *testing.T, text string) {
		parseConfig(text, func(key, value string) {
			if name := key[strings.LastIndexByte(key, '.')+1:]; name == "" || name != strings.ToLower(name) || len(value) > len(text)+len("true") {
				t.Fatalf("read %q = %q", key, value)
			}
		})
	})
}
