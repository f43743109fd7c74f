package shell

import (
	"errors"
	"io"
	"runtime"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// A Command is one program and its arguments. It has at least one word.
type Command struct {
	Words    []Word
	Exact    bool // the words are where their offsets say, and a shell reads them once
	Captured bool // its output goes to a file or a variable
}

// A Reader finds the commands of scripts. The zero value reads plain shell.
type Reader struct {
	// Mask overwrites what is not shell, such as a template's expressions, and keeps the length.
	Mask func(script string) string
	// Spend is told of each piece of text that is read, and returns false to stop.
	Spend func(size int) bool
}

func (r Reader) mask(script string) string {
	if r.Mask == nil {
		return script
	}
	return r.Mask(script)
}

func (r Reader) spend(size int) bool { return r.Spend == nil || r.Spend(size) }

// The reasons why a script cannot be read.
var (
	ErrNesting = errors.New("the script nests too deeply")
	ErrStopped = errors.New("the script is too large")
)

const (
	maxFrames = 2000 // of recursion over one script; real ones stay below a tenth of it
	maxShells = 64   // that start one another
)

// Commands returns the commands of a script, and of the scripts that it hands to another shell.
func (r Reader) Commands(script string) ([]Command, error) { return r.commands(script, 0) }

func (r Reader) commands(script string, depth int) ([]Command, error) {
	if depth > maxShells {
		return nil, ErrNesting
	}
	outer, err := r.parse(script)
	if err != nil {
		return nil, err
	}
	var all []Command
	for _, c := range outer {
		all = append(all, c)
		code, found := c.innerScript()
		if !found {
			continue
		}
		inner, err := r.commands(code.Text, depth+1)
		if err != nil {
			return nil, err
		}
		for _, each := range inner {
			for i := range each.Words {
				each.Words[i].Offset = code.Offset
			}
			all = append(all, Command{Words: each.Words, Captured: each.Captured || c.Captured})
		}
	}
	return all, nil
}

// shallowReader stops the parser, which has no limit of its own, before it exhausts the stack.
type shallowReader struct{ io.Reader }

func (r shallowReader) Read(buffer []byte) (int, error) {
	if runtime.Callers(maxFrames, make([]uintptr, 1)) > 0 {
		return 0, ErrNesting
	}
	return r.Reader.Read(buffer)
}

// parse finds a script's own commands. What Bash cannot read is taken a line at a time.
func (r Reader) parse(script string) ([]Command, error) {
	if !r.spend(len(script)) {
		return nil, ErrStopped
	}
	masked := r.mask(script)
	file, err := syntax.NewParser().Parse(shallowReader{strings.NewReader(masked)}, "")
	if errors.Is(err, ErrNesting) {
		return nil, ErrNesting
	} else if err != nil {
		return r.CommandsByLine(script), nil //nolint:nilerr // the script may be for another shell
	}
	var commands []Command
	captured := []bool{false} // for each node that is open
	syntax.Walk(file, func(n syntax.Node) bool {
		if n == nil {
			captured = captured[:len(captured)-1]
			return true
		}
		if len(captured) > maxFrames {
			err = ErrNesting
		}
		if err != nil {
			return false
		}
		captured = append(captured, captured[len(captured)-1] || captures(n))
		if call, ok := n.(*syntax.CallExpr); ok && len(call.Args) > 0 {
			c := Command{Exact: true, Captured: captured[len(captured)-1]}
			c.Words, err = r.words(call, script, masked)
			commands = append(commands, c)
		}
		return true
	})
	return commands, err
}

func (r Reader) words(call *syntax.CallExpr, script, masked string) ([]Word, error) {
	var words []Word
	for _, argument := range call.Args {
		end := min(int(argument.End().Offset()), len(script))
		start := min(int(argument.Pos().Offset()), end)
		if !r.spend(end - start) {
			return nil, ErrStopped
		}
		text, _ := unquote(script[start:end], masked[start:end], "")
		words = append(words, Word{script[start:end], text, start})
	}
	return words, nil
}

// captures reports whether a part of a script takes the output of the commands in it.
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
		!lists("/dev/stdout /dev/stderr", r.Word.Lit())
}

// CommandsByLine is a rough reading, for PowerShell and cmd.
func (r Reader) CommandsByLine(script string) []Command {
	var commands []Command
	offset := 0
	joined := strings.NewReplacer("\\\n", "  ", "`\n", "  ", "^\n", "  ").Replace(script)
	for line := range strings.Lines(joined) {
		var words []Word
		for _, w := range append(r.Split(line), Word{Raw: ";"}) {
			w.Offset += offset
			if !lists("; | & && || = {", w.Raw) {
				words = append(words, w)
			} else if len(words) > 0 {
				commands = append(commands, Command{Words: words})
				words = nil
			}
		}
		offset += len(line)
	}
	return commands
}
