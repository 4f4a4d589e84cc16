package fileutil

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"path/filepath"
)

// CreateUnnamed opens a file that has no name until [SaveAs] gives it one, so that even a killed process
// leaves nothing behind. It is on the file system of the folder, which need not exist yet.
func CreateUnnamed(folder string) (*os.File, error) {
	existing := filepath.Clean(folder)
	for _, err := os.Lstat(existing); os.IsNotExist(err) && existing != filepath.Dir(existing); _, err = os.Lstat(existing) {
		existing = filepath.Dir(existing)
	}
	if file, err := createLinkable(existing); err == nil {
		return file, nil
	}
	file, err := createUnlinked(existing)
	if err != nil {
		return nil, fmt.Errorf("cannot write in %s: %w", folder, err)
	}
	return file, nil
}

// createUnlinked is for macOS, NFS and others that lack O_TMPFILE. Such a file can only be copied.
func createUnlinked(folder string) (*os.File, error) {
	file, err := os.CreateTemp(folder, ".tanto-")
	if err != nil {
		return nil, err
	}
	if err := os.Remove(file.Name()); err != nil {
		return nil, cmp.Or(err, file.Close())
	}
	return file, nil
}

// SaveAs gives a file from [CreateUnnamed] a path that does not exist yet. Sync the file first.
func SaveAs(file *os.File, path string) error {
	if link(file, path) == nil {
		return nil
	}
	if _, err := file.Seek(0, io.SeekStart); err != nil {
		return err
	}
	copied, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	_, err = io.Copy(copied, file)
	return cmp.Or(err, copied.Sync(), copied.Close())
}
