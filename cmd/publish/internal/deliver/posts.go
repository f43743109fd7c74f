package deliver

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/airlock/airlock/internal/content/markdown"
	"github.com/airlock/airlock/internal/forge"
	"github.com/airlock/airlock/internal/forge/marker"
	"github.com/airlock/airlock/internal/proposal"
	"github.com/airlock/airlock/internal/report"
)

// maxTextRunes leaves room for the byline and the marker in GitHub's 65,536.
const maxTextRunes = 63_000

// writer delivers the posts of one output.
type writer struct {
	needsSubject bool
	prepare      func(*delivery, context.Context) (step, error)
}

// writers has a row for each output. A post of any other is an error.
var writers = map[proposal.Output]writer{
	proposal.Comments: {true, (*delivery).prepareComments},
	proposal.Issues:   {false, (*delivery).prepareIssues},
	proposal.Labels:   {true, (*delivery).prepareLabels},
	proposal.Reviews:  {true, (*delivery).prepareReview},
}

// step is writes whose reads are done.
type step func(context.Context) error

// preparePosts does the reads for every output, all at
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
	return forge.Each(outputs, func(output proposal.Output) (step, error) { return writers[output].prepare(d, ctx) })
}

// observe makes reads at once, and learns meanwhile which account is Airlock's.
func (d *delivery) observe(ctx context.Context, reads ...func() error) (self forge.Account, err error) {
	var group errgroup.Group
	for _, read := range reads {
		group.Go(read)
	}
	self, err = d.forge.Self(ctx)
	return self, cmp.Or(group.Wait(), err)
}

// wrote reports whether a post with this marker is Airlock's own, under this policy.
func (d *delivery) wrote(self forge.Account, post forge.Post, m marker.Marker) bool {
	return post.Author.Is(self) && m.Policy == d.Policy.Path
}

// mark returns this run's marker for a post of these words.
func (d *delivery) mark(kind string, words ...string) marker.Marker {
	return marker.Marker{Kind: kind, Policy: d.Policy.Path, Text: marker.Digest(words...), Run: d.RunID}
}

// isUntouched reports whether a post holds nothing but what Airlock wrote.
func isUntouched(body string) bool { return marker.Room(body) == marker.Room("") }

// once makes a post that must not be made twice. After a lost reply it looks again, and
// find returns what landed, or nothing. In a dry run the result is zero.
func once[T any](ctx context.Context, d *delivery, create func() (T, error), look func(context.Context) error, find func() []T) (T, error) {
	var made T
	write := func() error {
		post, err := create()
		if err == nil {
			made = post
		}
		return err
	}
	landed := func() (bool, error) {
		err := look(ctx)
		found := find()
		if len(found) > 0 {
			made = found[0]
		}
		return len(found) > 0, err
	}
	err := d.forge.Once(ctx, write, landed)
	return made, unlessDry(err)
}

// looseWrite is a write that is safe to repeat, and whose order among others does not matter.
type looseWrite struct {
	report.Write
	do func() error
}

// writeAtOnce records the writes that succeed, and returns the error of each.
func (d *delivery) writeAtOnce(writes []looseWrite) []error {
	failures, _ := forge.Each(writes, func(w looseWrite) (failure, _ error) { return unlessDry(w.do()), nil })
	for i, w := range writes {
		if failures[i] == nil {
			d.record(w.Write)
		}
	}
	return failures
}

// missingSubject names the fix where a read found no issue or pull request.
func (d *delivery) missingSubject(err error) error {
	if forge.Status(err) == http.StatusNotFound {
		return report.Usagef("there is no issue or pull request #%d to post on; correct --issue", d.Subject)
	}
	return err
}

func postWrite(kind, action string, number int, post forge.Post) report.Write {
	return report.Write{Kind: kind, Action: action, Number: number, ID: post.ID, URL: post.URL}
}

// recordPost drops no repeats, as in a dry run all new posts look alike.
func (d *delivery) recordPost(kind, action string, number int, post forge.Post) {
	d.Writes = append(d.Writes, postWrite(kind, action, number, post))
}

// withdrawn records that a duplicate is gone. If this run made it, the report no longer offers it as the run's post.
func (d *delivery) withdrawn(kind, action string, number int, post forge.Post) {
	d.Writes = slices.DeleteFunc(d.Writes, func(w report.Write) bool { return w.Kind == kind && w.ID == post.ID })
	d.recordPost(kind, action, number, post)
}

// byline tells readers that an agent wrote the text, and where.
func (d *delivery) byline() string {
	line := fmt.Sprintf("Written by the agent of %s and posted by Airlock", markdown.Code(d.Policy.Path))
	if d.RunURL != "" {
		line += fmt.Sprintf(" in [this run](%s)", d.RunURL)
	}
	return "<sub>" + line + ".</sub>"
}

// distinct keeps the first of equal items.
func distinct[T comparable](items []T) []T {
	seen := map[T]bool{}
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool {
		repeated := seen[item]
		seen[item] = true
		return repeated
	})
}
