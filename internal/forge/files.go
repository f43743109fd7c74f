package forge

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io/fs"
	"net/http"
	"net/url"

	"github.com/google/go-github/v62/github"
)

// ReadFile returns a regular file of up to 1 MiB at a ref, where "" is the
// default branch. Its error wraps [fs.ErrNotExist] when there is none.
func (c *Client) ReadFile(ctx context.Context, path, ref string) ([]byte, error) {
	if !fs.ValidPath(path) {
		return nil, fmt.Errorf("%s: %w", path, fs.ErrNotExist)
	}
	// go-github's own call refuses a name with two dots in it.
	address := c.path("/contents/%s", path)
	if ref != "" {
		address += "?ref=" + url.QueryEscape(ref)
	}
	var reply bytes.Buffer
	if err := c.get(ctx, address, &reply); Status(err) == http.StatusNotFound {
		return nil, c.missing(ctx, path, fs.ErrNotExist)
	} else if err != nil {
		return nil, err
	}

	var file github.RepositoryContent
	if isFolder := bytes.HasPrefix(reply.Bytes(), []byte("[")); !isFolder {
		if err := json.Unmarshal(reply.Bytes(), &file); err != nil {
			return nil, fmt.Errorf("the reply for %s is not the API's; check GITHUB_API_URL", path)
		}
	}
	if file.GetType() != "file" {
		return nil, fmt.Errorf("%s is not a regular file: %w", path, fs.ErrNotExist)
	}
	content, err := file.GetContent()
	if err != nil || len(content) != file.GetSize() {
		return nil, fmt.Errorf("the forge did not send all %d bytes of %s; keep the file under 1 MiB", file.GetSize(), path)
	}
	return []byte(content), nil
}
