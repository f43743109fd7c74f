package worktree

import (
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/airlock/airlock/internal/change"
)

// item is one name in a folder.
type item struct {
	name     string // as the tree spells it
	listed          // what the disk has
	was, now change.Entry
	// twins are base entries that this file system cannot tell from this name.
	twins []change.Entry
}

// pair matches a folder's names on disk with those in the base.
func (s *scanner) pair(f *folder, listing []listed) error {
	base, err := s.readTree(f.baseID)
	if err != nil {
		return err
	}
	f.items = make([]item, len(base), max(len(base), len(listing)))
	positions := make(map[string]int, len(base))
	for i, entry := range base {
		f.items[i] = item{name: entry.Name, was: entry}
		positions[entry.Name] = i
	}
	for _, l := range listing {
		if i, tracked := positions[l.name]; tracked {
			f.items[i].listed = l
			continue
		}
		name := l.name
		if composed := norm.NFC.String(name); s.precompose && composed != name && f.dir.same(name, composed) {
			name = composed
		}
		f.items = append(f.items, item{name: name, listed: l})
	}
	// Where Docs and docs are one folder on disk, each finds the other's files in it.
	var twinsFiles []change.Entry
	for _, twin := range f.twins {
		if twin.IsDir() {
			entries, err := s.readTree(twin.ID)
			if err != nil {
				return err
			}
			twinsFiles = append(twinsFiles, entries...)
		}
	}
	if len(listing) > 0 && (len(f.items) > len(listing) || len(twinsFiles) > 0) {
		f.items = respell(f.items, twinsFiles, f.dir.same)
	}
	return nil
}

// respell finds the base's names that a file system lists in another case or
// Unicode form. The file system itself is asked, so no setting can fake it.
func respell(items []item, twinsFiles []change.Entry, same func(a, b string) bool) []item {
	key := func(name string) string { return strings.ToLower(norm.NFC.String(name)) }
	onDisk := map[string]*item{}
	for i := range items {
		if items[i].kind != absent {
			onDisk[key(items[i].name)] = &items[i]
		}
	}
	for i := range items {
		missing := &items[i]
		if missing.kind != absent {
			continue
		}
		switch found := onDisk[key(missing.name)]; {
		case found == nil || !same(missing.name, found.listed.name):
		case exists(found.was):
			missing.kind = shadowed
			found.twins = append(found.twins, missing.was)
		default:
			found.name, found.was = missing.name, missing.was
			*missing = item{}
		}
	}
	for _, entry := range twinsFiles {
		if found := onDisk[key(entry.Name)]; found != nil {
			found.twins = append(found.twins, entry)
		}
	}
	return slices.DeleteFunc(items, func(it item) bool { return it.name == "" })
}
