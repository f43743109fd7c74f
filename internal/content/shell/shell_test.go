package shell

import (
	"errors"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/airlock/airlock/internal/testrig/seeded"
)

func TestWordsAreWhatBashPasses(t *testing.T) {
	pieces := []string{"a", "é", " ", "-b=c", `\ `, `\"`, `\'`, `\\`, `''`, `'d "e" \'`, `"f 'g' \" \\ \$ \h"`, "x\\\ny", "\"i\nj\"", "'#'"}
	seeded.Check(t, func(t *rapid.T) {
		source := "x " + strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 8).Draw(t, "pieces"), "")
		out, err := exec.Command("bash", "-c", `printf '%s\0' `+source).Output()
		if err != nil {
			t.Fatal(err)
		}
		want := strings.Split(strings.TrimSuffix(string(out), "\x00"), "\x00")
		commands, err := Reader{}.Commands(source)
		if err != nil || len(commands) != 1 || !slices.Equal(texts(commands[0].Words), want) {
			t.Fatalf("Commands gives %+v, %v; bash gives %q", commands, err, want)
		}
		if got := texts(Reader{}.Split(source)); !slices.Equal(got, want) {
			t.Fatalf("Split gives %q; bash gives %q", got, want)
		}
	})
}

func TestFromLooksThroughLaunchers(t *testing.T) {
	for script, want := range map[string]string{
		"timeout -k 5 1m env A=b tool x":           "exact",
		"npx -p @a/tool tool x":                    "exact",
		"sudo -u tool tool x":                      "reread",
		"ssh -p 22 host tool x":                    "reread",
		"docker run --network none image tool x":   "reread",
		"bundle exec tool x":                       "reread",
		`su bot -c 'bash -ec "tool x"'`:            "reread",
		"command -v tool":                          "",
		"node --check tool":                        "",
		"npm install tool":                         "",
		"docker run -v tool image ls tool":         "",
		"docker pull acme/tool":                    "",
		"echo tool x":                              "",
		"cat <<'END'\ntool x\nEND\n# tool x\ntrue": "",
	} {
		commands, err := Reader{}.Commands(script)
		var got []string
		for _, c := range commands {
			if c, found := c.From(func(program string) bool { return program == "tool" }); found {
				got = append(got, map[bool]string{true: "exact", false: "reread"}[c.Exact])
				if !slices.Equal(texts(c.Words), []string{"tool", "x"}) {
					t.Errorf("%s: found %+v", script, c.Words)
				}
			}
		}
		if err != nil || strings.Join(got, " ") != want {
			t.Errorf("%s: %q, %v; want %q", script, got, err, want)
		}
	}
}

func TestCodeFiles(t *testing.T) {
	for command, want := range map[string]string{
		"sudo -u bot nohup python3 check.py data": "sudo nohup python3 check.py",
		"Rscript check.R data":                    "Rscript check.R",
		"docker run image data":                   "docker",
		"cargo run data":                          "cargo",
		"go vet data":                             "go",
		"go run . data":                           "go *.go",
	} {
		if got := strings.Join(CodeFiles(strings.Fields(command)), " "); got != want {
			t.Errorf("%s runs %s, want %s", command, got, want)
		}
	}
}

func TestNoProgramHasTwoRows(t *testing.T) {
	for _, l := range launchers {
		for name := range strings.FieldsSeq(l.names) {
			if launcherFor(ProgramName(name)) != l {
				t.Errorf("the row of %s is never used", name)
			}
		}
	}
}

func TestLimits(t *testing.T) {
	for _, script := range []string{strings.Repeat("$(", 100_000), strings.Repeat("a|", 10_000) + "a", strings.Repeat("eval ", 100)} {
		if _, err := (Reader{}).Commands(script); !errors.Is(err, ErrNesting) {
			t.Errorf("%.10s…: %v", script, err)
		}
	}
	left := 12
	limited := Reader{Spend: func(size int) bool {
		left -= size
		return left >= 0
	}}
	if _, err := limited.Commands("echo hello"); !errors.Is(err, ErrStopped) {
		t.Errorf("past its budget: %v", err)
	}
}

func FuzzCommands(f *testing.F) {
	for _, seed := range []string{`A=1 sudo -u b bash -ec 'c "d" | e' > f`, "a `b` $(c) <<E\nd\nE", "$a = b `\n c # d", `go run ./a; python -m b`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, script string) {
		commands, _ := Reader{}.Commands(script)
		for _, c := range commands {
			if files := CodeFiles(texts(c.Words)); files[0] != c.Words[0].Text {
				t.Errorf("%+v runs %q", c, files)
			}
			for _, w := range c.Words {
				if c.Exact && !strings.HasPrefix(script[w.Offset:], w.Raw) {
					t.Errorf("%+v is not at its offset", w)
				}
			}
		}
		for _, w := range (Reader{}).Split(script) {
			if !w.IsComment() && !strings.HasPrefix(script[w.Offset:], w.Raw) {
				t.Errorf("%+v is not at its offset", w)
			}
		}
	})
}
