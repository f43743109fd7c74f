package forge

import (
	"context"
	"encoding/base64"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"

	"github.com/airlock/airlock/internal/change"
)

// Files reads files of any commit, a folder at a time. It is not safe for concurrent use.
type Files struct {
	client  *Client
	folders map[plumbing.Hash]map[string]treeEntry
}

type treeEntry struct {
	named
	Name string `json:"path"`
	Mode string `json:"mode"`
}

// Files returns a reader that remembers the folders that it has listed.
func (c *Client) Files() *Files {
	return &Files{client: c, folders: map[plumbing.Hash]map[string]treeEntry{}}
}

// Version returns the file at a path of a commit, or the zero value if there is none.
func (f *Files) Version(ctx context.Context, commit plumbing.Hash, path string) (change.Version, error) {
	version := change.Version{Mode: filemode.Dir, ID: commit}
	for name := range strings.SplitSeq(path, "/") {
		if version.Mode != filemode.Dir {
			return change.Version{}, nil
		}
		folder, err := f.folder(ctx, version.ID)
		entry, found := folder[name]
		if err != nil || !found {
			return change.Version{}, err
		}
		if version.Mode, err = filemode.New(entry.Mode); err != nil {
			return change.Version{}, err
		}
		version.ID = entry.id()
	}
	var err error
	switch version.Mode {
	case filemode.Dir:
		return change.Version{}, nil
	case filemode.Submodule:
	default:
		version.Data, err = f.client.blob(ctx, version.ID)
	}
	return version, err
}

func (f *Files) folder(ctx context.Context, id plumbing.Hash) (map[string]treeEntry, error) {
	if folder, ok := f.folders[id]; ok {
		return folder, nil
	}
	folder := map[string]treeEntry{}
	path := f.client.path("/git/trees/%s", id)
	for page, query := 1, ""; ; page++ {
		var reply struct {
			Entries    []treeEntry `json:"tree"`
			Truncated  bool        `json:"truncated"`
			GiteaTotal int         `json:"total_count"`
		}
		if err := f.client.get(ctx, path+query, &reply); err != nil {
			return nil, err
		}
		for _, entry := range reply.Entries {
			folder[entry.Name] = entry
		}
		if !reply.Truncated || len(folder) == reply.GiteaTotal {
			f.folders[id] = folder
			return folder, nil
		}
		if !f.client.IsGitea() || page == maxPages {
			return nil, fmt.Errorf("%w: the folder %s", ErrCutShort, id)
		}
		query = fmt.Sprintf("?page=%d", page+1)
	}
}

func (c *Client) blob(ctx context.Context, id plumbing.Hash) ([]byte, error) {
	var reply struct {
		Content string `json:"content"`
	}
	if err := c.get(ctx, c.path("/git/blobs/%s", id), &reply); err != nil {
		return nil, err
	}
	data, err := base64.StdEncoding.DecodeString(reply.Content)
	if err != nil || plumbing.ComputeHash(plumbing.BlobObject, data) != id {
		return nil, fmt.Errorf("%w: the content of the blob %s", ErrCutShort, id)
	}
	return data, nil
}

// ChangedBetween returns those of the paths whose mode or content differs between two commits.
// A path may name a folder. It takes one round trip for each level at which the folders still differ.
func (c *Client) ChangedBetween(ctx context.Context, from, to plumbing.Hash, paths []string) ([]string, error) {
	// A walk is one path on its way down both trees.
	type walk struct {
		path     string
		names    []string
		old, new treeEntry
	}
	root := func(commit plumbing.Hash) treeEntry { return treeEntry{named: named{hash(commit)}, Mode: folderMode} }
	walks := mapped(paths, func(path string) walk { return walk{path, strings.Split(path, "/"), root(from), root(to)} })
	files := c.Files()
	var changed []string
	for len(walks) > 0 {
		walks = slices.DeleteFunc(walks, func(w walk) bool { return w.old == w.new })
		var deeper []walk
		var folders []treeEntry
		for _, w := range walks {
			if len(w.names) == 0 {
				changed = append(changed, w.path)
			} else {
				deeper, folders = append(deeper, w), append(folders, w.old, w.new)
			}
		}
		if err := files.list(ctx, folders); err != nil {
			return nil, err
		}
		walks = mapped(deeper, func(w walk) walk {
			return walk{w.path, w.names[1:], files.folders[w.old.id()][w.names[0]], files.folders[w.new.id()][w.names[0]]}
		})
	}
	slices.Sort(changed)
	return slices.Compact(changed), nil
}

// folderMode is a folder's mode, as both forges write it.
const folderMode = "040000"

// list reads, all at once, those of the entries that are folders and not yet known.
func (f *Files) list(ctx context.Context, entries []treeEntry) error {
	unknown := map[plumbing.Hash]bool{}
	for _, entry := range entries {
		if entry.Mode == folderMode && f.folders[entry.id()] == nil {
			unknown[entry.id()] = true
		}
	}
	ids := slices.Collect(maps.Keys(unknown))
	folders := make([]map[string]treeEntry, len(ids))
	err := inParallel(len(ids), func(i int) (err error) {
		folders[i], err = f.client.Files().folder(ctx, ids[i])
		return err
	})
	for i, id := range ids {
		f.folders[id] = folders[i]
	}
	return err
}
