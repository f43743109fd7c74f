package change

import (
	"bufio"
	"compress/zlib"
	"crypto/sha1"
	"encoding/binary"
	"io"
	"maps"
	"slices"

	"github.com/go-git/go-git/v5/plumbing"
)

// WritePack encodes the objects as a git packfile without deltas, in order of ID. Level is zlib's.
// go-git's encoder has only the default level, which clears 640 KiB of tables for each object.
func (objects Objects) WritePack(w io.Writer, level int) error {
	checksum := sha1.New()
	out := bufio.NewWriterSize(io.MultiWriter(w, checksum), 64<<10) // keeps the first error for Flush
	deflater, err := zlib.NewWriterLevel(out, level)
	if err != nil {
		return err
	}
	ids := slices.Collect(maps.Keys(objects))
	plumbing.HashesSort(ids)

	_, _ = out.Write(binary.BigEndian.AppendUint32([]byte("PACK\x00\x00\x00\x02"), uint32(len(ids))))
	for _, id := range ids {
		_, _ = out.Write(objects[id].packHeader())
		deflater.Reset(out)
		_, _ = deflater.Write(objects[id].Data)
		_ = deflater.Close()
	}
	if err := out.Flush(); err != nil {
		return err
	}
	_, err = w.Write(checksum.Sum(nil))
	return err
}

// packHeader is the type and the size's low four bits, then the rest of the size as a varint.
func (o Object) packHeader() []byte {
	size := uint64(len(o.Data))
	first := byte(o.Type)<<4 | byte(size&0x0f)
	if size>>4 == 0 {
		return []byte{first}
	}
	return binary.AppendUvarint([]byte{first | 0x80}, size>>4)
}
