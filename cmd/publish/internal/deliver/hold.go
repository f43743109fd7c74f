package deliver

import (
	"context"

	marks "github.com/airlock/airlock/internal/forge/marker"
)

// notify posts a comment of Airlock's own, once.
func (d *delivery) notify(ctx context.Context, number int, m marks.Marker, text string) error {
	post, err := d.prepare(ctx, d.conversation(number), d.newComment(number, marker{kind: m.Kind, policy: m.Policy, text: m.Text}, text))
	if err != nil {
		return err
	}
	return post(ctx)
}
