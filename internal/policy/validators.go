package policy

import (
	"fmt"
	"slices"
)

// ReadsChange reports whether a validator takes the change through placeholders.
// It then runs in a view of the base, and so no code of the agent's runs with it.
// {files} does not count: a list of paths is of use only beside the changed tree.
func (v Validator) ReadsChange() bool {
	return slices.ContainsFunc([]string{"staged", "base", "diff", "result", "proposals"}, v.Takes)
}

// Takes reports whether a command has a placeholder of some name, such as "result".
func (c Command) Takes(name string) bool {
	return slices.ContainsFunc(c.Run, func(argument string) bool {
		found, _ := Placeholders(argument) // CheckPlaceholders reports a misspelling
		return slices.ContainsFunc(found, func(p Placeholder) bool { return p.Name == name })
	})
}

// CheckPlaceholders finds misspelt placeholders in all of a policy's commands,
// also in those that are not due. Its error wraps [ErrInvalid].
func (p *Policy) CheckPlaceholders() error {
	for _, command := range p.Setup {
		if err := command.checkPlaceholders(true); err != nil {
			return fmt.Errorf("%w: setup command %q: %w", ErrInvalid, command.Name, err)
		}
	}
	for _, v := range p.Validators {
		if err := v.checkPlaceholders(false); err != nil {
			return fmt.Errorf("%w: validator %q: %w", ErrInvalid, v.Name, err)
		}
	}
	return nil
}

func (c Command) checkPlaceholders(isSetup bool) error {
	for _, argument := range c.Run {
		found, err := Placeholders(argument)
		if err != nil {
			return err
		}
		for _, p := range found {
			if isSetup && p.Name != "base" {
				return fmt.Errorf("setup runs before the change is applied, so it has no %s; only {base:PATH}", argument[p.Start:p.End])
			}
		}
	}
	return nil
}
