package forge

import (
	"context"
	"fmt"

	"github.com/go-git/go-git/v5/plumbing"
)

// CommitDiff reads what one commit changes. Its error wraps [ErrCutShort] if the forge shows only part.
func (c *Client) CommitDiff(ctx context.Context, id plumbing.Hash) ([]*DiffFile, error) {
	var reply struct {
		Files []listedFile `json:"files"`
	}
	err := c.get(ctx, c.path("/commits/%s", id), &reply)
	const longestList = 300
	if err == nil && len(reply.Files) >= longestList {
		err = fmt.Errorf("%w: the files of the commit %s", ErrCutShort, id)
	}
	return parseListed(reply.Files), err
}
