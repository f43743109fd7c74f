package forge

import "context"

// Reread reads a pull request and whether its merge is scheduled, in one round trip on either forge.
func (c *Client) Reread(ctx context.Context, number int) (pull *Pull, scheduled bool, err error) {
	err = together(
		func() (err error) { pull, err = c.Pull(ctx, number); return err },
		func() (err error) {
			scheduled, err = c.MergeScheduled(ctx, &Pull{Issue: Issue{Number: number}})
			return err
		},
	)
	if err != nil {
		return nil, false, err
	}
	return pull, scheduled || pull.autoMerge, nil
}
