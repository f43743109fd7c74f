package validator

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/airlock/airlock/internal/content/secrets"
)

// Of a long output, the beginning and the end are shown. Far more is kept, so
// that a secret across a cut is still recognised.
const (
	shownHead = 4 << 10
	shownTail = 12 << 10
	kept      = 256 << 10 // at each end
)

// output collects what a program prints, in bounded memory.
type output struct {
	data    []byte // the first kept bytes, and at least as many of the last
	dropped int64  // between the two
}

func (o *output) Write(p []byte) (int, error) {
	o.data = append(o.data, p...)
	if excess := len(o.data) - 2*kept; excess > kept {
		o.data = append(o.data[:kept], o.data[kept+excess:]...)
		o.dropped += int64(excess)
	}
	return len(p), nil
}

// dropUnfinishedWord is for a program that was killed, perhaps halfway through
// printing a secret. Half of one would not be recognised.
func (o *output) dropUnfinishedWord() {
	o.data = o.data[:bytes.LastIndexAny(o.data, " \t\r\n")+1]
}

// text returns what may be shown.
func (o *output) text(register *secrets.Register) string {
	text := string(o.data)
	if hidden := len(text) - shownHead - shownTail; hidden > 0 {
		text = fmt.Sprintf("%s\n[%d bytes left out]\n%s", register.RedactPart(text, 0, shownHead),
			int64(hidden)+o.dropped, register.RedactPart(text, len(text)-shownTail, len(text)))
	} else {
		text = register.Redact(text)
	}
	return strings.TrimRight(strings.ToValidUTF8(text, "\uFFFD"), " \t\r\n")
}
