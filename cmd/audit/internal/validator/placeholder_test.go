package validator

import (
	"errors"
	"path/filepath"
	"strings"
	"testing"

	"github.com/airlock/airlock/internal/change"
	"github.com/airlock/airlock/internal/policy"
	"github.com/airlock/airlock/internal/testrig/gitrepo"
)

func sampleJob(t *testing.T) (Job, *gitrepo.Repo) {
	base := gitrepo.Files{"data/prices.json": "old\n", "same.txt": "same\n", "gone.txt": "gone\n"}
	return changeJob(t, base, func(r *gitrepo.Repo) {
		r.Write(gitrepo.Files{"data/prices.json": "new\r\n", "-é 'x'.md": "added\n"})
		r.Remove("gone.txt")
	})
}

func TestPlaceholdersGiveTheJudgedBlobs(t *testing.T) {
	job, repo := sampleJob(t)
	job.Result, job.Proposals = []byte(`{"a":1}`), []byte("{}\n{}\n")
	repo.Write(gitrepo.Files{"data/prices.json": "rewritten since", "same.txt": "rewritten since"})
	for argument, want := range map[string]string{
		"{staged:data/prices.json}":      "new\r\n",
		"{staged:./data//prices.json}":   "new\r\n",
		"--file={base:data/prices.json}": "old\n",
		"{staged:same.txt}":              "same\n",
		"{base:same.txt}":                "same\n",
		"{staged:-é 'x'.md}":             "added\n",
		"{base:-é 'x'.md}":               "",
		"{staged:gone.txt}":              "",
		"{base:gone.txt}":                "gone\n",
		"{files}":                        "-é 'x'.md\ndata/prices.json\ngone.txt\n",
		"{result}":                       `{"a":1}`,
		"{proposals}":                    "{}\n{}\n",
	} {
		if got := heard(t, job, acting("cat", argument, argument)); got != "<"+want+"><"+want+">" {
			t.Errorf("%s: got %q, want %q twice", argument, got, want)
		}
	}
}

func TestPlaceholderFilesKeepTheirNames(t *testing.T) {
	job, _ := sampleJob(t)
	files := strings.Split(heard(t, job, acting("args", "{base:data/prices.json},{staged:data/prices.json}")), ",")
	for _, file := range files {
		if filepath.Base(file) != "prices.json" || !filepath.IsAbs(file) || strings.HasPrefix(file, job.Dir) || files[0] == files[1] {
			t.Errorf("got %q", files)
		}
	}
}

func TestDiffRemakesTheChange(t *testing.T) {
	job, _ := sampleJob(t)
	got := heard(t, job, command("sh", "-c", "git apply --whitespace=nowarn {diff} && git add -A && git write-tree; exit 1"))
	if got != job.Change.Tree.String() {
		t.Errorf("got tree %s, want %s", got, job.Change.Tree)
	}
}

func TestWithNoChange(t *testing.T) {
	job, _ := sampleJob(t)
	job.Change = nil
	if got := heard(t, job, acting("cat", "{diff}", "{files}", "{result}", "{proposals}", "{staged:gone.txt}")); got != "<><><><><gone\n>" {
		t.Errorf("got %q", got)
	}
}

func TestPlaceholderForNoFile(t *testing.T) {
	job, _ := sampleJob(t)
	for argument, job := range map[string]Job{"{staged:data/price.json}": job, "{base:data}": job, "{base:same.txt}": {Dir: job.Dir}} {
		if _, err := Run(t.Context(), validators(acting("cat", argument)), job); !errors.Is(err, policy.ErrInvalid) || !strings.Contains(err.Error(), argument) {
			t.Errorf("%s: got %v", argument, err)
		}
	}
}

func TestFilesRefusesANameThatWouldReadAsTwo(t *testing.T) {
	job := newJob(t)
	job.Change = &change.Change{Files: []*change.File{{Path: "a\nb"}}}
	if _, err := Run(t.Context(), validators(acting("cat", "{files}")), job); err == nil || !strings.Contains(err.Error(), "line break") {
		t.Errorf("got %v", err)
	}
}

func TestOtherBracesArePassedOn(t *testing.T) {
	arguments := []string{
		"{}", "{ print }", "{print $1}", "NR>1 {print}", "{name: .name}", `{"files":1}`, "{ files }", "${HOME}", "echo ${files}",
		"HEAD^{tree}", "{{.Dir}}", "{{end}}", "src/*.{js,ts}", "{a,b}", "x{2,3}", `print(f"{count} rows")`, "f({base: 1})",
	}
	if got, want := heard(t, newJob(t), acting(append([]string{"args"}, arguments...)...)), strings.Join(arguments, "\n"); got != want {
		t.Errorf("got %q", got)
	}
}
