package cli_test

import (
	"fmt"
	"testing"

	"github.com/airlock/airlock/internal/testrig/gitrepo"
)

func TestAPathThatAllowNamesShipsAlthoughItIsIgnored(t *testing.T) {
	t.Parallel()
	w := newWorld(t, "allow: [out/js/app.js, 'app/[id].min.js']", gitrepo.Files{".gitignore": "out/\n*.min.js\n"})
	w.Write(gitrepo.Files{"out/js/app.js": "a\n", "out/js/app.map": "b\n", "out/other/c": "c\n", "app/[id].min.js": "d\n"})
	r := w.audit("--format", "json").Want(0).Report()
	wantEqual(t, "findings", len(r.Findings), 0)
	w.publish().Want(0)
	clone := w.clone()
	clone.Git("fetch", "-q", "origin", "airlock/airlock")
	wantEqual(t, "the change", clone.Git("diff", "--name-only", "HEAD", "FETCH_HEAD"), "app/[id].min.js\nout/js/app.js")
}

func TestAnAllowedFileThatIsIgnoredIsNamed(t *testing.T) {
	t.Parallel()
	w := newWorld(t, "allow: ['docs/**/*.md', site/]", gitrepo.Files{".gitignore": "build/\nnode_modules\n__pycache__\n*.log\ndraft.md\n"})
	for _, file := range []string{"build/a.md", "docs/build/a.html", "site/node_modules/a/b.md", "site/__pycache__/a.pyc", "site/a.log"} {
		w.Write(gitrepo.Files{file: "x\n"})
	}
	wantNotIn(t, w.edit().audit().Want(0).Output(), "notice")

	w.Write(gitrepo.Files{"docs/build/guide.md": "x\n", "docs/draft.md": "x\n"})
	for i := range 300 {
		w.Write(gitrepo.Files{fmt.Sprintf("site/build/%d.html", i): "x\n"})
	}
	w.audit().Want(0, "notice[ignored]", "ignored by the base's rules: docs/build/guide.md, docs/draft.md, site/build/\n")
}
