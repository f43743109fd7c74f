package diffguard_test

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/airlock/airlock/internal/report"
	"github.com/airlock/airlock/internal/testrig/gitrepo"
)

func pick(random *rand.Rand, choices ...string) string { return choices[random.IntN(len(choices))] }

// commitScene puts the base in a real repository, and stages the edit.
func commitScene(t *testing.T, s scene) *gitrepo.Repo {
	t.Helper()
	repo := gitrepo.New(t, t.TempDir(), gitrepo.Files(s.base))
	repo.Write(gitrepo.Files(s.edit))
	repo.Git("add", "-A")
	return repo
}

func TestCountsAreNeverAboveGits(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(4, 4))
	s := scene{policy: allowAll + "limits: {files: 1000, lines: 1000000}", base: tree{}, edit: tree{}}
	for i := range 300 {
		distinct := 1 + random.IntN(1<<random.IntN(10))
		lines := make([]string, random.IntN(2<<random.IntN(11)))
		for j := range lines {
			lines[j] = pick(random, "", "}", strconv.Itoa(random.IntN(distinct)), strconv.Itoa(random.IntN(distinct))+"\r")
		}
		name := fmt.Sprint("f", i)
		s.base[name] = strings.Join(lines, "\n")
		for range 1 << random.IntN(7) {
			from := random.IntN(len(lines) + 1)
			to := from + random.IntN(min(len(lines)-from, 40)+1)
			block := append(slices.Clone(lines[from:to]), pick(random, "new", "}"))
			if random.IntN(3) > 0 {
				lines = slices.Delete(lines, from, to)
			}
			lines = slices.Insert(lines, random.IntN(len(lines)+1), block[:random.IntN(len(block)+1)]...)
		}
		s.edit[name] = strings.Join(lines, "\n")
	}
	files := s.check(t).Files
	rows := strings.Split(commitScene(t, s).Git("diff", "--cached", "--minimal", "--numstat", "--no-renames"), "\n")
	if len(rows) != len(files) {
		t.Fatalf("git sees %d files, not %d", len(rows), len(files))
	}
	for i, row := range rows {
		var git report.File
		must(fmt.Sscan(row, &git.Added, &git.Deleted, &git.Path))
		if f := files[i]; f.Path != git.Path || f.Added > git.Added || f.Added-f.Deleted != git.Added-git.Deleted {
			t.Errorf("got %+v; git has %s", f, row)
		}
	}
}

// untidyEdit makes two texts with one shortest diff, so that git must take the same lines as added.
func untidyEdit(random *rand.Rand) (before, after string) {
	seen := map[string]bool{}
	for i := range 1 + random.IntN(5) {
		line := pick(random, "", "", "\t", " \t", "\t ", "    ", "        ", "\t \t", "\f") +
			pick(random, "", "", fmt.Sprint("text", i), fmt.Sprint("text", i)) + pick(random, "", "", "", " ", "  ", "\t", "\r", " \r", "\f")
		if random.IntN(5) == 0 {
			line = strings.Repeat(pick(random, "<", "=", ">", "|", "-"), 6+random.IntN(3)) + pick(random, "", " x", "x", "\r", "\t")
		}
		if seen[line] {
			continue
		}
		seen[line] = true
		sides := random.IntN(4)
		if sides < 2 {
			before += line + "\n"
		}
		if sides > 0 {
			after += line + "\n"
		}
	}
	if random.IntN(6) == 0 {
		after = strings.TrimSuffix(after, "\n")
	}
	return before, after
}

var gitComplaint = regexp.MustCompile(`(?m)^(f\d+:\d+): (.*?)\.?$`)

func TestWhitespaceEqualsGits(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(5, 5))
	s := scene{policy: allowAll + "limits: {files: 5000, lines: 100000}", base: tree{}, edit: tree{}}
	attributes := []string{
		"", "", "whitespace", "-whitespace", "whitespace=cr-at-eol", "whitespace=-trailing-space", "whitespace=-blank-at-eof,tab-in-indent",
		"whitespace=indent-with-non-tab,tabwidth=4", "whitespace=-space,tab,unknown", "whitespace=-blank-at-eol,,indent", "conflict-marker-size=8", "-diff", "binary",
	}
	for i := range 100 {
		s.base[".gitattributes"] += fmt.Sprintf("f*%02d %s\n", i, pick(random, attributes...))
	}
	for i := range 1500 {
		before, after := untidyEdit(random)
		// A file that is CRLF throughout is an exception on purpose.
		if crlf := strings.Count(after, "\r\n"); crlf == 0 || crlf < strings.Count(after, "\n") {
			s.base[fmt.Sprintf("f%04d", i)], s.edit[fmt.Sprintf("f%04d", i)] = before, after
		}
	}

	var got, want []string
	capped := map[string]bool{}
	for _, f := range s.check(t).Findings {
		if f.Rule == report.Whitespace || f.Rule == report.ConflictMarker {
			got = append(got, f.Place()+" "+strings.Replace(f.Message, "the end of the file", "EOF", 1))
			capped[f.Path] = strings.Contains(f.Message, "more in this file") || capped[f.Path]
		}
	}
	out, _ := commitScene(t, s).Command("diff", "--cached", "--check").Output() // it fails when it finds something
	for _, complaint := range gitComplaint.FindAllStringSubmatch(string(out), -1) {
		path, number, _ := strings.Cut(complaint[1], ":")
		line := strings.Split(s.edit[path], "\n")[must(strconv.Atoi(number))-1]
		// Only older gits take a marker with no label, and only newer ones a missing final newline.
		unlabelled := complaint[2] == "leftover conflict marker" && strings.ContainsAny(line, "<>") && !strings.Contains(line, " ")
		if !unlabelled && complaint[2] != "no newline at the end of file" {
			want = append(want, complaint[1]+" "+complaint[2])
		}
	}
	if len(want) < 1000 {
		t.Fatalf("git found only %d problems", len(want))
	}
	for side, lists := range map[string][2][]string{"Airlock": {got, want}, "git": {want, got}} {
		for _, problem := range lists[0] {
			if path, _, _ := strings.Cut(problem, ":"); !capped[path] && !slices.Contains(lists[1], problem) {
				t.Errorf("only %s finds %s in %q to %q", side, problem, s.base[path], s.edit[path])
			}
		}
	}
}
