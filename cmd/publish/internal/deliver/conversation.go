package deliver

import (
	"context"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/airlock/airlock/internal/forge"
	"github.com/airlock/airlock/internal/forge/marker"
)

// comment is one that a conversation should have once.
type comment struct {
	mark  marker.Marker
	parts []string
	// inPlace makes it the only one of its kind and key, whose text a later run replaces.
	inPlace bool
}

// superseded is what becomes of a text where a newer run's stands.
const superseded = "superseded"

// copiesIn returns those of Airlock's comments that stand for this one.
func (c comment) copiesIn(own []forge.Post) []forge.Post {
	return slices.DeleteFunc(slices.Clone(own), func(post forge.Post) bool {
		m := marker.Read(post.Body)
		if m.Kind != c.mark.Kind || m.Key != c.mark.Key {
			return true
		}
		return m.Text != c.mark.Text && (!c.inPlace || !c.fitsIn(post))
	})
}

// fitsIn reports whether people's additions to an old comment leave room for this text.
func (c comment) fitsIn(old forge.Post) bool {
	return utf8.RuneCountInString(strings.Join(c.parts, "\n\n")) <= marker.Room(old.Body)
}

// decide says what to do about a comment, given its oldest copy, and with which body.
func (c comment) decide(old forge.Post) (action, body string) {
	m := marker.Read(old.Body)
	switch {
	case m.Text != c.mark.Text && m.NewerThan(c.mark.Run):
		return superseded, ""
	case m.Text != c.mark.Text:
		return updated, c.mark.Replace(old.Body, c.parts...)
	case c.inPlace && m.Run < c.mark.Run: // or a run between the two could replace the text
		m.Run = c.mark.Run
		return updated, m.Restamp(old.Body)
	}
	return exists, ""
}

// conversation is Airlock's comments on one issue or pull request.
type conversation struct {
	*delivery
	number int
	kind   string // of its writes in the report

	own        []forge.Post // oldest first
	writesSeen int64        // how many the run had made at the last look
}

func (d *delivery) conversation(number int, kind string) *conversation {
	return &conversation{delivery: d, number: number, kind: kind}
}

func (t *conversation) look(ctx context.Context) error {
	var all []forge.Post
	self, err := t.observe(ctx, func() (err error) {
		all, err = t.forge.Comments(ctx, t.number)
		return err
	})
	t.own = slices.DeleteFunc(all, func(post forge.Post) bool { return !t.wrote(self, post, marker.Read(post.Body)) })
	t.writesSeen = t.forge.WritesSent()
	return err
}

// refresh looks again if the run has written since it last did, as someone else may have too.
func (t *conversation) refresh(ctx context.Context) error {
	if t.writesSeen == t.forge.WritesSent() {
		return nil
	}
	return t.look(ctx)
}

func (t *conversation) lookAndPut(ctx context.Context, wanted ...comment) error {
	if err := t.look(ctx); err != nil {
		return err
	}
	return t.put(ctx, wanted...)
}

// put posts the comments that are missing, and then brings each up to date.
func (t *conversation) put(ctx context.Context, wanted ...comment) error {
	made := map[int64]bool{}
	for _, c := range wanted {
		if len(c.copiesIn(t.own)) > 0 {
			continue
		}
		create := func() (forge.Post, error) { return t.forge.CreateComment(ctx, t.number, c.mark.Under(c.parts...)) }
		post, err := once(ctx, t.delivery, create, t.look, func() []forge.Post { return c.copiesIn(t.own) })
		if err != nil {
			return err
		}
		t.recordPost(t.kind, created, t.number, post)
		made[post.ID] = true
	}
	for _, c := range wanted {
		if err := t.settle(ctx, c, made); err != nil {
			return err
		}
	}
	return nil
}

// settle keeps the oldest copy of a comment, with the newest text, and withdraws those of racing runs.
func (t *conversation) settle(ctx context.Context, c comment, made map[int64]bool) error {
	if err := t.refresh(ctx); err != nil {
		return err
	}
	copies := c.copiesIn(t.own)
	if len(copies) == 0 {
		return nil // the forge does not list it yet
	}
	kept := copies[0]
	action, _ := c.decide(kept)
	switch action {
	case superseded:
		t.warn("", "the %s on #%d is from a newer run, so this run's text did not replace it", t.kind, t.number)
	case updated:
		if err := t.edit(ctx, c, kept); err != nil {
			return err
		}
	}
	if action != exists || !made[kept.ID] {
		t.recordPost(t.kind, action, t.number, kept)
	}
	for _, duplicate := range copies[1:] {
		if err := t.withdraw(ctx, c, duplicate); err != nil {
			return err
		}
	}
	return nil
}

// edit starts each try from what the forge has just shown.
func (t *conversation) edit(ctx context.Context, c comment, old forge.Post) error {
	action, body := c.decide(old)
	write := func() error { return t.forge.EditComment(ctx, old.ID, body) }
	landed := func() (bool, error) {
		err := t.look(ctx)
		now, found := t.find(old.ID)
		action, body = c.decide(now)
		return !found || action != updated, err
	}
	return unlessDry(t.forge.Once(ctx, write, landed))
}

func (t *conversation) find(id int64) (forge.Post, bool) {
	if at := slices.IndexFunc(t.own, func(post forge.Post) bool { return post.ID == id }); at >= 0 {
		return t.own[at], true
	}
	return forge.Post{}, false
}

func (t *conversation) withdraw(ctx context.Context, c comment, duplicate forge.Post) error {
	err := t.refresh(ctx)
	duplicate, found := t.find(duplicate.ID)
	if err != nil || !found {
		return err
	}
	m := marker.Read(duplicate.Body)
	if m.Text != c.mark.Text && m.NewerThan(c.mark.Run) {
		return nil // its own run moves the text to the copy that stays
	}
	if !isUntouched(duplicate.Body) {
		t.warn("delete it by hand if it is not needed", "%s is a duplicate, but stays because someone may have edited it", duplicate.URL)
		return nil
	}
	if err := unlessDry(t.forge.DeleteComment(ctx, duplicate.ID)); err != nil {
		return err
	}
	t.withdrawn(t.kind, deleted, t.number, duplicate)
	return nil
}
