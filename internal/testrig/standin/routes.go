package standin

import (
	"fmt"
	"io"
	"net/http"
	"regexp"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
)

const repoPath = "/repos/{owner}/{repo}"

type handler func(*Server, *call) reply

// route is one operation, named as GitHub's OpenAPI description names it.
type route struct {
	method, template string
	pattern          *regexp.Regexp
	handle           handler
}

// routes are tried in order.
var routes = sync.OnceValue(func() []route {
	return slices.Concat(postRoutes(), runRoutes(), []route{
		newRoute("GET /user", (*Server).getUser),

		newRoute("GET ~", (*Server).getRepository),
		newRoute("GET ~/contents/{path}", (*Server).getContents),
		newRoute("GET ~/collaborators/{username}/permission", (*Server).getPermission),
		newRoute("GET ~/branches", (*Server).listBranches),
		newRoute("GET ~/branches/{branch}/protection", paid(forAdmin((*Server).getProtection))),
		newRoute("GET ~/branches/{branch}", (*Server).getBranch),
		newRoute("GET ~/rules/branches/{branch}", paid((*Server).listBranchRules)),
		newRoute("GET ~/compare/{basehead}", (*Server).compareCommits),
		newRoute("GET ~/commits", (*Server).listCommits),
		newRoute("GET ~/commits/{ref}", (*Server).getCommit),

		newRoute("POST ~/git/blobs", (*Server).createBlob),
		newRoute("GET ~/git/blobs/{file_sha}", (*Server).getBlob),
		newRoute("POST ~/git/trees", (*Server).createTree),
		newRoute("GET ~/git/trees/{tree_sha}", (*Server).getTree),
		newRoute("POST ~/git/commits", (*Server).createCommit),
		newRoute("GET ~/git/commits/{commit_sha}", (*Server).getGitCommit),
		newRoute("GET ~/git/ref/{ref}", (*Server).getRef),
		newRoute("GET ~/git/matching-refs/{ref}", (*Server).listRefs),
		newRoute("POST ~/git/refs", (*Server).createRef),
		newRoute("PATCH ~/git/refs/{ref}", (*Server).updateRef),
		newRoute("DELETE ~/git/refs/{ref}", (*Server).deleteRef),

		newRoute("GET ~/pulls", (*Server).listPulls),
		newRoute("POST ~/pulls", (*Server).createPull),
		newRoute("GET ~/pulls/{pull_number}", onItem((*Server).getPull)),
		newRoute("PATCH ~/pulls/{pull_number}", onItem((*Server).editPull)),
		newRoute("GET ~/pulls/{pull_number}/files", onItem((*Server).listPullFiles)),
		newRoute("GET ~/pulls/{pull_number}/commits", onItem((*Server).listPullCommits)),
		newRoute("POST ~/pulls/{pull_number}/requested_reviewers", onItem((*Server).requestReviewers)),

		newRoute("GET ~/rulesets/{ruleset_id}", paid((*Server).getRuleset)),
		newRoute("GET ~/hooks", forAdmin((*Server).listWebhooks)),
		newRoute("GET ~/vulnerability-alerts", forAdmin((*Server).getDependabotAlerts)),
		newRoute("GET ~/automated-security-fixes", forAdmin((*Server).getDependabotUpdates)),
		newRoute("GET ~/private-vulnerability-reporting", (*Server).getPrivateReporting),
		newRoute("GET ~/actions/permissions/workflow", forAdmin((*Server).getWorkflowPermissions)),
		newRoute("GET ~/actions/permissions/fork-pr-contributor-approval", forAdmin((*Server).getForkApproval)),
		newRoute("GET ~/actions/permissions/fork-pr-workflows-private-repos", forAdmin((*Server).getPrivateForkRuns)),
	})
})

// newRoute takes a method and a path template, in which ~ is the repository.
func newRoute(operation string, handle handler) route {
	method, template, _ := strings.Cut(strings.Replace(operation, "~", repoPath, 1), " ")
	segments := strings.Split(template, "/")
	for i, segment := range segments {
		name, isParameter := strings.CutPrefix(strings.TrimSuffix(segment, "}"), "{")
		switch {
		case !isParameter:
		case name == "owner" || name == "repo":
			segments[i] = "(?P<" + name + ">[^/]+)"
		case strings.HasSuffix(name, "_number") || strings.HasSuffix(name, "_id"):
			segments[i] = "(?P<" + name + ">[0-9]+)"
		default: // paths, refs and names may hold slashes
			segments[i] = "(?P<" + name + ">.*)"
		}
	}
	return route{method, template, regexp.MustCompile("(?s)^" + strings.Join(segments, "/") + "$"), handle}
}

func (s *Server) serveAPI(w http.ResponseWriter, r *http.Request) { s.answer(r).send(w) }

func (s *Server) answer(r *http.Request) (answer rendered) {
	body, _ := io.ReadAll(r.Body) // already in memory
	c := &call{Request: r, role: s.roleOf(r), body: body}
	s.mu.Lock()
	defer s.mu.Unlock()
	defer func() {
		if fault := recover(); fault != nil {
			s.problems = append(s.problems, fmt.Sprintf("%s %s: %v\n%s", r.Method, r.URL, fault, debug.Stack()))
			answer = refuse(http.StatusInternalServerError, fmt.Sprint(fault)).render()
		}
	}()
	if !c.findRoute() {
		return notFound().render()
	}
	answer = s.dispatch(c).render()
	if err := s.conform(c, answer); err != nil {
		s.problems = append(s.problems, fmt.Sprintf("%s %s disagrees with the OpenAPI description: %v", r.Method, r.URL, err))
	}
	return answer
}

func (c *call) findRoute() bool {
	for _, route := range routes() {
		if route.method != c.Method {
			continue
		}
		if values := route.pattern.FindStringSubmatch(c.URL.Path); values != nil {
			c.route, c.params = route, map[string]string{}
			for i, name := range route.pattern.SubexpNames()[1:] {
				c.params[name] = values[i+1]
			}
			return true
		}
	}
	return false
}

func (s *Server) dispatch(c *call) reply {
	onRepository := strings.HasPrefix(c.route.template, repoPath)
	version := c.Header.Get("X-GitHub-Api-Version")
	switch {
	case c.role == Stranger:
		return refuse(http.StatusUnauthorized, "Bad credentials")
	case version != "" && version != "2022-11-28" && version != "2026-03-10":
		return refuse(http.StatusBadRequest, "Bad Request: the API version is not supported")
	case onRepository && !strings.EqualFold(c.params["owner"]+"/"+c.params["repo"], Repository),
		onRepository && (c.role == Anonymous || c.role == Outsider) && s.settings.Visibility != "public":
		return notFound()
	case c.role == Anonymous && (!onRepository || c.Method != http.MethodGet):
		return refuse(http.StatusUnauthorized, "Requires authentication")
	case onRepository && c.Method != http.MethodGet && !c.role.canWrite() && !c.isPersonsPost():
		return notAccessible(c.role)
	}
	s.followBranches()
	return c.route.handle(s, c)
}

// isPersonsPost reports whether a person comments or files an issue, which takes no write access.
func (c *call) isPersonsPost() bool {
	return !c.role.isBot() && c.Method == http.MethodPost &&
		(strings.HasSuffix(c.route.template, "/comments") || strings.HasSuffix(c.route.template, "/issues"))
}

// conformance checks one exchange against the API's description.
type conformance func(c *call, answer rendered) error
