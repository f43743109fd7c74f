package worktree

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/airlock/airlock/internal/report"
)

// reason is why a path was left out, and what to do if that was wrong.
type reason struct{ why, hint string }

var (
	ignoredByCheckout = reason{"hidden by ignore rules that are not in the base", "to ship a hidden file, remove the rule that hides it"}
	ignoredByBase     = reason{"still ignored by the base's rules", "merge the change to .gitignore first"}
	allowedButIgnored = reason{"allowed by the policy, but ignored by the base's rules", "to ship an ignored file, name its exact path in allow"}
	litter            = reason{"left by an agent action", "an action's leftovers need no fix"}
	unreadable        = reason{"not readable", "make the folder readable"}
	notFetched        = reason{"not applied, since this sparse checkout never fetched it", "add .gitignore to the sparse checkout"}
)

type omission struct {
	reason
	path string
}

func (s *scanner) omit(why reason, path string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.omitted[omission{why, path}] = true
}

// maxIgnoredLooks is how many names in one ignored folder are looked at.
const maxIgnoredLooks = 100

// toolOutput matches the names of dependencies, caches and logs, which nobody takes for work when git ignores them.
var toolOutput = []string{
	"node_modules", "vendor", ".venv", "venv", "target", "coverage", ".coverage", ".tox", ".gradle", ".next", ".turbo", ".terraform",
	"__pycache__", ".*cache", "*.egg-info", "*.py[co]", "*.o", "*.class", "*.tsbuildinfo", "*.log", ".DS_Store",
}

// noteAllowed names the ignored files, at or below a path, that the policy would
// have let ship. A folder that outlasts the budget is a tool's, and is named as a whole.
func (s *scanner) noteAllowed(parent *dir, file string, l listed) {
	budget := maxIgnoredLooks
	allowed := s.findAllowed(parent, file, l, &budget)
	if budget <= 0 && len(allowed) > 0 {
		allowed = []string{file + "/"}
	}
	for _, found := range allowed {
		s.omit(allowedButIgnored, found)
	}
}

func (s *scanner) findAllowed(parent *dir, file string, l listed, budget *int) (allowed []string) {
	*budget--
	isToolOutput := slices.ContainsFunc(toolOutput, func(pattern string) bool {
		matched, _ := path.Match(pattern, l.name) // the patterns are valid
		return matched
	})
	switch {
	case isToolOutput, s.Ignore(file), isPrivateLitter(file), isPrivateLitter(file + "/"):
		return nil
	case l.kind != directory && s.Allowed(file):
		return []string{file}
	case l.kind != directory:
		return nil
	}
	d, err := parent.openDir(l.name)
	if err != nil {
		return nil // what cannot be read could not have shipped
	}
	defer d.close()
	entries, _ := d.handle.ReadDir(maxIgnoredLooks)
	for _, entry := range entries {
		if *budget > 0 {
			inner := listed{name: entry.Name(), kind: kindOf(entry.Type())}
			allowed = append(allowed, s.findAllowed(d, file+"/"+inner.name, inner, budget)...)
		}
	}
	return allowed
}

// notice names in one finding what was left out, so that no work is lost in silence.
func notice(omitted map[omission]bool) []report.Finding {
	const maxNamed = 20
	var parts, hints []string
	for _, r := range []reason{ignoredByCheckout, ignoredByBase, allowedButIgnored, litter, unreadable, notFetched} {
		var paths []string
		for o := range omitted {
			if o.reason == r {
				paths = append(paths, o.path)
			}
		}
		if len(paths) == 0 {
			continue
		}
		slices.Sort(paths)
		list := strings.Join(paths[:min(len(paths), maxNamed)], ", ")
		if len(paths) > maxNamed {
			list += fmt.Sprintf(" and %d more", len(paths)-maxNamed)
		}
		parts = append(parts, r.why+": "+list)
		hints = append(hints, r.hint)
	}
	if len(parts) == 0 {
		return nil
	}
	return []report.Finding{{Rule: report.Ignored, Severity: report.Notice, Message: strings.Join(parts, "; "), Hint: strings.Join(hints, "; ")}}
}
