package server

import (
	"errors"
	"io"
	"net/http/httptest"
	"strings"
	"testing"

	"golang.org/x/sync/semaphore"
)

func TestStalledLargeBodiesHoldUpOnlyLargeOnes(t *testing.T) {
	s := &Server{Options: Options{MaxBody: 1 << 20}, arriving: semaphore.NewWeighted(2 * bodyChunk)}
	read := func(size int) error {
		_, err := s.readAll(httptest.NewRecorder(), io.NopCloser(strings.NewReader(strings.Repeat(" ", size))))
		return err
	}
	stalled, client := io.Pipe()
	ended := make(chan error)
	go func() {
		_, err := s.readAll(httptest.NewRecorder(), stalled)
		ended <- err
	}()
	if _, err := client.Write(make([]byte, 2*bodyChunk+1)); err != nil {
		t.Fatal(err)
	}
	if small, large := read(bodyChunk-1), read(bodyChunk+1); small != nil || !errors.Is(large, errBodyBudget) {
		t.Errorf("a small body gets %v, and a large one %v", small, large)
	}
	client.Close()
	if err := errors.Join(<-ended, read(2*bodyChunk+1)); err != nil {
		t.Errorf("the budget does not come back: %v", err)
	}
}
