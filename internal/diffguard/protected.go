package diffguard

import (
	"path"
	"strings"
	"sync"

	"github.com/airlock/airlock/internal/policy"
	"github.com/airlock/airlock/internal/report"
)

// protectedNames lists, by what they steer, the names of files and folders
// that are protected at any depth. They are in lower case; * is a wildcard,
// and a name may start with its folder's.
var protectedNames = []struct{ steers, names string }{
	{"CI", `.github .gitea .forgejo .gitlab .gitlab-ci.yml .circleci .buildkite .ci .teamcity .tekton .semaphore
		.woodpecker* .drone.* .travis.yml .cirrus.* appveyor.yml .appveyor.yml azure-pipelines*.yml azure-pipelines*.yaml
		.azure-pipelines bitbucket-pipelines.yml buildspec.yml cloudbuild.yml cloudbuild.yaml jenkinsfile jenkinsfile.*
		action.yml action.yaml renovate.json renovate.json5 .renovaterc* .mergify.yml .goreleaser.*`},
	{"reviews", `codeowners`},
	{"git", `.git* .lfsconfig`},
	{"hooks", `.husky .huskyrc* .hooks .pre-commit-config.* .pre-commit-hooks.* lefthook.* lefthook-local.* .lefthook* .lintstagedrc*`},
	{"the environment", `.env* .devcontainer .devcontainer.json .vscode .idea .ripgreprc
		.tool-versions mise.toml .mise.toml mise.lock flake.nix flake.lock shell.nix`},
	{"installs", `package.json package-lock.json npm-shrinkwrap.json yarn.lock pnpm-lock.yaml pnpm-workspace.yaml .pnpmfile.*
		bun.lock bun.lockb bunfig.toml deno.json deno.jsonc deno.lock .npmrc .yarnrc .yarnrc.yml .yarn .pnp.* binding.gyp
		go.mod go.sum go.work go.work.sum
		pyproject.toml setup.py setup.cfg requirements*.txt requirements*.in *-requirements.txt requirements/*.txt constraints.txt
		pipfile pipfile.lock poetry.lock poetry.toml pdm.lock uv.lock uv.toml pylock.toml pixi.toml pixi.lock
		pip.conf .pypirc environment.yml environment.yaml .condarc
		cargo.toml cargo.lock .cargo rust-toolchain rust-toolchain.toml
		gemfile gemfile.lock *.gemspec .bundle composer.json composer.lock
		pom.xml .mvn *.gradle *.gradle.kts gradle.properties gradle.lockfile gradle-wrapper.* libs.versions.toml build.sbt
		*.csproj *.fsproj *.vbproj nuget.config packages.config packages.lock.json global.json directory.*.props directory.*.targets
		mix.exs mix.lock pubspec.yaml pubspec.lock package.swift package.resolved podfile podfile.lock
		stack.yaml cabal.project *.cabal conanfile.* vcpkg.json module.bazel module.bazel.lock .bazelrc .terraform.lock.hcl`},
	{"agents", `agents.md agents.override.md agent.md .agents claude.md claude.local.md .claude .claude.json .claude-plugin
		.mcp.json gemini.md .gemini .codex .cursor .cursorrules .windsurf .windsurfrules .clinerules .roo .roomodes
		.aider* .continue .kiro .junie .amazonq .opencode opencode.json opencode.jsonc copilot-instructions.md`},
}

type protectedGlob struct{ glob, literal, steers string }

// protectedIndex sorts the names into those that a map can find and the rest.
var protectedIndex = sync.OnceValues(func() (exact map[string]string, globs []protectedGlob) {
	exact = map[string]string{}
	for _, group := range protectedNames {
		for name := range strings.FieldsSeq(group.names) {
			if literal, _, wild := strings.Cut(strings.TrimPrefix(name, "*"), "*"); wild || literal != name {
				globs = append(globs, protectedGlob{glob: name, literal: literal, steers: group.steers})
			} else {
				exact[name] = group.steers
			}
		}
	}
	return exact, globs
})

// steeredBy says what a protected path steers, or "" for any other path.
func steeredBy(file string) string {
	exact, globs := protectedIndex()
	folded := fold(file)
	var candidates []protectedGlob
	for _, g := range globs {
		if strings.Contains(folded, g.literal) {
			candidates = append(candidates, g)
		}
	}
	parent := ""
	for name := range strings.FieldsFuncSeq(folded, isSeparator) {
		name = windowsName(name)
		if name == ".gitkeep" { // only a placeholder; git gives it no meaning
			continue
		}
		if steers := exact[name]; steers != "" {
			return steers
		}
		for _, g := range candidates {
			subject := name
			if strings.Contains(g.glob, "/") {
				subject = parent + "/" + name
			}
			if matched, _ := path.Match(g.glob, subject); matched {
				return g.steers
			}
		}
		parent = name
	}
	return ""
}

// Permits reports whether a policy lets the agent touch a path at all.
func Permits(p *policy.Policy, file string) bool {
	return p.EntryFor(file) != nil && !p.Denies(file) && (steeredBy(file) == "" || p.Waives(report.Protected, file))
}

func checkProtected(f *file) {
	if steers := steeredBy(f.Path); steers != "" {
		f.refuse("this path steers "+steers,
			f.orPermit("undo the change, name this exact path in allow before any glob that matches it"))
	}
}
