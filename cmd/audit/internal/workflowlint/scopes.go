package workflowlint

import (
	"slices"
	"strings"

	"github.com/airlock/airlock/internal/content/actions"
	"github.com/airlock/airlock/internal/policy"
)

// EditScopes returns the narrowest globs that cover what a policy lets an agent
// change, as a list of tools can write them. For a regular expression that is the folder in which it starts.
func EditScopes(p *policy.Policy) []string {
	var scopes []string
	seen := map[string]bool{}
	patterns := make(policy.Patterns, len(p.Allow))
	for i, entry := range p.Allow {
		patterns[i] = entry.Path
	}
	for _, pattern := range append(patterns, p.SelfImprovement...) {
		glob := pattern.Glob()
		if glob == "" {
			source := strings.TrimPrefix(strings.TrimPrefix(pattern.String(), "^(?:"), "^")
			glob = commonFolder(source) + "**"
		}
		for _, scope := range alternatives(glob) {
			if scope = expressible(scope); !seen[scope] {
				seen[scope], scopes = true, append(scopes, scope)
			}
		}
	}
	return scopes
}

// expressible puts wildcards where a list of tools cannot hold a glob's own characters.
func expressible(glob string) string {
	// To a policy [id] is both a class and a name.
	if start, end := strings.IndexByte(glob, '['), strings.LastIndexByte(glob, ']'); start >= 0 && end > start {
		folders := strings.Count(glob[start:end], "/")
		glob = strings.TrimRight(glob[:start], "*") + strings.Repeat("*/", folders) + "*" + strings.TrimLeft(glob[end+1:], "*")
	}
	return strings.Map(func(c rune) rune {
		if c < ' ' || strings.ContainsRune(actions.NotInTool, c) {
			return '?'
		}
		return c
	}, strings.ReplaceAll(glob, `\`, ""))
}

// commonFolder returns the folder, with its slash, that starts every match of a regular expression.
func commonFolder(source string) string {
	var whole policy.WholeRegexp
	if whole.UnmarshalText([]byte(strings.TrimSuffix(source, ")$"))) != nil {
		return ""
	}
	prefix, _ := whole.LiteralPrefix()
	return prefix[:strings.LastIndexByte(prefix, '/')+1]
}

// alternatives writes out a glob's braces, which a list of tools does not have.
func alternatives(glob string) []string {
	const most = 64
	globs := []string{glob}
	for i := 0; i < len(globs) && len(globs) < most; {
		end := strings.IndexByte(globs[i], '}')
		start := strings.LastIndexByte(globs[i][:max(end, 0)], '{')
		if start < 0 || len(glob) > 1024 {
			i++
			continue
		}
		choices := strings.Split(globs[i][start+1:end], ",")
		for c, choice := range choices {
			choices[c] = globs[i][:start] + choice + globs[i][end+1:]
		}
		globs = slices.Replace(globs, i, i+1, choices...)
	}
	return globs
}
