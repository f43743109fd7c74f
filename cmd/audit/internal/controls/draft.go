package controls

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"reflect"

	"go.yaml.in/yaml/v4"

	"github.com/airlock/airlock/internal/cli/plainfile"
	"github.com/airlock/airlock/internal/forge"
	"github.com/airlock/airlock/internal/report"
)

const draftHeader = `# The settings that this repository should have; "audit controls" compares them with GitHub's.
# A key that is left out is not checked. A list must match as a whole, in any order.
`

// Draft is a declared file made from the live settings.
type Draft struct {
	File []byte
	// Comparison is what the file will give, and a blocked row for each control that it leaves out.
	Comparison
}

// NewDraft measures everything. Controls that cannot be read become comments,
// so that the file passes with the token that made it.
func NewDraft(ctx context.Context, client *forge.Client, repository string) (*Draft, error) {
	m, err := measure(ctx, client, repository, func(string) bool { return true })
	if err != nil {
		return nil, err
	}
	body, err := yaml.Dump(m.Settings, yaml.WithIndent(2), yaml.WithCompactSeqIndent(false))
	if err != nil {
		return nil, err
	}
	draft := &Draft{File: append([]byte(draftHeader), body...), Comparison: Comparison{Repository: repository, Verdict: OK}}
	for _, v := range m.values() {
		draft.Rows = append(draft.Rows, Row{Control: v.key, Declared: v.shown, Measured: v.shown, Verdict: OK})
	}
	measured := byKey(m.values())
	for _, key := range keysOf("", reflect.TypeFor[Settings]()) {
		if _, found := measured[key]; found {
			continue
		}
		if draft.Verdict == OK {
			draft.File, draft.Verdict = append(draft.File, "\n# Left out, because they could not be read:\n"...), Blocked
		}
		draft.File = fmt.Appendf(draft.File, "#   %s: %s\n", key, report.Visible(m.cause(key)))
		draft.Rows = append(draft.Rows, Row{Control: key, Verdict: Blocked, Cause: m.cause(key)})
	}
	return draft, nil
}

// Save writes the file. If anything has that name, even a dangling link, the error wraps [os.ErrExist].
func (d *Draft) Save(name string) error {
	if err := os.MkdirAll(filepath.Dir(name), os.ModePerm); err != nil {
		return err
	}
	root, err := os.OpenRoot(filepath.Dir(name))
	if err != nil {
		return err
	}
	defer root.Close()
	return plainfile.Create(root, filepath.Base(name), d.File)
}

// keysOf lists every control that a section can declare.
func keysOf(prefix string, section reflect.Type) (keys []string) {
	for field := range section.Fields() {
		if key := prefix + keyOf(field); field.Type.Kind() == reflect.Struct {
			keys = append(keys, keysOf(key+".", field.Type)...)
		} else {
			keys = append(keys, key)
		}
	}
	return keys
}
