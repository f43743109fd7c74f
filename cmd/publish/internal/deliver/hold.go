package deliver

import (
	"cmp"
	"context"
	"fmt"

	"github.com/airlock/airlock/internal/content/markdown"
	"github.com/airlock/airlock/internal/forge"
)

// reason says why the branch is left alone, and how to resume.
type reason struct{ cause, remedy string }

// obstacle returns why replacing the branch could lose someone's work, or nil.
func (d *delivery) obstacle(ctx context.Context, s *branchState) (*reason, error) {
	const closeIt = "merge or close the pull request, and the next run starts afresh"
	switch other := s.foreignPull; {
	case other != nil && other.Author.Is(s.self) && other.Base.Ref != d.Target:
		return &reason{fmt.Sprintf("its pull request #%d has another target than this run", other.Number), closeIt + "; for several targets, give each a branch suffix"}, nil
	case other != nil:
		return &reason{fmt.Sprintf("its pull request #%d was opened by another account or under another policy", other.Number), closeIt}, nil
	case s.foreignCommit.IsZero():
		return nil, nil
	}
	cause := fmt.Sprintf("its commit %.12s is not one that Airlock wrote", s.foreignCommit)
	if s.pull != nil {
		return &reason{cause, closeIt}, nil
	}
	// The forge keeps a closed pull request's commits, so they cannot be lost.
	for _, pull := range s.closed {
		if head, err := d.forge.Head(ctx, pull); err != nil || head == s.tip.ID {
			return nil, err
		}
	}
	return &reason{cause, "delete or rename the branch, or set pull-request.branch to another name"}, nil
}

// hold warns, and says so once on the branch's pull request.
func (d *delivery) hold(ctx context.Context, s *branchState, r *reason) error {
	d.Operation = held
	d.warn(r.remedy, "the branch %s was left as it is, because %s", s.name, r.cause)
	pull := cmp.Or(s.pull, s.foreignPull)
	if pull == nil {
		return nil
	}
	d.show(pull, s.tip)
	text := fmt.Sprintf("Airlock has stopped updating the branch %s, because %s. Nothing on it was overwritten.\n\nTo resume, %s.",
		markdown.Code(s.name), r.cause, r.remedy)
	m := marker{kind: kindHeld, policy: d.Policy.Path}
	post, err := d.prepare(ctx, d.conversation(pull.Number), d.newComment(pull.Number, m, text))
	if err == nil {
		err = post(ctx)
	}
	if forge.IsRefusal(err) {
		d.warn("", "#%d was not told why: %v", pull.Number, err)
		return nil
	}
	return err
}
