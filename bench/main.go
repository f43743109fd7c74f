//go:build unix

// Bench times the real binaries beside recipe.sh, turn by turn, against the
// stand-in on loopback, and prints the tables of docs/performance.md.
package main

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"

	"github.com/airlock/airlock/internal/testrig"
	"github.com/airlock/airlock/internal/testrig/gitea"
)

type bench struct {
	*testrig.Program
	turns        int
	only         *regexp.Regexp
	all, verbose bool
	gitea        *gitea.Server // nil for the stand-in
}

// slowTurns bounds the turns of a row that mostly waits.
const slowTurns = 3

func (b *bench) binary(name string) string { return filepath.Join(b.Binaries.Dir, name) }

func main() {
	if len(os.Args) > 2 && os.Args[1] == measureMode {
		os.Exit(measureChild(os.Args[2:]))
	}
	b := &bench{only: regexp.MustCompile("")}
	flag.IntVar(&b.turns, "turns", 5, "how often to time each command; the median counts")
	flag.TextVar(b.only, "only", b.only, "run only the rows whose name matches this `regexp`")
	flag.BoolVar(&b.all, "all", false, "add the rows with history, and with 10,000 changed files, which take about 20 minutes")
	flag.BoolVar(&b.verbose, "v", false, "list the requests of each round trip")
	onGitea := flag.Bool("gitea", false, "print only the table of exchanges with the forge, against the gitea on PATH")
	flag.Parse()
	os.Setenv("CGO_ENABLED", "0") // as a release is built
	os.Exit(testrig.RunProgram(func(p *testrig.Program) {
		b.Program = p
		if *onGitea {
			b.gitea = &gitea.Server{}
			defer b.gitea.Stop()
			b.timeExchanges()
			return
		}
		b.timeStart()
		b.compareWithRecipe()
		b.timeExchanges()
		b.timeServer()
		b.timeOtherPaths()
	}))
}

func progress(format string, args ...any) { fmt.Fprintf(os.Stderr, format+"\n", args...) }
