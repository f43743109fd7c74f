package deliver

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/go-git/go-git/v5/plumbing"
	"golang.org/x/sync/errgroup"

	"github.com/airlock/airlock/internal/forge"
	"github.com/airlock/airlock/internal/forge/marker"
	"github.com/airlock/airlock/internal/proposal"
)

// reviewer delivers a review, its replies and its resolutions.
type reviewer struct {
	*delivery
	summary   proposal.ReviewSummary
	isReview  bool // the agent reviewed, and did not only answer threads
	marker    marker.Marker
	remarks   []remark
	unsent    []remark
	mayReject bool // the review may request changes

	self       forge.Account
	pull       *forge.Pull
	commit     plumbing.Hash   // that the agent read
	reviews    []*forge.Review // Airlock's own under this policy, oldest first
	unfinished []*forge.Review // the account's pending ones: a failed request's, or a person's
	threads    []*forge.Thread // everyone's
	writesSeen int64           // how many the run had made at the last look
}

func (d *delivery) prepareReview(ctx context.Context) (step, error) {
	comments := distinct(proposal.Of[proposal.ReviewComment](d.Plan))
	r := &reviewer{delivery: d, isReview: len(comments) > 0, mayReject: true}
	for _, summary := range proposal.Of[proposal.ReviewSummary](d.Plan) {
		r.summary, r.isReview = summary, true
	}
	r.marker = d.mark(marker.Review, r.summary.Body, strconv.FormatBool(r.summary.RequestsChanges))

	var diff reviewedDiff
	var pullErr error
	readPull := func() error {
		diff, pullErr = r.readPull(ctx, len(comments) > 0)
		return nil
	}
	_, err := d.observe(ctx, readPull, func() error { return r.look(ctx) })
	if forge.Status(pullErr) == http.StatusNotFound {
		d.refuse("review only in runs for a pull request, or name one with --issue", "the agent wrote a review, but #%d is not a pull request", d.Subject)
		return nil, nil
	}
	r.remarks = diff.anchor(comments)
	return r.put, cmp.Or(pullErr, err)
}

// readPull reads the pull request, the commit that the agent read, and the diff at that commit.
func (r *reviewer) readPull(ctx context.Context, withDiff bool) (diff reviewedDiff, err error) {
	r.pull = r.Destination.Pull
	if r.pull == nil || r.pull.Number != r.Subject {
		if r.pull, err = r.forge.Pull(ctx, r.Subject); err != nil {
			return diff, err
		}
	}
	var reads errgroup.Group
	reads.Go(func() (err error) {
		r.commit, err = r.forge.Head(ctx, r.pull)
		return err
	})
	if withDiff {
		diff.files, err = r.forge.Diff(ctx, r.pull)
	}
	if errors.Is(err, forge.ErrCutShort) {
		diff.partial, err = true, nil
	}
	read := plumbing.NewHash(r.SubjectHead)
	if err := cmp.Or(reads.Wait(), err); err != nil || !plumbing.IsHash(r.SubjectHead) || read == r.commit {
		return diff, err
	}
	diff.files, err = r.forge.DiffAt(ctx, r.pull, read)
	if forge.Status(err) == http.StatusNotFound { // a force-push took the commit away
		return reviewedDiff{partial: true}, nil
	}
	const mostCompared = 300
	r.commit, diff.partial = read, len(diff.files) == 0 || len(diff.files) >= mostCompared
	return diff, err
}

func (r *reviewer) look(ctx context.Context) (err error) {
	var all []*forge.Review
	r.self, err = r.observe(ctx, func() (err error) {
		all, r.threads, err = r.forge.ReviewsAndThreads(ctx, r.Subject)
		return err
	})
	r.reviews, r.unfinished, r.writesSeen = nil, nil, r.forge.WritesSent()
	for _, review := range all {
		switch {
		case review.Pending && review.Author.Is(r.self) && review.Marker.Kind == "":
			r.unfinished = append(r.unfinished, review)
		case !r.wrote(r.self, review.Post, review.Marker):
		case review.Pending:
			r.unfinished = append(r.unfinished, review)
		case review.Marker.Kind == marker.Review:
			r.reviews = append(r.reviews, review)
		}
	}
	return err
}

// findUnsent works out which remarks the forge does not have yet.
func (r *reviewer) findUnsent() {
	var posted []postedRemark
	for _, thread := range r.threads {
		for _, c := range thread.Comments {
			if c.Marker.Kind == marker.Review && r.wrote(r.self, c.Post, c.Marker) {
				posted = append(posted, postedRemark{thread, textOf(c.Post)})
			}
		}
	}
	r.unsent = unposted(r.remarks, posted, r.reviews)
}

func (r *reviewer) put(ctx context.Context) error {
	if r.isReview {
		if err := r.submitAll(ctx); err != nil {
			return err
		}
	}
	for _, reply := range distinct(proposal.Of[proposal.Reply](r.Plan)) {
		if err := r.putReply(ctx, reply); err != nil {
			return err
		}
	}
	dismissals, renewed := r.dismissals(ctx)
	// Someone may have written in a thread while the run wrote other things.
	if len(r.resolutions(ctx)) > 0 && r.writesSeen < r.forge.WritesSent() {
		if err := r.look(ctx); err != nil {
			return err
		}
	}
	failures := r.writeAtOnce(slices.Concat(dismissals, r.resolutions(ctx)))
	// A repository may keep dismissing to some people, which is no reason to fail every later review.
	for i, err := range failures[:len(dismissals)] {
		if !forge.IsRefusal(err) {
			continue
		}
		failures[i] = nil
		if !renewed {
			r.warn("dismiss it by hand, or let the publishing account dismiss reviews", "the agent's earlier request for changes still stands: %v", err)
		}
	}
	return cmp.Or(failures...)
}

// standing returns the review that already has this run's summary and verdict, or nil.
// One that other reviews have followed counts only for a run that is no newer than they are.
func (r *reviewer) standing() *forge.Review {
	for i, review := range slices.Backward(r.reviews) {
		latest := len(r.reviews) - 1
		isRerun := r.isOfSameWork(review) && r.RunID <= max(review.Marker.Run, r.reviews[latest].Marker.Run)
		if review.Marker.Text == r.marker.Text && (i == latest || isRerun) {
			return review
		}
	}
	return nil
}

func (r *reviewer) isOfSameWork(review *forge.Review) bool {
	return review.Commit == r.commit || r.RunID != 0 && review.Marker.Run == r.RunID
}

// submission is a review to submit.
type submission struct {
	forge.NewReview
	left []remark // that do not fit, and go in the next
}

// decide returns the next review to submit, or nil when all is said.
func (r *reviewer) decide() *submission {
	summary, standing := r.summary, r.standing()
	if standing != nil && (len(r.unsent) == 0 || r.isOfSameWork(standing)) {
		summary = proposal.ReviewSummary{}
	}
	if summary == (proposal.ReviewSummary{}) && len(r.unsent) == 0 {
		return nil
	}
	next := &submission{NewReview: forge.NewReview{Commit: r.commit, RequestsChanges: summary.RequestsChanges && r.mayReject}}
	var listed []string
	room := maxTextRunes - utf8.RuneCountInString(summary.Body)
	for _, remark := range r.unsent {
		if remark.place == inline {
			next.Inline = append(next.Inline, r.inlineComment(remark))
			continue
		}
		entry := remark.heading() + remark.Lines() + "\n\n" + strings.TrimRight(remark.Body, "\n")
		size := utf8.RuneCountInString(entry) + len("\n\n")
		if size > room && room < maxTextRunes {
			next.left = append(next.left, remark)
			continue
		}
		listed, room = append(listed, entry), room-size
	}
	if len(listed) > 0 {
		listed = slices.Insert(listed, 0, "These comments could not be placed on the diff.")
	}
	next.Body = r.marker.Under(summary.Body, strings.Join(listed, "\n\n"), r.byline())
	return next
}

// inlineComment has a marker too, so that the event which it causes is known for Airlock's own.
func (r *reviewer) inlineComment(remark remark) forge.InlineComment {
	m := r.marker
	m.Text = remark.text()
	return forge.InlineComment{Path: remark.path, Line: remark.Line, StartLine: remark.StartLine, Left: remark.isLeft(), Body: m.Under(remark.Body)}
}
