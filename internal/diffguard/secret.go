package diffguard

import (
	"sort"

	"github.com/airlock/airlock/internal/content/secrets"
	"github.com/airlock/airlock/internal/report"
)

func (f *file) secretsIn(c *content) []secrets.Match {
	if !c.scanned {
		c.secrets, c.scanned = f.in.Secrets.ScanFile(f.Path, c.data), true
	}
	return c.secrets
}

// checkSecrets scans all of the new content and not only its added lines,
// since a new private key can stand between the old one's first and last lines.
func checkSecrets(f *file) {
	if !f.Old.Exists() {
		for _, match := range f.in.Secrets.Scan([]byte(f.Path)) {
			if match.Kind != secrets.Generic {
				if finding := f.addSecret(match); finding != nil {
					finding.Message = "in the path: " + finding.Message
				}
			}
		}
	}

	before, after := f.fresh.before, f.fresh.after
	if before == after || f.Old.ID == f.New.ID || len(after.data) == 0 || len(f.secretsIn(after)) == 0 {
		return
	}
	had := map[string]bool{}
	for _, match := range f.secretsIn(before) {
		had[string(before.data[match.Start:match.End])] = true
	}
	for _, match := range f.secretsIn(after) {
		isNew := !had[string(after.data[match.Start:match.End])]
		repeatsRegistered := match.Kind == secrets.Registered && (after.binary || f.adds(match))
		if !isNew && !repeatsRegistered {
			continue
		}
		if finding := f.addSecret(match); finding != nil && !after.binary {
			finding.Line = lineAt(after.data, match.Start)
		}
	}
}

// addSecret lets no waiver cover one of the run's own secrets.
func (f *file) addSecret(match secrets.Match) *report.Finding {
	finding := match.Finding(f.Path, 0)
	if match.Kind == secrets.Registered {
		return f.insist(finding.Severity, finding.Message, finding.Hint)
	}
	return f.add(finding.Severity, finding.Message, finding.Hint)
}

// adds reports whether any of a match is on an added line.
func (f *file) adds(match secrets.Match) bool {
	hunks := f.fresh.Hunks
	next := sort.Search(len(hunks), func(i int) bool { return hunks[i].New.End() > match.Start })
	return next < len(hunks) && hunks[next].New.Offset < match.End
}
