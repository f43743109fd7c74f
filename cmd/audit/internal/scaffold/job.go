package scaffold

import (
	"errors"
	"slices"
	"strings"
)

// Job is the kind of work that a set-up is for.
type Job string

// The jobs that a set-up can be written for.
const (
	Change  Job = "change"
	Mention Job = "mention"
	Review  Job = "review"
	Triage  Job = "triage"
	FixCI   Job = "fix-ci"
)

// Jobs lists them all.
var Jobs = []Job{Change, Mention, Review, Triage, FixCI}

// String implements [flag.Value].
func (j *Job) String() string { return string(*j) }

// Set implements [flag.Value].
func (j *Job) Set(name string) error {
	*j = Job(strings.ToLower(name))
	if !slices.Contains(Jobs, *j) {
		return errors.New("the jobs are change, mention, review, triage and fix-ci")
	}
	return nil
}

// ChangesFiles reports whether the job's policy has paths to allow.
func (j Job) ChangesFiles() bool { return j != Review && j != Triage }

// HasEnvironment reports whether the model's key can be limited to the default
// branch. The events of a pull request run on its own ref.
func (j Job) HasEnvironment() bool { return j != Review && j != Mention }
