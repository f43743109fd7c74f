package gitdir

import (
	"errors"
	"io"
	"io/fs"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/airlock/airlock/internal/change"
)

// looseObject reads an object's header and, if whole is set, its content.
func (r *Repo) looseObject(id plumbing.Hash, whole bool) (object change.Object, size int64, err error) {
	name := id.String()
	for _, dir := range r.objectDirs {
		file, _, err := openRegular(filepath.Join(dir, name[:2], name[2:]))
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err != nil {
			return object, 0, err
		}
		defer file.Close()
		in := newInflater(file, 0)
		defer in.release()
		if object.Type, size, err = readLooseHeader(in); err == nil && whole {
			object.Data, err = in.readAll(size)
		}
		return object, size, err
	}
	return object, 0, fs.ErrNotExist
}

func readLooseHeader(in *inflater) (plumbing.ObjectType, int64, error) {
	if err := in.start(); err != nil {
		return 0, 0, err
	}
	header := make([]byte, 32)
	for n := range header {
		if _, err := io.ReadFull(in.inflated, header[n:n+1]); err != nil {
			return 0, 0, err
		}
		if header[n] == 0 {
			word, digits, _ := strings.Cut(string(header[:n]), " ")
			kind, kindErr := plumbing.ParseObjectType(word)
			size, sizeErr := strconv.ParseInt(digits, 10, 64)
			return kind, size, errors.Join(kindErr, sizeErr)
		}
	}
	return 0, 0, errors.New("its header has no end")
}
