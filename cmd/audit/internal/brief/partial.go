package brief

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"net/http"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/airlock/airlock/internal/forge"
)

// A keeper reads a reply of any size, and holds only the part that is wanted.
type keeper func(reply io.Reader) ([]byte, error)

// keeping returns a client that sees of each reply only what keep holds.
func keeping(c *forge.Client, keep keeper) *forge.Client {
	return c.Through(func(r *http.Request, network http.RoundTripper) (*http.Response, error) {
		response, err := network.RoundTrip(r)
		if err != nil || response.StatusCode != http.StatusOK {
			return response, err
		}
		defer func(stream io.Closer) { _ = stream.Close() }(response.Body)
		kept, err := keep(response.Body)
		if err != nil {
			return nil, err
		}
		response.Body, response.ContentLength = io.NopCloser(bytes.NewReader(kept)), int64(len(kept))
		return response, nil
	})
}

// downloading returns a client that follows one redirect to another host, where
// GitHub keeps logs. That request is a new one, so it has no token.
func downloading(c *forge.Client) *forge.Client {
	return c.Through(func(r *http.Request, network http.RoundTripper) (*http.Response, error) {
		response, err := network.RoundTrip(r)
		if err != nil || response.StatusCode != http.StatusFound {
			return response, err
		}
		address, err := response.Location()
		if err != nil || address.Scheme != "https" && address.Scheme != r.URL.Scheme {
			return response, nil //nolint:nilerr // the client refuses to follow it
		}
		_ = response.Body.Close()
		return network.RoundTrip((&http.Request{Method: http.MethodGet, URL: address, Header: http.Header{}}).WithContext(r.Context()))
	})
}

func lastBytes(size int) keeper {
	return func(reply io.Reader) ([]byte, error) {
		buffer := make([]byte, 8*size)
		for held := 0; ; held = copy(buffer, buffer[held-size:held]) {
			for held < len(buffer) {
				n, err := reply.Read(buffer[held:])
				if held += n; errors.Is(err, io.EOF) {
					return buffer[max(held-size, 0):held], nil
				} else if err != nil {
					return nil, err
				}
			}
		}
	}
}

// elementsWithin keeps as many of a JSON array's elements as fit in size: the first ones, or else the last.
func elementsWithin(size int, last bool) keeper {
	return func(reply io.Reader) ([]byte, error) {
		decoder := jsontext.NewDecoder(reply, jsontext.AllowInvalidUTF8(true))
		if _, err := decoder.ReadToken(); err != nil {
			return nil, err
		}
		var kept [][]byte
		for held := 0; decoder.PeekKind() != ']'; {
			element, err := decoder.ReadValue()
			if err != nil {
				return nil, err
			}
			if held += len(element); held > size && !last {
				break
			}
			for kept = append(kept, element.Clone()); held > size; kept = slices.Delete(kept, 0, 1) {
				held -= len(kept[0])
			}
		}
		return slices.Concat([]byte("["), bytes.Join(kept, []byte(",")), []byte("]")), nil
	}
}

// patchesWithin keeps the first files of git's diff. A file whose patch does not fit keeps only its header.
func patchesWithin(files, size int) keeper {
	return func(reply io.Reader) ([]byte, error) {
		var kept []byte
		lines := bufio.NewReaderSize(reply, 64<<10)
		hunksAt, skipping := -1, false
		for startsLine := true; ; {
			line, err := lines.ReadSlice('\n')
			switch {
			case startsLine && bytes.HasPrefix(line, []byte("diff --git ")):
				if files--; files < 0 {
					return kept, nil
				}
				hunksAt, skipping = -1, false
			case hunksAt < 0 && bytes.HasPrefix(line, []byte("@@ ")):
				hunksAt = len(kept)
			}
			if hunksAt >= 0 && len(kept)+len(line) > min(size, hunksAt+size/4) {
				kept, skipping = kept[:hunksAt], true
			}
			if !skipping {
				kept = append(kept, line...)
			}
			if startsLine = err == nil; errors.Is(err, io.EOF) {
				return kept, nil
			} else if err != nil && !errors.Is(err, bufio.ErrBufferFull) {
				return nil, err
			}
		}
	}
}
