package standin

import (
	"cmp"
	"encoding/base64"
	"maps"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/object"
)

const (
	maxInlineBytes   = 1 << 20 // past this, the contents API leaves the content out
	maxComparedFiles = 300
	maxListedCommits = 250
)

func (s *Server) getContents(c *call) reply {
	commit := s.store.commit(cmp.Or(c.query("ref"), heads+s.settings.DefaultBranch))
	if commit == nil {
		return refuse(http.StatusNotFound, "No commit found for the ref "+c.query("ref"))
	}
	name := strings.Trim(c.params["path"], "/")
	entry := s.store.entry(commit.TreeHash, name)
	if entry != nil && entry.Mode == filemode.Symlink {
		// GitHub follows a link to a file in the repository.
		target := path.Join(path.Dir(name), string(s.store.blob(entry.Hash)))
		if linked := s.store.entry(commit.TreeHash, target); linked != nil && linked.Mode.IsFile() && linked.Mode != filemode.Symlink {
			entry = linked
		}
	}
	if entry == nil {
		return notFound()
	}
	shown := s.contentEntry(name, *entry)
	switch entry.Mode {
	case filemode.Dir:
		return ok(each(s.store.entries(entry.Hash), func(e object.TreeEntry) fields { return s.contentEntry(path.Join(name, e.Name), e) }))
	case filemode.Submodule:
		return ok(shown.with(fields{"submodule_git_url": s.URL()}))
	case filemode.Symlink:
		return ok(shown.with(fields{"target": string(s.store.blob(entry.Hash))}))
	}
	content := s.store.blob(entry.Hash)
	switch {
	case strings.Contains(c.Header.Get("Accept"), ".raw"):
		return ok(raw(content))
	case len(content) > maxInlineBytes:
		return ok(shown.with(fields{"encoding": "none", "content": ""}))
	}
	return ok(shown.with(encodeContent(content)))
}

func (s *Server) contentEntry(name string, entry object.TreeEntry) fields {
	kinds := map[filemode.FileMode]string{filemode.Dir: "dir", filemode.Symlink: "symlink", filemode.Submodule: "submodule"}
	size := 0
	if entry.Mode.IsFile() {
		size = len(s.store.blob(entry.Hash))
	}
	address := s.repoURL("/contents/%s", url.PathEscape(name))
	return fields{
		"type": cmp.Or(kinds[entry.Mode], "file"), "name": path.Base(name), "path": name, "sha": entry.Hash.String(), "size": size,
		"url": address, "_links": fields{"self": address}.fill(nil, "git html"),
	}.fill(nil, "git_url html_url download_url")
}

// encodeContent breaks the base64 into lines, as GitHub does.
func encodeContent(content []byte) fields {
	var lines strings.Builder
	for chunk := range slices.Chunk(content, 45) {
		lines.WriteString(base64.StdEncoding.EncodeToString(chunk) + "\n")
	}
	return fields{"encoding": "base64", "content": lines.String(), "size": len(content)}
}

func (s *store) blob(id plumbing.Hash) []byte { return contentOf(s.read(id.String())) }

func (s *store) entries(tree plumbing.Hash) []object.TreeEntry {
	return must(object.GetTree(s.overlay(), tree)).Entries
}

// entry finds a path in a tree, or returns nil. The empty path is the tree itself.
func (s *store) entry(tree plumbing.Hash, name string) *object.TreeEntry {
	found := &object.TreeEntry{Mode: filemode.Dir, Hash: tree}
	for part := range strings.FieldsFuncSeq(name, func(r rune) bool { return r == '/' }) {
		if found.Mode != filemode.Dir {
			return nil
		}
		entries := s.entries(found.Hash)
		index := slices.IndexFunc(entries, func(e object.TreeEntry) bool { return e.Name == part })
		if index < 0 {
			return nil
		}
		found = &entries[index]
	}
	return found
}

func (s *Server) isProtected(branch string) bool {
	_, classic := s.settings.protection(branch)
	return classic || len(s.settings.rules(branch)) > 0
}

func (s *Server) listBranches(c *call) reply {
	refs := s.store.refs(heads)
	return paged(s, c, slices.Sorted(maps.Keys(refs)), func(ref string) fields {
		name := strings.TrimPrefix(ref, heads)
		return fields{"name": name, "commit": s.commitLink(plumbing.NewHash(refs[ref])), "protected": s.isProtected(name)}
	})
}

func (s *Server) getBranch(c *call) reply {
	name := c.params["branch"]
	tip := s.store.branch(name)
	if tip == nil {
		return refuse(http.StatusNotFound, "Branch not found")
	}
	protection, classic := s.settings.protection(name)
	address := s.repoURL("/branches/%s", name)
	return ok(fields{
		"name": name, "commit": s.commit(tip), "protected": s.isProtected(name),
		"protection": fields{"enabled": classic, "required_status_checks": statusChecks(protection)},
		"_links":     fields{"self": address, "html": s.htmlURL("/tree/%s", name)},
	}.links(address, "protection"))
}

func statusChecks(protection Protection) fields {
	return fields{
		"contexts": protection.Checks,
		"checks":   each(protection.Checks, func(name string) fields { return fields{"context": name, "app_id": nil} }),
	}
}

func (s *Server) listBranchRules(c *call) reply {
	return paged(s, c, s.settings.rules(c.params["branch"]), func(rule activeRule) fields {
		return rule.show().with(fields{"ruleset_id": rule.ruleset, "ruleset_source_type": "Repository", "ruleset_source": Repository})
	})
}

func (r Rule) show() fields {
	if r.Parameters == nil {
		return fields{"type": r.Type}
	}
	return fields{"type": r.Type, "parameters": r.Parameters}
}

func (s *Server) compareCommits(c *call) reply {
	from, to, _ := strings.Cut(c.params["basehead"], "...")
	base, head := s.store.commit(from), s.store.commit(to)
	if base == nil || head == nil {
		return notFound()
	}
	shared := s.store.mergeBase(base, head)
	if shared == nil {
		return refuse(http.StatusNotFound, "No common ancestor between "+from+" and "+to+".")
	}
	ahead, behind := s.store.between(base, head), s.store.between(head, base)
	status := "diverged"
	switch {
	case base.Hash == head.Hash:
		status = "identical"
	case len(behind) == 0:
		status = "ahead"
	case len(ahead) == 0:
		status = "behind"
	}
	listed, header := ahead[max(len(ahead)-maxListedCommits, 0):], http.Header{}
	if c.query("page") != "" || c.query("per_page") != "" {
		listed, header = page(s, c, ahead)
		if len(listed) == 0 && cmp.Or(c.query("page"), "1") != "1" {
			return notFound()
		}
	}
	body := fields{
		"url": s.repoURL("/compare/%s...%s", base.Hash, head.Hash), "status": status,
		"base_commit": s.commit(base), "merge_base_commit": s.commit(shared),
		"ahead_by": len(ahead), "behind_by": len(behind), "total_commits": len(ahead), "commits": each(listed, s.commit),
	}.links(s.htmlURL("/compare/%s...%s", base.Hash, head.Hash), "html permalink diff patch")
	if cmp.Or(c.query("page"), "1") == "1" {
		files := s.store.diff(shared.TreeHash, head.TreeHash)
		body["files"] = each(files[:min(len(files), maxComparedFiles)], s.changedFile)
	}
	return reply{status: http.StatusOK, header: header, body: body}
}

func (s *Server) listCommits(c *call) reply {
	tip := s.store.commit(cmp.Or(c.query("sha"), heads+s.settings.DefaultBranch))
	if tip == nil {
		return notFound()
	}
	args := []string{tip.Hash.String(), "--"}
	if only := c.query("path"); only != "" {
		args = append(args, only)
	}
	return paged(s, c, s.store.log(args...), s.commit)
}

func (s *Server) getCommit(c *call) reply {
	commit := s.store.commit(c.params["ref"])
	switch {
	case commit == nil:
		return unprocessable("No commit found for SHA: " + c.params["ref"])
	case strings.HasSuffix(c.Header.Get("Accept"), ".sha"):
		return ok(raw(commit.Hash.String()))
	}
	before := plumbing.ComputeHash(plumbing.TreeObject, nil)
	if parent, err := commit.Parent(0); err == nil {
		before = parent.TreeHash
	}
	files := s.store.diff(before, commit.TreeHash)
	return ok(s.commit(commit).with(fields{"files": each(files[:min(len(files), maxComparedFiles)], s.changedFile)}))
}
