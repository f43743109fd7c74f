package workflowlint

import (
	"slices"
	"strings"

	"github.com/airlock/airlock/internal/content/actions"
)

func (l *linter) checkPermissions(j *actions.Job) {
	if j.Permissions() == nil {
		l.refuse(permissions, j.Line, "give the job permissions: {contents: read}",
			"job %s runs an agent with no explicit permissions, so its token may be able to write", actions.Short(j.Key))
	}
	runsCopilot := slices.ContainsFunc(j.Agents, func(a *actions.Agent) bool { return a.Name == actions.Copilot })
	for _, grant := range actions.Grants(j.Permissions()) {
		isModelKey := runsCopilot && grant.Key == "copilot-requests"
		if actions.AccessOf(grant) != actions.WriteAccess || isModelKey {
			continue
		}
		hint := "make it read, and let a separate job publish"
		if actions.PlainName(grant.Key) == "id_token" {
			hint = "remove it: an OIDC token can be traded for credentials that write; give the agent a model key"
		}
		l.refuse(permissions, grant.Line, hint, "job %s runs an agent with %s", actions.Short(j.Key), actions.Short(grant.Key+": "+grant.Text()))
	}
}

// modelKeys has, for each vendor, the inputs and variables that reach its model: the key, and where to send it.
var modelKeys = map[string][]string{
	actions.Claude: strings.Fields(`anthropic_api_key anthropic_auth_token claude_code_oauth_token anthropic_foundry_api_key aws_bearer_token_bedrock
		anthropic_base_url anthropic_bedrock_base_url anthropic_vertex_base_url anthropic_foundry_base_url anthropic_custom_headers`),
	actions.Codex:   strings.Fields("openai_api_key codex_api_key azure_openai_api_key openai_base_url responses_api_endpoint"),
	actions.Gemini:  strings.Fields("gemini_api_key google_api_key gemini_oauth_creds google_gemini_base_url"),
	actions.Copilot: strings.Fields("copilot_github_token copilot_token copilot_provider_api_key copilot_provider_base_url"),
	actions.Cursor:  {"cursor_api_key"},
}

func takesKey(vendor, name string) bool {
	name = actions.PlainName(name)
	switch {
	case vendor == actions.Named:
		return strings.HasSuffix(name, "api_key") || strings.HasSuffix(name, "apikey") || strings.HasSuffix(name, "base_url")
	case vendor == actions.Cursor && name == "api_key":
		return true
	}
	return slices.Contains(modelKeys[vendor], name)
}

// modelSecrets returns the secrets that the job's agents get as their model's key, and those that are named like it.
func modelSecrets(j *actions.Job) map[string]bool {
	secrets := map[string]bool{}
	collect := func(agents []*actions.Agent, holders ...[]*actions.Node) {
		vendors := map[string]bool{}
		for _, a := range agents {
			vendors[a.Name] = true
		}
		for vendor := range vendors {
			for _, name := range modelKeys[vendor] {
				secrets[strings.ToUpper(name)] = true
			}
			for _, n := range slices.Concat(holders...) {
				if !takesKey(vendor, n.Key) {
					continue
				}
				for _, r := range n.References() {
					secrets[r.Secret()] = true
				}
			}
		}
	}
	collect(j.Agents, j.Get("env").Children())
	for _, s := range j.Steps {
		collect(s.Agents, s.Get("with").Children(), s.Get("env").Children(), s.Get("secrets").Children())
	}
	return secrets
}

// checkSecrets looks at the whole job, since an agent can reach every step of it.
func (l *linter) checkSecrets(j *actions.Job) {
	if len(j.Agents) == 0 {
		return // the key of an agent that is not seen cannot be told from other secrets
	}
	expected := modelSecrets(j)
	for _, r := range j.References() {
		name := r.Secret()
		if name != "" && name != actions.RunToken && name != actions.EverySecret && !expected[name] {
			l.refuse(extraSecret, r.Line,
				"move the step that needs it to a job with no agent; give a model's key to the agent's step under the name that its maker documents",
				"job %s runs an agent and holds the secret %s, which is not the model's key", actions.Short(j.Key), actions.Short(name))
		}
	}
	for _, s := range j.Steps {
		if slices.Contains([]string{"create-github-app-token", "github-app-token"}, s.Action.Repository()) {
			l.refuse(extraSecret, s.Get("uses").Line, "make the token in the job that publishes", "job %s runs an agent and makes an app's token", actions.Short(j.Key))
		}
	}
}

func (l *linter) checkSecretSharing() {
	l.checkSharedEnv(l.workflow.Get("env"), "the workflow")
	for _, j := range l.workflow.Jobs {
		job := "job " + actions.Short(j.Key)
		l.checkSharedEnv(j.Get("env"), job)
		l.checkSharedEnv(j.Get("container", "env"), "the container of "+job)
		if secrets := j.Get("secrets"); secrets.Text() != "" {
			l.refuse(allSecrets, secrets.Line, "replace inherit with the secrets that it needs, by name", "%s passes on every secret", job)
		}
	}
	for _, r := range l.workflow.References() {
		if r.Secret() == actions.EverySecret {
			l.refuse(allSecrets, r.Line, "name each secret, like secrets.NAME",
				"the expression reads secrets as a whole or by a computed name, so the runner is sent all of them")
		}
	}
}

func (l *linter) checkSharedEnv(env *actions.Node, holder string) {
	for _, r := range env.References() {
		if name := r.Secret(); name != "" && name != actions.EverySecret && !r.Tested {
			l.refuse(sharedSecret, r.Line, "set it on the one step that needs it", "the secret %s is in the env of %s, so every step gets it", actions.Short(name), holder)
		}
	}
}

func (l *linter) checkCheckouts(j *actions.Job) {
	for _, s := range j.Steps {
		if s.Action.Repository() == "checkout" && !s.Input("persist-credentials").Is("false") {
			l.refuse(persistedCredentials, s.Get("uses").Line, "add with: {persist-credentials: false}", "the checkout leaves its token on disk, where the agent can read it")
		}
	}
}
