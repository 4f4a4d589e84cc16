// Package fileutil reads files of bounded size, and writes files that appear only when they are complete.
package fileutil

import (
	"bytes"
	"fmt"
	"io"
	"os"
)

// ReadFile is [os.ReadFile], but refuses a file of more than limit bytes without reading it all.
func ReadFile(path string, limit int) ([]byte, error) {
	content, err := ReadPrefix(path, limit+1)
	if len(content) > limit {
		return nil, fmt.Errorf("%s is larger than the limit of %d MiB", path, limit>>20)
	}
	return content, err
}

// ReadPrefix reads at most so many bytes. It does not go by the file's size, which a pipe or a device lacks.
func ReadPrefix(path string, most int) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	var content bytes.Buffer
	if info, err := file.Stat(); err == nil {
		content.Grow(int(min(info.Size(), int64(most))) + bytes.MinRead)
	}
	_, err = content.ReadFrom(io.LimitReader(file, int64(most)))
	return content.Bytes(), err
}

// Exists reports whether a path leads to a file or folder.
func Exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
