package scaffold

import (
	"cmp"
	"errors"
	"os"
	"regexp"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
)

// Action is the revision of Airlock that a workflow uses.
type Action struct{ Repository, Commit string }

func (a Action) String() string { return a.Repository + "@" + a.Commit }

// Placeholder stands for a commit that is not known.
const Placeholder = "0000000000000000000000000000000000000000"

// BuiltAction returns the repository and commit from which a program was built.
// The source is the path that one of the program's files had in that build.
func BuiltAction(build *debug.BuildInfo, source string) Action {
	a := Action{Repository: "OWNER/airlock", Commit: Placeholder}
	if build == nil {
		return a
	}
	if parts := strings.Split(build.Main.Path, "/"); len(parts) >= 3 {
		a.Repository = parts[1] + "/" + parts[2]
	}
	commit := cmp.Or(clonedCommit(build), downloadedCommit(build.Main, source))
	if known, err := ParseAction(a.Repository + "@" + commit); err == nil {
		return known
	}
	return a
}

func clonedCommit(build *debug.BuildInfo) string {
	for _, setting := range build.Settings {
		if setting.Key == "vcs.revision" {
			return setting.Value
		}
	}
	return ""
}

// downloadedCommit is for go run or go install with @VERSION. Such a build records
// only a tag or 12 digits, but the module cache that it was made from has the whole commit.
func downloadedCommit(module debug.Module, source string) string {
	folder, _, found := strings.Cut(source, "@"+module.Version+"/")
	if !found {
		return ""
	}
	// Beside CACHE/MODULE@VERSION lies CACHE/cache/download/MODULE/@v/VERSION.info.
	parts := strings.Split(folder, "/")
	start := max(0, len(parts)-len(strings.Split(module.Path, "/")))
	parts = slices.Insert(parts, start, "cache", "download")
	data, err := os.ReadFile(strings.Join(parts, "/") + "/@v/" + module.Version + ".info")
	var info struct{ Origin struct{ Hash string } }
	if err != nil || json.Unmarshal(data, &info) != nil {
		return ""
	}
	return info.Origin.Hash
}

// ParseAction reads OWNER/REPO@SHA.
func ParseAction(text string) (Action, error) {
	parts := regexp.MustCompile(`^(\w[\w.-]*/[\w.-]+)@([0-9a-fA-F]{40})$`).FindStringSubmatch(text)
	if parts == nil {
		return Action{}, errors.New("write it as OWNER/REPO@SHA, with all 40 digits of a commit; a tag can be moved")
	}
	return Action{parts[1], strings.ToLower(parts[2])}, nil
}
