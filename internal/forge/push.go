package forge

import (
	"bytes"
	"cmp"
	"compress/zlib"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp/capability"
	"github.com/go-git/go-git/v5/plumbing/transport"
	githttp "github.com/go-git/go-git/v5/plumbing/transport/http"

	"github.com/airlock/airlock/internal/change"
)

// ErrMoved means that a branch or a text changed under a write, which therefore did not happen.
var ErrMoved = errors.New("another writer came first")

// Push sends objects and moves a branch from one commit to another, as a
// compare-and-swap. A zero from creates the branch. Its error wraps [ErrMoved]
// when another writer came first.
func (c *Client) Push(ctx context.Context, branch string, from, to plumbing.Hash, objects change.Objects) error {
	pack, err := newUpload(func(w io.Writer) error { return objects.WritePack(w, zlib.BestSpeed) })
	if err != nil {
		return err
	}
	command := &packp.Command{Name: plumbing.NewBranchReferenceName(branch), Old: from, New: to}
	write := func() error {
		err := c.receivePack(ctx, command, pack)
		if failure, ok := errors.AsType[*Error](err); ok {
			failure.pending = false // of two like swaps only one can land, so there is no need to wait for the first
		}
		return err
	}
	return c.Once(ctx, write, func() (bool, error) { return c.hasMoved(ctx, branch, from, to) })
}

// hasMoved reports whether a branch has left one commit for another.
func (c *Client) hasMoved(ctx context.Context, branch string, from, to plumbing.Hash) (bool, error) {
	var tip plumbing.Hash
	switch current, err := c.Branch(ctx, branch); {
	case err == nil:
		tip = current.Tip
	case !errors.Is(err, ErrNoBranch):
		return false, err
	}
	if tip != from && tip != to {
		return false, ErrMoved
	}
	return tip == to, nil
}

// receivePack skips the ref advertisement, which grows with the repository.
func (c *Client) receivePack(ctx context.Context, command *packp.Command, pack *upload) error {
	endpoint, err := transport.NewEndpoint(c.gitURL())
	if err != nil {
		return err
	}
	// go-git would copy the whole pack, so that joins the request here. And its errors
	// hide the status and the forge's words, so failures are caught before it sees them.
	var failed error
	watched := &http.Client{Transport: roundTripFunc(func(r *http.Request) (*http.Response, error) {
		commands, _ := io.ReadAll(r.Body) // already in memory
		r = r.Clone(r.Context())
		pack.sendAfter(commands, r)
		response, err := c.roundTrip(r)
		if err == nil && response.StatusCode != http.StatusOK {
			response, err = nil, c.refused(r, response)
		}
		failed = err
		return response, err
	})}
	session, err := githttp.NewClient(watched).NewReceivePackSession(endpoint, nil)
	if err != nil {
		return err
	}

	var remote bytes.Buffer
	request := packp.NewReferenceUpdateRequest()
	request.Commands, request.Progress = []*packp.Command{command}, &remote
	if err := errors.Join(request.Capabilities.Set(capability.ReportStatus), request.Capabilities.Set(capability.Sideband64k)); err != nil {
		return err
	}

	report, err := session.ReceivePack(ctx, request)
	switch {
	case failed != nil:
		return failed
	case report == nil || err == nil && len(report.CommandStatuses) == 0:
		said := fmt.Sprint(cmp.Or(err, errors.New("the forge did not report on the branch")), " ", &remote)
		return &Error{Request: pushRequest, Message: c.quote(said), Uncertain: true}
	case err != nil:
		return c.declined(err.Error() + " " + remote.String())
	}
	return nil
}

// CanPush reports whether the token may push. It writes nothing.
func (c *Client) CanPush(ctx context.Context) (bool, error) { return c.dialect.canPush(ctx) }

// beginsPush asks to begin a push, and goes no further. The API would tell only the role of the token's account.
func (c *Client) beginsPush(ctx context.Context) (bool, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, c.gitURL()+"/info/refs?service=git-receive-pack", nil)
	if err != nil {
		return false, err
	}
	response, err := c.Through(withoutRefs).roundTrip(request)
	switch {
	case IsRefusal(err):
		return false, nil
	case err != nil:
		return false, err
	case response.StatusCode != http.StatusOK:
		return false, c.refused(request, response)
	}
	return true, response.Body.Close()
}

// withoutRefs leaves the list of refs unread, which grows with the repository.
func withoutRefs(r *http.Request, network http.RoundTripper) (*http.Response, error) {
	response, err := network.RoundTrip(r)
	if err == nil && response.StatusCode == http.StatusOK {
		_ = response.Body.Close()
		response.Body, response.ContentLength = http.NoBody, 0
	}
	return response, err
}

// lostRace holds git's words for a failed compare-and-swap, over its versions.
var lostRace = []string{"cannot lock ref", "failed to update ref", "reference already exists", "incorrect old value", "reference does not exist"}

// breakdown holds GitHub's words for a push that failed through no fault of its own.
var breakdown = []string{"due to timeout", "fatal error in commit_refs", "internal server error"}

func (c *Client) declined(said string) error {
	e := &Error{Request: pushRequest, Message: c.quote(said)}
	if e.Advice = c.advise(e); e.Advice == "" && !e.says("exists; cannot create") && slices.ContainsFunc(lostRace, e.says) {
		return fmt.Errorf("%w (%w)", ErrMoved, e)
	}
	e.Uncertain = slices.ContainsFunc(breakdown, e.says)
	return e
}

// BlameStaleBase corrects the advice in a push's error, for a change that touches no workflow.
func BlameStaleBase(err error) {
	if failure, ok := errors.AsType[*Error](err); ok && failure.Advice == workflowsAdvice {
		failure.Advice = staleBaseAdvice
	}
}
