package deliver

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/airlock/airlock/internal/content/markdown"
	"github.com/airlock/airlock/internal/forge"
	"github.com/airlock/airlock/internal/forge/marker"
	"github.com/airlock/airlock/internal/proposal"
)

// reviewedDiff is a pull request's diff at the commit that the agent read.
type reviewedDiff struct {
	files   []*forge.DiffFile
	partial bool // the forge may have left files out
}

// place is where a review comment goes.
type place int

const (
	inline      place = iota
	outsideDiff       // into the review's body, since the diff does not have its lines
	notShown          // the same, since the forge does not show that part of the diff
	refusedPath       // the same, since the forge refused it
)

// remark is a review comment and its place.
type remark struct {
	proposal.ReviewComment
	place place
	path  string // the file's name in the diff
	code  string // the text of its last line
}

func (r remark) isLeft() bool { return r.Side == "LEFT" }

// heading is what stands above a remark in a review's body, up to its line numbers.
func (r remark) heading() string { return "#### " + markdown.Code(r.Path) + ", " }

// anchor finds each comment's place.
func (diff reviewedDiff) anchor(comments []proposal.ReviewComment) []remark {
	byPath, byOldPath := map[string]*forge.DiffFile{}, map[string]*forge.DiffFile{}
	for _, file := range diff.files {
		byPath[file.Path()], byOldPath[file.OldPath] = file, file
	}
	remarks := make([]remark, len(comments))
	for i, c := range comments {
		r := remark{ReviewComment: c, place: outsideDiff, path: c.Path}
		files := []*forge.DiffFile{byPath[c.Path]}
		if r.isLeft() { // the old side of a rename answers to both names
			files = append(files, byOldPath[c.Path])
		}
		files = slices.DeleteFunc(files, func(file *forge.DiffFile) bool { return file == nil })
		if len(files) == 0 && diff.partial {
			r.place = notShown
		}
		for _, file := range files {
			if code, shown := file.Shows(r.isLeft(), cmp.Or(c.StartLine, c.Line), c.Line); shown {
				r.place, r.path, r.code = inline, file.Path(), code
				break
			}
			if len(file.Hunks) == 0 && file.Lines > 0 {
				r.place = notShown
			}
		}
		remarks[i] = r
	}
	return remarks
}

// postedRemark is a review comment of Airlock's that stands in a thread.
type postedRemark struct {
	thread *forge.Thread
	text   string // the digest of the agent's words
}

// textOf is the digest of an inline comment's words. One without a marker of its own is all words.
func textOf(post forge.Post) string {
	return cmp.Or(marker.Read(post.Body).Text, marker.Digest(strings.TrimSpace(post.Body)))
}

func (r remark) text() string { return marker.Digest(strings.TrimSpace(r.Body)) }

// sameLine lists the ways in which a remark is on a thread's line, the surest first.
// A push can move a line or change it, but one that did both has made another line.
var sameLine = []func(remark, *forge.Thread) bool{
	func(r remark, t *forge.Thread) bool { return r.Line == t.Line && r.code == t.Code },
	func(r remark, t *forge.Thread) bool { return r.code == t.Code },
	func(r remark, t *forge.Thread) bool { return r.Line == t.Line },
	func(r remark, _ *forge.Thread) bool { return r.place == outsideDiff || r.place == notShown },
}

// unposted returns the remarks that stand neither in a thread nor in a review's body.
// Each posted one counts once, as the same words may be meant for several lines.
func unposted(remarks []remark, posted []postedRemark, reviews []*forge.Review) []remark {
	byText := map[string][]postedRemark{}
	for _, p := range posted {
		byText[p.text] = append(byText[p.text], p)
	}
	remarks = slices.Clone(remarks)
	for _, isOnLine := range sameLine {
		remarks = slices.DeleteFunc(remarks, func(r remark) bool {
			text := r.text()
			at := slices.IndexFunc(byText[text], func(p postedRemark) bool {
				return p.thread.Path == r.path && p.thread.Left == r.isLeft() && isOnLine(r, p.thread)
			})
			if at >= 0 {
				byText[text] = slices.Delete(byText[text], at, at+1)
			}
			return at >= 0
		})
	}
	seen := map[[2]string]int{}
	return slices.DeleteFunc(remarks, func(r remark) bool {
		key := [2]string{r.Path, r.text()}
		seen[key]++
		return seen[key] <= r.timesListed(reviews)
	})
}

// timesListed counts a remark in the bodies of reviews, on whatever line.
func (r remark) timesListed(reviews []*forge.Review) (count int) {
	words, _, _ := strings.Cut(marker.Marker{}.Under(r.Body), "\n<!-- airlock ") // as they are posted
	for _, review := range reviews {
		for _, entry, more := strings.Cut(review.Body, r.heading()); more; _, entry, more = strings.Cut(entry, r.heading()) {
			_, text, _ := strings.Cut(entry, "\n\n")
			if rest, found := strings.CutPrefix(text, words); found && endsEntry.MatchString(rest) {
				count++
			}
		}
	}
	return count
}

// endsEntry matches what follows a remark in a review's body: the next one, a note, or the byline.
var endsEntry = regexp.MustCompile("^\\s*(#### `|\\*\\d+ more did not fit|<sub>Written by)")
