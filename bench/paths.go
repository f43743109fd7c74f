//go:build unix

package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/airlock/airlock/internal/testrig"
	"github.com/airlock/airlock/internal/testrig/gitrepo"
)

// workload times one feature through the audit binary. Its prepare sets up a
// checkout at a scale of 1 or 10, and returns audit's arguments.
type workload struct {
	name    string
	status  int
	prepare func(b *bench, repo *gitrepo.Repo, scale int, random *rand.Rand) []string
}

var workloads = []workload{
	{"`verify`: 10 changed of 1,000 files", 0, func(b *bench, repo *gitrepo.Repo, scale int, random *rand.Rand) []string {
		generated(1000*scale, 4000)(b, repo)
		repo.Commit("Fill")
		b.edit(repo, strings.Fields(repo.Git("ls-files", "src")), 10*scale, random)
		handoff := b.TempDir()
		b.Binaries.Audit(b, repo.Dir, nil, "--out", handoff).Want(0)
		repo.Git("checkout", ".")
		return []string{"verify", "--handoff", handoff}
	}},
	{"A validator on the changed tree: 1,000 files, 3,000 installed", 0, validated(`["true"]`)},
	{"A validator in a view of the base: the same", 0, validated(`["true", "{diff}"]`)},
	{"`workflow`: 10 agent workflows", 0, func(b *bench, repo *gitrepo.Repo, scale int, _ *rand.Rand) []string {
		b.Check(os.Remove(repo.Path(".github/airlock.yml")))
		b.Binaries.Audit(b, repo.Dir, nil, "init", "--action", "example/airlock@"+strings.Repeat("1", 40), "docs/").Want(0)
		workflows, err := filepath.Glob(repo.Path(".github/workflows/*"))
		b.Check(err)
		return append([]string{"workflow"}, slices.Repeat(workflows, 10*scale)...)
	}},
	{"Text: 40 kB of Markdown", 0, func(_ *bench, repo *gitrepo.Repo, scale int, random *rand.Rand) []string {
		var text strings.Builder
		for i := 0; text.Len() < 40_000*scale; i++ {
			fmt.Fprintf(&text, "## Part %d\n\n%s\n- ask @user%[1]d, who fixes #%[1]d\n- see [this](https://example.com/%[1]d) and `that`\n\n", i, prose(random, 400))
		}
		repo.Write(gitrepo.Files{"src/a.md": "A change.\n", "body.md": text.String()})
		return []string{"--body-file", "body.md"}
	}},
	{"Secrets and all other rules: 2 MB of new Go source", 0, func(b *bench, repo *gitrepo.Repo, scale int, _ *rand.Rand) []string {
		source := gitrepo.At(b, b.TempDir())
		testrig.CopyGoSource(b, source.Dir)
		names, err := filepath.Glob(source.Path("*/*.go"))
		b.Check(err)
		deeper, err := filepath.Glob(source.Path("*/*/*.go"))
		b.Check(err)
		size := 0
		for _, name := range slices.Concat(names, deeper) {
			content, err := os.ReadFile(name)
			b.Check(err)
			if size += len(content); size < scale*2_000_000 && !strings.HasSuffix(name, "_test.go") && !strings.Contains(name, "testdata") {
				repo.Write(gitrepo.Files{"src" + strings.TrimPrefix(name, source.Dir): string(content)})
			} else {
				size -= len(content)
			}
		}
		repo.Write(gitrepo.Files{"policy.yml": strings.Replace(openPolicy, "src/", "{path: src/, permit: [whitespace]}", 1)})
		return []string{"--policy-file", "policy.yml"}
	}},
	{"Line diff: a 1 MB file, rewritten", 0, func(_ *bench, repo *gitrepo.Repo, scale int, random *rand.Rand) []string {
		repo.Write(gitrepo.Files{"src/a.md": prose(random, scale*1_000_000)})
		repo.Commit("Fill")
		repo.Write(gitrepo.Files{"src/a.md": prose(random, scale*1_000_000)})
		return nil
	}},
	{"Line diff: a 1 MB file, shuffled", 0, func(_ *bench, repo *gitrepo.Repo, scale int, random *rand.Rand) []string {
		lines := slices.Collect(strings.Lines(prose(random, scale*1_000_000)))
		repo.Write(gitrepo.Files{"src/a.md": strings.Join(lines, "")})
		repo.Commit("Fill")
		random.Shuffle(len(lines), func(i, j int) { lines[i], lines[j] = lines[j], lines[i] })
		repo.Write(gitrepo.Files{"src/a.md": strings.Join(lines, "")})
		return nil
	}},
	{"Refusing 1 GB of new files", 1, func(b *bench, repo *gitrepo.Repo, scale int, _ *rand.Rand) []string {
		for i := range 20 * scale {
			name := fmt.Sprint("src/", i)
			repo.Write(gitrepo.Files{name: name})
			b.Check(os.Truncate(repo.Path(name), 50_000_000))
		}
		return nil
	}},
	{"Refusing 21,000 new files", 1, func(_ *bench, repo *gitrepo.Repo, scale int, _ *rand.Rand) []string {
		for i := range 21_000 * scale {
			repo.Write(gitrepo.Files{fmt.Sprintf("src/%d/%d", i/100, i): fmt.Sprintln(i)})
		}
		return nil
	}},
}

// validated sets up a small change under a validator that does nothing, so that the time is all audit's.
func validated(command string) func(*bench, *gitrepo.Repo, int, *rand.Rand) []string {
	return func(b *bench, repo *gitrepo.Repo, scale int, random *rand.Rand) []string {
		generated(1000*scale, 4000)(b, repo)
		repo.Write(gitrepo.Files{".gitignore": "node_modules\n", ".github/airlock.yml": openPolicy + "validators: {run: " + command + "}\n"})
		repo.Commit("Fill")
		for i := range 3000 * scale {
			repo.Write(gitrepo.Files{fmt.Sprintf("node_modules/p%d/f%d.js", i/20, i): prose(random, 2000)})
		}
		b.edit(repo, strings.Fields(repo.Git("ls-files", "src")), 3, random)
		return nil
	}
}

func (b *bench) timeOtherPaths() {
	header := "| Through `audit` | Time | MiB | Time at 10× | MiB at 10× |\n|---|--:|--:|--:|--:|\n"
	for _, w := range workloads {
		if b.only.MatchString(w.name) {
			usual, large := b.timeWorkload(w, 1), b.timeWorkload(w, 10)
			fmt.Printf("%s| %s | %s | %s | %s | %s |\n", header, w.name, usual, usual.memory(), large, large.memory())
			header = ""
		}
	}
}

func (b *bench) timeWorkload(w workload, scale int) *samples {
	repo := gitrepo.New(b, b.TempDir(), gitrepo.Files{".github/airlock.yml": openPolicy})
	args := w.prepare(b, repo, scale, rand.New(rand.NewPCG(4, uint64(scale))))
	var s samples
	for range b.turns {
		b.measure(&s, w.status, repo.Dir, nil, append([]string{b.binary("audit")}, args...)...)
		if slices.Contains(args, "verify") {
			repo.Git("checkout", ".")
		}
	}
	b.Check(os.RemoveAll(repo.Dir))
	return &s
}
