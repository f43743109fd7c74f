package setup

import (
	"io/fs"
	"os"
	"os/exec"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/airlock/airlock/internal/policy"
	"github.com/airlock/airlock/internal/report"
	"github.com/airlock/airlock/internal/report/evidence"
	"github.com/airlock/airlock/internal/testrig"
	"github.com/airlock/airlock/internal/testrig/gitrepo"
)

var (
	codeBlock   = regexp.MustCompile("(?s)```(\\w*)\n(.*?)```")
	codeSpan    = regexp.MustCompile("``.*?``|`.*?`")
	linkTarget  = regexp.MustCompile(`\]\(([^)\s]+)\)`)
	heading     = regexp.MustCompile(`(?m)^#+ (.*)`)
	notInAnchor = regexp.MustCompile(`[^\w -]`)
)

// manual returns the pages that match the patterns, by their path from the root.
func manual(t *testing.T, patterns ...string) map[string]string {
	t.Helper()
	root, pages := os.DirFS(testrig.Root()), map[string]string{}
	for _, pattern := range patterns {
		names, err := fs.Glob(root, pattern)
		if err != nil || len(names) == 0 {
			t.Fatalf("no page matches %s: %v", pattern, err)
		}
		for _, name := range names {
			text, err := fs.ReadFile(root, name)
			if err != nil {
				t.Fatal(err)
			}
			pages[name] = string(text)
		}
	}
	return pages
}

func blocks(page, language string) (found []string) {
	for _, block := range codeBlock.FindAllStringSubmatch(page, -1) {
		if block[1] == language {
			found = append(found, block[2])
		}
	}
	return found
}

// anchors spells a page's headings as GitHub does.
func anchors(page string) (found []string) {
	for _, title := range heading.FindAllStringSubmatch(codeBlock.ReplaceAllString(page, ""), -1) {
		plain := notInAnchor.ReplaceAllString(strings.ToLower(title[1]), "")
		found = append(found, strings.ReplaceAll(plain, " ", "-"))
	}
	return found
}

func TestEveryLinkResolvesAndEveryPageIsLinked(t *testing.T) {
	t.Parallel()
	pages := manual(t, "*.md", "docs/*.md", "docs/guides/*.md", "examples/*.md")
	linked := map[string]bool{"README.md": true, "examples/README.md": true}
	for name, page := range pages {
		prose := codeSpan.ReplaceAllString(codeBlock.ReplaceAllString(page, ""), "")
		for _, link := range linkTarget.FindAllStringSubmatch(prose, -1) {
			if strings.HasPrefix(link[1], "https://") {
				continue
			}
			file, anchor, _ := strings.Cut(link[1], "#")
			target := name
			if file != "" {
				target = path.Join(path.Dir(name), file)
				linked[target] = true
			}
			if _, err := fs.Stat(os.DirFS(testrig.Root()), target); err != nil {
				t.Errorf("%s links to %s: %v", name, link[1], err)
			} else if anchor != "" && !slices.Contains(anchors(pages[target]), anchor) {
				t.Errorf("%s links to %s, which has no such heading", name, link[1])
			}
		}
	}
	for name := range pages {
		if !linked[name] {
			t.Errorf("no page links to %s", name)
		}
	}
}

func TestTheManualsPoliciesParse(t *testing.T) {
	t.Parallel()
	for name, page := range manual(t, "docs/guides/*.md", "docs/agent-output.md", "docs/validators.md", "docs/workflows.md") {
		for _, block := range blocks(page, "yaml") {
			if _, err := policy.Parse(policy.DefaultPath, []byte(block)); err != nil {
				t.Errorf("%s: %v", name, err)
			}
		}
	}
}

// follow runs a page's shell commands in a new repository, and returns all that they print.
// The audit under test stands in for the one that the page installs.
func follow(t *testing.T, page string) (project, string) {
	t.Helper()
	p := project{gitrepo.New(t, t.TempDir(), gitrepo.Files{"README.md": "# Shop\n", "docs/a.md": "one\n", "src/a.c": "int a;\n"}), t}
	installs := func(block string) bool { return strings.HasPrefix(block, "go install ") }
	shell := exec.Command("sh", "-c", strings.Join(slices.DeleteFunc(blocks(page, "sh"), installs), ""))
	shell.Dir = p.Dir
	shell.Env = append(gitrepo.Env(), "PATH="+binaries.Dir+string(os.PathListSeparator)+os.Getenv("PATH"),
		"GITHUB_SERVER_URL=http://127.0.0.1:1", "GITHUB_API_URL=http://127.0.0.1:1")
	out, err := shell.CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	return p, string(out)
}

func TestTheFirstPageCanBeFollowed(t *testing.T) {
	t.Parallel()
	const name = "docs/start.md"
	p, out := follow(t, manual(t, name)[name])
	story := regexp.MustCompile(`(?s)wrote \.github/airlock\.yml.*stray\.sh: the policy does not allow this path.*refused: 1 problem.*accepted: 1 file`)
	if !story.MatchString(out) {
		t.Errorf("the commands print:\n%s", out)
	}
	if left := p.Git("status", "--porcelain"); left != "" {
		t.Errorf("the commands leave behind:\n%s", left)
	}
}

func TestEachGuideSetsUpItsJob(t *testing.T) {
	t.Parallel()
	for name, page := range manual(t, "docs/guides/*.md") {
		p, _ := follow(t, page)
		workflow := ".github/workflows/" + strings.TrimSuffix(path.Base(name), ".md") + ".yml"
		if path.Base(name) == "change.md" {
			workflow = workflowPath
		}
		p.audit("workflow", workflow).Want(0, "no problems")
	}
}

func TestTheMentionGuideQuotesARealStatus(t *testing.T) {
	t.Parallel()
	const name = "docs/guides/mention.md"
	status := evidence.Status(report.Report{}, evidence.Ending{Refused: []report.Rule{report.NotAllowed}})
	if !strings.Contains(manual(t, name)[name], "> "+status+"\n") {
		t.Errorf("%s should quote: %s", name, status)
	}
}
