package shell

import (
	"path"
	"strings"
)

// CodeFiles returns the paths that a program and its arguments would run as
// code, the program among them. The other arguments are data.
func CodeFiles(argv []string) []string {
	var files []string
	for len(argv) > 0 {
		files = append(files, argv[0])
		program := Unversioned(ProgramName(argv[0]))
		named, command := launcherFor(program).codeFiles(program, argv[1:])
		switch {
		case program == "go" && len(argv) > 1 && argv[1] == "run":
			named = goSources(argv[2:])
		case program == "make" && len(named) == 0:
			named = []string{"GNUmakefile", "makefile", "Makefile"}
		}
		files = append(files, named...)
		argv = command
	}
	return files
}

// codeFiles returns the files that a launcher's options name, and the script or command that follows them.
func (l launcher) codeFiles(program string, arguments []string) (files, command []string) {
	if l.names == "" || l.command == remote {
		return nil, nil
	}
	isPOSIX := lists(l.names, "sh")
	for i := 0; i < len(arguments); i++ {
		word, next := arguments[i], ""
		if i+1 < len(arguments) {
			next = arguments[i+1]
		}
		option, value, joined := strings.Cut(word, "=")
		if isPOSIX && len(word) > 2 && word[0] == '-' && word[1] != '-' {
			option = "-" + word[len(word)-1:] // in -euo, the last letter takes the value
		}
		switch {
		case lists(l.code, option) && joined:
			files = append(files, value)
		case lists(l.code, option):
			files = append(files, next)
			i++
		case option == "-c" && isPOSIX:
			return append(files, codeFilesOfScript(next)...), nil
		case option == "-m" && lists(l.names, "python"):
			module := strings.ReplaceAll(next, ".", "/")
			return append(files, module+".py", module+"/__main__.py"), nil
		case lists(l.stop, option):
			return files, nil
		case lists(l.value, option) && !joined:
			i++
		case l.byOption, joined, strings.HasPrefix(word, "-"), lists(l.skip, word):
		case program == "timeout" && isSetting(word):
		default:
			return files, arguments[i:]
		}
	}
	return files, nil
}

func codeFilesOfScript(script string) []string {
	commands, err := Reader{}.parse(script)
	if err != nil {
		return nil
	}
	var files []string
	for _, c := range commands {
		files = append(files, CodeFiles(texts(c.Words))...)
	}
	return files
}

// goSources returns the files or the package that go run's arguments name.
func goSources(arguments []string) []string {
	var sources []string
	for _, word := range arguments {
		switch {
		case path.Ext(word) == ".go":
			sources = append(sources, word)
		case len(sources) > 0, strings.Contains(word, "@"):
			return sources
		case strings.HasPrefix(word, "."):
			return []string{GoPackage(word)}
		case !strings.HasPrefix(word, "-") && strings.Contains(word, "/"): // an import path
			return nil
		}
	}
	return sources
}

// GoPackage is how [CodeFiles] names the Go files of one folder.
func GoPackage(dir string) string { return path.Join(dir, "*.go") }
