package shell

import (
	"cmp"
	"path"
	"strings"
)

// Kind says how a program comes to run other code.
type Kind int

// The kinds. A program that is not known to run other code has the zero value.
const (
	Shell       Kind = iota + 1 // runs commands, also those in an argument
	Interpreter                 // runs a script
	Wrapper                     // runs the command that follows it
	Builder                     // a package manager or a build tool
)

// handover is what a launcher does with a command among its arguments.
type handover int

const (
	noCommand handover = iota
	untouched          // it passes the words on as they are
	reread             // it may read them again
	remote             // the same, and a host or an image comes first
)

// A launcher is a program that runs code which its arguments name. Each text lists words, separated by spaces.
type launcher struct {
	names    string
	kind     Kind
	command  handover
	code     string // options whose value is a script
	value    string // options whose value is something else
	stop     string // after these the code is elsewhere, and the rest is data
	skip     string // subcommands that come before the script or command
	byOption bool   // only an option names a script
}

var launchers = []launcher{
	{names: "sh bash dash zsh ksh fish", kind: Shell, value: "-o -O", stop: "-n"},
	{names: "su script eval", kind: Shell, byOption: true},
	{names: "pwsh powershell", kind: Shell, code: "-File -f", value: "-ExecutionPolicy", stop: "-Command -c"},

	{names: "source . cmd", kind: Interpreter},
	{
		names: "node nodejs tsx ts-node", kind: Interpreter, command: reread, code: "-r --require --import --loader --experimental-loader",
		value: "--env-file -C --conditions --tsconfig -P --project", stop: "-c --check -e --eval -p --print",
	},
	{names: "deno", kind: Interpreter, value: "-c --config --import-map --lock", stop: "eval fmt lint check", skip: "run test"},
	{names: "bun", kind: Interpreter, command: reread, code: "-r --preload", value: "--env-file", stop: "-e --eval -p --print build", skip: "run x"},
	{names: "python pypy", kind: Interpreter, value: "-X -W", stop: "-c"},
	{names: "ruby", kind: Interpreter, code: "-r", value: "-I", stop: "-c -e"},
	{names: "perl", kind: Interpreter, value: "-I", stop: "-c -e -E"},
	{names: "php", kind: Interpreter, code: "-f", value: "-c -d", stop: "-l -r"},
	{names: "lua rscript", kind: Interpreter, stop: "-e"},
	{names: "java", kind: Interpreter, code: "-jar", value: "-cp -classpath --class-path -p --module-path --source", stop: "-m --module"},
	{names: "awk gawk sed", kind: Interpreter, code: "-f --file", byOption: true},
	{names: "jq yq", code: "-f --from-file", byOption: true},

	{names: "env exec nice nohup stdbuf timeout", kind: Wrapper, command: untouched, value: "-u -n -k -s"},
	{names: "command", kind: Wrapper, command: untouched, stop: "-v -V"},
	{names: "sudo doas", kind: Wrapper, command: reread, value: "-u --user -g -p"},
	{names: "time xargs setsid unbuffer retry xvfb-run watch busybox", kind: Wrapper, command: reread},
	{names: "ssh", kind: Wrapper, command: remote, value: "-p -l -i"},
	{names: "docker podman", kind: Wrapper, command: remote, value: "-v --volume -w --workdir -u --user -p --name", skip: "run exec"},
	{names: "gh", command: reread, byOption: true},

	{names: "npx bunx pnpx uvx", kind: Builder, command: untouched, value: "-p --package"},
	{names: "npm pnpm yarn bundle poetry pipx mise", kind: Builder, command: reread, value: "-p --package -F --filter", skip: "run exec dlx x"},
	{names: "uv", kind: Builder, command: reread, value: "--with --with-requirements -p --python --project --package --extra --group --env-file", skip: "run"},
	{names: "go", kind: Builder, command: reread, skip: "run", byOption: true},
	{names: "make", kind: Builder, code: "-f --file --makefile", byOption: true},
	{names: "corepack pip conda gem cargo composer mvn mvnw gradle gradlew dotnet cmake just apt apt-get brew", kind: Builder, byOption: true},
}

func lists(words, word string) bool {
	for each := range strings.FieldsSeq(words) {
		if each == word {
			return true
		}
	}
	return false
}

// ProgramName reduces /usr/bin/Claude.exe and @openai/codex@1.2 to claude and codex.
func ProgramName(text string) string {
	name := strings.ToLower(path.Base(strings.ReplaceAll(strings.TrimPrefix(text, "$"), `\`, "/")))
	name, _, _ = strings.Cut(name, "@")
	return strings.TrimSuffix(strings.TrimSuffix(name, ".exe"), ".cmd")
}

// Unversioned reduces python3.12 to python.
func Unversioned(program string) string {
	return cmp.Or(strings.TrimRight(program, "0123456789."), program)
}

// launcherFor returns the zero value for a program that is none.
func launcherFor(program string) launcher {
	program = Unversioned(program)
	for _, l := range launchers {
		if strings.Contains(l.names, program) && lists(l.names, program) {
			return l
		}
	}
	return launcher{}
}

// KindOf takes a name from [ProgramName].
func KindOf(program string) Kind { return launcherFor(program).kind }

// Program returns the name of the program that the command starts with.
func (c Command) Program() string { return ProgramName(c.Words[0].Text) }

// From returns the command from the first program on that wanted accepts,
// looking through launchers. An option that is not known may take a value or
// not, so a word after one counts if it is wanted, and is skipped if it is not.
func (c Command) From(wanted func(program string) bool) (Command, bool) {
	var current launcher
	previous, needsPlace := "", false
	for i, w := range c.Words {
		program := ProgramName(w.Text)
		switch next := launcherFor(program); {
		case lists("install i add", w.Text), lists(current.stop, w.Text):
			return Command{}, false
		case lists(current.value, previous):
		case lists(current.skip, w.Text):
			needsPlace = current.command == remote
		case wanted(program):
			c.Words = c.Words[i:]
			return c, true
		case next.command != noCommand:
			current = next
			needsPlace = next.command == remote && next.skip == ""
			c.Exact = c.Exact && next.command == untouched
		case i == 0:
			return Command{}, false
		case w.IsFlag(), strings.HasPrefix(previous, "-"), isSetting(w.Text), strings.HasPrefix(w.Text, "$"):
		case needsPlace:
			needsPlace = false
		default: // the launcher runs some other program
			return Command{}, false
		}
		previous = w.Text
	}
	return Command{}, false
}

// isSetting reports whether a launcher's argument is NAME=value, a count or a duration.
func isSetting(text string) bool {
	return strings.Contains(text, "=") || strings.IndexAny(text, "0123456789") == 0
}

// isScriptOption reports whether a shell takes the next argument as commands, as after -c or -ec.
func isScriptOption(option string) bool {
	isShort := strings.HasPrefix(option, "-") && !strings.HasPrefix(option, "--")
	return isShort && strings.HasSuffix(option, "c") || strings.EqualFold(option, "-command")
}

// innerScript returns the code that a command hands to another shell.
func (c Command) innerScript() (Word, bool) {
	c, found := c.From(func(program string) bool { return KindOf(program) == Shell })
	for i := 1; found && i < len(c.Words); i++ {
		if before := c.Words[i-1].Text; before == "eval" || isScriptOption(before) {
			return Word{Text: strings.Join(texts(c.Words[i:]), " "), Offset: c.Words[i].Offset}, true
		}
	}
	return Word{}, false
}

func texts(words []Word) []string {
	all := make([]string, len(words))
	for i, w := range words {
		all[i] = w.Text
	}
	return all
}
