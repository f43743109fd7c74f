package controls

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/google/go-github/v62/github"

	"github.com/airlock/airlock/internal/forge"
)

const maxPages = 100

// api reads what is below one repository.
type api struct {
	client     *github.Client
	repository string
}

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
	_, err := a.do(ctx, path, reply)
	return err
}

func (a api) do(ctx context.Context, path string, reply any) (*github.Response, error) {
	request, err := a.client.NewRequest(http.MethodGet, "repos/"+a.repository+path, nil)
	if err != nil {
		return nil, err
	}
	response, err := a.client.Do(ctx, request, reply)
	refusal, refused := errors.AsType[*forge.Error](err)
	denials := []int{http.StatusUnauthorized, http.StatusForbidden, http.StatusNotFound, http.StatusConflict, http.StatusUnprocessableEntity}
	switch {
	case err == nil:
		return response, nil
	case refused && slices.Contains(denials, refusal.Status):
		return nil, &denial{refusal.Status, refusal.Said}
	case response != nil && response.StatusCode < http.StatusMultipleChoices:
		return nil, notTheAPI(request.URL.Path)
	}
	return nil, fmt.Errorf("cannot read the settings from GitHub: %w", err)
}

func notTheAPI(path string) error {
	return fmt.Errorf("the reply to GET %s is not GitHub's; check GITHUB_API_URL", path)
}

func list[T any](ctx context.Context, a api, path string) ([]T, error) {
	return listIn(ctx, a, path, func(page []T) []T { return page })
}

// listIn reads every page of a list that each reply wraps. It builds the URLs
// itself, so that a Link header cannot steer the token.
func listIn[Page, T any](ctx context.Context, a api, path string, unwrap func(Page) []T) (all []T, err error) {
	for number := 1; number <= maxPages; number++ {
		var page Page
		response, err := a.do(ctx, fmt.Sprintf("%s?per_page=100&page=%d", path, number), &page)
		if err != nil {
			return nil, err
		}
		items := unwrap(page)
		if items == nil { // no list is not an empty list
			return nil, notTheAPI(response.Request.URL.Path)
		}
		if all = append(all, items...); response.NextPage == 0 {
			return all, nil
		}
	}
	return nil, fmt.Errorf("GET %s: the list is longer than %d pages", path, maxPages)
}
