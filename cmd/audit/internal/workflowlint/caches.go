package workflowlint

import (
	"path"
	"strings"

	"github.com/airlock/airlock/internal/content/actions"
)

// A cacheUse is what a step does with the repository's caches.
type cacheUse struct {
	restores   bool
	savesNow   bool
	savesAtEnd bool // of the job, so after any agent
	fix        string
}

// cachesByDefault has, for each such action, the input and value that stop it.
var cachesByDefault = map[string][2]string{
	"setup-go":             {"cache", "false"},
	"setup-node":           {"package-manager-cache", "false"},
	"setup-uv":             {"enable-cache", "false"},
	"setup-bun":            {"no-cache", "true"},
	"mise-action":          {"cache", "false"},
	"setup-rust-toolchain": {"cache", "false"},
	"setup-gradle":         {"cache-disabled", "true"},
}

func cacheUseOf(s *actions.Step) cacheUse {
	onlyRestores := s.Input("cache-read-only").Is("true")
	for _, name := range []string{"save-if", "save-cache", "cache_save", "cache-save-if"} {
		onlyRestores = onlyRestores || s.Input(name).Is("false")
	}
	last := path.Base(s.Action.Name)
	if strings.Contains(s.Action.Repository(), "cache") {
		return cacheUse{
			restores:   last != "save" && !s.Input("lookup-only").Is("true"),
			savesNow:   last == "save",
			savesAtEnd: last != "save" && last != "restore" && !onlyRestores,
			fix:        "remove the step",
		}
	}
	use := cacheUse{restores: true, savesAtEnd: !onlyRestores}
	for _, name := range []string{"cache", "bundler-cache", "enable-cache"} {
		if n := s.Input(name); n.Text() != "" && !n.Is("false") {
			use.fix = "turn its " + name + " input off"
			return use
		}
	}
	if off, known := cachesByDefault[last]; known && !s.Input(off[0]).Is(off[1]) {
		use.fix = "add with: {" + off[0] + ": " + off[1] + "}"
		return use
	}
	return cacheUse{}
}

// checkSavedCaches keeps what an agent wrote from the other workflows, which restore caches beside their secrets.
func (l *linter) checkSavedCaches(j *actions.Job) {
	agentRan := len(j.Agents) == 0 // one that is not seen may be in any step
	for _, s := range j.Steps {
		if use := cacheUseOf(s); use.savesAtEnd || use.savesNow && agentRan {
			l.refuse(agentCache, s.Get("uses").Line, use.fix+"; actions/cache/restore only reads",
				"%s saves a cache after the agent of job %s ran, and other workflows restore it", actions.Short(s.Action.Name), actions.Short(j.Key))
		}
		agentRan = agentRan || len(s.Agents) > 0
	}
}
