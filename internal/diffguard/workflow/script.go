package workflow

import (
	"errors"
	"io"
	"path"
	"runtime"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// A call is one command in a script.
type call struct {
	words    []word
	exact    bool // the words are where their offsets say, and a shell reads them once
	captured bool // its output goes to a file or a variable, not to the log
}

var errNesting = errors.New("the script nests too deeply")

// maxFrames bounds recursion over a script. Real scripts stay below a tenth of it.
const maxFrames = 2000

// shallowReader stops the shell parser, which has no limit of its own, before it exhausts the stack.
type shallowReader struct{ io.Reader }

func (r shallowReader) Read(buffer []byte) (int, error) {
	if runtime.Callers(maxFrames, make([]uintptr, 1)) > 0 {
		return 0, errNesting
	}
	return r.Reader.Read(buffer)
}

// parseScript finds a script's commands. What Bash cannot read is taken a line at a time.
func parseScript(script string, left *allowance) ([]call, error) {
	masked := mask(script)
	file, err := syntax.NewParser().Parse(shallowReader{strings.NewReader(masked)}, "")
	if errors.Is(err, errNesting) {
		return nil, err
	} else if err != nil {
		return callsByLine(script), nil //nolint:nilerr // the script may be for another shell
	}
	var calls []call
	captured := []bool{false} // for each node that is open
	syntax.Walk(file, func(n syntax.Node) bool {
		if n == nil {
			captured = captured[:len(captured)-1]
			return true
		}
		if len(captured) > maxFrames || *left < 0 {
			err = errNesting
			return false
		}
		captured = append(captured, captured[len(captured)-1] || captures(n))
		if command, ok := n.(*syntax.CallExpr); ok && len(command.Args) > 0 {
			c := call{exact: true, captured: captured[len(captured)-1]}
			for _, argument := range command.Args {
				start, end := min(int(argument.Pos().Offset()), len(script)), min(int(argument.End().Offset()), len(script))
				end = max(start, end)
				text, _ := unquote(script[start:end], masked[start:end], "")
				c.words = append(c.words, word{script[start:end], text, start})
				left.spend(end - start)
			}
			calls = append(calls, c)
		}
		return true
	})
	return calls, err
}

// captures reports whether a part of a script keeps the output of the commands in it from the log.
func captures(n syntax.Node) bool {
	switch n := n.(type) {
	case *syntax.CmdSubst:
		return true
	case *syntax.BinaryCmd:
		return (n.Op == syntax.Pipe || n.Op == syntax.PipeAll) && captures(n.Y)
	case *syntax.Stmt:
		return slices.ContainsFunc(n.Redirs, writesToFile)
	}
	return false
}

func writesToFile(r *syntax.Redirect) bool {
	return (r.N == nil || r.N.Value == "1") &&
		slices.Contains([]syntax.RedirOperator{syntax.RdrOut, syntax.AppOut, syntax.RdrAll, syntax.AppAll}, r.Op) &&
		!slices.Contains([]string{"/dev/stdout", "/dev/stderr"}, r.Word.Lit())
}

// callsByLine is a rough reading, for PowerShell and cmd.
func callsByLine(script string) []call {
	var calls []call
	offset := 0
	for line := range strings.Lines(strings.NewReplacer("\\\n", "  ", "`\n", "  ", "^\n", "  ").Replace(script)) {
		var words []word
		for _, w := range append(splitWords(line), word{raw: ";"}) {
			if w.offset += offset; !slices.Contains([]string{";", "|", "&", "&&", "||", "=", "{"}, w.raw) {
				words = append(words, w)
			} else if len(words) > 0 {
				calls, words = append(calls, call{words: words}), nil
			}
		}
		offset += len(line)
	}
	return calls
}

// programName reduces /usr/bin/Claude.exe and @openai/codex@1.2 to claude and codex.
func programName(text string) string {
	name := strings.ToLower(path.Base(strings.ReplaceAll(strings.TrimPrefix(text, "$"), `\`, "/")))
	name, _, _ = strings.Cut(name, "@")
	return strings.TrimSuffix(strings.TrimSuffix(name, ".exe"), ".cmd")
}

var (
	// Programs that run another: those that hand its arguments on untouched, and the rest.
	launchers = []string{"env", "exec", "command", "timeout", "nice", "nohup", "stdbuf", "npx", "bunx", "pnpx", "uvx"}
	wrappers  = []string{"sudo", "doas", "time", "xargs", "setsid", "unbuffer", "retry", "ssh", "docker", "podman", "xvfb-run", "yarn", "pnpm", "npm", "bun", "uv", "pipx", "poetry", "mise", "node", "go", "gh"}
	// Their flags whose value may be named like a program, as in command -v claude.
	namingFlags = []string{"-v", "-p", "--package", "-u", "--user", "-g", "-w", "--workdir", "--volume", "--name", "--filter"}
	shells      = []string{"sh", "bash", "zsh", "dash", "pwsh", "powershell", "su", "script"}
)

// from returns the call from the program on that wanted accepts, looking through wrappers.
func (c call) from(wanted func(program string) bool) (call, bool) {
	var previous, wrapper string
	remote := false // a host or an image comes before the program
	for i, w := range c.words {
		switch name := programName(w.text); {
		case slices.Contains([]string{"install", "i", "add"}, w.text):
			return call{}, false
		case slices.Contains(namingFlags, previous): // a flag's value
		case wanted(name):
			c.words = c.words[i:]
			return c, true
		case slices.Contains(wrappers, name):
			c.exact, wrapper, remote = false, name, name == "ssh"
		case slices.Contains(launchers, name) && (name != "exec" || wrapper == ""): // after a wrapper, exec is its subcommand
		case i == 0: // some other program
			return call{}, false
		case slices.Contains([]string{"run", "exec", "dlx", "x"}, w.text):
			remote = wrapper == "docker" || wrapper == "podman"
		case isFlag(w), strings.HasPrefix(previous, "-"), strings.Contains(w.text, "="), strings.IndexAny(w.text, "$0123456789") == 0:
			// The wrapper's own options: a flag, its value, NAME=value, a variable or a duration.
		case remote:
			remote = false
		default: // the wrapper runs some other program
			return call{}, false
		}
		previous = w.text
	}
	return call{}, false
}

// innerScript returns the code that a call hands to another shell, as in bash -c.
func (c call) innerScript() (word, bool) {
	c, ok := c.from(func(program string) bool { return program == "eval" || slices.Contains(shells, program) })
	for i := 1; ok && i < len(c.words); i++ {
		option := strings.ToLower(c.words[i-1].text)
		endsInC := strings.HasPrefix(option, "-") && !strings.HasPrefix(option, "--") && strings.HasSuffix(option, "c") // -c, -ec
		if endsInC || option == "eval" || option == "-command" {
			texts := make([]string, 0, len(c.words))
			for _, w := range c.words[i:] {
				texts = append(texts, w.text)
			}
			return word{text: strings.Join(texts, " "), offset: c.words[i].offset}, true
		}
	}
	return word{}, false
}

// callsIn returns the commands of a script, and of the scripts within it.
func callsIn(script string, left *allowance, depth int) ([]call, error) {
	if depth > maxDepth || !left.spend(len(script)) {
		return nil, errNesting
	}
	outer, err := parseScript(script, left)
	var calls []call
	for _, c := range outer {
		calls = append(calls, c)
		code, ok := c.innerScript()
		if !ok || err != nil {
			continue
		}
		var inner []call
		inner, err = callsIn(code.text, left, depth+1)
		for _, each := range inner {
			for i := range each.words {
				each.words[i].offset = code.offset
			}
			calls = append(calls, call{words: each.words, captured: each.captured || c.captured})
		}
	}
	return calls, err
}
