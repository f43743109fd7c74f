package policy

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-git/go-git/v5/plumbing"
	"golang.org/x/net/publicsuffix"

	"github.com/airlock/airlock/internal/change"
	"github.com/airlock/airlock/internal/report"
)

// Count is a whole number from 1. Zero means that the policy gives none.
type Count int

// UnmarshalText accepts digit separators, as in 1,000 and 1_000.
func (c *Count) UnmarshalText(text []byte) error {
	digits := string(text)
	if groupedDigits.MatchString(digits) {
		digits = strings.NewReplacer(",", "", "_", "").Replace(digits)
	}
	n, err := strconv.ParseInt(digits, 10, 32)
	if err != nil || n < 1 {
		return fmt.Errorf("%q is not a whole number from 1", text)
	}
	*c = Count(n)
	return nil
}

// Size is a number of bytes.
type Size int64

var (
	groupedDigits = regexp.MustCompile(`^\d{1,3}([,_]\d{3})+$`)
	quantity      = regexp.MustCompile(`^(\d+(?:\.\d+)?) ?([A-Za-z]*)$`)

	// MB is read as MiB: that is what people who type it into a limit mean.
	sizeUnits = map[string]float64{
		"": 1, "b": 1,
		"k": 1 << 10, "kb": 1 << 10, "kib": 1 << 10,
		"m": 1 << 20, "mb": 1 << 20, "mib": 1 << 20,
	}
)

// UnmarshalText reads sizes such as 4MiB, 4 MB and 500k.
func (s *Size) UnmarshalText(text []byte) error {
	if parts := quantity.FindStringSubmatch(string(text)); parts != nil {
		number, _ := strconv.ParseFloat(parts[1], 64)
		if size := number * sizeUnits[strings.ToLower(parts[2])]; size >= 1 && size <= change.MaxTotalBytes {
			*s = Size(size)
			return nil
		}
	}
	return fmt.Errorf("%q is not a size from 1 byte to %dMiB; write it like 500KiB or 4MiB", text, change.MaxTotalBytes>>20)
}

func (s Size) String() string {
	switch {
	case s%(1<<20) == 0:
		return fmt.Sprintf("%dMiB", s>>20)
	case s%(1<<10) == 0:
		return fmt.Sprintf("%dKiB", s>>10)
	}
	return fmt.Sprintf("%d bytes", int64(s))
}

// Duration is a positive length of time.
type Duration time.Duration

// Day is the unit of artifact retention.
const Day = Duration(24 * time.Hour)

// UnmarshalText reads Go's durations, and days as in 7d.
func (d *Duration) UnmarshalText(text []byte) error {
	const longest = 90 * Day // an artifact lives no longer
	compact := strings.ReplaceAll(string(text), " ", "")
	parsed, err := time.ParseDuration(compact)
	if digits, ok := strings.CutSuffix(compact, "d"); ok {
		var days uint64
		days, err = strconv.ParseUint(digits, 10, 8)
		parsed = time.Duration(days) * time.Duration(Day)
	}
	if err != nil || parsed <= 0 || Duration(parsed) > longest {
		return fmt.Errorf("%q is not a length of time up to 90 days; write it with a unit, like 30s, 10m, 2h or 7d", text)
	}
	*d = Duration(parsed)
	return nil
}

func (d Duration) String() string {
	if d%Day == 0 {
		return fmt.Sprintf("%dd", d/Day)
	}
	return strings.NewReplacer("h0m0s", "h", "m0s", "m").Replace(time.Duration(d).String())
}

// Requirement is true where the policy says "required".
type Requirement bool

func (Requirement) choices() []string { return []string{"required", "none"} }

// UnmarshalText implements [encoding.TextUnmarshaler].
func (r *Requirement) UnmarshalText(text []byte) error {
	*r = string(text) == "required"
	return oneOf(text, r.choices())
}

func (Op) choices() []string {
	return []string{string(change.Add), string(change.Modify), string(change.Delete)}
}

// UnmarshalText implements [encoding.TextUnmarshaler].
func (o *Op) UnmarshalText(text []byte) error {
	*o = Op(text)
	return oneOf(text, o.choices())
}

// Waiver is a rule that an entry may switch off for its paths.
type Waiver report.Rule

// A rule that is not listed here cannot be waived.
func (Waiver) choices() []string {
	return []string{
		string(report.Protected), string(report.Symlink), string(report.Executable),
		string(report.Binary), string(report.Whitespace), string(report.ConflictMarker),
		string(report.HiddenText), string(report.Syntax), string(report.Secret),
	}
}

// UnmarshalText implements [encoding.TextUnmarshaler].
func (w *Waiver) UnmarshalText(text []byte) error {
	*w = Waiver(text)
	return oneOf(text, w.choices())
}

func oneOf(text []byte, choices []string) error {
	if !slices.Contains(choices, string(text)) {
		return fmt.Errorf("%q is not one of: %s", text, strings.Join(choices, ", "))
	}
	return nil
}

// Host is a host name in lower case. With *. before it, it stands for the hosts below that name.
type Host string

var hostName = regexp.MustCompile(`^[a-z0-9]([a-z0-9-]*[a-z0-9])?(\.[a-z0-9]([a-z0-9-]*[a-z0-9])?)*(:\d+)?$`)

// UnmarshalText also takes the host's bare https URL.
func (h *Host) UnmarshalText(text []byte) error {
	host := strings.TrimSuffix(strings.TrimPrefix(strings.ToLower(string(text)), "https://"), "/")
	name, wild := strings.CutPrefix(host, "*.")
	if !hostName.MatchString(name) {
		return fmt.Errorf("%q is not a host name; write it like docs.example.com or '*.example.com', with no path", text)
	}
	if wild && isRegistry(name) {
		return fmt.Errorf("%q covers hosts that anyone can register; name a domain, like '*.example.com'", text)
	}
	*h = Host(host)
	return nil
}

// isRegistry reports whether anyone can register a name below this one, as below com and co.uk.
func isRegistry(host string) bool {
	name, _, _ := strings.Cut(host, ":")
	suffix, public := publicsuffix.PublicSuffix(name)
	return !strings.Contains(name, ".") || public && suffix == name
}

// Account is a user, or a team as org/team, without the @.
type Account string

var accountName = regexp.MustCompile(`^[\w.-]+(/[\w.-]+|\[bot\])?$`)

// UnmarshalText implements [encoding.TextUnmarshaler].
func (a *Account) UnmarshalText(text []byte) error {
	name := strings.TrimPrefix(string(text), "@")
	if !accountName.MatchString(name) {
		return fmt.Errorf("%q is not a user or team name; write several as a list, like [octocat, hubot]", text)
	}
	*a = Account(name)
	return nil
}

// Branch is a branch's short name.
type Branch string

// UnmarshalText implements [encoding.TextUnmarshaler].
func (b *Branch) UnmarshalText(text []byte) error {
	name := strings.TrimPrefix(string(text), "refs/heads/")
	if name == "HEAD" || strings.HasPrefix(name, "refs/") || plumbing.NewBranchReferenceName(name).Validate() != nil {
		return fmt.Errorf("%q is not a name that git accepts for a branch", text)
	}
	*b = Branch(name)
	return nil
}

// Identity is a commit's author. The zero value means that the policy gives none.
type Identity struct{ Name, Email string }

// UnmarshalText implements [encoding.TextUnmarshaler].
func (i *Identity) UnmarshalText(text []byte) error {
	nameAndAddress := regexp.MustCompile(`^([^<>\pC]*[^<>\pC ]) *<([^<>\pC ]+)>$`) // here, as it would slow every start
	parts := nameAndAddress.FindStringSubmatch(string(text))
	if parts == nil {
		return fmt.Errorf("%q is not of the form Name <address>", text)
	}
	*i = Identity{Name: parts[1], Email: parts[2]}
	return nil
}

// Template is the source of a Go template.
type Template string

// EnvName is an environment variable that a command may see.
type EnvName string

var (
	variableName = regexp.MustCompile(`^[A-Za-z_]\w*$`)
	// Credentials, and the files through which a step steers later steps.
	withheldVariable = regexp.MustCompile(`(?i)(^|_)(TOKEN|PAT)(_|$)|TOKEN$|^(ACTIONS|AIRLOCK|INPUT)_|^GITHUB_(ENV|PATH|OUTPUT|STATE|STEP_SUMMARY)$`)
)

// UnmarshalText implements [encoding.TextUnmarshaler].
func (e *EnvName) UnmarshalText(text []byte) error {
	switch name := string(text); {
	case !variableName.MatchString(name):
		return errors.New("list the names of variables, without values, and set them in the workflow")
	case withheldVariable.MatchString(name):
		return fmt.Errorf("%s is a token or controls the runner, so no command gets it; remove it", name)
	case name == "HOME" || name == "TMPDIR":
		return fmt.Errorf("%s is always a fresh folder; remove it", name)
	}
	*e = EnvName(text)
	return nil
}
