package standin

import (
	"maps"
	"net/http"
	"net/url"
	"slices"
	"time"

	"github.com/go-git/go-git/v5/plumbing"
)

type run struct {
	created   time.Time
	approvals []Approval
	jobs      []Job
}

// Job is a job of a run that has ended.
type Job struct {
	Name, Conclusion string
	LogURL           string // to which a request for its log is redirected; "" once it has expired

	id int64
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

// AddJob adds a job to a run that [Server.AddRun] made.
func (s *Server) AddJob(runID int64, job Job) {
	s.mu.Lock()
	defer s.mu.Unlock()
	job.id = s.nextID()
	s.runs[runID].jobs = append(s.runs[runID].jobs, job)
}

func (s *Server) listJobs(c *call) reply {
	id := c.number("run_id")
	found := s.runs[id]
	if found == nil {
		return notFound()
	}
	answer := paged(s, c, found.jobs, func(job Job) fields {
		return identity(job.id, s.repoURL("/actions/jobs/%d", job.id), s.htmlURL("/actions/runs/%d/job/%d", id, job.id)).with(fields{
			"run_id": id, "name": job.Name, "status": "completed", "conclusion": job.Conclusion,
			"head_sha": plumbing.ZeroHash.String(), "labels": []string{},
		}).links(s.repoURL("/actions/runs/%d", id), "run check_run").fill(stamp(found.created), "created_at started_at completed_at").
			fill(nil, "runner_id runner_name runner_group_id runner_group_name workflow_name head_branch")
	})
	answer.body = fields{"total_count": len(found.jobs), "jobs": answer.body}
	return answer
}

func (s *Server) getJobLog(c *call) reply {
	for _, found := range s.runs {
		for _, job := range found.jobs {
			if job.id == c.number("job_id") && job.LogURL != "" {
				return reply{status: http.StatusFound, header: http.Header{"Location": {job.LogURL}}}
			}
		}
	}
	return notFound()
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
		newRoute("GET ~/actions/runs/{run_id}/jobs", (*Server).listJobs),
		newRoute("GET ~/actions/jobs/{job_id}/logs", (*Server).getJobLog),
		newRoute("GET ~/environments", (*Server).listEnvironments),
		newRoute("GET ~/environments/{environment_name}", (*Server).getEnvironment),
	}
}
