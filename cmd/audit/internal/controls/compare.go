package controls

import (
	"context"
	"slices"

	"github.com/airlock/airlock/internal/forge"
)

// Verdict is the outcome for one control, or for all of them.
type Verdict string

// The verdicts. Only OK passes.
const (
	OK      Verdict = "OK"
	Blocked Verdict = "BLOCKED" // the token or the plan cannot read the setting
	Differs Verdict = "DIFFERS"
)

// Row is one declared control. A value is a bool, an int, a string or a sorted []string.
type Row struct {
	Control  string  `json:"control"`
	Declared any     `json:"declared"`
	Measured any     `json:"measured"` // nil when blocked, or when its environment does not exist
	Verdict  Verdict `json:"verdict"`
	Cause    string  `json:"cause,omitempty"` // why it is blocked
}

// Comparison is the object that --format json prints.
type Comparison struct {
	Repository string  `json:"repository"`
	Verdict    Verdict `json:"verdict"` // the worst of the rows'
	Rows       []Row   `json:"controls"`
}

// Compare measures what is declared, and nothing more. An error means that
// GitHub could not be asked, never that it declined to show one setting.
func Compare(ctx context.Context, client *forge.Client, repository string, declared *Settings) (*Comparison, error) {
	wanted := declared.values()
	m, err := measure(ctx, client, repository, func(section string) bool {
		return slices.ContainsFunc(wanted, func(v value) bool { return within(v.key, section) })
	})
	if err != nil {
		return nil, err
	}
	measured := byKey(m.values())
	result := &Comparison{Repository: repository, Verdict: OK}
	for _, want := range wanted {
		row := Row{Control: want.key, Declared: want.shown, Verdict: Differs}
		got, found := measured[want.key]
		switch row.Measured = got.shown; {
		case found && want.equals(got):
			row.Verdict = OK
		case !found && !m.lacksEnvironment(want.key, measured):
			row.Verdict, row.Cause = Blocked, m.cause(want.key)
		}
		if row.Verdict != OK && result.Verdict != Differs {
			result.Verdict = row.Verdict
		}
		result.Rows = append(result.Rows, row)
	}
	return result, nil
}

func byKey(values []value) map[string]value {
	index := map[string]value{}
	for _, v := range values {
		index[v.key] = v
	}
	return index
}
