package deliver

import (
	"context"

	"github.com/airlock/airlock/internal/forge"
)

const kindStatus = "status"

// PostStatus keeps one comment on the job's subject for the request that key names.
func PostStatus(ctx context.Context, c *forge.Client, job Job, key, text string) (Outcome, error) {
	d := &delivery{Job: job, forge: c}
	status := comment{mark: d.mark(kindStatus, text), parts: []string{text}, inPlace: true}
	status.mark.Key = key
	err := d.conversation(d.Subject, kindStatus).lookAndPut(ctx, status)
	return d.Outcome, d.missingSubject(err)
}
