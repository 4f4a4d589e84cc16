package data

import (
	"fmt"

	"github.com/tanto-repair/tanto/data/internal/fileutil"
	"github.com/tanto-repair/tanto/data/internal/pairfile"
)

// MaxRecordBytes is the limit on one line of a pairs file. It has room for two sources of
// [slicer.MaxSourceBytes], and for the escapes that JSON adds to them.
const MaxRecordBytes = pairfile.MaxLineBytes

// ReadFile is [os.ReadFile], but refuses a file of more than limit bytes without reading it all.
// It names the limit in MiB.
func ReadFile(path string, limit int) ([]byte, error) { return fileutil.ReadFile(path, limit) }

// maxThreads bounds the work that is held at once, which grows with the threads.
const maxThreads = 1024

func checkThreads(threads int) error {
	if threads > maxThreads {
		return fmt.Errorf("cannot use %d threads; the limit is %d", threads, maxThreads)
	}
	return nil
}
