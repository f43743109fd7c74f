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

func (r *Repo) looseObject(id plumbing.Hash) (object change.Object, err error) {
	err = r.openLoose(id, func(kind plumbing.ObjectType, size int64, content *inflater) (err error) {
		object.Type = kind
		object.Data, err = content.readAll(size)
		return err
	})
	return object, err
}

// openLoose reads a loose object's header, and hands the rest to use.
func (r *Repo) openLoose(id plumbing.Hash, use func(kind plumbing.ObjectType, size int64, content *inflater) error) error {
	name := id.String()
	for _, dir := range r.objectDirs {
		file, _, err := openRegular(filepath.Join(dir, name[:2], name[2:]))
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err != nil {
			return err
		}
		defer file.Close()
		in := newInflater(file, 0)
		defer in.release()
		kind, size, err := readLooseHeader(in)
		if err != nil {
			return err
		}
		return use(kind, size, in)
	}
	return fs.ErrNotExist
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
