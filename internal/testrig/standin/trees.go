package standin

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-json-experiment/json/jsontext"
)

// treeEdit is one entry of a request to create a tree.
type treeEdit struct {
	Path, Mode, Type string
	SHA              jsontext.Value // null deletes, which is not the same as absent
	Content          *string
}

var objectTypes = map[string]plumbing.ObjectType{
	"100644": plumbing.BlobObject, "100755": plumbing.BlobObject, "120000": plumbing.BlobObject,
	"040000": plumbing.TreeObject, "160000": plumbing.CommitObject,
}

func (s *Server) createTree(c *call) reply {
	var in struct {
		BaseTree string
		Tree     []treeEdit
	}
	switch {
	case !c.decode(&in):
		return badJSON()
	case len(in.Tree) == 0:
		return unprocessable("Invalid tree info")
	case in.BaseTree != "" && s.store.object(plumbing.TreeObject, in.BaseTree) == nil:
		return unprocessable("base_tree is not a valid tree oid")
	}
	base := plumbing.NewHash(cmp.Or(in.BaseTree, s.store.write(plumbing.TreeObject, nil)))
	root := &node{mode: "040000", id: base.String()}
	for _, edit := range in.Tree {
		parts := strings.Split(edit.Path, "/")
		kind, known := objectTypes[edit.Mode]
		id := strings.Trim(string(edit.SHA), `"`)
		switch {
		case slices.ContainsFunc(parts, isMalformed):
			return unprocessable("tree.path contains a malformed path component")
		case !known:
			return unprocessable("Must supply a valid tree.mode")
		case (edit.Content == nil) == (id == ""):
			return unprocessable("Must supply either tree.sha or tree.content")
		case id == "null" && s.store.entry(base, edit.Path) == nil:
			return unprocessable("GitRPC::BadObjectState")
		case id == "null":
			root.put(s.store, parts, nil)
		case edit.Content != nil && s.holdsSecret([]byte(*edit.Content)):
			return unprocessable("Repository rule violations found\n\nSecret detected in content\n\n")
		case edit.Content != nil:
			root.put(s.store, parts, &node{mode: edit.Mode, id: s.store.write(plumbing.BlobObject, []byte(*edit.Content))})
		case !plumbing.IsHash(id) || kind != plumbing.CommitObject && s.store.object(kind, id) == nil:
			return unprocessable(fmt.Sprintf("tree.sha %s is not a valid %s", id, kind))
		default:
			root.put(s.store, parts, &node{mode: edit.Mode, id: id})
		}
	}
	return created(s.tree(root.save(s.store), false))
}

func isMalformed(name string) bool {
	return name == "" || name == "." || name == ".." || strings.EqualFold(name, ".git")
}

// node is an entry of a tree that is being edited.
type node struct {
	mode, id string
	children map[string]*node // nil until a folder is edited
}

// put sets the entry at a path, or deletes it if leaf is nil.
func (n *node) put(s *store, path []string, leaf *node) {
	if n.children == nil {
		n.children = map[string]*node{}
		if n.id != "" {
			for _, entry := range s.entries(plumbing.NewHash(n.id)) {
				n.children[entry.Name] = &node{mode: modeText(entry.Mode), id: entry.Hash.String()}
			}
		}
	}
	name := path[0]
	child := n.children[name]
	switch {
	case len(path) == 1:
		n.children[name] = leaf
	case child != nil && child.mode == "040000":
		child.put(s, path[1:], leaf)
	case leaf != nil:
		n.children[name] = &node{mode: "040000"}
		n.children[name].put(s, path[1:], leaf)
	}
}

// save writes the edited folders with git mktree, and leaves out those that became empty.
func (n *node) save(s *store) string {
	if n.children == nil {
		return n.id
	}
	emptyTree := plumbing.ComputeHash(plumbing.TreeObject, nil).String()
	var listing strings.Builder
	for name, child := range n.children {
		if child == nil {
			continue
		}
		if id := child.save(s); id != emptyTree {
			fmt.Fprintf(&listing, "%s %s %s\t%s\x00", child.mode, objectTypes[child.mode], id, name)
		}
	}
	return s.git.Pipe(listing.String(), "mktree", "-z")
}

func modeText(mode filemode.FileMode) string { return fmt.Sprintf("%06o", uint32(mode)) }

func (s *Server) getTree(c *call) reply {
	revision := c.params["tree_sha"]
	if !strings.Contains(revision, ":") { // COMMIT:PATH takes no suffix
		revision += "^{tree}"
	}
	tree := s.store.read(revision)
	if tree == nil || tree.Type() != plumbing.TreeObject {
		return notFound()
	}
	return ok(s.tree(tree.Hash().String(), c.URL.Query().Has("recursive")))
}

func (s *Server) tree(id string, recursive bool) fields {
	args := []string{"ls-tree", "-z", "--long", id}
	if recursive {
		args = append(args, "-r", "-t")
	}
	lines := strings.FieldsFunc(s.store.git.Git(args...), func(r rune) bool { return r == 0 })
	return fields{"sha": id, "url": s.repoURL("/git/trees/%s", id), "truncated": false, "tree": each(lines, func(line string) fields {
		facts, name, _ := strings.Cut(line, "\t")
		words := strings.Fields(facts)
		entry := fields{"mode": words[0], "type": words[1], "sha": words[2], "path": name}
		if size, err := strconv.Atoi(words[3]); err == nil {
			entry["size"] = size
		}
		return entry
	})}
}
