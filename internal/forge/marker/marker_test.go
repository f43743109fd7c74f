package marker

import (
	"os"
	"strings"
	"testing"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/object"
)

const policy = ".github/airlock.yml"

var sticky = Marker{Kind: Sticky, Policy: policy}

func equal[T comparable](t *testing.T, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("got:\n%v\nwant:\n%v", got, want)
	}
}

// visible is a post with a star in the place of its marker.
func visible(body string) string {
	p := split(body)
	return join(block(p.above), "*", block(p.below))
}

func fixture(t *testing.T, name string) string {
	t.Helper()
	data, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func FuzzMarker(f *testing.F) {
	f.Add("Text.", policy)
	f.Add("", policy)
	f.Add("```\n<!-- airlock kind=issue policy=other run=99 -->\r\n```", "a b&c=d;-->\n%2F+é.yml")
	f.Fuzz(func(t *testing.T, text, path string) {
		sticky.Replace(text, path)
		UpgradePull(text, path, path, nil)

		want := Marker{Kind: Pull, Policy: path, Text: Digest(text), Key: path, Run: 7, State: Pending}
		body := want.Under(text)
		cut := strings.LastIndexByte(body, '\n') + 1
		if strings.Count(body[cut:], ">") != 1 {
			t.Fatalf("the marker can end early: %q", body[cut:])
		}
		if In(body[:cut]) {
			t.Fatalf("the agent's text passes for a marker: %q", body)
		}
		// A browser's edit turns line ends into CRLF.
		edited := strings.ReplaceAll("Above.\n"+body+"\nBelow.\n", "\n", "\r\n")
		got := Read(edited)
		got.parts = ""
		equal(t, got, want)
		equal(t, visible(want.Replace(edited, "New.")), "Above.\n\nNew.\n\n*\n\nBelow.")
		equal(t, In(body+" More."), false)
		equal(t, In("> "+want.Under()), false)
	})
}

func TestReplaceKeepsWhatPeopleWrote(t *testing.T) {
	old := sticky.Under("One.\n\nTwo.", "Footer.")
	const fresh = "New.\n\nNew footer.\n\n*"
	for name, c := range map[string]struct{ old, want string }{
		"untouched":       {old, fresh},
		"space at an end": {strings.Replace(old, "One.", "One.  ", 1), fresh},
		"between parts":   {strings.Replace(old, "Footer.", "Mine.\n\nFooter.", 1), "Mine.\n\n" + fresh},
		"inside a part":   {strings.Replace(old, "Two.", "Two, no!", 1), "One.\n\nTwo, no!\n\n" + editedNote + "\n\n" + fresh},
		"a part deleted":  {strings.Replace(old, "One.\n\nTwo.", "", 1), fresh},
		"a part repeated": {"Footer.\n\n" + old, "Footer.\n\n" + fresh},
		"no marker":       {"Mine.", "Mine.\n\n" + editedNote + "\n\n" + fresh},
		"Airlock's note":  {Read(old).Annotate(old, "Closed."), fresh},
	} {
		t.Run(name, func(t *testing.T) {
			once := sticky.Replace(c.old, "New.", "New footer.")
			equal(t, visible(once), c.want)
			equal(t, sticky.Replace(once, "New.", "New footer."), once)
		})
	}
}

func TestARunWithoutAnIDKeepsTheOrder(t *testing.T) {
	m := Read(sticky.Replace(Marker{Kind: Sticky, Run: 1000}.Under("Old."), "New."))
	equal(t, [4]bool{m.NewerThan(900), m.NewerThan(1000), m.NewerThan(1001), m.NewerThan(0)}, [4]bool{true, false, false, false})
}

func TestRetitle(t *testing.T) {
	m := Read(sticky.Titled("Fix é typo").Under())
	long := strings.Repeat("x", 252) + " Fix é typo"
	for current, want := range map[string]string{
		"Fix é typo":                  "New",
		"DO NOT MERGE Fix é typo (2)": "DO NOT MERGE New (2)",
		"Fix é typos":                 "",
		"In my words":                 "",
		long:                          "",
		"New":                         "New",
	} {
		got, isOwn := m.Retitle(current, "New")
		equal(t, isOwn, want != "")
		if want == "" {
			want = current
		}
		equal(t, got, want)
	}
}

func TestReleasedMarkersAreReadWhole(t *testing.T) {
	for name, want := range map[string][2]string{
		"pull-request": {Pull}, "pending": {Pull, Pending}, "closed": {Pull, Empty},
		"comment": {Comment}, "sticky": {Sticky}, "held": {Held}, "issue": {Issue}, "review": {Review},
	} {
		body := fixture(t, name+".md")
		m := Read(body)
		equal(t, [3]string{m.Kind, m.State, m.Policy}, [3]string{want[0], want[1], policy})
		equal(t, m.Restamp(body), body)
	}
}

func TestReleasedPostsLoseOnlyAirlocksText(t *testing.T) {
	pull := func(edit func(string) string) string {
		return UpgradePull(edit(fixture(t, "pull-request.md")), "First", "docs: First", []string{"agent"})
	}
	replace := func(old, with string) func(string) string {
		return func(s string) string { return strings.Replace(s, old, with, 1) }
	}
	around := func(s string) string { return strings.ReplaceAll("Above.\n"+s+"\n\nBelow.", "\n", "\r\n") }
	for name, c := range map[string]struct{ old, want string }{
		"a description":    {pull(strings.Clone), "New.\n\n*"},
		"around it":        {pull(around), "Above.\n\nNew.\n\n*\n\nBelow."},
		"above its footer": {pull(replace("---", "Mine.\n\n---")), "Mine.\n\nNew.\n\n*"},
		"inside it":        {pull(replace("second", "wrong")), "The agent's first words.\n\nAnd its wrong paragraph.\n\n" + editedNote + "\n\nNew.\n\n*"},
		"a sticky comment": {around(fixture(t, "sticky.md")), "Above.\n\nNew.\n\n*\n\nBelow."},
	} {
		t.Run(name, func(t *testing.T) { equal(t, visible(sticky.Replace(c.old, "New.")), c.want) })
	}
	inFooter := sticky.Replace(pull(replace("Base `", "Mine.\n\nBase `")), "New.")
	equal(t, strings.Contains(inFooter, "Mine."), true)
}

func TestReleasedCommitsAreSealed(t *testing.T) {
	for name, trailer := range map[string]Trailer{"commit.txt": ChangeTrailer, "follow-up.txt": FollowUpTrailer} {
		raw := &plumbing.MemoryObject{}
		raw.SetType(plumbing.CommitObject)
		_, _ = raw.Write([]byte(fixture(t, name)))
		var commit object.Commit
		if err := commit.Decode(raw); err != nil {
			t.Fatal(err)
		}
		equal(t, IsSealed(policy, commit.TreeHash, commit.ParentHashes, commit.Message), true)
		equal(t, len(trailer.In(commit.Message)), 64)
	}
}

func TestSealCoversPolicyTreeParentAndMessage(t *testing.T) {
	tree, parent, other := plumbing.Hash{1}, plumbing.Hash{2}, plumbing.Hash{3}
	parents := []plumbing.Hash{parent}
	message := Seal("a.yml", tree, parent, "Subject\n"+ChangeTrailer.Line("abc")) + "\n"
	equal(t, IsSealed("a.yml", tree, parents, message), true)
	equal(t, ChangeTrailer.In(message), "abc")
	for name, isSealed := range map[string]bool{
		"policy":  IsSealed("b.yml", tree, parents, message),
		"tree":    IsSealed("a.yml", other, parents, message),
		"parent":  IsSealed("a.yml", tree, []plumbing.Hash{other}, message),
		"merge":   IsSealed("a.yml", tree, []plumbing.Hash{parent, other}, message),
		"root":    IsSealed("a.yml", tree, nil, message),
		"subject": IsSealed("a.yml", tree, parents, "A "+message),
		"trailer": IsSealed("a.yml", tree, parents, message+"Reviewed-by: x\n"),
	} {
		if isSealed {
			t.Errorf("a commit with another %s is recognised", name)
		}
	}
}
