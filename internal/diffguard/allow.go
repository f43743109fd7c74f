package diffguard

import (
	"fmt"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/airlock/airlock/internal/change"
	"github.com/airlock/airlock/internal/policy"
	"github.com/airlock/airlock/internal/report"
)

// checkEntries points at an entry whose author expects it to hold, though an earlier one always wins.
func checkEntries(in *Input, _ []*file) (findings []report.Finding, _ error) {
	for entry, earlier := range in.Policy.Shadowed {
		if len(findings) < maxRepeats {
			findings = append(findings, report.Noticef(report.NotAllowed, "move it above that entry in "+in.Policy.Path,
				"the allow entry %s never governs a path, as %s matches first", entry.Path, earlier.Path))
		}
	}
	return findings, nil
}

func checkAllowed(f *file) {
	p := f.in.Policy
	// For a follow-up, what the pull request does as a whole: a delete and then an add is a modify.
	op := (&change.File{Old: f.original(), New: f.New}).Status()
	switch {
	case p.Denies(f.Path):
		f.refuse("the policy denies this path", "undo the change; deny wins over allow in "+p.Path)
	case p.Ignores(f.Path):
		f.refuse("the policy ignores this path, so it never ships", "leave it out of the change, or take it out of ignore in "+p.Path)
	case f.entry == noEntry:
		f.refuse("the policy does not allow this path", allowHint(p, f.Path))
	case !f.entry.Allows(op) && !f.reverted():
		f.refuse(fmt.Sprintf("the policy does not allow the agent to %s this file", op),
			fmt.Sprintf("undo the change, or list %s under ops for %s in %s", op, f.entry.Path, p.Path))
	}
	f.forbidden = f.errors > 0
}

// allowHint looks for an entry that was probably meant to match the path.
func allowHint(p *policy.Policy, path string) string {
	lower := strings.ToLower(path)
	for _, entry := range p.Allow {
		glob := entry.Path.Glob()
		anyDepth := strings.TrimSuffix(glob, lastName(glob)) + "**/" + lastName(glob)
		switch {
		case glob == "":
		case strings.HasPrefix(path, glob+"/"):
			return fmt.Sprintf("allow has %s, which names a file; write %s/ for all that is in the folder", glob, glob)
		case doublestar.MatchUnvalidated(strings.ToLower(glob), lower):
			return fmt.Sprintf("allow has %s, which differs in letter case; correct the path or the entry", glob)
		case strings.Contains(lastName(glob), "*") && doublestar.MatchUnvalidated(anyDepth, path):
			return fmt.Sprintf("allow has %s, but * stops at a slash; undo the change, or write %s", glob, strings.TrimSuffix(anyDepth, "/*"))
		}
	}
	return "undo the change, or add the path to allow in " + p.Path
}

// lastName is what follows a path's last slash.
func lastName(path string) string { return path[strings.LastIndexByte(path, '/')+1:] }
