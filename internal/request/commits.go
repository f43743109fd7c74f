package request

import (
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/airlock/airlock/internal/change"
	"github.com/airlock/airlock/internal/forge"
	"github.com/airlock/airlock/internal/forge/marker"
	"github.com/airlock/airlock/internal/policy"
	"github.com/airlock/airlock/internal/report"
)

// InNamespace reports whether a branch is the policy's, with a suffix or without.
func InNamespace(p *policy.Policy, branch string) bool {
	own := string(p.PullRequest.Branch)
	return branch == own || strings.HasPrefix(branch, own+"-")
}

// isAgents goes by trailers and not by the seal, since a rebase must not reset the limits.
func (d *Destination) isAgents(commit forge.Commit) bool {
	named := marker.PolicyTrailer.In(commit.Message)
	return named == marker.PolicyID(d.policy.Path) || named == "" && isFollowUp(commit)
}

func isFollowUp(commit forge.Commit) bool { return marker.FollowUpTrailer.In(commit.Message) != "" }

// IsFollowUpOf reports whether a commit is the one that Airlock makes of a change.
func IsFollowUpOf(commit forge.Commit, ch *change.Change) bool {
	return slices.Contains(commit.Parents, ch.Base.Commit) && marker.FollowUpTrailer.In(commit.Message) == ch.Fingerprint()
}

// Find returns the commit that already brought a change into the pull request.
func (d Destination) Find(ch *change.Change) (forge.Commit, bool) {
	at := slices.IndexFunc(d.commits, func(c forge.Commit) bool { return IsFollowUpOf(c, ch) })
	if at < 0 {
		return forge.Commit{}, false
	}
	return d.commits[at], true
}

func (d *Destination) checkCount() {
	followUps := 0
	for _, commit := range d.commits {
		if isFollowUp(commit) {
			followUps++
		}
	}
	if limit := int(d.policy.FollowUp.Max); followUps >= limit {
		d.refuse("finish the pull request by hand, or raise follow-up.max",
			"the follow-ups in #%d number %d, and the policy allows %d", d.Number, followUps, limit)
	}
}

// Check returns why the pull request cannot take a change, or nil.
func (d Destination) Check(ch *change.Change) []report.Finding {
	if !d.Head.ID.IsZero() && ch.Base.Commit != d.Head.ID {
		return append(MovedOn(d.Number), d.Refusal...)
	}
	return d.Refusal
}

// oldestFirst puts each commit after its parents. The forges list them in different orders.
func oldestFirst(commits []forge.Commit) []forge.Commit {
	waiting := make(map[plumbing.Hash]forge.Commit, len(commits))
	for _, commit := range commits {
		waiting[commit.ID] = commit
	}
	var ordered []forge.Commit
	var visit func(plumbing.Hash)
	visit = func(id plumbing.Hash) {
		commit, ok := waiting[id]
		if !ok {
			return
		}
		delete(waiting, id)
		for _, parent := range commit.Parents {
			visit(parent)
		}
		ordered = append(ordered, commit)
	}
	for _, commit := range commits {
		visit(commit.ID)
	}
	return ordered
}
