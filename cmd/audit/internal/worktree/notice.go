package worktree

import (
	"fmt"
	"slices"
	"strings"

	"github.com/airlock/airlock/internal/report"
)

// reason is why a path was left out, and what to do if that was wrong.
type reason struct{ why, hint string }

var (
	ignoredByCheckout = reason{"hidden by ignore rules that are not in the base", "to ship a hidden file, remove the rule that hides it"}
	ignoredByBase     = reason{"still ignored by the base's rules", "merge the change to .gitignore first"}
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

// notice names in one finding what was left out, so that no work is lost in silence.
func notice(omitted map[omission]bool) []report.Finding {
	const maxNamed = 20
	var parts, hints []string
	for _, r := range []reason{ignoredByCheckout, ignoredByBase, litter, unreadable, notFetched} {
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
		parts, hints = append(parts, r.why+": "+list), append(hints, r.hint)
	}
	if len(parts) == 0 {
		return nil
	}
	return []report.Finding{{Rule: report.Ignored, Severity: report.Notice, Message: strings.Join(parts, "; "), Hint: strings.Join(hints, "; ")}}
}
