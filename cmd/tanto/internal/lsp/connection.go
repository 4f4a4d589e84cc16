package lsp

import (
	"bufio"
	"bytes"
	"encoding/json"
	"io"
	"regexp"
	"strconv"
	"sync"

	"github.com/sourcegraph/jsonrpc2"

	"github.com/tanto-repair/tanto/cmd/tanto/internal/request"
	"github.com/tanto-repair/tanto/data"
)

// connection reads and writes JSON-RPC messages. It stands in for jsonrpc2.Conn, which hangs up at a malformed one.
type connection struct {
	limit   *request.Stream
	in      *bufio.Reader
	out     io.Writer
	writing sync.Mutex
}

func newConnection(in io.Reader, out io.Writer) *connection {
	limit := &request.Stream{Reader: in}
	return &connection{limit: limit, in: bufio.NewReader(limit), out: out}
}

// message is a request, or a notification if it has no ID.
type message struct {
	ID     json.RawMessage
	Method string
	Params json.RawMessage
}

// read returns the next request or notification. It answers malformed messages itself, and fails only when the input does.
func (c *connection) read() (message, error) {
	for {
		content, err := c.readContent()
		if err != nil {
			return message{}, err
		}
		var m struct {
			message
			Result, Error json.RawMessage
		}
		err = json.Unmarshal(content, &m)
		switch {
		case !json.Valid(content):
			c.reply(nil, nil, refusal(jsonrpc2.CodeParseError, "the message is not JSON, or its Content-Length is missing or wrong"))
		case m.ID != nil && !validID.Match(m.ID) && m.Method != "":
			c.reply(nil, nil, refusal(jsonrpc2.CodeInvalidRequest, "an id must be a number or a string"))
		case err == nil && m.Method != "":
			return m.message, nil
		case m.Result == nil && m.Error == nil: // a response needs no answer
			if !validID.Match(m.ID) {
				m.ID = nil
			}
			c.reply(m.ID, nil, refusal(jsonrpc2.CodeInvalidRequest, `a message must be an object with a "method"`))
		}
	}
}

var validID = regexp.MustCompile(`^["\d-]`)

// lengthHeader may follow other text on its line: the rest of a message whose length was too short.
var lengthHeader = regexp.MustCompile(`(?i)content-length: *(\d+)\s*$`)

// readContent returns what follows the next headers, or nothing if they give no length.
func (c *connection) readContent() ([]byte, error) {
	c.limit.NextMessage()
	for length, hasHeaders := 0, false; ; {
		line, err := c.in.ReadBytes('\n')
		if err != nil {
			return nil, err
		}
		isBlank := len(bytes.TrimSpace(line)) == 0
		if isBlank && hasHeaders {
			content := make([]byte, length)
			_, err := io.ReadFull(c.in, content)
			return content, err
		}
		hasHeaders = !isBlank
		if match := lengthHeader.FindSubmatch(line); match != nil {
			if length, err = strconv.Atoi(string(match[1])); err != nil || length > data.MaxRecordBytes {
				return nil, request.ErrTooLarge
			}
		}
	}
}

func refusal(code int64, reason string) *jsonrpc2.Error {
	return &jsonrpc2.Error{Code: code, Message: reason}
}

// reply sends a failure if there is one, and otherwise the result. A nil id is sent as null.
func (c *connection) reply(id json.RawMessage, result any, failure *jsonrpc2.Error) {
	response := struct {
		Version string          `json:"jsonrpc"`
		ID      json.RawMessage `json:"id"`
		Result  *any            `json:"result,omitempty"`
		Error   *jsonrpc2.Error `json:"error,omitempty"`
	}{Version: "2.0", ID: id, Error: failure}
	if failure == nil {
		response.Result = &result
	}
	c.writing.Lock()
	defer c.writing.Unlock()
	_ = jsonrpc2.VSCodeObjectCodec{}.WriteObject(c.out, response) // if the client has gone, the next read fails
}
