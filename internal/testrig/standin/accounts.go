package standin

import (
	"crypto/rand"
	"fmt"
	"hash/crc32"
	"net/http"
	"strings"

	"github.com/airlock/airlock/internal/testrig/testforge"
)

// Role says whose token a request carries.
type Role int

// The roles. Those from Actions on can write.
const (
	Anonymous Role = iota // no token
	Stranger              // a token that the server does not know
	Outsider              // the personal token of an account that is no collaborator
	Reader                // that of a collaborator who may only read
	ReadOnly              // GITHUB_TOKEN with read permissions, as on a fork's pull request
	Actions               // GITHUB_TOKEN with write permissions
	App                   // an App's installation token
	PAT                   // a collaborator's personal access token
	Writer                // another collaborator's
	Person                // the administrator's personal access token, which gets past every push rule
)

// Login returns the account that the role acts as.
func (r Role) Login() string {
	return map[Role]string{
		ReadOnly: "github-actions[bot]", Actions: "github-actions[bot]", App: "publisher[bot]",
		PAT: "machine-user", Person: testforge.Person,
		Writer: testforge.Writer, Reader: testforge.Reader, Outsider: testforge.Outsider,
	}[r]
}

func (r Role) canWrite() bool { return r >= Actions }
func (r Role) isBot() bool    { return isBot(r.Login()) }
func isBot(login string) bool { return strings.HasSuffix(login, "[bot]") }

// Token returns the role's token, which has the shape of a real one.
func (s *Server) Token(role Role) string { return s.tokens[role] }

// ReadOnlyToken is the [ReadOnly] token.
func (s *Server) ReadOnlyToken() string { return s.Token(ReadOnly) }

// TokenOf returns a person's token.
func (s *Server) TokenOf(login string) string {
	s.t.Helper()
	return s.Token(s.roleNamed(login))
}

func (s *Server) roleNamed(login string) Role {
	s.t.Helper()
	for _, role := range []Role{Outsider, Reader, PAT, Writer, Person} {
		if role.Login() == login {
			return role
		}
	}
	s.t.Fatalf("%s has no personal token", login)
	return Anonymous
}

// getPermission knows every login but those that begin with "no-such".
func (s *Server) getPermission(c *call) reply {
	login := c.params["username"]
	level := "none"
	switch {
	case strings.HasPrefix(login, "no-such"):
		return refuse(http.StatusNotFound, login+" is not a user")
	case strings.EqualFold(login, testforge.Person):
		level = "admin"
	case !s.isOutsider(login):
		level = "write"
	case strings.EqualFold(login, testforge.Reader), s.settings.Visibility == "public":
		level = "read"
	}
	return ok(fields{"permission": level, "role_name": level, "user": s.user(login).with(fields{"role_name": level})})
}

func newTokens() map[Role]string {
	tokens := map[Role]string{}
	for role := Stranger; role <= Person; role++ {
		prefix := "ghp_"
		if role.isBot() {
			prefix = "ghs_"
		}
		tokens[role] = prefix + (rand.Text() + strings.ToLower(rand.Text()))[:36]
	}
	return tokens
}

func (s *Server) roleOf(r *http.Request) Role {
	_, token, basic := r.BasicAuth()
	if !basic {
		_, token, _ = strings.Cut(r.Header.Get("Authorization"), " ")
	}
	if token == "" {
		return Anonymous
	}
	for role, known := range s.tokens {
		if token == known {
			return role
		}
	}
	return Stranger
}

func accountID(login string) uint32 { return crc32.ChecksumIEEE([]byte(login)) >> 1 }

func noReplyAddress(login string) string {
	return fmt.Sprintf("%d+%s@users.noreply.github.com", accountID(login), login)
}

func notAccessible(role Role) reply {
	if role.isBot() {
		return refuse(http.StatusForbidden, "Resource not accessible by integration")
	}
	return refuse(http.StatusForbidden, "Resource not accessible by personal access token")
}

func (s *Server) getUser(c *call) reply {
	if c.role.isBot() {
		return notAccessible(c.role)
	}
	return ok(s.user(c.role.Login()).with(fields{"user_view_type": "public"}).
		fill(nil, "name company blog location email hireable bio").
		fill(0, "public_repos public_gists followers following").
		fill(epoch, "created_at updated_at"))
}
