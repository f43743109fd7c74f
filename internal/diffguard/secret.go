package diffguard

import (
	"sort"

	"github.com/airlock/airlock/internal/content/secrets"
	"github.com/airlock/airlock/internal/report"
)

// secretScan keeps the secrets of one content, once they have been looked for.
type secretScan struct {
	matches []secrets.Match
	done    bool
}

func (f *file) secretsIn(c *content) []secrets.Match {
	if !c.scan.done {
		c.scan = secretScan{matches: f.in.Secrets.ScanFile(f.Path, c.data), done: true}
	}
	return c.scan.matches
}

// checkSecrets scans all of the new content and not only its added lines,
// since a new private key can stand between the old one's first and last lines.
func checkSecrets(f *file) {
	waived := f.waives(report.Secret)
	if !f.Old.Exists() {
		for _, match := range f.in.Secrets.Scan([]byte(f.Path)) {
			if match.Kind == secrets.Registered || match.Kind == secrets.Provider && !waived {
				finding := match.Finding(f.Path, 0)
				finding.Message = "in the path: " + finding.Message
				f.add(finding)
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
		refused := isNew && !waived
		if match.Kind == secrets.Registered {
			refused = isNew || after.binary || f.adds(match)
		}
		if !refused {
			continue
		}
		if finding := f.add(match.Finding(f.Path, 0)); finding != nil && !after.binary {
			finding.Line = lineAt(after.data, match.Start)
		}
	}
}

// adds reports whether any of a match is on an added line.
func (f *file) adds(match secrets.Match) bool {
	hunks := f.fresh.Hunks
	next := sort.Search(len(hunks), func(i int) bool { return hunks[i].New.End() > match.Start })
	return next < len(hunks) && hunks[next].New.Offset < match.End
}
