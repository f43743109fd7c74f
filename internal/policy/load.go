package policy

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strings"
	"time"
	"unicode"

	"github.com/airlock/airlock/internal/change"
)

// MaxBytes caps a policy and each of its schemas. The forge's contents API serves no more.
const MaxBytes = 1 << 20

// ErrInvalid marks an error that the policy's author must fix.
var ErrInvalid = errors.New("bad policy")

func invalidf(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrInvalid, fmt.Sprintf(format, args...))
}

// ReadFile returns a file of the repository. Its error wraps [fs.ErrNotExist] when there is none.
type ReadFile func(path string) ([]byte, error)

// Load reads the policy at a path, and the schemas that it names. Where says
// what read looks in, such as "the default branch".
func Load(read ReadFile, file, where string) (*Policy, error) {
	sum := sha256.New()
	files := map[string][]byte{}
	fetch := func(name string) ([]byte, error) {
		if data, ok := files[name]; ok {
			return data, nil
		}
		data, err := read(name)
		switch {
		case errors.Is(err, fs.ErrNotExist):
			return nil, invalidf("%s is not in %s; commit it there first, or correct the path", name, where)
		case err != nil:
			return nil, fmt.Errorf("reading %s from %s: %w", name, where, err)
		case len(data) > MaxBytes:
			return nil, invalidf("%s is larger than %s", name, Size(MaxBytes))
		}
		files[name] = data
		sum.Write(fmt.Appendf(nil, "%s\x00%d\x00%s", name, len(data), data))
		return data, nil
	}

	data, err := fetch(file)
	if err != nil {
		return nil, err
	}
	p, err := Parse(file, data)
	if err != nil {
		return nil, err
	}
	for _, schema := range p.schemas() {
		if schema.Source, err = fetch(schema.Path); err != nil {
			return nil, err
		}
	}
	p.Digest = hex.EncodeToString(sum.Sum(nil))
	return p, compileSchemas(p.schemas())
}

// Parse reads a policy's own text. Its schemas are not usable: [Load] reads those.
func Parse(file string, data []byte) (*Policy, error) {
	p := &Policy{Path: file}
	if err := Decode(file, data, p); err != nil {
		return nil, fmt.Errorf("%w: %w", ErrInvalid, err)
	}
	p.buildIndex()
	return p, nil
}

// The finish methods run once a section is decoded. They fill in its defaults
// and check what no single value shows.

func notInBranchName(r rune) bool {
	return !unicode.In(r, unicode.L, unicode.N) && r != '_' && r != '-'
}

func (p *Policy) finish() error {
	p.Limits.Files = cmp.Or(p.Limits.Files, 100)
	p.Limits.Lines = cmp.Or(p.Limits.Lines, 1000)
	p.Limits.Bytes = cmp.Or(p.Limits.Bytes, 4<<20)
	name := cmp.Or(strings.Trim(strings.Join(strings.FieldsFunc(p.Name(), notInBranchName), "-"), "-"), "agent")
	p.PullRequest.Branch = cmp.Or(p.PullRequest.Branch, Branch("airlock/"+name))
	p.PullRequest.MaxOpen = cmp.Or(p.PullRequest.MaxOpen, 10)
	if p.Comment != nil {
		p.Comment.Max = cmp.Or(p.Comment.Max, 1)
	}
	if p.Issue != nil {
		p.Issue.Max = cmp.Or(p.Issue.Max, 1)
	}
	if p.Review != nil {
		p.Review.Max = cmp.Or(p.Review.Max, 20)
	}
	if p.Labels != nil {
		p.Labels.Max = cmp.Or(p.Labels.Max, 5)
	}
	if p.FollowUp != nil {
		p.FollowUp.Max = cmp.Or(p.FollowUp.Max, 5)
	}

	if !p.AllowsChanges() && p.Comment == nil && p.Issue == nil && p.Labels == nil && p.Review == nil {
		return errors.New("the policy allows nothing; add allow, comment, issue, labels or review")
	}
	if p.FollowUp != nil && !p.AllowsChanges() {
		return errors.New("follow-up adds commits, so it needs allow")
	}
	names := map[string]bool{}
	for _, v := range p.Validators {
		if names[v.Name] {
			return fmt.Errorf("two validators are called %q; give each its own name", v.Name)
		}
		names[v.Name] = true
	}
	return nil
}

func (e *Entry) finish() error {
	if (e.Path.glob == "") == (e.Regex.Regexp == nil) {
		return errors.New("give either path or regex")
	}
	if e.Ops != nil && len(e.Ops) == 0 {
		return errors.New("ops is empty; list an operation, or remove the entry")
	}
	e.Path.regex = e.Regex.Regexp
	return nil
}

func (e *WorkflowException) finish() error {
	if e.File == "" || e.Rule == "" || strings.TrimSpace(e.Reason) == "" {
		return errors.New("give the file, the rule and the reason")
	}
	e.File = path.Clean(e.File)
	return nil
}

func (l *Labels) finish() error {
	if len(l.Allowed)+len(l.Removable) == 0 {
		return errors.New("list the labels under allowed or removable, like {allowed: [bug, 'area/*']}")
	}
	return nil
}

func (l *Limits) finish() error {
	if l.Files > change.MaxFiles {
		return fmt.Errorf("files cannot be above the hard limit of %d", change.MaxFiles)
	}
	return nil
}

func (c *Command) finish() error {
	switch {
	case len(c.Run) == 0 || c.Run[0] == "":
		return errors.New("run is missing; write it like run: [node, scripts/check.mjs]")
	case len(c.Run) == 1 && strings.Contains(c.Run[0], " "):
		return fmt.Errorf("no shell splits %q; write it as a list: run: [%s]", c.Run[0], strings.Join(strings.Fields(c.Run[0]), ", "))
	}
	c.Name = cmp.Or(c.Name, path.Base(c.Run[0]))
	c.Timeout = cmp.Or(c.Timeout, Duration(10*time.Minute))
	return nil
}

func (pr *PullRequest) finish() error {
	switch {
	case pr.Signed && pr.Author != Identity{}:
		return errors.New("GitHub signs only commits whose author it chooses; remove author or signed")
	case pr.Branch != "" && pr.Branch == pr.Base:
		return errors.New("branch and base are the same; Airlock never writes the target branch")
	}
	return nil
}
