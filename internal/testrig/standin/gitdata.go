package standin

import (
	"cmp"
	"encoding/base64"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/object"
)

const maxBlobBytes = 40 << 20

func (s *Server) createBlob(c *call) reply {
	var in struct {
		Content  *string
		Encoding string
	}
	if !c.decode(&in) {
		return badJSON()
	}
	if in.Content == nil {
		return invalidField("Blob", "content", "missing_field")
	}
	content := []byte(*in.Content)
	if in.Encoding == "base64" {
		var err error
		if content, err = base64.StdEncoding.DecodeString(*in.Content); err != nil {
			return invalidField("Blob", "content", "invalid")
		}
	}
	switch {
	case len(content) > maxBlobBytes:
		return refuse(http.StatusForbidden, "Sorry, your input was too large to process. Consider creating the blob in a local clone of the repository and then pushing it to GitHub.")
	case s.holdsSecret(content):
		return secretDetected()
	}
	id := s.store.write(plumbing.BlobObject, content)
	return created(fields{"sha": id, "url": s.repoURL("/git/blobs/%s", id)})
}

// secretDetected has no documentation_url, with which it would match both of the
// shapes that the description allows only one of.
func secretDetected() reply {
	return reply{status: http.StatusUnprocessableEntity, body: fields{"message": "Repository rule violations found\n\nSecret detected in content\n\n"}}
}

func (s *Server) getBlob(c *call) reply {
	id := c.params["file_sha"]
	blob := s.store.object(plumbing.BlobObject, id)
	switch {
	case blob == nil:
		return notFound()
	case strings.Contains(c.Header.Get("Accept"), ".raw"):
		return ok(raw(contentOf(blob)))
	}
	return ok(encodeContent(contentOf(blob)).with(fields{"sha": id, "node_id": id, "url": s.repoURL("/git/blobs/%s", id)}))
}

type person struct {
	Name, Email string
	Date        time.Time
}

func (p person) signature() object.Signature {
	return object.Signature{Name: p.Name, Email: p.Email, When: cmp.Or(p.Date, time.Now().UTC())}
}

// createCommit signs only for a bot that names no author, committer or signature.
func (s *Server) createCommit(c *call) reply {
	var in struct {
		Message, Tree, Signature string
		Parents                  []string
		Author, Committer        *person
	}
	if !c.decode(&in) {
		return badJSON()
	}
	if s.store.object(plumbing.TreeObject, in.Tree) == nil {
		return unprocessable("Tree SHA does not exist")
	}
	author := cmp.Or(in.Author, &person{Name: c.role.Login(), Email: noReplyAddress(c.role.Login())})
	commit := object.Commit{
		Message: in.Message, TreeHash: plumbing.NewHash(in.Tree), PGPSignature: in.Signature,
		Author: author.signature(), Committer: cmp.Or(in.Committer, author).signature(),
	}
	for _, parent := range in.Parents {
		if s.store.object(plumbing.CommitObject, parent) == nil {
			return unprocessable("Parent SHA does not exist or is not a commit object")
		}
		commit.ParentHashes = append(commit.ParentHashes, plumbing.NewHash(parent))
	}
	if s.settings.AlterCommit != nil {
		s.settings.AlterCommit(&commit)
	}
	signs := c.role.isBot() && in.Author == nil && in.Committer == nil && in.Signature == ""
	if signs {
		commit.Committer = person{Name: "GitHub", Email: "noreply@github.com"}.signature()
		commit.PGPSignature = "-----BEGIN PGP SIGNATURE-----\n\nstand-in\n-----END PGP SIGNATURE-----\n"
	}
	encoded := &plumbing.MemoryObject{}
	check(commit.Encode(encoded))
	id := s.store.write(plumbing.CommitObject, contentOf(encoded))
	s.store.signed[plumbing.NewHash(id)] = signs
	return created(s.gitCommit(s.store.commit(id)))
}

func (s *Server) getGitCommit(c *call) reply {
	if s.store.object(plumbing.CommitObject, c.params["commit_sha"]) == nil {
		return notFound()
	}
	return ok(s.gitCommit(s.store.commit(c.params["commit_sha"])))
}

func (s *Server) ref(name string) fields {
	target := s.store.read(name)
	return fields{
		"ref": name, "node_id": name, "url": s.repoURL("/git/%s", name),
		"object": fields{"type": target.Type().String(), "sha": target.Hash().String(), "url": s.repoURL("/git/%ss/%s", target.Type(), target.Hash())},
	}
}

// tip returns the zero ID for a ref that does not exist.
func (s *store) tip(name string) plumbing.Hash {
	if plumbing.ReferenceName(name).Validate() == nil {
		if target := s.read(name); target != nil {
			return target.Hash()
		}
	}
	return plumbing.ZeroHash
}

func (s *Server) getRef(c *call) reply {
	name := "refs/" + c.params["ref"]
	if s.store.tip(name).IsZero() {
		return notFound()
	}
	return ok(s.ref(name))
}

func (s *Server) listRefs(c *call) reply {
	names := slices.Sorted(maps.Keys(s.store.refs("refs/")))
	return ok(each(slices.DeleteFunc(names, func(name string) bool { return !strings.HasPrefix(name, "refs/"+c.params["ref"]) }), s.ref))
}

func (s *Server) createRef(c *call) reply {
	var in struct{ Ref, SHA string }
	switch {
	case !c.decode(&in):
		return badJSON()
	case !strings.HasPrefix(in.Ref, "refs/") || strings.Count(in.Ref, "/") < 2 || plumbing.ReferenceName(in.Ref).Validate() != nil:
		return unprocessable(in.Ref + " is not a valid ref name.")
	case !s.store.tip(in.Ref).IsZero():
		return unprocessable("Reference already exists")
	case s.store.object(plumbing.CommitObject, in.SHA) == nil:
		return unprocessable("Object does not exist")
	}
	return s.apply(s.moveRef(c.role, in.Ref, plumbing.ZeroHash, plumbing.NewHash(in.SHA)), http.StatusCreated)
}

// updateRef takes no expected old value: GitHub's has none.
func (s *Server) updateRef(c *call) reply {
	var in struct {
		SHA   string
		Force bool
	}
	if !c.decode(&in) {
		return badJSON()
	}
	name := "refs/" + c.params["ref"]
	update := s.moveRef(c.role, name, s.store.tip(name), plumbing.NewHash(in.SHA))
	switch {
	case update.Old.IsZero():
		return unprocessable("Reference does not exist")
	case s.store.object(plumbing.CommitObject, in.SHA) == nil:
		return unprocessable("Object does not exist")
	case !in.Force && !update.isFastForward():
		return unprocessable("Update is not a fast forward")
	}
	return s.apply(update, http.StatusOK)
}

func (s *Server) deleteRef(c *call) reply {
	name := "refs/" + c.params["ref"]
	switch {
	case s.store.tip(name).IsZero():
		return unprocessable("Reference does not exist")
	case name == heads+s.settings.DefaultBranch:
		return unprocessable("Cannot delete the default branch")
	}
	return s.apply(s.moveRef(c.role, name, s.store.tip(name), plumbing.ZeroHash), http.StatusNoContent)
}

func (s *Server) apply(u refUpdate, status int) reply {
	name := u.Name.String()
	if strings.HasPrefix(name, "refs/pull/") {
		return unprocessable("refs/pull/* is read-only.")
	}
	if refusal := s.judge(u); refusal != nil {
		return refusal.api
	}
	switch {
	case s.store.git.Command("update-ref", name, u.New.String(), u.Old.String()).Run() != nil:
		return unprocessable("Reference update failed")
	case u.New.IsZero():
		return noContent()
	}
	return reply{status: status, body: s.ref(name)}
}
