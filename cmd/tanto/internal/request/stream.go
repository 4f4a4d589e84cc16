package request

import (
	"fmt"
	"io"

	"github.com/tanto-repair/tanto/data"
)

// ErrTooLarge refuses one message of a stream.
var ErrTooLarge = fmt.Errorf("the message is larger than the limit of %d MiB", data.MaxRecordBytes>>20)

// Stream fails with ErrTooLarge once a decoder has read too much for one message.
type Stream struct {
	io.Reader
	read int
}

// NextMessage starts the count afresh.
func (s *Stream) NextMessage() { s.read = 0 }

func (s *Stream) Read(into []byte) (int, error) {
	if s.read > data.MaxRecordBytes {
		return 0, ErrTooLarge
	}
	count, err := s.Reader.Read(into[:min(len(into), data.MaxRecordBytes+1-s.read)])
	s.read += count
	return count, err
}
