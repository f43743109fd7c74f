package forge

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"time"
)

var errNoEnvironments = errors.New("this forge is Gitea, which has no deployment environments and so keeps no approvals")

// RunCreated returns when a workflow run's first attempt was created.
func (c *Client) RunCreated(ctx context.Context, runID int64) (time.Time, error) {
	created, err := c.dialect.runCreated(ctx, runID)
	if err == nil && created.IsZero() {
		err = fmt.Errorf("the forge does not say when run %d began", runID)
	}
	return created, err
}

// Approval is one reviewer's answer to a run that waited for an environment.
type Approval struct {
	Approved       bool
	Comment, Login string
	Person         bool // not a bot
	Environments   []string
}

// Approvals returns the answers that a workflow run has had.
func (c *Client) Approvals(ctx context.Context, runID int64) ([]Approval, error) {
	if !c.Features().Environments {
		return nil, errNoEnvironments
	}
	var reply []struct { // go-github lacks this call
		State        string  `json:"state"`
		Comment      string  `json:"comment"`
		User         Account `json:"user"`
		Environments []struct {
			Name string `json:"name"`
		} `json:"environments"`
	}
	if err := c.get(ctx, c.path("/actions/runs/%d/approvals", runID), &reply); err != nil {
		return nil, err
	}
	approvals := make([]Approval, len(reply))
	for i, answer := range reply {
		approvals[i] = Approval{Approved: answer.State == "approved", Comment: answer.Comment, Login: answer.User.Login, Person: answer.User.Type == "User"}
		for _, environment := range answer.Environments {
			approvals[i].Environments = append(approvals[i].Environments, environment.Name)
		}
	}
	return approvals, nil
}

// EnvironmentReviewers counts the users and teams that an environment names as
// required reviewers. An environment that does not exist has none.
func (c *Client) EnvironmentReviewers(ctx context.Context, name string) (int, error) {
	if !c.Features().Environments {
		return 0, errNoEnvironments
	}
	environment, err := checked(c.github.Repositories.GetEnvironment(ctx, c.owner, c.name, url.PathEscape(name)))
	if err != nil {
		return 0, unlessGone(err)
	}
	count := 0
	for _, rule := range environment.ProtectionRules {
		count += len(rule.Reviewers)
	}
	return count, nil
}
