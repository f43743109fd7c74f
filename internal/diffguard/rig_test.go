package diffguard_test

import (
	"cmp"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"

	"github.com/airlock/airlock/internal/change"
	"github.com/airlock/airlock/internal/content/secrets"
	"github.com/airlock/airlock/internal/diffguard"
	"github.com/airlock/airlock/internal/policy"
	"github.com/airlock/airlock/internal/report"
)

// tree maps paths to contents. A content may start with one of the marks below.
type tree map[string]string

const (
	gone       = "\x01gone"
	executable = "\x01executable "
	link       = "\x01link "
	submodule  = "\x01submodule "

	allowAll   = "allow: ['**']\n"
	registered = "correct-horse-battery"
)

// scene is a change and the findings that it must get.
type scene struct {
	policy     string // allowAll by default
	base, edit tree
	earlier    []change.Earlier
	handMade   bool   // no checkout can give this change, so audit verify gets it as a handoff
	want       string // each finding as "rule place", joined by "; "; a notice is in brackets
	says       string // in a message, hint or excerpt
}

func version(objects change.Objects, content string) change.Version {
	mode := filemode.Regular
	for mark, marked := range map[string]filemode.FileMode{executable: filemode.Executable, link: filemode.Symlink, submodule: filemode.Submodule} {
		if rest, ok := strings.CutPrefix(content, mark); ok {
			content, mode = rest, marked
		}
	}
	return change.Version{Mode: mode, ID: objects.Add(plumbing.BlobObject, []byte(content)), Data: []byte(content)}
}

func writeTree(objects change.Objects, files tree) plumbing.Hash {
	var entries []change.Entry
	folders := map[string]tree{}
	for path, content := range files {
		switch name, rest, isFolder := strings.Cut(path, "/"); {
		case content == gone:
		case !isFolder:
			v := version(objects, content)
			entries = append(entries, change.Entry{Name: name, Mode: v.Mode, ID: v.ID})
		case folders[name] == nil:
			folders[name] = tree{rest: content}
		default:
			folders[name][rest] = content
		}
	}
	for name, folder := range folders {
		entries = append(entries, change.Entry{Name: name, Mode: filemode.Dir, ID: writeTree(objects, folder)})
	}
	slices.SortFunc(entries, change.CompareEntries)
	return objects.Add(plumbing.TreeObject, change.EncodeTree(entries))
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// withPolicy puts the policy in the base.
func (s scene) withPolicy() scene {
	base := tree{policy.DefaultPath: cmp.Or(s.policy, allowAll)}
	maps.Copy(base, s.base)
	s.base = base
	return s
}

func (s scene) after() tree {
	after := maps.Clone(s.base)
	maps.Copy(after, s.edit)
	return after
}

func (s scene) input() diffguard.Input {
	in, _ := s.withPolicy().build()
	return in
}

// build also returns the base's objects.
func (s scene) build() (diffguard.Input, change.Objects) {
	read := func(path string) ([]byte, error) {
		if content, ok := s.base[path]; ok {
			return []byte(content), nil
		}
		return nil, fs.ErrNotExist
	}
	const person = "T <t@example.invalid> 0 +0000"
	ofBase := change.Objects{}
	base := ofBase.Add(plumbing.CommitObject, fmt.Appendf(nil, "tree %s\nauthor %s\ncommitter %[2]s\n\nStart\n", writeTree(ofBase, s.base), person))
	objects := maps.Clone(ofBase)
	return diffguard.Input{
		Policy:  must(policy.Load(read, policy.DefaultPath, "the test")),
		Change:  must(change.Load(objects, base, writeTree(objects, s.after()))),
		Secrets: secrets.NewRegister(registered),
		Earlier: s.earlier,
	}, ofBase
}

// check judges a scene, and holds both binaries to the result.
func (s scene) check(t *testing.T) *diffguard.Result {
	t.Helper()
	s = s.withPolicy()
	in, objects := s.build()
	result := must(diffguard.Check(in))
	if s.earlier == nil {
		s.wantInBothPhases(t, in, objects, result.Findings)
	}
	return result
}

func summary(findings []report.Finding) string {
	var parts []string
	for _, f := range findings {
		part := strings.TrimSuffix(string(f.Rule)+" "+f.Place(), " ")
		if f.Severity == report.Notice {
			part = "[" + part + "]"
		}
		parts = append(parts, part)
	}
	return strings.Join(parts, "; ")
}

// onlyAdds reports whether a scene is a few small new files, and so can share a change with others.
func (s scene) onlyAdds() bool {
	return s.policy == "" && s.base == nil && s.earlier == nil && !s.handMade && len(fmt.Sprint(s.edit)) < 4096
}

// play judges each scene by itself. Those that only add files then go through the
// binaries together, each in a folder of its own: the accepted in one run, the refused in another.
func play(t *testing.T, scenes map[string]scene) {
	t.Helper()
	t.Parallel()
	forgeOf(t)
	together, want := map[bool]tree{false: {}, true: {}}, map[bool][]report.Finding{}
	for i, name := range slices.Sorted(maps.Keys(scenes)) {
		s := scenes[name]
		t.Run(name, func(t *testing.T) {
			if !s.onlyAdds() {
				s.wantFindings(t, s.check(t).Findings)
				return
			}
			findings := must(diffguard.Check(s.input())).Findings
			s.wantFindings(t, findings)
			refused := report.Refuses(findings)
			for path, content := range s.edit {
				together[refused][fmt.Sprintf("%03d/%s", i, path)] = content
			}
			want[refused] = append(want[refused], findings...)
		})
	}
	for refused, edit := range together {
		if len(edit) == 0 {
			continue
		}
		got := scene{policy: allowAll + "limits: {files: 1000, lines: 100000}", edit: edit}.check(t).Findings
		if !slices.EqualFunc(got, want[refused], sameFault) {
			t.Errorf("together the scenes get %q, and not %q", summary(got), summary(want[refused]))
		}
	}
}

func (s scene) wantFindings(t *testing.T, findings []report.Finding) {
	t.Helper()
	if got := summary(findings); got != s.want || !strings.Contains(fmt.Sprint(findings), s.says) {
		t.Errorf("got %q, want %q saying %q\n%.2000s", got, s.want, s.says, fmt.Sprintf("%+v", findings))
	}
	for _, f := range findings {
		if f.Message == "" || f.Hint == "" {
			t.Errorf("a finding lacks its message or hint: %+v", f)
		}
	}
}

// sameFault leaves out the path, as what is printed has its secrets and stray bytes replaced.
func sameFault(a, b report.Finding) bool {
	return a.Rule == b.Rule && a.Severity == b.Severity && a.Line == b.Line
}

// permit is a policy that allows everything and waives some rules.
func permit(rules string) string { return "allow: [{path: '**', permit: [" + rules + "]}]\n" }

// numbered is n distinct lines.
func numbered(word string, n int) string {
	var text strings.Builder
	for i := range n {
		fmt.Fprintf(&text, "%s number %d\n", word, i)
	}
	return text.String()
}
