package gitdir

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
)

// Unfinished returns "merge" or "rebase" if one has been begun and not committed, and otherwise "".
func (r *Repo) Unfinished() string {
	for _, state := range []struct{ file, operation string }{
		{"rebase-merge", "rebase"}, {"rebase-apply/rebasing", "rebase"}, {"MERGE_HEAD", "merge"}, {"SQUASH_MSG", "merge"},
	} {
		if _, err := os.Lstat(filepath.Join(r.gitDir, state.file)); err == nil {
			return state.operation
		}
	}
	return ""
}

// Move is one entry in the log of HEAD.
type Move struct {
	From, To plumbing.Hash
	Command  string // as git words it, such as "commit (amend)"
}

// Moves returns the log of HEAD, oldest first. It is empty where git keeps none, or keeps it in a reftable.
func (r *Repo) Moves() (moves []Move) {
	for line := range strings.Lines(string(readHint(filepath.Join(r.gitDir, "logs", "HEAD")))) {
		header, reason, _ := strings.Cut(line, "\t")
		if fields := strings.Fields(header); len(fields) > 1 {
			command, _, _ := strings.Cut(reason, ":")
			moves = append(moves, Move{plumbing.NewHash(fields[0]), plumbing.NewHash(fields[1]), command})
		}
	}
	return moves
}

// FetchedTips returns what the remote-tracking branches and FETCH_HEAD point at.
// It may add their earlier values, which were fetched too.
func (r *Repo) FetchedTips() (tips []plumbing.Hash) {
	const remotes = "refs/remotes/"
	addLine := func(line string) {
		if digits := line[:min(len(line), int(2*idSize))]; plumbing.IsHash(digits) {
			tips = append(tips, plumbing.NewHash(digits))
		}
	}
	for line := range strings.Lines(readLine(filepath.Join(r.gitDir, "FETCH_HEAD"))) {
		if !strings.HasSuffix(strings.TrimSpace(line), " of .") { // a pull from a local branch
			addLine(line)
		}
	}
	// What cannot be read names no commit, as with any other hint.
	packed, _ := r.packedRefs()
	for line := range strings.Lines(string(packed)) {
		if strings.Contains(line, " "+remotes) {
			addLine(line)
		}
	}
	_ = filepath.WalkDir(filepath.Join(r.commonDir, remotes), func(path string, _ fs.DirEntry, _ error) error {
		addLine(readLine(path))
		return nil
	})
	_, _ = searchReftables(filepath.Join(r.commonDir, "reftable"), func(name string, found ref) bool {
		if strings.HasPrefix(name, remotes) && !found.id.IsZero() {
			tips = append(tips, found.id)
		}
		return false
	})
	return tips
}
