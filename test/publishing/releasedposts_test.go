package publishing

import "testing"

// What the first release of publish posted, byte for byte.
const (
	releasedByline  = "\n\n<sub>Written by the agent of `.github/airlock.yml` and posted by Airlock.</sub>\n\n"
	releasedComment = "Looks fine." + releasedByline +
		"<!-- airlock kind=comment policy=.github/airlock.yml text=eb6948bef7ac00fffd530934160707109f8f12168151b2feb1f435579d3de61a -->"
	releasedIssue = "On the front page." + releasedByline +
		"<!-- airlock kind=issue policy=.github/airlock.yml text=1de8e0d3a273e054a22acdcac804260ef9725a885bb7b848bb8f65fc03f9326f -->"
	releasedReview = "These comments could not be placed on the diff.\n\n#### `README.md`, line 1\n\nAbout README.md RIGHT 0-1." + releasedByline +
		"<!-- airlock kind=review policy=.github/airlock.yml text=39ec63ea6a349bf62d2994cf7413085bd9f5701d2c5d402fdcc39ba766eac7e9 -->"
	releasedSticky = "Old.\n\n<sub>Written by the agent of `.github/sticky.yml` and posted by Airlock.</sub>\n\n" +
		"<!-- airlock kind=sticky policy=.github/sticky.yml text=89ad8a8e565ad8874235a32ecfb2c7413da6bc3a17790b64fe54ea7b51989c62 -->"
)

func TestReleasedPostsAreRecognised(t *testing.T) {
	const sticky = ".github/sticky.yml"
	onEveryForge(t, "comment: {}\nissue: {}\n"+threadsPolicy, func(t *testing.T, w *world) {
		w.advance(files{sticky: stickyPolicy})
		w.work("main", "feature", commit(files{"docs/b.md": "two\nthree\n"}))
		w.OpenPull("feature", "main", "A feature")
		w.postAsAirlock("/issues/1/comments", object{"body": "A person's note.\n\n" + releasedSticky})
		w.postAsAirlock("/issues/1/comments", object{"body": releasedComment})
		w.postAsAirlock("/issues", object{"title": anIssue["title"], "body": releasedIssue})
		old := w.onLine("docs/b.md", 2, "About docs/b.md RIGHT 0-2.")
		w.postAsAirlock("/pulls/1/reviews", object{"event": "COMMENT", "body": releasedReview, "comments": []object{old}})

		w.quiet(func() {
			r := w.post(aComment, anIssue, inline("docs/b.md", "RIGHT", 0, 2), inline("README.md", "RIGHT", 0, 1))
			equal(t, "the writes", did(r), []string{"comment exists", "issue exists", "review exists"})
		})

		w.pushToFeature(files{"docs/b.md": "zero\ntwo\nthree\n"})
		r := w.post(remark("docs/b.md", 3, "About docs/b.md RIGHT 0-2."), remark("docs/b.md", 1, "New."), resolve(w.Threads(1)[0].ID))
		equal(t, "the threads", w.threads(), []string{"docs/b.md:2 About docs/b.md RIGHT 0-2.", "docs/b.md:1 New."})
		lacks(t, said(r), "did not begin it")

		w.deliver(w.audit(nil, append(w.say(comment("New.")), "--policy", sticky)...), "none", "--issue", "1", "--policy", sticky)
		contains(t, w.Comments(1)[0].Body, "A person's note.", "New.")
		lacks(t, w.Comments(1)[0].Body, "Old.")
	})
}
