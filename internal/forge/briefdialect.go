package forge

import (
	"context"
	"slices"

	"github.com/google/go-github/v62/github"
)

// maxPartBytes is as much of one long reply as is held.
const maxPartBytes = 4 << 20

// briefDialect is what the forges do differently in the reads that make a brief.
type briefDialect interface {
	diffStart(ctx context.Context, pull *Pull, files int) ([]*DiffFile, error)
}

// DiffStart reads the first files of a pull request's diff, in bounded memory however large it is.
func (c *Client) DiffStart(ctx context.Context, pull *Pull, files int) ([]*DiffFile, error) {
	return c.dialect.diffStart(ctx, pull, files)
}

func (g gitHub) diffStart(ctx context.Context, pull *Pull, files int) ([]*DiffFile, error) {
	read := pagesOf[listedFile](ctx, g.keeping(elementsWithin(maxPartBytes, false)), g.path("/pulls/%d/files", pull.Number), nil)
	listed, err := readPages(read, 1, (min(files, pull.ChangedFiles)+fullPage-1)/fullPage)
	return parseListed(listed), err
}

func (g gitea) diffStart(ctx context.Context, pull *Pull, files int) ([]*DiffFile, error) {
	return g.keeping(patchesWithin(files, maxPartBytes)).Diff(ctx, pull)
}

func readPages[T any](read pageReader[T], first, last int) ([]T, error) {
	pages := make([][]T, last-first+1)
	err := inParallel(len(pages), func(i int) (err error) {
		pages[i], _, err = read(github.ListOptions{Page: first + i, PerPage: fullPage})
		return err
	})
	return slices.Concat(pages...), err
}
