package gitdir

import (
	"bufio"
	"compress/zlib"
	"fmt"
	"io"
	"math"
	"sync"

	"github.com/airlock/airlock/internal/change"
)

var errObjectSize = fmt.Errorf("%w: it is over %d MiB", change.ErrTooLarge, change.MaxFileBytes>>20)

// inflater reads one zlib stream from a file. Inflaters are pooled, since each
// holds far more memory than a usual object.
type inflater struct {
	section  io.SectionReader
	raw      *bufio.Reader
	inflated io.Reader
}

var inflaters = sync.Pool{New: func() any { return &inflater{raw: bufio.NewReader(nil)} }}

func newInflater(file io.ReaderAt, offset int64) *inflater {
	in := inflaters.Get().(*inflater)
	in.section = *io.NewSectionReader(file, offset, math.MaxInt64-offset)
	in.raw.Reset(&in.section)
	return in
}

func (in *inflater) release() { inflaters.Put(in) }

// start begins the stream where raw now stands.
func (in *inflater) start() (err error) {
	if used, ok := in.inflated.(zlib.Resetter); ok {
		return used.Reset(in.raw, nil)
	}
	in.inflated, err = zlib.NewReader(in.raw)
	return err
}

// readAll inflates no more than size, however much the stream holds.
func (in *inflater) readAll(size int64) ([]byte, error) {
	if size < 0 || size > change.MaxFileBytes {
		return nil, errObjectSize
	}
	data := make([]byte, size)
	_, err := io.ReadFull(in.inflated, data)
	return data, err
}
