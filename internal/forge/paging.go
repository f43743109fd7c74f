package forge

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"

	"github.com/google/go-github/v62/github"
	"golang.org/x/sync/errgroup"
)

const (
	fullPage = 100
	maxPages = 100

	totalHeader = "X-Total-Count"
)

// pageReader reads one page of a list, as the List methods of go-github's services do.
type pageReader[T any] func(page github.ListOptions) ([]T, *github.Response, error)

// allPages reads a whole list, or fails: a list cut short would hide what was already written.
// A Link header says only how many pages there are, never where to send the token. The pages
// that it promises are read at once, so read must be safe for concurrent use.
func allPages[T any](read pageReader[T]) ([]T, error) {
	var items []T
	for done, last := 0, 1; done < last; {
		pages, response, err := readPages(read, done+1, last)
		if err != nil {
			return nil, err
		}
		items = append(items, slices.Concat(pages...)...)
		done, last = last, lastPage(response, last, len(pages[len(pages)-1]), len(items))
		if last > maxPages {
			return nil, fmt.Errorf("GET %s: the list is longer than %d pages", response.Request.URL.Path, maxPages)
		}
	}
	return items, nil
}

// readPages reads some pages at once, and returns the last one's reply too.
func readPages[T any](read pageReader[T], first, last int) (pages [][]T, final *github.Response, err error) {
	var numbers []int
	for number := first; number <= last; number++ {
		numbers = append(numbers, number)
	}
	pages, err = Each(numbers, func(number int) ([]T, error) {
		items, response, err := read(github.ListOptions{Page: number, PerPage: fullPage})
		if number == last {
			final = response
		}
		return items, failure(response, err)
	})
	return pages, final, err
}

// lastPage says how far a list goes, by the reply for one page and the items on it and up to it.
func lastPage(response *github.Response, number, onPage, soFar int) int {
	if response.NextPage != 0 {
		return max(response.LastPage, number+1)
	}
	// Some of Gitea's lists have a total and no Link.
	total, _ := strconv.Atoi(response.Header.Get(totalHeader))
	if onPage == 0 || soFar >= total {
		return number
	}
	return number + (total-soFar+onPage-1)/onPage
}

// pagesOf reads a list for which go-github has no method, or no type that fits.
func pagesOf[T any](ctx context.Context, c *Client, path string, query url.Values) pageReader[T] {
	return func(page github.ListOptions) ([]T, *github.Response, error) {
		values := url.Values{"page": {strconv.Itoa(page.Page)}, "per_page": {strconv.Itoa(page.PerPage)}}
		maps.Copy(values, query)
		var items []T
		response, err := c.call(ctx, http.MethodGet, path+"?"+values.Encode(), nil, &items)
		return items, response, err
	}
}

func list[T any](ctx context.Context, c *Client, path string, query url.Values) ([]T, error) {
	return allPages(pagesOf[T](ctx, c, path, query))
}

// ListIn is [Client.Get] for all of a list that each reply wraps in an object.
func ListIn[Reply, T any](ctx context.Context, c *Client, path string, unwrap func(Reply) []T) ([]T, error) {
	return allPages(func(page github.ListOptions) ([]T, *github.Response, error) {
		var reply Reply
		response, err := c.Get(ctx, fmt.Sprintf("%s?page=%d&per_page=%d", path, page.Page, page.PerPage), &reply)
		return unwrap(reply), response, err
	})
}

// openAndNewest reads every open item of a list that is sorted newest first,
// and the closed ones among the newest. It takes one request for a short list,
// and no more as closed items pile up.
func openAndNewest[T any](inState func(state string) pageReader[T], isOpen func(T) bool, newest int) ([]T, error) {
	recent, response, err := inState("all")(github.ListOptions{Page: 1, PerPage: newest})
	if err != nil {
		return nil, failure(response, err)
	}
	if lastPage(response, 1, len(recent), len(recent)) == 1 {
		return recent, nil
	}
	open, err := allPages(inState("open"))
	return append(open, slices.DeleteFunc(recent, isOpen)...), err
}

func mapped[From, To any](items []From, convert func(From) To) []To {
	converted := make([]To, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}

// Each makes a request for each item, several at a time. It keeps their order, and returns the first error.
func Each[T, R any](items []T, request func(T) (R, error)) ([]R, error) {
	const atOnce = 8 // well below the 100 that GitHub allows
	replies := make([]R, len(items))
	var group errgroup.Group
	group.SetLimit(atOnce)
	for i, item := range items {
		group.Go(func() (err error) {
			replies[i], err = request(item)
			return err
		})
	}
	return replies, group.Wait()
}

// together makes independent reads at once, and returns the first error.
func together(reads ...func() error) error {
	_, err := Each(reads, func(read func() error) (any, error) { return nil, read() })
	return err
}
