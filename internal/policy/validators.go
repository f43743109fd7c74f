package policy

import (
	"regexp"
	"slices"
)

var placeholder = regexp.MustCompile(`\{(?:(?:staged|base):[^{}]+|diff|result|proposals)\}`)

// ReadsChange reports whether a validator takes the change through placeholders.
// It then runs in a view of the base, and so no code of the agent's runs with it.
func (v Validator) ReadsChange() bool { return slices.ContainsFunc(v.Run, placeholder.MatchString) }
