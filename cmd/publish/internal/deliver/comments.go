package deliver

import (
	"context"
	"strings"
	"unicode/utf8"

	"github.com/airlock/airlock/internal/forge"
	"github.com/airlock/airlock/internal/forge/marker"
	"github.com/airlock/airlock/internal/proposal"
)

func (d *delivery) prepareComments(ctx context.Context) (step, error) {
	var texts []string
	for _, c := range distinct(proposal.Of[proposal.Comment](d.Plan)) {
		texts = append(texts, c.Body)
	}
	var wanted []comment
	var overflow int
	if d.Policy.Comment.Sticky {
		var joined string
		joined, texts = joinFitting(texts)
		overflow = len(texts)
		wanted = append(wanted, comment{mark: d.mark(marker.Sticky, joined), parts: []string{joined, d.byline()}, inPlace: true})
	}
	for _, text := range texts {
		wanted = append(wanted, comment{mark: d.mark(marker.Comment, text), parts: []string{text, d.byline()}})
	}
	talk := d.conversation(d.Subject, "comment")
	err := talk.look(ctx)
	return func(ctx context.Context) error {
		if overflow > 0 {
			d.warn("have the agent write less", "comments that do not fit in the sticky comment are posted beside it: %d", overflow)
		}
		return talk.put(ctx, wanted...)
	}, d.missingSubject(err)
}

// joinFitting joins the first text and as many more as fit in one comment.
func joinFitting(texts []string) (joined string, rest []string) {
	const rule = "\n\n---\n\n"
	count, size := 1, utf8.RuneCountInString(texts[0])
	for ; count < len(texts); count++ {
		size += len(rule) + utf8.RuneCountInString(texts[count])
		if size > maxTextRunes {
			break
		}
	}
	return strings.Join(texts[:count], rule), texts[count:]
}

// notify posts a comment in Airlock's own words, once for each marker.
func (d *delivery) notify(ctx context.Context, number int, m marker.Marker, text string) error {
	return d.conversation(number, "comment").lookAndPut(ctx, comment{mark: m, parts: []string{text}})
}

const kindStatus = "status"

// PostStatus keeps one comment on the job's subject for the request that key names.
func PostStatus(ctx context.Context, c *forge.Client, job Job, key, text string) (Outcome, error) {
	d := &delivery{Job: job, forge: c}
	status := comment{mark: d.mark(kindStatus, text), parts: []string{text}, inPlace: true}
	status.mark.Key = key
	err := d.conversation(d.Subject, kindStatus).lookAndPut(ctx, status)
	return d.Outcome, d.explain(d.missingSubject(err))
}
