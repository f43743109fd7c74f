package standin

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-git/go-git/v5/plumbing/object"
)

const maxPullFiles = 3000

// followBranches brings open pull requests up to date with their branches. One
// that loses its branch or its commits closes, and keeps its last head.
func (s *Server) followBranches() {
	for _, it := range s.items {
		if !it.isPull || it.State != "open" || it.owner != Owner {
			continue
		}
		head, base := s.store.branch(it.Head), s.store.branch(it.Base)
		if head == nil || base == nil {
			it.setState("closed", Person.Login())
			continue
		}
		pushed := head.Hash.String() != it.HeadSHA
		if !pushed && base.Hash.String() == it.baseSHA {
			continue
		}
		if pushed {
			s.setHead(it, head)
		}
		if len(s.store.between(base, head)) == 0 {
			it.Merged = !pushed
			it.setState("closed", Person.Login())
			continue
		}
		it.baseSHA = base.Hash.String()
	}
}

func (s *Server) setHead(it *item, head *object.Commit) {
	it.HeadSHA, it.updated = head.Hash.String(), time.Now()
	// Writing the ref by hand spares the process that git update-ref would cost.
	ref := filepath.Join(s.store.git.Dir, "refs", "pull", strconv.Itoa(it.Number), "head")
	check(os.MkdirAll(filepath.Dir(ref), 0o755))
	check(os.WriteFile(ref+".lock", []byte(it.HeadSHA+"\n"), 0o644))
	check(os.Rename(ref+".lock", ref))
}

func (s *Server) whyNotReopen(it *item) string {
	head := s.store.branch(it.Head)
	switch {
	case it.Merged:
		return "The pull request cannot be reopened."
	case head == nil:
		return "The " + it.Head + " branch has been deleted."
	case len(s.store.between(head, s.store.commit(it.HeadSHA))) > 0:
		return "The " + it.Head + " branch was force-pushed or recreated."
	case s.hasOpenPull(it.Head, it.Base):
		return "There is already an open pull request from " + it.Head + " to " + it.Base + "."
	}
	return ""
}

func (s *Server) hasOpenPull(head, base string) bool {
	return slices.ContainsFunc(s.items, func(it *item) bool {
		return it.State == "open" && it.owner == Owner && it.Head == head && it.Base == base
	})
}

func (it *item) mergedAt() any {
	if !it.Merged {
		return nil
	}
	return stamp(it.closed)
}

func (s *Server) autoMerge(it *item) any {
	if !s.autoMerges[it.Number] {
		return nil
	}
	return fields{"enabled_by": s.user(Person.Login()), "merge_method": "merge", "commit_title": it.Title, "commit_message": ""}
}

// listedPull is a pull request as lists show it: with merged_at, but without merged.
func (s *Server) listedPull(it *item) fields {
	address := s.repoURL("/pulls/%d", it.Number)
	side := func(owner, branch, commit string) fields {
		return fields{"label": owner + ":" + branch, "ref": branch, "sha": commit, "user": s.user(owner), "repo": s.repository(owner)}
	}
	return s.itemFields(it, address).with(fields{
		"head": side(it.owner, it.Head, it.HeadSHA), "base": side(Owner, it.Base, it.baseSHA),
		"draft": it.Draft, "merged_at": it.mergedAt(), "auto_merge": s.autoMerge(it),
		"requested_reviewers": each(it.Reviewers, s.user), "requested_teams": each(it.TeamReviewers, s.team),
		"_links": fields{}.fill(fields{"href": address}, "self html issue comments review_comments review_comment commits statuses"),
	}).links(address, "diff patch issue commits review_comments review_comment comments statuses").fill(nil, "merge_commit_sha")
}

// pull is one pull request in full, with the totals of files.
func (s *Server) pull(it *item, files []fileDiff) fields {
	added, deleted := 0, 0
	for _, file := range files {
		added, deleted = added+file.added, deleted+file.deleted
	}
	return s.listedPull(it).with(fields{
		"merged": it.Merged, "mergeable": nil, "mergeable_state": "unknown", "merged_by": nil, "maintainer_can_modify": false,
		"comments": len(it.comments), "review_comments": len(it.reviewComments()), "commits": len(s.pullCommits(it)),
		"additions": added, "deletions": deleted, "changed_files": len(files),
	})
}

func (s *Server) pullCommits(it *item) []*object.Commit {
	return s.store.between(s.store.commit(it.baseSHA), s.store.commit(it.HeadSHA))
}

// pullFiles is the pull request's diff as of one of its commits.
func (s *Server) pullFiles(it *item, commit string) []fileDiff {
	head := s.store.commit(commit)
	shared := s.store.mergeBase(s.store.commit(it.baseSHA), head)
	if shared == nil {
		return nil
	}
	return s.store.diff(shared.TreeHash, head.TreeHash)
}

// listPulls ignores a head without its owner, as GitHub is reported to.
func (s *Server) listPulls(c *call) reply {
	owner, head, byHead := strings.Cut(c.query("head"), ":")
	base := c.query("base")
	return paged(s, c, s.selectItems(c, func(it *item) bool {
		return it.isPull && (!byHead || strings.EqualFold(owner, it.owner) && head == it.Head) && (base == "" || base == it.Base)
	}), s.listedPull)
}

// createPull's reply leaves the totals of files and lines at zero, so that it needs no diff.
func (s *Server) createPull(c *call) reply {
	var in struct {
		Title, Body, Head, Base string
		Draft                   bool
	}
	if !c.decode(&in) {
		return badJSON()
	}
	in.Head = strings.TrimPrefix(strings.TrimPrefix(in.Head, Owner+":"), heads)
	in.Base = strings.TrimPrefix(in.Base, heads)
	head, base := s.store.branch(in.Head), s.store.branch(in.Base)
	switch {
	case c.role == Actions && s.settings.NoPullsByActions:
		return actionsNotPermitted()
	case base == nil:
		return invalidField("PullRequest", "base", "invalid")
	case head == nil:
		return invalidField("PullRequest", "head", "invalid")
	case strings.TrimSpace(in.Title) == "":
		return invalidField("PullRequest", "title", "missing_field")
	case checkText(in.Title, in.Body) != "":
		return invalid("Issue", checkText(in.Title, in.Body))
	case in.Draft && s.settings.NoDrafts:
		return invalid("PullRequest", "Draft pull requests are not supported in this repository.")
	case s.hasOpenPull(in.Head, in.Base) && !s.settings.RacingPulls:
		return invalid("PullRequest", fmt.Sprintf("A pull request already exists for %s:%s.", Owner, in.Head))
	case s.store.mergeBase(base, head) == nil:
		return invalid("PullRequest", fmt.Sprintf("The %s branch has no history in common with %s", in.Head, in.Base))
	case len(s.store.between(base, head)) == 0:
		return invalid("PullRequest", fmt.Sprintf("No commits between %s and %s", in.Base, in.Head))
	}
	it := s.addItem(c.role.Login(), in.Title, in.Body)
	it.isPull, it.owner, it.lag = true, Owner, s.settings.NodeLag
	it.Head, it.Base, it.baseSHA, it.Draft = in.Head, in.Base, base.Hash.String(), in.Draft
	s.setHead(it, head)
	return created(s.pull(it, nil))
}

func actionsNotPermitted() reply {
	return refuse(http.StatusForbidden, "GitHub Actions is not permitted to create or approve pull requests.")
}

func (s *Server) getPull(_ *call, it *item) reply { return ok(s.pull(it, s.pullFiles(it, it.HeadSHA))) }

// editPull ignores draft, as GitHub does.
func (s *Server) editPull(c *call, it *item) reply {
	var in struct{ Title, Body, State, Base *string }
	switch {
	case !c.decode(&in):
		return badJSON()
	case in.Base != nil && it.State == "closed":
		return invalid("PullRequest", "Cannot change the base branch of a closed pull request.")
	case in.Base != nil && s.store.branch(*in.Base) == nil:
		return invalidField("PullRequest", "base", "invalid")
	}
	if refusal, refused := s.edit(it, itemEdit{Title: in.Title, Body: in.Body, State: in.State}, c.role); refused {
		return refusal
	}
	it.Base = valueOr(in.Base, it.Base)
	s.followBranches()
	return s.getPull(c, it)
}

func (s *Server) listPullFiles(c *call, it *item) reply {
	files := s.pullFiles(it, it.HeadSHA)
	return paged(s, c, files[:min(len(files), maxPullFiles)], s.changedFile)
}

func (s *Server) listPullCommits(c *call, it *item) reply {
	commits := s.pullCommits(it)
	return paged(s, c, commits[:min(len(commits), maxListedCommits)], s.commit)
}

// requestReviewers drops the whole batch for one bad name.
func (s *Server) requestReviewers(c *call, it *item) reply {
	var in struct{ Reviewers, TeamReviewers []string }
	switch {
	case !c.decode(&in):
		return badJSON()
	case it.lags(), len(in.TeamReviewers) > 0 && c.role == Actions: // GITHUB_TOKEN cannot see teams
		return unresolvedNode(it)
	case containsFold(in.Reviewers, it.Author):
		return unprocessable("Review cannot be requested from pull request author.")
	case slices.ContainsFunc(in.Reviewers, s.isOutsider),
		slices.ContainsFunc(in.TeamReviewers, func(slug string) bool { return !containsFold(s.settings.Teams, slug) }):
		return unprocessable("Reviews may only be requested from collaborators. One or more of the users or teams you specified is not a collaborator of the " + Repository + " repository.")
	}
	it.Reviewers, it.TeamReviewers = union(it.Reviewers, in.Reviewers), union(it.TeamReviewers, in.TeamReviewers)
	return created(s.listedPull(it))
}
