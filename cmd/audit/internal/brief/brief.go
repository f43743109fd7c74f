// Package brief is the folder that audit prepare writes for an agent: the policy,
// the base, the destination, and the request as data. The agent's tools record its
// proposals there. It helps an honest agent and proves nothing: publish never sees it.
package brief

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/airlock/airlock/internal/change"
	"github.com/airlock/airlock/internal/cli/plainfile"
	"github.com/airlock/airlock/internal/policy"
	"github.com/airlock/airlock/internal/proposal"
	"github.com/airlock/airlock/internal/report"
)

const (
	format       = 1
	maxFileBytes = 256 << 20
)

// File is one of the files in a brief.
type File string

// The files. The last two are the agent's, and may be absent.
const (
	manifestFile  File = "brief.json"
	RequestFile   File = "request.md"
	DiffFile      File = "diff.txt"
	AgentHome     File = "home" // a folder of settings, for an agent that takes them so
	ProposalsFile File = "proposals.jsonl"
	ResultFile    File = "result.json"
)

// Brief is what brief.json holds.
type Brief struct {
	Dir    string         `json:"-"`
	Policy *policy.Policy `json:"-"`

	Format      int               `json:"format"`
	Server      string            `json:"server"`
	Repository  string            `json:"repository"`
	PolicyPath  string            `json:"policy"`
	PolicyFiles map[string][]byte `json:"policy_files"` // the policy and its schemas
	Base        string            `json:"base"`
	Destination Destination       `json:"destination"`

	Subject int      `json:"subject"` // the issue or pull request that the run is about, or 0
	IsPull  bool     `json:"is_pull"`
	Target  string   `json:"target"` // from which an agent's action may restore files
	Threads []Thread `json:"threads"`
	Diff    Diff     `json:"diff"`
}

// Destination is where a change goes. The zero value is the agent's own branch.
type Destination struct {
	Pull    int              `json:"pull"`
	Refusal []report.Finding `json:"refusal"` // why it can take no change
	Earlier []change.Earlier `json:"earlier"`
}

// Thread is a review thread that the request shows.
type Thread struct {
	ID         string  `json:"id"`
	Comments   []int64 `json:"comments"`
	Resolvable bool    `json:"resolvable"`
}

// LoadPolicy loads the brief's policy, and keeps a copy of each file that it reads.
func (b *Brief) LoadPolicy(read policy.ReadFile, where string) (err error) {
	files := map[string][]byte{}
	b.Policy, err = policy.Load(func(path string) (data []byte, err error) {
		files[path], err = read(path)
		return files[path], err
	}, b.PolicyPath, where)
	b.PolicyFiles = files
	return err
}

// Open reads the brief in a folder.
func Open(dir string) (*Brief, error) {
	b := &Brief{Dir: dir}
	data, err := plainfile.Read(b.Path(manifestFile), maxFileBytes)
	if err == nil {
		err = json.Unmarshal(data, b, jsontext.AllowInvalidUTF8(true))
	}
	if err == nil && b.Format != format {
		err = errors.New("another version of Airlock wrote it")
	}
	if err != nil {
		return nil, report.Usagef("%s holds no brief (%w); give --brief the folder that audit prepare wrote with --out", dir, err)
	}
	copies := b.PolicyFiles
	return b, b.LoadPolicy(func(path string) ([]byte, error) {
		if data, found := copies[path]; found {
			return data, nil
		}
		return nil, fs.ErrNotExist
	}, "the brief")
}

// Clear removes an earlier brief, so that what its agent recorded cannot be published again.
// It touches no other folder.
func Clear(dir string) error {
	entries, err := os.ReadDir(dir)
	if len(entries) == 0 && (err == nil || errors.Is(err, fs.ErrNotExist)) {
		return nil
	}
	if _, err := os.Lstat(filepath.Join(dir, string(manifestFile))); err != nil {
		return report.Usagef("%s is neither an empty folder nor a brief; give --out a new folder", dir)
	}
	for _, file := range []File{ProposalsFile, ResultFile, AgentHome, RequestFile, DiffFile, manifestFile} {
		if err := os.RemoveAll(filepath.Join(dir, string(file))); err != nil {
			return err
		}
	}
	return nil
}

// Save writes the brief, with its request and diff.
func (b *Brief) Save(request, diff string) error {
	b.Format = format
	manifest, err := json.Marshal(b, json.Deterministic(true), jsontext.AllowInvalidUTF8(true), jsontext.WithIndent(" "))
	if err != nil {
		return err
	}
	if err := os.MkdirAll(b.Dir, fs.ModePerm); err != nil {
		return err
	}
	return errors.Join(b.Write(manifestFile, string(manifest)), b.Write(RequestFile, request), b.Write(DiffFile, diff))
}

// Path is where one of the brief's files is.
func (b *Brief) Path(file File) string { return filepath.Join(b.Dir, string(file)) }

// Read returns a file's text, or "" if there is no such file.
func (b *Brief) Read(file File) (string, error) {
	data, err := plainfile.Read(b.Path(file), maxFileBytes)
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	}
	return string(data), err
}

// Write replaces a file in one step, so that no reader sees part of it.
func (b *Brief) Write(file File, text string) error {
	draft := b.Path(file) + "." + rand.Text()                        // a name at which the agent can have left no link
	if err := os.WriteFile(draft, []byte(text), 0o666); err != nil { //nolint:gosec // an agent may run as another user
		return errors.Join(err, os.RemoveAll(draft))
	}
	return os.Rename(draft, b.Path(file))
}

// Recorded returns what the agent has said through its tools.
func (b *Brief) Recorded() (proposal.AgentOutput, error) {
	proposals, proposalsErr := b.Read(ProposalsFile)
	result, resultErr := b.Read(ResultFile)
	return proposal.AgentOutput{Proposals: proposals, Result: result}, errors.Join(proposalsErr, resultErr)
}
