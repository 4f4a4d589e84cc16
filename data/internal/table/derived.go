package table

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/tanto-repair/tanto/data/internal/fileutil"
)

// Stamp identifies the content of a file that a [Writer] wrote, so that a file derived from it can tell when it is stale.
// It reads only the file's end: that is the footer, which has the checksums of the rest.
func Stamp(path string) (string, error) {
	const tail = 1 << 20
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	size, err := file.Seek(0, io.SeekEnd)
	if err != nil {
		return "", err
	}
	sum := sha256.New()
	_, err = io.Copy(sum, io.NewSectionReader(file, max(0, size-tail), tail))
	return fmt.Sprintf("%d-%x", size, sum.Sum(nil)), err
}

// StampKey is where a derived file's metadata names what it was made from.
const StampKey = "tanto.stamp"

// OpenDerived is [OpenExamples] for a file that `tanto prepare` derives from another. It returns
// nil if the file is missing, has other columns or has another stamp, since the caller can then do without.
func OpenDerived[T any](path, stamp string, columns []Column[T], visit func(*T)) (*Examples[T], error) {
	file, err := OpenExamples(path, columns, visit)
	switch {
	case errors.Is(err, os.ErrNotExist) || errors.Is(err, ErrLayout):
		return nil, nil
	case err != nil:
		return nil, fmt.Errorf("%w; delete it, or run 'tanto prepare' again", err)
	case file.Metadata[StampKey] != stamp:
		return nil, file.Close()
	}
	return file, nil
}

// UnnamedExamples is an example file that is being written. It has no name, so it is gone when the process ends,
// however that happens, unless [Examples.SaveAs] gives it one.
type UnnamedExamples[T any] struct {
	writer *ExampleWriter[T]
	file   *os.File // nil after Finish
	folder string
}

// CreateExamples starts an example file on the file system of a folder.
func CreateExamples[T any](folder string, columns []Column[T]) (*UnnamedExamples[T], error) {
	file, err := fileutil.CreateUnnamed(folder)
	if err != nil {
		return nil, err
	}
	u := &UnnamedExamples[T]{file: file, folder: folder}
	if u.writer, err = NewExampleWriter(file, columns); err != nil {
		u.Discard()
		return nil, u.explain(err)
	}
	return u, nil
}

func (u *UnnamedExamples[T]) explain(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("cannot write training examples in %s: %w", u.folder, err)
}

// Append copies an example.
func (u *UnnamedExamples[T]) Append(example *T) error { return u.explain(u.writer.Append(example)) }

// Finish stores the metadata, and opens the file for reading.
func (u *UnnamedExamples[T]) Finish(metadata map[string]string) (*Examples[T], error) {
	if err := u.writer.Close(metadata); err != nil {
		return nil, u.explain(err)
	}
	e := &Examples[T]{file: u.file, columns: u.writer.columns}
	if err := e.index(nil); err != nil {
		return nil, u.explain(err)
	}
	u.file = nil
	return e, nil
}

// Discard deletes the file, unless Finish has succeeded.
func (u *UnnamedExamples[T]) Discard() {
	if u.file != nil {
		_ = u.file.Close() // nothing in it is wanted
	}
}

// SaveAs gives a file from [UnnamedExamples.Finish] a path that does not exist yet.
func (e *Examples[T]) SaveAs(path string) error {
	return cmp.Or(e.file.Sync(), fileutil.SaveAs(e.file, path))
}
