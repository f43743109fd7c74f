package deliver

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"unicode/utf8"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/airlock/airlock/internal/content/markdown"
	"github.com/airlock/airlock/internal/forge"
	"github.com/airlock/airlock/internal/proposal"
)

func (d *delivery) prepareReview(ctx context.Context) (step, error) {
	pull, err := d.forge.Pull(ctx, d.Subject)
	if forge.Status(err) == http.StatusNotFound {
		d.refuse("review only in runs for a pull request, or name one with --issue", "the agent wrote a review, but #%d is not a pull request", d.Subject)
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	head, diff, err := d.reviewedDiff(ctx, pull)
	if err != nil {
		return nil, err
	}
	reviews := postList{kind: kindReview, list: func(ctx context.Context) ([]*forge.Issue, error) {
		all, err := d.forge.Reviews(ctx, d.Subject)
		return on(d.Subject, all...), err
	}}
	return d.prepare(ctx, reviews, d.newReview(head, diff))
}

// reviewedDiff returns the commit that the agent read, and the pull request's
// diff at that commit. Comments on files that the forge leaves out go in the body.
func (d *delivery) reviewedDiff(ctx context.Context, pull *forge.Pull) (head plumbing.Hash, diff []*forge.DiffFile, err error) {
	if head, err = d.forge.Head(ctx, pull); err != nil {
		return head, nil, err
	}
	if read := plumbing.NewHash(d.SubjectHead); plumbing.IsHash(d.SubjectHead) && read != head {
		if diff, err = d.forge.DiffAt(ctx, pull, read); forge.Status(err) == http.StatusNotFound {
			return head, nil, nil // a force-push took the commit away
		}
		return read, diff, err
	}
	if diff, err = d.forge.Diff(ctx, pull); errors.Is(err, forge.ErrCutShort) {
		err = nil
	}
	return head, diff, err
}

func (d *delivery) newReview(head plumbing.Hash, diff []*forge.DiffFile) post {
	comments := distinct(proposal.Of[proposal.ReviewComment](d.Plan), func(c proposal.ReviewComment) proposal.ReviewComment { return c })
	var words []string
	for _, c := range comments {
		words = append(words, c.Path, c.Lines(), c.Body)
	}
	m := marker{kind: kindReview, policy: d.Policy.Path, text: digest(words...)}

	return post{mark: m, number: d.Subject, create: func(ctx context.Context) (*forge.Issue, error) {
		inline, outside := anchor(comments, diff)
		review, err := d.forge.CreateReview(ctx, d.Subject, forge.NewReview{Commit: head, Body: m.under(listOutside(outside), d.byline()), Inline: inline})
		if len(inline) > 0 && forge.IsRefusal(err) && forge.Status(err) == http.StatusUnprocessableEntity {
			// The diff moved since it was read, and one stale anchor fails the whole review.
			outside = comments
			review, err = d.forge.CreateReview(ctx, d.Subject, forge.NewReview{Commit: head, Body: m.under(listOutside(outside), d.byline())})
		}
		if err == nil && len(outside) > 0 {
			d.warn("tell the agent to comment on lines that the diff shows",
				"review comments outside the diff are listed in the review's body: %d of %d", len(outside), len(comments))
		}
		return on(d.Subject, &review)[0], err
	}}
}

// listOutside shows the comments that cannot be posted inline, as many as fit.
func listOutside(comments []proposal.ReviewComment) string {
	if len(comments) == 0 {
		return ""
	}
	var list strings.Builder
	list.WriteString("These comments could not be placed on the diff.")
	room, omitted := maxTextRunes, 0
	for _, c := range comments {
		entry := fmt.Sprintf("\n\n#### %s, %s\n\n%s", markdown.Code(c.Path), c.Lines(), c.Body)
		if size := utf8.RuneCountInString(entry); size <= room {
			list.WriteString(entry)
			room -= size
		} else {
			omitted++
		}
	}
	if omitted > 0 {
		fmt.Fprintf(&list, "\n\n*%d more did not fit here.*", omitted)
	}
	return list.String()
}
