package deliver

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/airlock/airlock/internal/content/markdown"
	"github.com/airlock/airlock/internal/forge"
	"github.com/airlock/airlock/internal/proposal"
	"github.com/airlock/airlock/internal/report"
)

// writer delivers the posts of one output.
type writer struct {
	needsSubject bool
	prepare      func(*delivery, context.Context) (step, error)
}

// writers has a row for each output. A post of any other is an error.
var writers = map[proposal.Output]writer{
	proposal.Comments: {true, (*delivery).prepareComments},
	proposal.Issues:   {false, (*delivery).prepareIssues},
	proposal.Reviews:  {true, (*delivery).prepareReview},
}

// step is writes whose reads are done.
type step func(context.Context) error

// postList is a place where posts pile up: a conversation, the issues, or a pull request's reviews.
type postList struct {
	kind string
	// list returns each post as an issue, whose number is the one to report.
	list func(context.Context) ([]*forge.Issue, error)
	// withdraw takes back a duplicate. It is nil where the forge cannot.
	withdraw func(context.Context, *forge.Issue) error
}

// post is something to put on a postList once.
type post struct {
	mark   marker
	number int    // of the issue or pull request that it goes on, if any
	title  string // of an issue
	create func(context.Context) (*forge.Issue, error)
	// edit makes it the one post of its kind, whose text is replaced in place.
	edit func(context.Context, *forge.Issue) error
}

// preparePosts does the reads for comments, issues and the review, all at
// once, so that whatever refuses the run does so before the first write.
func (d *delivery) preparePosts(ctx context.Context) ([]step, error) {
	outputs := d.Plan.Outputs()
	for _, output := range outputs {
		switch w, found := writers[output]; {
		case !found:
			return nil, fmt.Errorf("this version of Airlock has no writer for the output %q", output)
		case w.needsSubject && d.Subject == 0:
			d.refuse("name one with --issue, or tell the agent not to post in such runs",
				"the agent's %s has nowhere to go: no issue or pull request triggered this run", output)
			return nil, nil
		}
	}
	steps := make([]step, len(outputs))
	var reads errgroup.Group
	for i, output := range outputs {
		reads.Go(func() (err error) {
			steps[i], err = writers[output].prepare(d, ctx)
			return err
		})
	}
	err := reads.Wait()
	return slices.DeleteFunc(steps, func(s step) bool { return s == nil }), err
}

// prepare reads a postList, and returns the step that puts up the posts that it lacks.
func (d *delivery) prepare(ctx context.Context, b postList, posts ...post) (step, error) {
	found, err := d.findOwn(ctx, b)
	return func(ctx context.Context) error {
		added := false
		for _, p := range posts {
			copies := p.among(found)
			if len(copies) > 0 {
				if err := d.refresh(ctx, b, p, copies[0]); err != nil {
					return err
				}
				continue
			}
			if old := p.rewords(found, posts); old != nil {
				d.warn("close it to have the new text filed, or have the agent give each issue a title of its own",
					"the open issue #%d has the same title, so the agent's new text was not filed", old.Number)
				d.record(b.write(old, exists))
				continue
			}
			if err := d.create(ctx, b, p); err != nil {
				return err
			}
			added = true
		}
		if b.withdraw == nil || d.DryRun {
			return nil
		}
		// No forge stops racing runs from posting the same, so look again.
		if added {
			if found, err = d.findOwn(ctx, b); err != nil {
				return err
			}
		}
		return d.withdrawCopies(ctx, b, posts, found)
	}, err
}

// findOwn lists what Airlock's own account posted under this policy, oldest first.
func (d *delivery) findOwn(ctx context.Context, b postList) ([]*forge.Issue, error) {
	all, err := b.list(ctx)
	marked := slices.DeleteFunc(all, func(i *forge.Issue) bool {
		_, m := cutMarker(i.Body)
		return m.policy != d.Policy.Path
	})
	if err != nil || len(marked) == 0 {
		return nil, err
	}
	self, err := d.forge.Self(ctx)
	slices.SortFunc(marked, func(a, b *forge.Issue) int { return cmp.Or(cmp.Compare(a.Number, b.Number), cmp.Compare(a.ID, b.ID)) })
	return slices.DeleteFunc(marked, func(i *forge.Issue) bool { return !i.Author.Is(self) }), err
}

func (p post) among(own []*forge.Issue) []*forge.Issue {
	return slices.DeleteFunc(slices.Clone(own), func(i *forge.Issue) bool {
		_, m := cutMarker(i.Body)
		return m.kind != p.mark.kind || m.text != p.mark.text && p.edit == nil
	})
}

// rewords returns the open issue that has this post's title and the text of
// none of the run's posts, or nil. An agent seldom words a finding the same way twice.
func (p post) rewords(own []*forge.Issue, posts []post) *forge.Issue {
	for _, old := range own {
		if _, m := cutMarker(old.Body); m.kind == kindIssue && old.IsOpen() && old.Title == p.title &&
			!slices.ContainsFunc(posts, func(other post) bool { return other.mark.text == m.text }) {
			return old
		}
	}
	return nil
}

func (d *delivery) create(ctx context.Context, b postList, p post) error {
	made := &forge.Issue{Number: p.number}
	if !d.DryRun {
		write := func() (err error) {
			made, err = p.create(ctx)
			return err
		}
		landed := func() (bool, error) {
			found, err := d.findOwn(ctx, b)
			if found = p.among(found); len(found) > 0 {
				made = found[0]
			}
			return len(found) > 0, err
		}
		if err := d.forge.Once(ctx, write, landed); err != nil {
			return err
		}
	}
	d.Writes = append(d.Writes, b.write(made, created))
	return nil
}

func (d *delivery) refresh(ctx context.Context, b postList, p post, old *forge.Issue) error {
	if _, m := cutMarker(old.Body); m.text != p.mark.text {
		return d.write(b.write(old, updated), func() error { return p.edit(ctx, old) })
	}
	d.record(b.write(old, exists))
	return nil
}

// withdrawCopies keeps the oldest of each post.
func (d *delivery) withdrawCopies(ctx context.Context, b postList, posts []post, found []*forge.Issue) error {
	for _, p := range posts {
		for i, duplicate := range p.among(found) {
			if i > 0 {
				if err := b.withdraw(ctx, duplicate); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

func (b postList) write(post *forge.Issue, action string) report.Write {
	return report.Write{Kind: b.kind, Action: action, Number: post.Number, URL: post.URL}
}

// on gives posts the number of the issue or pull request that they are on.
func on(number int, posts ...*forge.Post) []*forge.Issue {
	issues := make([]*forge.Issue, len(posts))
	for i, post := range posts {
		issues[i] = &forge.Issue{Post: *post, Number: number}
	}
	return issues
}

// byline tells readers that an agent wrote the text, and where.
func (d *delivery) byline() string {
	line := fmt.Sprintf("Written by the agent of %s and posted by Airlock", markdown.Code(d.Policy.Path))
	if d.RunURL != "" {
		line += fmt.Sprintf(" in [this run](%s)", d.RunURL)
	}
	return "<sub>" + line + ".</sub>"
}
