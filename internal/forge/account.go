package forge

import (
	"context"
	"net/http"
	"regexp"
	"strings"

	"github.com/google/go-github/v62/github"
)

// Account is a user or a bot.
type Account struct {
	ID    int64  `json:"id"`
	Login string `json:"login"` // a bot's ends in [bot]
	Type  string `json:"type"`
}

// Is reports whether two accounts are the same. The user "x" is not the bot "x[bot]".
func (a Account) Is(other Account) bool {
	return a.Login != "" && strings.EqualFold(a.Login, other.Login)
}

// Self returns the account that the token writes as.
func (c *Client) Self(ctx context.Context) (Account, error) {
	return c.known.self.get(func() (Account, error) { return c.dialect.readSelf(ctx) })
}

// HasWriteAccess reports whether the forge lets an account push to the repository.
// A login that it does not know has no access, and neither has a GitHub App's.
func (c *Client) HasWriteAccess(ctx context.Context, login string) (bool, error) {
	if !userName.MatchString(login) {
		return false, nil
	}
	return c.dialect.hasWriteAccess(ctx, login)
}

var userName = regexp.MustCompile(`^\w[\w.-]*$`)

func accountOf(user *github.User) Account {
	return Account{ID: user.GetID(), Login: user.GetLogin(), Type: user.GetType()}
}

func (c *Client) user(ctx context.Context) (Account, error) {
	user, err := checked(c.github.Users.Get(ctx, ""))
	return accountOf(user), err
}

// permits asks for an account's permission, which both forges name alike.
func (c *Client) permits(ctx context.Context, login string) (bool, error) {
	level, err := checked(c.github.Repositories.GetPermissionLevel(ctx, c.owner, c.name, login))
	if Status(err) == http.StatusNotFound {
		_, err = c.readSettings(ctx) // an unknown account, unless the repository is hidden
	}
	return isWriteLevel(level.GetPermission()), err
}

func isWriteLevel(level string) bool { return level == "write" || level == "admin" || level == "owner" }
