package forge

import (
	"bytes"
	"io"
	"net"
	"net/http"
)

const maxHeldBytes = 16 << 20

// upload is a request's body that may be as large as the change. A small one is held.
// A large one is written anew for each attempt, since a second copy of the change would not fit in memory.
type upload struct {
	write func(io.Writer) error // gives the same bytes each time
	size  int64
	held  [][]byte // in pieces, since one slice would be copied each time that it grows
}

// newUpload writes a body once to learn its length, which a forge's proxy may insist on.
func newUpload(write func(io.Writer) error) (*upload, error) {
	u := &upload{write: write}
	return u, write(u)
}

func (u *upload) Write(data []byte) (int, error) {
	u.size += int64(len(data))
	if u.size <= maxHeldBytes {
		u.held = append(u.held, bytes.Clone(data))
	} else {
		u.held = nil
	}
	return len(data), nil
}

// sendAfter makes the request's body some first bytes, and then the upload.
func (u *upload) sendAfter(first []byte, r *http.Request) {
	r.ContentLength = int64(len(first)) + u.size
	r.Body = http.NoBody // each attempt takes its own from GetBody
	r.GetBody = func() (io.ReadCloser, error) {
		if u.size <= maxHeldBytes {
			pieces := append(net.Buffers{first}, u.held...)
			return io.NopCloser(&pieces), nil
		}
		body, out := io.Pipe()
		go func() {
			_, _ = out.Write(first) // if that fails, so does the next
			out.CloseWithError(u.write(out))
		}()
		return body, nil
	}
}
