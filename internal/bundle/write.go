// Package bundle carries a change between the jobs as a real git bundle.
//
// Beside the new objects, the bundle holds the base commit and each base tree
// and blob that the rules read. Their hashes chain up to the base's ID, so
// publish can judge the change without cloning.
package bundle

import (
	"compress/zlib"
	"fmt"
	"io"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/airlock/airlock/internal/change"
)

const (
	signature = "# v2 git bundle"
	// Ref is the bundle's one ref: git fetch change.bundle airlock.
	Ref = "refs/heads/airlock"
)

// Write writes a change that has been judged, since judging is what marks the
// base objects to carry. The same change always gives the same bytes.
func Write(w io.Writer, c *change.Change) error {
	// Publish writes a commit of its own, so this one only holds the tree.
	const identity = "Airlock <airlock@example.invalid> 0 +0000"
	objects := c.Base.Used()
	commit := objects.Add(plumbing.CommitObject, fmt.Appendf(nil,
		"tree %s\nparent %s\nauthor %s\ncommitter %[3]s\n\nThe audited change\n", c.Tree, c.Base.Commit, identity))

	if _, err := fmt.Fprintf(w, "%s\n-%s base\n%s %s\n\n", signature, c.Base.Commit, commit, Ref); err != nil {
		return err
	}
	// An artifact is compressed on its way, so deflating here would only cost both jobs time.
	return objects.WritePack(w, zlib.NoCompression)
}
