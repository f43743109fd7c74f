package cli

import (
	"encoding/hex"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/airlock/airlock/internal/policy"
)

// Flags declares a command's flags. In a usage text, a word in backquotes
// names the flag's value.
type Flags struct{ *flag.FlagSet }

// An empty value is what a workflow passes when an output was dropped or misspelt.
var errEmpty = errors.New("it is empty; if a job or step output supplies it, check that output's name and that its step ran")

// parse lets flags follow operands, as in "workflow a.yml --format json".
func (f *Flags) parse(args []string) (operands []string, err error) {
	for {
		if err := f.Parse(args); err != nil || f.NArg() == 0 {
			return operands, err
		}
		if parsed := len(args) - f.NArg(); parsed > 0 && args[parsed-1] == "--" {
			return append(operands, f.Args()...), nil
		}
		operands, args = append(operands, f.Arg(0)), f.Args()[1:]
	}
}

func (f *Flags) define(name, initial, usage string, set func(string) error) {
	f.Func(name, usage, func(value string) error {
		if value == "" {
			return errEmpty
		}
		return set(value)
	})
	f.Lookup(name).DefValue = initial
}

// Text declares a flag whose value may not be empty. Its default is *target.
func (f *Flags) Text(target *string, name, usage string) {
	f.define(name, *target, usage, func(value string) error {
		*target = value
		return nil
	})
}

// Number declares a flag for the number of an issue or pull request.
func (f *Flags) Number(target *int, name, usage string) {
	f.define(name, "", usage, func(value string) (err error) {
		if *target, err = strconv.Atoi(strings.TrimPrefix(value, "#")); err != nil || *target < 1 {
			return errors.New("it is not a number from 1")
		}
		return nil
	})
}

// Digest declares a flag for a SHA-256 digest.
func (f *Flags) Digest(target *string, name, usage string) {
	f.define(name, "", usage, func(value string) error {
		*target = strings.ToLower(strings.TrimSpace(value))
		if raw, err := hex.DecodeString(*target); err != nil || len(raw) != 32 {
			return errors.New("give the whole digest, 64 hexadecimal digits")
		}
		return nil
	})
}

// Policy declares --policy.
func (f *Flags) Policy(target *string) {
	*target = policy.DefaultPath
	f.define("policy", *target, "the policy's `PATH` in the repository", func(value string) error {
		if *target = path.Clean(value); !fs.ValidPath(*target) {
			return errors.New("give the path from the repository's root")
		}
		return nil
	})
}

// Repository declares --repository, whose value is for [runner.Env.In].
func (f *Flags) Repository(target *string) {
	f.define("repository", "", "the repository to work in, as `OWNER/NAME` (default GITHUB_REPOSITORY)", func(value string) error {
		if *target = value; strings.Count(value, "/") != 1 {
			return errors.New("give it as OWNER/NAME")
		}
		return nil
	})
}

// Choice declares a flag that takes one of a few words. Its default is *target.
func (f *Flags) Choice(target *string, name, usage string, valid ...string) {
	f.define(name, *target, usage+": "+strings.Join(valid, ", "), func(value string) error {
		if *target = value; !slices.Contains(valid, value) {
			return fmt.Errorf("give one of %s", strings.Join(valid, ", "))
		}
		return nil
	})
}

// Format declares --format, which takes text, json and any more that are given.
func (f *Flags) Format(more ...Format) *Format {
	format := Text
	valid := []string{string(Text), string(JSON)}
	for _, name := range more {
		valid = append(valid, string(name))
	}
	f.Choice((*string)(&format), "format", "the output's `FORMAT`", valid...)
	return &format
}

// Given reports whether a flag was on the command line.
func (f *Flags) Given(name string) (given bool) {
	f.Visit(func(set *flag.Flag) { given = given || set.Name == name })
	return given
}
