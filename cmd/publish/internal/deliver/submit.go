package deliver

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/airlock/airlock/internal/forge"
	"github.com/airlock/airlock/internal/forge/marker"
)

// submitAll submits reviews until all is said: one, unless the text overflows or the forge refuses part of it.
func (r *reviewer) submitAll(ctx context.Context) error {
	r.findUnsent()
	if r.decide() == nil {
		if len(r.reviews) > 0 {
			review := cmp.Or(r.standing(), r.reviews[len(r.reviews)-1])
			r.recordPost(marker.Review, exists, r.Subject, review.Post)
		}
		return nil
	}
	switch {
	case r.pull.Author.Is(r.self):
		r.onlyComment("the publishing account opened the pull request")
	case !r.pull.IsOpen():
		r.onlyComment("the pull request is closed")
	case slices.ContainsFunc(r.reviews, r.isNewer):
		r.onlyComment("a newer run has reviewed since")
	}
	planned, before := slices.Clone(r.unsent), len(r.reviews)
	var err error
	for err == nil && r.decide() != nil {
		err = r.submitNext(ctx)
	}
	for _, review := range r.reviews[min(before, len(r.reviews)):] {
		r.recordPost(marker.Review, created, r.Subject, review.Post)
	}
	if err == nil {
		r.warnListed(planned)
	}
	return err
}

func (r *reviewer) isNewer(review *forge.Review) bool { return review.Marker.NewerThan(r.RunID) }

func (r *reviewer) onlyComment(because string) {
	if r.summary.RequestsChanges {
		r.warn("", "the review only comments and does not request changes, because %s", because)
	}
	r.mayReject = false
}

// submitNext either submits one review, or learns from a refusal what to ask for next.
func (r *reviewer) submitNext(ctx context.Context) error {
	var sent *submission
	write := func() error {
		sent = r.decide()
		if err := r.discardUnfinished(ctx); err != nil {
			return err
		}
		post, err := r.forge.CreateReview(ctx, r.Subject, sent.NewReview)
		if unlessDry(err) != nil {
			return err
		}
		r.reviews = append(r.reviews, &forge.Review{Post: post, Commit: r.commit, RequestsChanges: sent.RequestsChanges, Marker: r.marker})
		r.unsent = sent.left
		if len(sent.left) > 0 {
			r.warn("", "the comments do not fit in one review's body, so they go on in a further review")
		}
		return nil
	}
	// Any part of a failed review may have landed, and only the rest is sent again.
	landed := func() (bool, error) {
		err := r.look(ctx)
		r.findUnsent()
		return r.decide() == nil, err
	}
	refusal := r.forge.Once(ctx, write, landed)
	paths := forge.RefusedPaths(refusal, sent.Inline)
	switch {
	case sent.RequestsChanges && forge.RefusesVerdict(refusal):
		r.onlyComment("the forge refused that on the account's own pull request")
	case len(paths) > 0:
		r.warn("", "the forge refused inline comments, which are listed in the review's body instead (%v)", refusal)
		for i, remark := range r.remarks {
			if remark.place == inline && slices.Contains(paths, remark.path) {
				r.remarks[i].place = refusedPath
			}
		}
	default:
		return refusal
	}
	_, err := landed()
	return err
}

// discardUnfinished clears the way for a new review. GitHub would refuse it, and Gitea would add the old comments to it.
func (r *reviewer) discardUnfinished(ctx context.Context) error {
	for _, review := range r.unfinished {
		if review.Marker.Kind == "" {
			return fmt.Errorf("the publishing account has an unfinished review on #%d; submit or discard it, then rerun the job", r.Subject)
		}
		if err := unlessDry(r.forge.DiscardReview(ctx, r.Subject, review.ID)); err != nil {
			return err
		}
	}
	r.unfinished = nil
	return nil
}

func (r *reviewer) warnListed(remarks []remark) {
	count := map[place]int{}
	for _, remark := range remarks {
		count[remark.place]++
	}
	if count[outsideDiff] > 0 {
		r.warn("tell the agent to comment on lines that the diff shows",
			"review comments outside the diff are listed in the review's body: %d of %d", count[outsideDiff], len(remarks))
	}
	if count[notShown] > 0 {
		r.warn("", "the forge does not show all of the diff that the agent read, so review comments are listed in the review's body: %d of %d",
			count[notShown], len(remarks))
	}
}

// dismissals returns a write for each of Airlock's requests for changes that came before this
// run's review, and whether a request of this run's stands.
func (r *reviewer) dismissals(ctx context.Context) (writes []looseWrite, renewed bool) {
	earlier := r.reviews
	if standing := r.standing(); standing != nil {
		earlier = earlier[:slices.Index(earlier, standing)+1]
	}
	for _, review := range slices.Backward(earlier) {
		switch {
		case !r.isReview || !review.RequestsChanges || r.isNewer(review):
		case !renewed && review.Marker.Text == r.marker.Text:
			renewed = true
		default:
			dismiss := func() error { return r.forge.DismissReview(ctx, r.Subject, review.ID, "The agent has reviewed again.") }
			writes = append(writes, looseWrite{postWrite("dismissal", created, r.Subject, review.Post), dismiss})
		}
	}
	return writes, renewed
}
