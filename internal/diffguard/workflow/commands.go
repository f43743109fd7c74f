package workflow

import (
	"cmp"
	"path"
	"strings"

	"github.com/airlock/airlock/internal/policy"
)

// ValidatorCommand returns the shell command with which an agent can run a
// validator on its work tree. One that reads the base or the result has none.
func ValidatorCommand(v policy.Validator) (string, bool) {
	arguments := make([]string, len(v.Run))
	for i, argument := range v.Run {
		if before, rest, ok := strings.Cut(argument, "{staged:"); ok {
			argument = before + strings.Replace(rest, "}", "", 1)
		}
		arguments[i] = argument
	}
	return ExactCommand(arguments...)
}

func validatorCommands(p *policy.Policy) map[string]bool {
	commands := map[string]bool{}
	for _, v := range p.Validators {
		if command, ok := ValidatorCommand(v); ok {
			commands[command] = true
		}
	}
	return commands
}

// ExactCommand writes a program and its arguments as a shell command, if a list of tools can hold that as plain text.
func ExactCommand(arguments ...string) (string, bool) {
	words := make([]string, len(arguments))
	for i, argument := range arguments {
		if strings.ContainsAny(argument, "{*?'\n"+notInTool) {
			return "", false
		}
		if !isBare(argument) {
			argument = "'" + argument + "'"
		}
		words[i] = argument
	}
	return strings.Join(words, " "), true
}

// notInTool is what ends a tool's scope, or the double quotes around a list of tools, or expands within them.
const notInTool = "(),\"$`\\"

// isBare reports whether a text needs no quotes in any list of arguments.
func isBare(text string) bool {
	return text != "" && !strings.ContainsFunc(text, func(c rune) bool { return !isNameChar(c) && !strings.ContainsRune(".,:/=@", c) })
}

var dangers = []struct{ what, programs string }{
	{"an interpreter, which can do anything", "sh bash zsh dash ksh fish pwsh powershell cmd node nodejs deno bun tsx ts-node python pypy ruby perl php lua rscript java awk gawk sed eval exec source . xargs sudo su timeout nohup nice time watch command busybox docker podman"},
	{"a package manager or build tool, which runs code that it is pointed at", "npm npx pnpm pnpx yarn bunx corepack pip pipx uv uvx poetry conda gem bundle cargo go composer mvn mvnw gradle gradlew dotnet make cmake just apt apt-get brew"},
	{"a test runner, which runs the code that the agent writes", "pytest tox nox jest vitest mocha playwright rspec rake phpunit ctest bazel"},
	{"a network client", "curl wget nc ncat netcat socat ssh scp sftp rsync ftp telnet ping dig nslookup host http https aria openssl aws gcloud az kubectl"},
	{"git or gh, which run configured programs and reach the network", "git gh hub"},
	{"a reader, which can show any file or variable, the model's key among them", "cat tac head tail less more nl od xxd hexdump strings base grep egrep rg find jq yq cut sort uniq diff dd cp mv ln tar zip tee env printenv set export declare ps"},
}

// dangerOf says what is wrong with letting an agent run a command, or is "".
func (r *reach) dangerOf(command string) string {
	if r.commands[command] {
		return ""
	}
	left := allowance(maxExpanded)
	calls, err := parseScript(strings.TrimSuffix(command, ":*"), &left)
	if err != nil {
		return "a command that nests too deeply to read"
	}
	for _, c := range calls {
		program := programName(c.words[0].text)
		program = cmp.Or(strings.TrimRight(program, "*0123456789."), program) // python3.12 is python
		for _, danger := range dangers {
			if strings.Contains(" "+danger.programs+" ", " "+program+" ") {
				return danger.what
			}
		}
		if script := path.Clean(c.words[0].text); strings.Contains(c.words[0].text, "/") && r.policy != nil && r.policy.EntryFor(script) != nil {
			return "a script that the agent may edit"
		}
	}
	return ""
}
