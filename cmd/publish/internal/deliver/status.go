package deliver

import (
	"context"

	"github.com/airlock/airlock/internal/forge"
)

// PostStatus keeps one comment on the job's subject for the request that key names.
func PostStatus(ctx context.Context, c *forge.Client, job Job, key, text string) (Outcome, error) {
	d := &delivery{Job: job, forge: c}
	m := marker{kind: "status-" + key, policy: d.Policy.Path, text: digest(text)}
	status := d.newComment(d.Subject, m, text)
	status.edit = func(ctx context.Context, old *forge.Issue) error {
		return d.forge.EditComment(ctx, old.ID, m.under(text))
	}
	conversation := d.conversation(d.Subject)
	conversation.kind = "status"
	post, err := d.prepare(ctx, conversation, status)
	if err == nil {
		err = post(ctx)
	}
	return d.Outcome, err
}
