package controls

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/airlock/airlock/internal/forge"
)

// api reads what is below one repository.
type api struct{ client *forge.Client }

// denial is GitHub's answer that this token or plan does not get a setting.
// Any other error means that the run could not finish.
type denial struct {
	status  int
	message string
}

func (d *denial) Error() string { return fmt.Sprintf("%d %.300s", d.status, d.message) }

// saysNotFound tells a 404 that means "off" by its words, since a token that
// may not look gets a 404 as well.
func saysNotFound(err error, words string) bool {
	denied, ok := errors.AsType[*denial](err)
	return ok && denied.status == http.StatusNotFound && strings.Contains(strings.ToLower(denied.message), words)
}

func isDenial(err error) bool {
	_, ok := errors.AsType[*denial](err)
	return ok
}

func (a api) get(ctx context.Context, path string, reply any) error {
	_, err := a.client.Get(ctx, path, reply)
	return asDenial(err)
}

// asDenial tells a denial from a failure.
func asDenial(err error) error {
	refusal, refused := errors.AsType[*forge.Error](err)
	denials := []int{http.StatusUnauthorized, http.StatusForbidden, http.StatusNotFound, http.StatusConflict, http.StatusUnprocessableEntity}
	switch {
	case err == nil:
		return nil
	case refused && slices.Contains(denials, refusal.Status):
		return &denial{refusal.Status, refusal.Message}
	case refused && refusal.Status/100 == 2:
		return notTheAPI(strings.TrimPrefix(refusal.Request, "GET "))
	}
	return fmt.Errorf("cannot read the settings from GitHub: %w", err)
}

func notTheAPI(path string) error {
	return fmt.Errorf("the reply to GET %s is not GitHub's; check GITHUB_API_URL", path)
}

func list[T any](ctx context.Context, a api, path string) ([]T, error) {
	return listIn(ctx, a, path, func(page []T) []T { return page })
}

// listIn reads every page of a list that each reply wraps.
func listIn[Page, T any](ctx context.Context, a api, path string, unwrap func(Page) []T) ([]T, error) {
	var absent atomic.Bool // no list is not an empty list
	all, err := forge.ListIn(ctx, a.client, path, func(page Page) []T {
		items := unwrap(page)
		absent.CompareAndSwap(false, items == nil)
		return items
	})
	if err == nil && absent.Load() {
		return nil, notTheAPI(path)
	}
	return all, asDenial(err)
}
