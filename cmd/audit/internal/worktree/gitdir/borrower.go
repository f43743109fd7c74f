package gitdir

import (
	"bytes"
	"os"
	"path/filepath"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/format/index"
)

// WriteBorrower writes a .git folder whose HEAD is commit, and which reads its
// objects from this repository. Git writes nothing to a repository that it borrows from.
func (r *Repo) WriteBorrower(gitDir string, commit plumbing.Hash, tracked []*index.Entry) error {
	var encoded bytes.Buffer
	if err := index.NewEncoder(&encoded).Encode(&index.Index{Version: 2, Entries: tracked}); err != nil {
		return err
	}
	files := map[string][]byte{
		"HEAD":                    []byte(commit.String() + "\n"),
		"index":                   encoded.Bytes(),
		"objects/info/alternates": []byte(filepath.ToSlash(r.commonDir) + "/objects\n"),
	}
	if shallow := readHint(filepath.Join(r.commonDir, "shallow")); shallow != nil {
		files["shallow"] = shallow
	}
	for _, folder := range []string{"objects/info", "refs"} {
		if err := os.MkdirAll(filepath.Join(gitDir, folder), 0o777); err != nil {
			return err
		}
	}
	for name, data := range files {
		if err := os.WriteFile(filepath.Join(gitDir, name), data, 0o666); err != nil {
			return err
		}
	}
	return nil
}
