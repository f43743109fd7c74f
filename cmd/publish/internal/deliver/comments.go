package deliver

import (
	"context"
	"net/http"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/airlock/airlock/internal/forge"
	"github.com/airlock/airlock/internal/proposal"
	"github.com/airlock/airlock/internal/report"
)

// maxTextRunes leaves room for the byline and the marker in GitHub's 65,536.
const maxTextRunes = 63_000

func (d *delivery) prepareComments(ctx context.Context) (step, error) {
	var texts []string
	for _, comment := range distinct(proposal.Of[proposal.Comment](d.Plan), func(c proposal.Comment) string { return c.Body }) {
		texts = append(texts, comment.Body)
	}
	var posts []post
	if d.Policy.Comment != nil && d.Policy.Comment.Sticky {
		posts = []post{d.stickyComment(texts)}
	} else {
		for _, text := range texts {
			posts = append(posts, d.newComment(d.Subject, marker{kind: kindComment, policy: d.Policy.Path, text: digest(text)}, text, d.byline()))
		}
	}
	post, err := d.prepare(ctx, d.conversation(d.Subject), posts...)
	if forge.Status(err) == http.StatusNotFound {
		return nil, report.Usagef("there is no issue or pull request #%d to comment on; correct --issue", d.Subject)
	}
	return post, err
}

// stickyComment joins a run's comments into the one that is updated in place.
func (d *delivery) stickyComment(texts []string) post {
	var fitting []string
	room := maxTextRunes
	for _, text := range texts {
		if room -= utf8.RuneCountInString(text) + 10; room < 0 {
			fitting = append(fitting, "*The agent's further comments did not fit here.*")
			break
		}
		fitting = append(fitting, text)
	}
	text := strings.Join(fitting, "\n\n---\n\n")
	m := marker{kind: kindSticky, policy: d.Policy.Path, text: digest(text)}
	sticky := d.newComment(d.Subject, m, text, d.byline())
	sticky.edit = func(ctx context.Context, old *forge.Issue) error {
		return d.forge.EditComment(ctx, old.ID, m.under(text, d.byline()))
	}
	return sticky
}

func (d *delivery) newComment(number int, m marker, paragraphs ...string) post {
	return post{mark: m, number: number, create: func(ctx context.Context) (*forge.Issue, error) {
		comment, err := d.forge.CreateComment(ctx, number, m.under(paragraphs...))
		return on(number, comment)[0], err
	}}
}

func (d *delivery) conversation(number int) postList {
	b := postList{kind: kindComment}
	b.list = func(ctx context.Context) ([]*forge.Issue, error) {
		comments, err := d.forge.Comments(ctx, number)
		return on(number, comments...), err
	}
	b.withdraw = func(ctx context.Context, comment *forge.Issue) error {
		return d.write(b.write(comment, deleted), func() error { return d.forge.DeleteComment(ctx, comment.ID) })
	}
	return b
}

// distinct keeps the first item of each key.
func distinct[T any, K comparable](items []T, key func(T) K) []T {
	seen := map[K]bool{}
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool {
		k := key(item)
		repeated := seen[k]
		seen[k] = true
		return repeated
	})
}
