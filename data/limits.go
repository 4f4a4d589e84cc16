package data

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/tanto-repair/tanto/slicer"
)

// MaxRecordBytes is the limit on one line of a pairs file. It has room for two sources of
// [slicer.MaxSourceBytes], and for the escapes that JSON adds to them.
const MaxRecordBytes = 8 * slicer.MaxSourceBytes

// ReadFile is [os.ReadFile], but refuses a file of more than limit bytes without reading it all.
// It names the limit in MiB.
func ReadFile(path string, limit int) ([]byte, error) {
	content, err := readStart(path, limit+1)
	if len(content) > limit {
		return nil, fmt.Errorf("%s is larger than the limit of %d MiB", path, limit>>20)
	}
	return content, err
}

// readStart reads at most so many bytes. It does not go by the file's size, which a pipe or a device lacks.
func readStart(path string, most int) ([]byte, error) {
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

// readLine is ReadBytes up to a line end, but gives up on a line of more than MaxRecordBytes.
func readLine(lines *bufio.Reader) ([]byte, error) {
	var parts [][]byte
	for size := 0; ; {
		part, err := lines.ReadSlice('\n')
		if size += len(bytes.TrimSuffix(part, []byte("\n"))); size > MaxRecordBytes {
			return nil, fmt.Errorf("it is longer than the limit of %d MiB", MaxRecordBytes>>20)
		} else if err != bufio.ErrBufferFull {
			return slices.Concat(append(parts, part)...), err
		}
		parts = append(parts, slices.Clone(part))
	}
}

// maxThreads bounds the work that is held at once, which grows with the threads.
const maxThreads = 1024

func checkThreads(threads int) error {
	if threads > maxThreads {
		return fmt.Errorf("cannot use %d threads; the limit is %d", threads, maxThreads)
	}
	return nil
}
