package forge

import (
	"net/http"
	"strings"
)

const (
	pushRequest = "git push"
	// pendingReview is also what GitHub says while it takes in another run's review.
	pendingReview = "one pending review"

	workflowsAdvice = "the token may not write workflow files; publish with a GitHub App token that has the workflows permission, " +
		"or a personal access token with the workflow scope, since GITHUB_TOKEN cannot have it"
	staleBaseAdvice = "the base is stale: workflow files changed on the default branch after the run began, and GitHub counts a push from " +
		"before that as a change to them; start a new run on the current commit, or give the token the workflows permission"
	protectedAdvice = "branch protection covers the agent's branch; set pull-request.branch to a name that no protection rule matches"
	secretAdvice    = "push protection found a secret in the change; rotate it and keep it from the agent, or allow it under Security > Secret scanning"
	issuesAdvice    = "issues are turned off in this repository; turn them on under Settings > General > Features, or remove issue from the policy"
	jobTokenAdvice  = "Gitea does not let this token open a pull request, and lets no job's own token do so; publish with a collaborator's " +
		"personal access token that has the scopes write:repository, write:issue and read:user"
	archivedAdvice = "the repository is archived, so nothing can be written; unarchive it under Settings > General"
)

// refusals are known by a fragment of the forge's words. The first match counts.
var refusals = []struct{ fragment, advice string }{
	{"not permitted to create or approve pull requests", "this repository does not let Actions open pull requests; turn on " +
		`"Allow GitHub Actions to create and approve pull requests" under Settings > Actions > General, then rerun the job`},
	{"user must be a collaborator", jobTokenAdvice},
	{"can't read pulls or can't read UnitTypeCode", jobTokenAdvice},
	{"required scope", "the token lacks a scope; make one that also has the scope which Gitea names"},
	{"to create or update workflow", workflowsAdvice},
	{"exists; cannot create", "another branch is in the way, as git cannot hold both a and a/b; delete it, or set pull-request.branch to another name"},
	{"cannot contain secrets", secretAdvice},
	{"secret detected", secretAdvice},
	{"GH001", "a file is over the forge's size limit; lower limits.bytes in the policy, and keep such files out of git"},
	{"verified signatures", "the repository accepts only signed commits; set pull-request.signed: true in the policy"},
	{"rule violations", "a ruleset forbids this push; under Settings > Rules, exclude the agent's branch or let the publishing account bypass the ruleset"},
	{"protected branch", protectedAdvice},
	{"is protected", protectedAdvice},
	{"issues are disabled", issuesAdvice},
	{"issues has been disabled", issuesAdvice},
	{"was archived", archivedAdvice},
	{"is archived", archivedAdvice},
	{pendingReview, "the publishing account has an unfinished review on this pull request; submit or discard it, then rerun the job"},
	{"is locked", "the conversation is locked; unlock it, or name another issue with --issue"},
}

// advise turns a refusal into one sentence with the setting to change.
func (c *Client) advise(e *Error) string {
	for _, known := range refusals {
		if e.says(known.fragment) {
			return known.advice
		}
	}
	switch {
	case e.Status == http.StatusUnauthorized:
		return "the forge does not accept the token; set GITHUB_TOKEN to one that is valid and has not expired"
	case e.Status/100 == 3:
		return "the repository has moved; correct GITHUB_REPOSITORY or GITHUB_SERVER_URL"
	case e.Status == http.StatusGone && strings.HasSuffix(e.Request, "/issues"):
		return issuesAdvice
	case e.Status == http.StatusForbidden, e.Status == http.StatusNotFound && e.Request == pushRequest:
		return "the token lacks a permission; give the job " + permissionFor(e.Request)
	}
	return ""
}

func permissionFor(request string) string {
	level := "write"
	if strings.HasPrefix(request, http.MethodGet) {
		level = "read"
	}
	area := ""
	if parts := strings.Split(request, "/"); len(parts) > 4 { // METHOD /repos/owner/name/area
		area = parts[4]
	}
	switch {
	case strings.HasSuffix(request, " /user"):
		return "a token that may read its own account (on Gitea, the scope read:user)"
	case area == "actions", area == "environments":
		return "actions: read"
	case request == "GraphQL query":
		return "pull-requests: read"
	case request == "GraphQL mutation":
		return "pull-requests: write and contents: write"
	case area == "collaborators", area == "assignees", area == "rules":
		return "a token that may read the repository's metadata"
	case area == "labels":
		return "issues: " + level + " or pull-requests: " + level
	case area == "pulls":
		return "pull-requests: " + level
	case area == "issues":
		return "issues: " + level + ", or for a pull request pull-requests: " + level
	}
	return "contents: " + level
}
