package server

import (
	"bytes"
	"compress/gzip"
	"compress/zlib"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"
	"time"
)

// Bodies that are arriving share bodyBudget bytes of memory. The first chunk of each is not
// counted, so that a small request gets in however many large ones have stalled.
const bodyChunk, bodyBudget = 64 << 10, 256 << 20

var errBodyBudget = errors.New("too many large bodies are arriving")

// readBody returns a request's body, decompressed. MaxBody limits it both before and after that.
func (s *Server) readBody(w http.ResponseWriter, r *http.Request) (body []byte, err error) {
	encoding := strings.ToLower(strings.Join(r.Header.Values("Content-Encoding"), ", "))
	decompress, known := decompressors[encoding]
	if !known {
		w.Header().Set("Accept-Encoding", "gzip, deflate")
		return nil, refuse(http.StatusUnsupportedMediaType, "bad_encoding", fmt.Sprintf("the Content-Encoding is %q; use gzip, deflate or none", encoding))
	}
	if r.ContentLength <= s.MaxBody {
		body, err = s.readAll(w, r.Body)
	}
	if err == nil && decompress != nil {
		var plain io.ReadCloser
		if plain, err = decompress(bytes.NewReader(body)); err == nil {
			body, err = s.readAll(w, plain)
		}
		if err != nil {
			err = fmt.Errorf("the body cannot be read as %s: %w", encoding, err)
		}
	}
	switch _, tooLarge := errors.AsType[*http.MaxBytesError](err); {
	case tooLarge || r.ContentLength > s.MaxBody:
		return nil, refuse(http.StatusRequestEntityTooLarge, "body_too_large", fmt.Sprintf("the body is over the limit of %d bytes", s.MaxBody))
	case errors.Is(err, os.ErrDeadlineExceeded):
		return nil, refuse(http.StatusRequestTimeout, "body_too_slow", fmt.Sprintf("the body did not arrive within %s", s.Timeout))
	case errors.Is(err, errBodyBudget):
		return nil, busy(w, errBodyBudget.Error())
	case err != nil:
		return nil, badRequest(err)
	}
	// The deadline for reading would cancel the work too.
	_ = http.NewResponseController(w).SetReadDeadline(time.Time{})
	return body, nil
}

// HTTP's "deflate" is the zlib format.
var decompressors = map[string]func(io.Reader) (io.ReadCloser, error){
	"": nil, "identity": nil, "gzip": gunzip, "x-gzip": gunzip, "deflate": zlib.NewReader,
}

func gunzip(r io.Reader) (io.ReadCloser, error) { return gzip.NewReader(r) }

// readAll takes from the budget as the bytes arrive, and not by the length that a client announces.
func (s *Server) readAll(w http.ResponseWriter, r io.ReadCloser) ([]byte, error) {
	var (
		body  bytes.Buffer
		taken int64
	)
	defer func() { s.arriving.Release(taken) }()
	for r = http.MaxBytesReader(w, r, s.MaxBody); ; taken += bodyChunk {
		if _, err := io.CopyN(&body, r, bodyChunk); err == io.EOF {
			return body.Bytes(), nil
		} else if err != nil {
			return nil, err
		} else if !s.arriving.TryAcquire(bodyChunk) {
			return nil, errBodyBudget
		}
	}
}
