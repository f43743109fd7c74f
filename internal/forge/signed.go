package forge

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/base64"
	"fmt"
	"io"
	"net/http"
	"path"
	"unicode/utf8"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/google/go-github/v62/github"

	"github.com/airlock/airlock/internal/change"
)

// maxInlineBytes bounds the text sent inside one tree request. Sending text
// that way saves a request for each file, and GitHub allows few of those.
const maxInlineBytes = 2 << 20

// CreateCommit makes a commit of a change through GitHub's Git Data API, with
// no author, so that GitHub signs it. It moves no branch. The caller must check
// the tree, the parent and the signature of what comes back.
func (c *Client) CreateCommit(ctx context.Context, ch *change.Change, message string) (Commit, error) {
	ctx = repeatable(ctx) // a second copy of an object that no branch holds does no harm
	entries, err := c.changedEntries(ctx, ch)
	if err != nil {
		return Commit{}, err
	}
	tree, err := checked(c.github.Git.CreateTree(ctx, c.owner, c.name, ch.Base.Tree.String(), entries))
	if err != nil {
		return Commit{}, err
	}
	request := &github.Commit{Message: &message, Tree: tree, Parents: []*github.Commit{{SHA: new(ch.Base.Commit.String())}}}
	commit, err := checked(c.github.Git.CreateCommit(ctx, c.owner, c.name, request, nil))
	return commitOf(commit), err
}

// changedEntries describes each file to GitHub, and first sends the blobs that cannot go inline.
func (c *Client) changedEntries(ctx context.Context, ch *change.Change) ([]*github.TreeEntry, error) {
	stored, written := map[plumbing.Hash]bool{}, map[string]bool{}
	for _, file := range ch.Files {
		stored[file.Old.ID] = true
		written[file.Path] = file.New.Exists()
	}
	var entries []*github.TreeEntry
	room := maxInlineBytes
	for _, file := range ch.Files {
		version := file.New
		mode := fmt.Sprintf("%o", uint32(cmp.Or(version.Mode, filemode.Regular)))
		entry := &github.TreeEntry{Path: &file.Path, Mode: &mode, Type: new("blob")}
		switch {
		case !version.Exists() && isBelow(file.Path, written):
			continue // its folder became a file, which replaces it whole
		case !version.Exists(): // an entry with no ID and no content deletes
		case stored[version.ID]:
			entry.SHA = new(version.ID.String())
		case len(version.Data) <= room && isText(version.Data):
			entry.Content = new(string(version.Data))
			room -= len(version.Data)
		default:
			if err := c.createBlob(ctx, version.Data); err != nil {
				return nil, fmt.Errorf("sending %q, where GitHub takes up to 40 MiB: %w", file.Path, err)
			}
			stored[version.ID] = true
			entry.SHA = new(version.ID.String())
		}
		entries = append(entries, entry)
	}
	return entries, nil
}

// createBlob does not use go-github's method, which would hold several copies of the file.
func (c *Client) createBlob(ctx context.Context, data []byte) error {
	content, err := newUpload(func(w io.Writer) error {
		out := bufio.NewWriterSize(w, 64<<10) // keeps the first error for Flush
		encoder := base64.NewEncoder(base64.StdEncoding, out)
		_, _ = encoder.Write(data)
		_ = encoder.Close()
		_, _ = out.WriteString(`"}`)
		return out.Flush()
	})
	if err != nil {
		return err
	}
	request, err := c.github.NewRequest(http.MethodPost, c.path("/git/blobs"), object{})
	if err != nil {
		return err
	}
	content.sendAfter([]byte(`{"encoding":"base64","content":"`), request)
	return failure(c.github.Do(ctx, request, &github.Blob{}))
}

func isText(data []byte) bool {
	return len(data) > 0 && utf8.Valid(data) && !bytes.Contains(data, []byte{0})
}

func isBelow(file string, paths map[string]bool) bool {
	for dir := path.Dir(file); dir != "."; dir = path.Dir(dir) {
		if paths[dir] {
			return true
		}
	}
	return false
}
