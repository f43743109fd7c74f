package diffguard

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/go-git/go-git/v5/plumbing/filemode"
	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"

	"github.com/airlock/airlock/internal/change"
	"github.com/airlock/airlock/internal/report"
)

// checkPathNames judges each name that the change brings, of a file or a folder.
// A folder's finding goes to the first file in it.
func checkPathNames(in *Input, files []*file) ([]report.Finding, error) {
	var added []arrival
	for _, f := range files {
		if f.Status() == change.Add {
			added = append(added, arrival{file: f, rest: f.Path})
		}
	}
	if len(added) == 0 {
		return nil, nil
	}
	root := occupant{Entry: change.Entry{Mode: filemode.Dir, ID: in.Change.Tree}}
	return nil, checkFolder(in.Change, []occupant{root}, added)
}

// arrival is an added file, and what is left of its path below the folder in hand.
type arrival struct {
	*file
	rest string
}

// occupant is a file or folder of the new tree.
type occupant struct {
	change.Entry
	parent string // "", or ends in a slash
}

func (o occupant) path() string { return o.parent + o.Name }

// checkFolder takes the folders that are one folder on a disk which ignores
// case and Unicode form, and the files that are added below them.
func checkFolder(ch *change.Change, folders []occupant, added []arrival) error {
	byFoldedName, isNew := map[string][]occupant{}, map[string]bool{}
	for _, folder := range folders {
		occupants, had, err := list(ch, folder)
		if err != nil {
			return err
		}
		for _, o := range occupants {
			folded := fold(o.Name)
			byFoldedName[folded] = append(byFoldedName[folded], o)
			if !had[o.Name] {
				isNew[o.path()] = true
			}
		}
	}

	below := map[string][]arrival{}
	for _, a := range added {
		name, rest, isFolder := strings.Cut(a.rest, "/")
		folded := fold(name)
		if path := a.Path[:len(a.Path)-len(a.rest)+len(name)]; isNew[path] {
			delete(isNew, path)
			checkName(a.file, path, byFoldedName[folded])
		}
		if isFolder {
			below[folded] = append(below[folded], arrival{file: a.file, rest: rest})
		}
	}
	for folded, arrivals := range below {
		if err := checkFolder(ch, byFoldedName[folded], arrivals); err != nil {
			return err
		}
	}
	return nil
}

// list returns what a folder holds after the change, and the names that it held before.
func list(ch *change.Change, folder occupant) (occupants []occupant, had map[string]bool, err error) {
	if !folder.IsDir() {
		return nil, nil, nil
	}
	entries, err := ch.Base.Dir(folder.path())
	if err != nil {
		return nil, nil, err
	}
	had = make(map[string]bool, len(entries))
	for _, entry := range entries {
		had[entry.Name] = true
	}
	if tree, changed := ch.New[folder.ID]; changed {
		entries, err = change.ParseTree(tree.Data)
	}
	parent := strings.TrimPrefix(folder.path()+"/", "/")
	for _, entry := range entries {
		occupants = append(occupants, occupant{Entry: entry, parent: parent})
	}
	return occupants, had, err
}

// checkName judges the last name of path, which is the file or a folder above it.
func checkName(f *file, path string, namesakes []occupant) {
	name, isFolder, subject := lastName(path), path != f.Path, "the name"
	if isFolder {
		subject = "the name of the folder " + path
	}
	if fault := nameFault(name); fault != "" {
		f.refuse(subject+" "+fault, "choose a plain name")
	} else if notOnWindows.MatchString(name) {
		f.add(report.Notice, subject+" cannot be checked out on Windows", "choose another, if anyone works on Windows")
	}
	for _, other := range namesakes {
		// Folders of one name merge. If the folders above them collide, that is not this name's doing.
		if merges := isFolder && other.IsDir() && other.Name == name; !merges && other.path() != path {
			f.refuse(fmt.Sprintf("%s differs from %s only in letter case or Unicode form", subject, other.path()),
				"use one spelling; macOS and Windows cannot keep the two apart")
			return
		}
	}
}

// maxNameBytes is the longest name that common disks hold.
const maxNameBytes = 255

var notOnWindows = regexp.MustCompile(`(?i)[<>:"|?*]|^(con|conin\$|conout\$|prn|aux|nul|com[1-9]|lpt[1-9]) *(\.|$)`)

func nameFault(name string) string {
	switch {
	case !utf8.ValidString(name):
		return "is not valid UTF-8"
	case len(name) > maxNameBytes:
		return fmt.Sprintf("is longer than %d bytes, so a clone would fail", maxNameBytes)
	case strings.Contains(name, `\`):
		return "holds a backslash, which Windows reads as a folder's end"
	}
	for _, r := range name {
		// Text has uses for some of these. Of the format characters, a name needs only joiners and a flag's tags.
		if unicode.IsControl(r) || r <= 0xffff && unicode.Is(unicode.Cf, r) && !unicode.Is(unicode.Join_Control, r) {
			return fmt.Sprintf("holds the control character %U", r)
		}
	}
	switch folded := fold(name); {
	case windowsName(folded) == ".git" || windowsName(folded) == "git~1":
		return "can stand for .git"
	case folded == "." || folded == "..":
		return "leads to another folder"
	case strings.HasSuffix(folded, ".") || strings.HasSuffix(folded, " "):
		return "ends in a dot or a space, which Windows drops"
	}
	if r, _ := findHidden([]byte(name), nil); r != 0 {
		return fmt.Sprintf("holds the invisible character %U", r)
	}
	return ""
}

// fold gives one spelling to the names that a macOS or Windows disk takes for the same.
func fold(name string) string {
	if !strings.ContainsFunc(name, func(r rune) bool { return r >= utf8.RuneSelf }) {
		return strings.ToLower(name)
	}
	if !utf8.ValidString(name) {
		return name
	}
	kept := strings.Map(func(r rune) rune {
		if ignoredByHFS := r >= 0x200c && r <= 0x200f || r >= 0x202a && r <= 0x202e || r >= 0x206a && r <= 0x206f || r == 0xfeff; ignoredByHFS {
			return -1
		}
		return r
	}, name)
	return norm.NFD.String(cases.Fold().String(norm.NFD.String(kept)))
}

// isSeparator takes Windows' separator too, though a name in git may hold it.
func isSeparator(r rune) bool { return r == '/' || r == '\\' }

// windowsName is the file that Windows opens for a name: it drops a stream's name, and final dots and spaces.
func windowsName(name string) string {
	name, _, _ = strings.Cut(name, ":")
	return strings.TrimRight(name, ". ")
}
