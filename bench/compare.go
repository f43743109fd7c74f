//go:build unix

package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"

	"github.com/airlock/airlock/internal/testrig"
	"github.com/airlock/airlock/internal/testrig/gitrepo"
	"github.com/airlock/airlock/internal/testrig/standin"
)

// comparison is one repository, cloned one way, with one size of change.
type comparison struct {
	name    string
	shallow bool
	changed int

	floor, audit, recipeAudit       samples
	publish, recipeFull, recipeThin samples
	publishAfar, recipeAfar         samples
	requests, bytes                 int
}

func (b *bench) compareWithRecipe() {
	var done []*comparison
	for _, repository := range []struct {
		name string
		fill func(*bench, *gitrepo.Repo)
	}{{"5,300 files", generated(5300, 7900)}, {"100,000 files", generated(100_000, 3300)}, {"Go's src", goSource}} {
		rows := slices.DeleteFunc([]*comparison{
			{name: repository.name + ", shallow, 3", shallow: true, changed: 3},
			{name: repository.name + ", shallow, 100", shallow: true, changed: 100},
			{name: repository.name + ", shallow, 10,000", shallow: true, changed: 10_000},
			{name: repository.name + ", history, 3", changed: 3},
			{name: repository.name + ", history, 100", changed: 100},
			{name: repository.name + ", history, 10,000", changed: 10_000},
		}, func(c *comparison) bool {
			return !b.only.MatchString(c.name) || !b.all && (!c.shallow || c.changed > 100)
		})
		if len(rows) > 0 {
			b.compareOn(repository.fill, rows)
			done = append(done, rows...)
		}
	}
	if len(done) > 0 {
		printComparisons(done)
	}
}

func (b *bench) compareOn(fill func(*bench, *gitrepo.Repo), rows []*comparison) {
	forge, editable := b.serve(fill)
	defer forge.Close()
	random := rand.New(rand.NewPCG(3, 3))
	for _, c := range rows {
		progress("%s", c.name)
		var depth []string
		if c.shallow {
			depth = []string{"--depth=1"}
		}
		checkout := b.clone(forge, depth...)
		turns := b.turns
		if c.changed > 1000 {
			turns = 1 // the recipe takes about a minute
		}
		for range turns {
			b.edit(checkout, editable, c.changed, random)
			b.turn(c, forge, checkout)
		}
		b.Check(os.RemoveAll(checkout.Dir))
	}
}

// turn runs every command once on the same edits, then undoes them all.
func (b *bench) turn(c *comparison, origin *standin.Server, checkout *gitrepo.Repo) {
	recipe, base := filepath.Join(testrig.Root(), "bench", "recipe.sh"), checkout.Head()
	handoff, out := b.TempDir(), b.TempDir()
	b.hashTree(&c.floor, checkout.Dir)
	b.measure(&c.audit, 0, checkout.Dir, nil, b.binary("audit"), "--out", handoff)
	b.measure(&c.recipeAudit, 0, checkout.Dir, []string{"MAX_LINES=10000000"}, recipe, "audit", out, "^src/")

	// Each push meets a forge that has seen none of these objects.
	forge := b.copyOf(origin)
	publish := []string{b.binary("publish"), "--handoff", handoff, "--base", base}
	b.measure(&c.publish, 0, out, forge.Env(), publish...)
	c.requests, c.bytes = len(forge.Requests()), 0
	for _, request := range forge.Requests() {
		c.bytes += request.BytesIn + request.BytesOut
	}
	if published, want := forge.Bare.Git("rev-parse", forge.Pulls()[0].HeadSHA+"^{tree}"), checkout.Git("rev-parse", "bot^{tree}"); published != want {
		b.Fatalf("published the tree %s, and the recipe made %s", published, want)
	}
	b.discard(forge)
	onCopy := func(run func(env []string)) {
		forge := b.copyOf(origin)
		run(forge.Env())
		b.discard(forge)
		b.Check(os.RemoveAll(filepath.Join(out, "clean.git")))
	}
	byRecipe := func(into *samples, filter string) func(env []string) {
		return func(env []string) {
			b.measure(into, 0, out, []string{"FILTER=" + filter}, recipe, "publish", out, "^src/", cloneURL(env), base)
		}
	}
	onCopy(byRecipe(&c.recipeFull, ""))
	onCopy(byRecipe(&c.recipeThin, "blob:none"))
	if len(c.publishAfar.times) == 0 { // the waits outweigh the noise, so one turn will do
		onCopy(func(env []string) { afar(env, byRecipe(&c.recipeAfar, "")) })
		onCopy(func(env []string) {
			afar(env, func(env []string) { b.measure(&c.publishAfar, 0, out, env, publish...) })
		})
	}

	checkout.Git("checkout", "-q", "main")
	checkout.Git("branch", "-qD", "bot")
	b.Check(os.RemoveAll(out))
}

func printComparisons(rows []*comparison) {
	fmt.Println("| Repository, clone, changed files | `audit` | Recipe | Speed-up | Only hashing | MiB |\n|---|--:|--:|--:|--:|--:|")
	for _, c := range rows {
		fmt.Printf("| %s | %s | %s | %s | %s | %s |\n",
			c.name, &c.audit, &c.recipeAudit, ratio(c.recipeAudit.median(), c.audit.median()), &c.floor, c.audit.memory())
	}
	fmt.Println("\n| Repository, clone, changed files | `publish` | Recipe | Speed-up | Blobless | Speed-up | Requests | KiB moved | MiB | Both phases | `publish` at 150 ms | Recipe at 150 ms |\n|---|--:|--:|--:|--:|--:|--:|--:|--:|--:|--:|--:|")
	for _, c := range rows {
		publish := c.publish.median()
		fmt.Printf("| %s | %s | %s | %s | %s | %s | %d | %d | %s | %s | %s | %s |\n",
			c.name, &c.publish, &c.recipeFull, ratio(c.recipeFull.median(), publish), &c.recipeThin, ratio(c.recipeThin.median(), publish),
			c.requests, c.bytes>>10, c.publish.memory(), ratio(c.recipeAudit.median()+c.recipeFull.median(), c.audit.median()+publish),
			&c.publishAfar, &c.recipeAfar)
	}
	fmt.Println()
}
