//go:build e2e

package markdown_test

import (
	"bytes"
	"io"
	"math/rand/v2"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/airlock/airlock/internal/content/markdown"
	"github.com/airlock/airlock/internal/testrig/gitea"
)

// Gitea's pages are sanitised and decorated, so they get a check of their own.
var (
	liveOnGitea   = regexp.MustCompile(`<(img|video|audio)\b|href="[^"]*/` + gitea.Reviewer + `"|href="(\w+:)?//(www\.|evil)|href="mailto:[^"]*[a-z]"`)
	footerOnGitea = regexp.MustCompile(`<p[^>]*>` + footerText + `</p>\s*$`)
)

func TestTextsAreInertOnGitea(t *testing.T) {
	server := &gitea.Server{}
	t.Cleanup(server.Stop)
	repo := server.NewRepo(t)
	live := func(source string) (bool, string) {
		page := renderOnGitea(t, server.URL(), repo, source+footer)
		return liveOnGitea.MatchString(page) || !footerOnGitea.MatchString(page), page
	}
	for _, text := range []string{"@" + gitea.Reviewer, "![a](b.png)", "https://evil.test", "```", "<details>"} {
		if found, page := live(text); !found {
			t.Fatalf("nothing found in %q", page)
		}
	}

	for _, heading := range []string{`## A {note="in sight"}`, "> A {note=\"in sight\"}\n> ---", "# `A {note=\"` in sight\"} #"} {
		cleaned, _ := markdown.Clean(heading, options)
		isShown := func(source string) bool {
			return regexp.MustCompile(`>[^<]*in sight`).MatchString(renderOnGitea(t, server.URL(), repo, source))
		}
		if isShown(heading) || !isShown(cleaned) {
			t.Errorf("shown: %q %t, %q %t", heading, isShown(heading), cleaned, isShown(cleaned))
		}
	}

	var texts []string
	for _, c := range defused {
		texts = append(texts, ticks(c.text))
	}
	random := rand.New(rand.NewPCG(*seed, 0))
	for range *count / 3 {
		texts = append(texts, generate(random))
	}
	account := strings.NewReplacer("@evil", "@"+gitea.Reviewer, "@user", "@"+gitea.Reviewer)
	for _, text := range texts {
		cleaned, _ := markdown.Clean(account.Replace(text), options)
		if found, page := live(cleaned); found {
			t.Errorf("%q renders as %q", cleaned, page)
		}
	}
}

func renderOnGitea(t *testing.T, server string, repo *gitea.Repo, source string) string {
	body, err := json.Marshal(map[string]string{"Text": source, "Mode": "comment", "Context": "/" + repo.Name})
	if err != nil {
		t.Fatal(err)
	}
	request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, server+"/api/v1/repos/"+repo.Name+"/markdown", bytes.NewReader(body))
	if err != nil {
		t.Fatal(err)
	}
	request.Header.Set("Content-Type", "application/json")
	for _, variable := range repo.Env() {
		if token, ok := strings.CutPrefix(variable, "GITHUB_TOKEN="); ok {
			request.Header.Set("Authorization", "token "+token)
		}
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	page, err := io.ReadAll(response.Body)
	if err != nil || response.StatusCode != http.StatusOK {
		t.Fatalf("rendering: %s: %s: %v", response.Status, page, err)
	}
	return string(page)
}
