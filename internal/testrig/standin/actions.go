package standin

import (
	"maps"
	"net/url"
	"slices"
	"time"

	"github.com/go-git/go-git/v5/plumbing"
)

type run struct {
	created   time.Time
	approvals []Approval
}

// Approval is someone's review of a run's deployment to an environment.
type Approval struct {
	Login       string // one that ends in [bot] is not a person's
	Environment string
	Comment     string
	Rejected    bool
}

// AddRun records a workflow run, and returns its ID for GITHUB_RUN_ID.
func (s *Server) AddRun(created time.Time) int64 {
	s.mu.Lock()
	defer s.mu.Unlock()
	id := s.nextID()
	s.runs[id] = &run{created: created}
	return id
}

// Approve adds a review to a run that [Server.AddRun] made.
func (s *Server) Approve(runID int64, approval Approval) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.runs[runID].approvals = append(s.runs[runID].approvals, approval)
}

func (s *Server) getRun(c *call) reply {
	id := c.number("run_id")
	found := s.runs[id]
	if found == nil {
		return notFound()
	}
	address := s.repoURL("/actions/runs/%d", id)
	return ok(identity(id, address, s.htmlURL("/actions/runs/%d", id)).with(fields{
		"head_branch": s.settings.DefaultBranch, "head_sha": plumbing.ZeroHash.String(), "path": workflowsDir + "/agent.yml",
		"event": "schedule", "status": "in_progress", "display_title": "agent", "created_at": stamp(found.created),
	}).links(address, "jobs logs check_suite artifacts cancel rerun workflow").
		fill(stamp(time.Now()), "updated_at run_started_at").fill(s.repository(Owner), "repository head_repository").
		fill(1, "run_number run_attempt workflow_id").fill(nil, "conclusion pull_requests head_commit"))
}

func (s *Server) listApprovals(c *call) reply {
	found := s.runs[c.number("run_id")]
	if found == nil {
		return notFound()
	}
	return ok(each(found.approvals, func(approval Approval) fields {
		state := "approved"
		if approval.Rejected {
			state = "rejected"
		}
		return fields{"state": state, "comment": approval.Comment, "user": s.user(approval.Login), "environments": []fields{s.environmentName(approval.Environment)}}
	}))
}

func (s *Server) environmentName(name string) fields {
	return identity(accountID(name), s.repoURL("/environments/%s", url.PathEscape(name)), s.htmlURL("/deployments")).
		with(fields{"name": name}).fill(epoch, "created_at updated_at")
}

func (s *Server) environment(name string) fields {
	environment := s.settings.Environments[name]
	reviewers := slices.Concat(
		each(environment.Reviewers, func(login string) fields { return fields{"type": "User", "reviewer": s.user(login)} }),
		each(environment.TeamReviewers, func(slug string) fields { return fields{"type": "Team", "reviewer": s.team(slug)} }),
	)
	var rules []fields
	if len(reviewers) > 0 {
		rules = append(rules, fields{
			"id": 1, "node_id": "node_1", "type": "required_reviewers",
			"reviewers": reviewers, "prevent_self_review": environment.PreventSelfReview,
		})
	}
	return s.environmentName(name).with(fields{"protection_rules": rules, "deployment_branch_policy": nil, "can_admins_bypass": !environment.NoAdminBypass})
}

func (s *Server) getEnvironment(c *call) reply {
	name := c.params["environment_name"]
	if _, found := s.settings.Environments[name]; !found {
		return notFound()
	}
	return ok(s.environment(name))
}

func (s *Server) listEnvironments(c *call) reply {
	answer := paged(s, c, slices.Sorted(maps.Keys(s.settings.Environments)), s.environment)
	answer.body = fields{"total_count": len(s.settings.Environments), "environments": answer.body}
	return answer
}

// runRoutes serve workflow runs and their environments.
func runRoutes() []route {
	return []route{
		newRoute("GET ~/actions/runs/{run_id}", (*Server).getRun),
		newRoute("GET ~/actions/runs/{run_id}/approvals", (*Server).listApprovals),
		newRoute("GET ~/environments", (*Server).listEnvironments),
		newRoute("GET ~/environments/{environment_name}", (*Server).getEnvironment),
	}
}
