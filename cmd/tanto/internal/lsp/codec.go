package lsp

import (
	"bufio"
	"errors"
	"io"
	"sync/atomic"

	"github.com/sourcegraph/jsonrpc2"

	"github.com/tanto-repair/tanto/cmd/tanto/internal/request"
)

// limitedCodec ends the connection at a message that is too large, and remembers why.
type limitedCodec struct {
	jsonrpc2.VSCodeObjectCodec
	input   request.Stream
	refusal atomic.Pointer[error]
}

func newLimitedCodec(in io.Reader) *limitedCodec {
	return &limitedCodec{input: request.Stream{Reader: in}}
}

func (c *limitedCodec) ReadObject(buffer *bufio.Reader, into any) error {
	c.input.NextMessage()
	err := c.VSCodeObjectCodec.ReadObject(buffer, into)
	if errors.Is(err, request.ErrTooLarge) {
		c.refusal.Store(&err)
	}
	return err
}
