package workflow

import (
	"path"
	"slices"

	"go.yaml.in/yaml/v4"
)

// An access is how much a token may do in one scope.
type access int

const (
	noAccess access = iota
	readAccess
	writeAccess
)

// accessOf takes anything that it does not know, such as an expression, for write.
func accessOf(level *node) access {
	switch {
	case level == nil, level.is("none"):
		return noAccess
	case level.is("read"), level.is("read-all"):
		return readAccess
	}
	return writeAccess
}

// grants returns the nodes that each grant something: the scopes, or the one read-all or write-all.
func grants(permissions *node) []*node {
	if permissions == nil || permissions.kind == yaml.MappingNode {
		return permissions.all()
	}
	return []*node{permissions}
}

func (j *job) checkPermissions(f *findings) {
	if j.permissions() == nil {
		f.refuse(Permissions, j.line, "job "+brief(j.key)+" runs an agent with no explicit permissions, so its token may be able to write",
			"give the job permissions: {contents: read}")
	}
	runsCopilot := slices.ContainsFunc(j.steps, func(s *step) bool {
		return slices.ContainsFunc(s.agents, func(a *agent) bool { return a.name == copilotName })
	})
	for _, grant := range grants(j.permissions()) {
		hint := "make it read, and let a separate job publish"
		if plainName(grant.key) == "id_token" {
			hint = "remove it: an OIDC token can be traded for credentials that write; give the agent a model key"
		}
		// For Copilot this scope is the model's key.
		if accessOf(grant) == writeAccess && (!runsCopilot || grant.key != "copilot-requests") {
			f.refuse(Permissions, grant.line, "job "+brief(j.key)+" runs an agent with "+brief(grant.key+": "+grant.text()), hint)
		}
	}
}

// checkSecrets looks at the whole job, since an agent can reach every step of it.
func (j *job) checkSecrets(f *findings) {
	expected := map[string]bool{"": true, runToken: true, everySecret: true} // the last has a rule of its own
	for _, key := range j.modelKeys() {
		for _, r := range key.references() {
			expected[r.secret()] = true
		}
	}
	for _, r := range j.references() {
		if !expected[r.secret()] {
			f.refuse(ExtraSecret, r.line, "job "+brief(j.key)+" runs an agent and holds the secret "+brief(r.secret())+", which is not the model's key",
				"move the step that needs it to a job with no agent; give a model's key to the agent's step under the name that its maker documents")
		}
	}
	for _, s := range j.steps {
		if slices.Contains([]string{"create-github-app-token", "github-app-token"}, s.action.repository()) {
			f.refuse(ExtraSecret, s.get("uses").line, "job "+brief(j.key)+" runs an agent and makes an app's token", "make the token in the job that publishes")
		}
	}
}

func (w *workflow) checkSecretSharing(f *findings) {
	shared := func(env *node, with string) {
		for _, r := range env.references() {
			if name := r.secret(); name != "" && name != everySecret && !r.tested {
				f.refuse(SharedSecret, r.line, "the secret "+brief(name)+" is in the env of "+with+", so every step gets it", "set it on the one step that needs it")
			}
		}
	}
	shared(w.get("env"), "the workflow")
	for _, j := range w.jobs {
		shared(j.get("env"), "job "+brief(j.key))
		shared(j.get("container", "env"), "the container of job "+brief(j.key))
		if secrets := j.get("secrets"); secrets.text() != "" {
			f.refuse(AllSecrets, secrets.line, "job "+brief(j.key)+" passes on every secret", "replace inherit with the secrets that it needs, by name")
		}
	}
	for _, r := range w.references() {
		if r.secret() == everySecret {
			f.refuse(AllSecrets, r.line, "the expression reads secrets as a whole or by a computed name, so the runner is sent all of them", "name each secret, like secrets.NAME")
		}
	}
}

func (s *step) checkCheckout(f *findings) {
	if s.action.repository() == "checkout" && !s.input("persist-credentials").is("false") {
		f.refuse(PersistedCredentials, s.get("uses").line, "the checkout leaves its token on disk, where the agent can read it", "add with: {persist-credentials: false}")
	}
}

// checkToken is for the one action that, given no token, gets its own app's, which can write.
func (a *agent) checkToken(f *findings) {
	if name := a.step.action.name; a.step.action.repository() != "claude-code-action" || path.Base(name) == "base-action" {
		return
	}
	if given := soleReference(a.step.input("github_token").text()); !slices.Contains([]string{"github.token", "secrets.github_token", "secrets.gitea_token"}, given) {
		f.refuse(AgentToken, a.line, "the action is not given the job's read-only token, so it uses one that may write", "add github_token: ${{ github.token }}")
	}
}
