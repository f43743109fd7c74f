package standin

import (
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/object"
)

// This file renders the objects that many replies share. Fields that Airlock
// never reads are there because the API's description requires them.

const epoch = "2024-01-01T00:00:00Z"

func stamp(when time.Time) any {
	if when.IsZero() {
		return nil
	}
	return when.UTC().Format(time.RFC3339)
}

func nullIfEmpty(text string) any {
	if text == "" {
		return nil
	}
	return text
}

func (s *Server) repoURL(format string, args ...any) string {
	return s.apiURL() + "/repos/" + Repository + fmt.Sprintf(format, args...)
}

func (s *Server) htmlURL(format string, args ...any) string {
	return s.URL() + "/" + Repository + fmt.Sprintf(format, args...)
}

func identity(id any, address, page string) fields {
	return fields{"id": id, "node_id": fmt.Sprint("node_", id), "url": address, "html_url": page}
}

func (s *Server) user(login string) fields {
	kind := "User"
	if isBot(login) {
		kind = "Bot"
	} else if login == Owner {
		kind = "Organization"
	}
	address := s.apiURL() + "/users/" + url.PathEscape(login)
	return identity(accountID(login), address, s.URL()+"/"+url.PathEscape(login)).
		with(fields{"login": login, "type": kind, "gravatar_id": "", "site_admin": false}).
		links(address, "avatar followers following gists starred subscriptions organizations repos events received_events")
}

func (s *Server) team(slug string) fields {
	address := s.apiURL() + "/orgs/" + Owner + "/teams/" + slug
	return identity(accountID(slug), address, s.URL()+"/orgs/"+Owner+"/teams/"+slug).
		with(fields{"name": slug, "slug": slug, "permission": "push", "type": "organization"}).
		fill(nil, "description parent").links(address, "members repositories")
}

// repository is this repository, or its fork under another owner.
func (s *Server) repository(owner string) fields {
	name := owner + "/" + Name
	address, page := s.apiURL()+"/repos/"+name, s.URL()+"/"+name
	return identity(accountID(name), address, page).with(fields{
		"name": Name, "full_name": name, "owner": s.user(owner), "fork": owner != Owner,
		"private": s.settings.Visibility != "public", "visibility": s.settings.Visibility,
		"default_branch": s.settings.DefaultBranch, "has_issues": !s.settings.NoIssues,
		"custom_properties": fields{"team": []string{"a", "b"}}, // several values, which go-github v62 cannot decode
	}).
		links(address, `archive assignees blobs branches collaborators comments commits compare contents contributors
			deployments downloads events forks git_commits git_refs git_tags issue_comment issue_events issues keys labels
			languages merges milestones notifications pulls releases stargazers statuses subscribers subscription tags teams trees hooks`).
		fill(page+".git", "git_url ssh_url clone_url svn_url").
		fill(nil, "description mirror_url homepage language license").
		fill(0, "forks forks_count stargazers_count watchers watchers_count size open_issues open_issues_count subscribers_count network_count").
		fill(false, "has_projects has_wiki has_pages has_downloads has_discussions archived disabled").
		fill(epoch, "pushed_at created_at updated_at")
}

func (s *Server) label(name string) fields {
	return fields{"id": accountID(name), "node_id": name, "url": s.repoURL("/labels/%s", url.PathEscape(name)), "name": name,
		"description": "", "color": "ededed", "default": false, "archived_at": nil, "archived_by": nil}
}

func (s *Server) milestone(title string) fields {
	number := slices.Index(s.settings.Milestones, title) + 1
	address := s.repoURL("/milestones/%d", number)
	return identity(number, address, s.htmlURL("/milestone/%d", number)).
		with(fields{"number": number, "title": title, "state": "open"}).links(address, "labels").
		fill(nil, "description creator closed_at due_on").fill(0, "open_issues closed_issues").fill(epoch, "created_at updated_at")
}

func signature(who object.Signature) fields {
	return fields{"name": who.Name, "email": who.Email, "date": stamp(who.When)}
}

// gitCommit is a commit as the Git Data API shows it.
func (s *Server) gitCommit(c *object.Commit) fields {
	verification := fields{"verified": false, "reason": "unsigned", "signature": nullIfEmpty(c.PGPSignature)}.fill(nil, "payload verified_at")
	if s.store.signed[c.Hash] {
		verification.with(fields{"verified": true, "reason": "valid", "verified_at": stamp(c.Committer.When)})
	} else if c.PGPSignature != "" {
		verification["reason"] = "unknown_key"
	}
	return s.commitLink(c.Hash).with(fields{
		"node_id": c.Hash.String(), "author": signature(c.Author), "committer": signature(c.Committer), "message": strings.TrimRight(c.Message, "\n"), // GitHub drops the final newline
		"tree":    fields{"sha": c.TreeHash.String(), "url": s.repoURL("/git/trees/%s", c.TreeHash)},
		"parents": each(c.ParentHashes, s.commitLink), "verification": verification,
	})
}

func (s *Server) commitLink(id plumbing.Hash) fields {
	return fields{"sha": id.String(), "url": s.repoURL("/git/commits/%s", id), "html_url": s.htmlURL("/commit/%s", id)}
}

// commit is a commit as the rest of the API shows it.
func (s *Server) commit(c *object.Commit) fields {
	inner := s.gitCommit(c).with(fields{"comment_count": 0})
	outer := fields{"commit": inner, "author": s.accountOf(c.Author), "committer": s.accountOf(c.Committer)}
	for _, name := range []string{"sha", "node_id", "html_url", "parents"} {
		outer[name] = inner[name]
		delete(inner, name)
	}
	address := s.repoURL("/commits/%s", c.Hash)
	return outer.with(fields{"url": address}).links(address, "comments")
}

// accountOf goes by the e-mail address alone, which anyone can forge.
func (s *Server) accountOf(who object.Signature) any {
	for role := Actions; role <= Person; role++ {
		if who.Email == noReplyAddress(role.Login()) {
			return s.user(role.Login())
		}
	}
	return nil
}
