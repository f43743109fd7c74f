package forge

import (
	"context"
	"encoding/base64"
	"fmt"
	"maps"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"

	"github.com/airlock/airlock/internal/change"
)

// folder is a tree's entries by name.
type folder map[string]change.Entry

// folder lists a tree, once in a run. The revision is a tree's or a commit's ID, or COMMIT:PATH.
func (c *Client) folder(ctx context.Context, revision string) (folder, error) {
	return c.known.folders.get(revision, func() (folder, error) {
		listed, err := c.dialect.treeEntries(ctx, url.PathEscape(revision))
		if err != nil {
			return nil, err
		}
		entries := make(folder, len(listed))
		for _, entry := range listed {
			mode, err := filemode.New(entry.GetMode())
			if err != nil {
				return nil, fmt.Errorf("the forge lists %q with the mode %q", entry.GetPath(), entry.GetMode())
			}
			entries[entry.GetPath()] = change.Entry{Name: entry.GetPath(), Mode: mode, ID: objectID(entry.GetSHA())}
		}
		return entries, nil
	})
}

// child returns the zero value unless the parent is a folder that has the name.
func (c *Client) child(ctx context.Context, parent change.Entry, name string) (change.Entry, error) {
	if !parent.IsDir() {
		return change.Entry{}, nil
	}
	entries, err := c.folder(ctx, parent.ID.String())
	return entries[name], err
}

func rootOf(commit plumbing.Hash) change.Entry { return change.Entry{Mode: filemode.Dir, ID: commit} }

func (c *Client) entry(ctx context.Context, commit plumbing.Hash, file string) (change.Entry, error) {
	dir, name := path.Dir(file), path.Base(file)
	if dir == "." {
		return c.child(ctx, rootOf(commit), name)
	}
	entries, err := c.folder(ctx, commit.String()+":"+dir)
	if !IsRefusal(err) {
		return entries[name], err
	}
	// That form is not documented, so only the parent's own list proves that there is no such folder.
	parent, err := c.entry(ctx, commit, dir)
	if err != nil {
		return change.Entry{}, err
	}
	return c.child(ctx, parent, name)
}

// Version returns the file at a path of a commit, or the zero value if there is none.
func (c *Client) Version(ctx context.Context, commit plumbing.Hash, file string) (change.Version, error) {
	entry, err := c.entry(ctx, commit, file)
	if err != nil || entry.Name == "" || entry.IsDir() {
		return change.Version{}, err
	}
	version := change.Version{Mode: entry.Mode, ID: entry.ID}
	if entry.Mode != filemode.Submodule {
		version.Data, err = c.blob(ctx, entry.ID)
	}
	return version, err
}

func (c *Client) blob(ctx context.Context, id plumbing.Hash) ([]byte, error) {
	blob, err := checked(c.github.Git.GetBlob(ctx, c.owner, c.name, id.String()))
	if err != nil {
		return nil, err
	}
	data, err := base64.StdEncoding.DecodeString(blob.GetContent())
	if err != nil || plumbing.ComputeHash(plumbing.BlobObject, data) != id {
		return nil, fmt.Errorf("%w: the content of the blob %s", ErrCutShort, id)
	}
	return data, nil
}

// Fetch reads a tree or a blob, and checks it against its ID.
func (c *Client) Fetch(ctx context.Context, kind plumbing.ObjectType, id plumbing.Hash) ([]byte, error) {
	if kind == plumbing.BlobObject {
		return c.blob(ctx, id)
	}
	entries, err := c.folder(ctx, id.String())
	if err != nil {
		return nil, err
	}
	data := change.EncodeTree(slices.SortedFunc(maps.Values(entries), change.CompareEntries))
	if plumbing.ComputeHash(kind, data) != id {
		return nil, fmt.Errorf("the forge's list of the %s %s does not have that ID", kind, id)
	}
	return data, nil
}

// ChangedBetween returns, sorted, those of the paths whose mode or content differs between two commits.
// A path may name a folder. It takes one round trip for each level at which the folders still differ.
func (c *Client) ChangedBetween(ctx context.Context, from, to plumbing.Hash, paths []string) ([]string, error) {
	walks := mapped(paths, func(path string) *walk {
		return &walk{path: path, names: strings.Split(path, "/"), sides: [2]change.Entry{rootOf(from), rootOf(to)}}
	})
	var changed []string
	for len(walks) > 0 {
		var deeper []*walk
		for _, w := range walks {
			switch {
			case w.sides[0] == w.sides[1]:
			case len(w.names) == 0:
				changed = append(changed, w.path)
			default:
				deeper = append(deeper, w)
			}
		}
		if err := c.descend(ctx, deeper); err != nil {
			return nil, err
		}
		walks = deeper
	}
	slices.Sort(changed)
	return slices.Compact(changed), nil
}

// walk is one path on its way down two trees.
type walk struct {
	path  string
	names []string // that are still to go
	sides [2]change.Entry
}

// descend takes each walk one name further, and reads the folders for that at once.
func (c *Client) descend(ctx context.Context, walks []*walk) error {
	needed := map[plumbing.Hash]bool{}
	for _, w := range walks {
		for _, side := range w.sides {
			if side.IsDir() {
				needed[side.ID] = true
			}
		}
	}
	_, err := Each(slices.Collect(maps.Keys(needed)), func(id plumbing.Hash) (folder, error) { return c.folder(ctx, id.String()) })
	for _, w := range walks {
		for i := 0; i < len(w.sides) && err == nil; i++ {
			w.sides[i], err = c.child(ctx, w.sides[i], w.names[0])
		}
		w.names = w.names[1:]
	}
	return err
}
