package gitmatch

import (
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync"
)

// State is one of the four states that an attribute can have for a path.
type State uint8

// The states, with how a .gitattributes line spells each.
const (
	Unspecified State = iota // no rule, or !name
	Set                      // name
	Unset                    // -name
	Valued                   // name=value
)

// Attribute is what the rules say of one attribute for one path.
type Attribute struct {
	State State
	Value string
}

// Assigned holds a path's attributes.
type Assigned struct{ list []assignment }

type assignment struct {
	name string
	Attribute
}

// Get returns one attribute.
func (s Assigned) Get(name string) Attribute {
	attribute, _ := s.find(name)
	return attribute
}

func (s Assigned) find(name string) (Attribute, bool) {
	for _, a := range s.list {
		if a.name == name {
			return a.Attribute, true
		}
	}
	return Attribute{}, false
}

// take adds a line's assignments, unless a line of higher rank has spoken.
func (s *Assigned) take(line []assignment, macros map[string][]assignment) {
	for _, a := range slices.Backward(line) {
		if _, taken := s.find(a.name); taken {
			continue
		}
		s.list = append(s.list, a)
		if a.State == Set {
			s.take(macros[a.name], macros)
		}
	}
}

// Attributes answers for the .gitattributes files of one tree. It is safe for
// concurrent use.
type Attributes struct {
	// Case may be set before the first lookup.
	Case Case

	read    func(path string) ([]byte, error)
	folders sync.Map // a folder's path, with its slash, to its *attributeFile
}

// attributeFile is one .gitattributes file, on top of those above it.
type attributeFile struct {
	below  *attributeFile
	folder string
	rules  []attributeRule
	macros map[string][]assignment // the root file's
}

// NewAttributes takes a function that reads a file, and whose error wraps
// [fs.ErrNotExist] for an absent one. It is asked only for the .gitattributes
// files on the way to a path that is looked up.
func NewAttributes(read func(path string) ([]byte, error)) *Attributes {
	return &Attributes{read: read}
}

// For returns a file's attributes.
func (a *Attributes) For(file string) (Assigned, error) {
	folder, _ := path.Split(file)
	top, err := a.nearest(folder)
	if err != nil {
		return Assigned{}, err
	}
	file = a.Case.Apply(file)
	_, name := path.Split(file)
	var assigned Assigned
	for ; top != nil; top = top.below {
		for i := range slices.Backward(top.rules) {
			if rule := &top.rules[i]; rule.Matches(file[len(top.folder):], name, false) {
				assigned.take(rule.assignments, top.macros)
			}
		}
	}
	return assigned, nil
}

// nearest returns the top of the stack of files that govern a folder.
func (a *Attributes) nearest(folder string) (*attributeFile, error) {
	if known, ok := a.folders.Load(folder); ok {
		return known.(*attributeFile), nil
	}
	file := &attributeFile{folder: folder}
	if folder == "" {
		file.macros = map[string][]assignment{"binary": parseAssignments("-diff -merge -text")}
	} else {
		parent, _ := path.Split(strings.TrimSuffix(folder, "/"))
		below, err := a.nearest(parent)
		if err != nil {
			return nil, err
		}
		file.below, file.macros = below, below.macros
	}
	data, err := a.read(folder + ".gitattributes")
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	file.parse(data, a.Case)
	if len(file.rules) == 0 && file.below != nil {
		file = file.below
	}
	a.folders.Store(folder, file)
	return file, nil
}
