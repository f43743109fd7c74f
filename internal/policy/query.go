package policy

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/airlock/airlock/internal/change"
	"github.com/airlock/airlock/internal/content/shell"
	"github.com/airlock/airlock/internal/report"
)

// Name is the policy file's name without its extension. It names the agent.
func (p *Policy) Name() string {
	name := path.Base(p.Path)
	return strings.TrimSuffix(name, path.Ext(name))
}

// AllowsChanges reports whether the agent may change any file at all.
func (p *Policy) AllowsChanges() bool { return len(p.Allow) > 0 || len(p.SelfImprovement) > 0 }

// Lifetime is how long a handoff is kept, and how long it may wait for approval.
func (p *Policy) Lifetime() Duration { return cmp.Or(p.Expires, Day) }

// Denies reports whether deny covers a path.
func (p *Policy) Denies(file string) bool { return p.Deny.Covers(file) }

// Ignores reports whether edits to a path neither ship nor count. An edit to
// one of the policy's own files always counts, or it could steer a validator unseen.
func (p *Policy) Ignores(file string) bool { return p.Ignore.Covers(file) && !p.Owns(file) }

// Owns reports whether a path is the policy, a schema that it names, or the
// program or script of one of its commands.
func (p *Policy) Owns(file string) bool {
	return p.index.owned[file] || path.Ext(file) == ".go" && p.index.owned[shell.GoPackage(path.Dir(file))]
}

// EntryFor returns the allow entry that governs a path, or nil. A path that
// only self-improvement names has an entry with no restrictions. Deny is not
// consulted.
func (p *Policy) EntryFor(file string) *Entry {
	first, exact := p.index.exact[file]
	for _, i := range p.index.patterned {
		if exact && i > first {
			break
		}
		if p.Allow[i].Path.Matches(file) {
			return &p.Allow[i]
		}
	}
	if exact {
		return &p.Allow[first]
	}
	for _, pattern := range p.SelfImprovement {
		if pattern.Matches(file) {
			return &Entry{Path: pattern}
		}
	}
	return nil
}

// Waives reports whether the policy switches a rule off for a path.
func (p *Policy) Waives(rule report.Rule, file string) bool {
	entry := p.EntryFor(file)
	if entry == nil {
		return false
	}
	if rule == report.Protected && (entry.Path.glob == file || p.SelfImprovement.Matches(file)) {
		return true
	}
	return slices.Contains(entry.Permit, Waiver(rule))
}

// NeedsApproval reports whether any entry that matches a path requires approval, and not only the one that governs it.
func (p *Policy) NeedsApproval(file string) bool {
	return p.index.approval.Matches(file)
}

// Shadowed yields each entry that can never govern a path, with the earlier entry that takes all its paths.
func (p *Policy) Shadowed(yield func(entry, earlier *Entry) bool) {
	for i := range p.Allow {
		entry := &p.Allow[i]
		if entry.Path.isExact() {
			if first := p.EntryFor(entry.Path.glob); first != entry && !yield(entry, first) {
				return
			}
			continue
		}
		at := slices.IndexFunc(p.index.patterned, func(j int) bool { return j < i && p.Allow[j].Path.includes(entry.Path) })
		if at >= 0 && !yield(entry, &p.Allow[p.index.patterned[at]]) {
			return
		}
	}
}

// Allows reports whether the entry's ops include an operation.
func (e *Entry) Allows(op change.Status) bool {
	return len(e.Ops) == 0 || slices.Contains(e.Ops, Op(op))
}

// ValidatorsFor returns the validators that are due when these paths changed.
func (p *Policy) ValidatorsFor(files []*change.File) []Validator {
	var due []Validator
	for _, v := range p.Validators {
		if len(v.Paths) == 0 || slices.ContainsFunc(files, func(f *change.File) bool { return v.Paths.Covers(f.Path) }) {
			due = append(due, v)
		}
	}
	return due
}

// allowIndex keeps lookups quick when a policy lists many exact paths.
type allowIndex struct {
	exact     map[string]int // the first entry that names a path
	patterned []int          // every other entry, in order
	approval  Patterns
	owned     map[string]bool
}

func (p *Policy) buildIndex() {
	p.index = allowIndex{exact: map[string]int{}, owned: map[string]bool{p.Path: true}}
	for i, entry := range p.Allow {
		if entry.Approval {
			p.index.approval = append(p.index.approval, entry.Path)
		}
		if glob := entry.Path.glob; !entry.Path.isExact() {
			p.index.patterned = append(p.index.patterned, i)
		} else if _, seen := p.index.exact[glob]; !seen {
			p.index.exact[glob] = i
		}
	}
	for _, schema := range p.schemas() {
		p.index.owned[schema.Path] = true
	}
	for _, script := range p.Scripts() {
		p.index.owned[script] = true
	}
}
