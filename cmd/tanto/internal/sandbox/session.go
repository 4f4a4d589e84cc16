package sandbox

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"time"
)

// Session is a command that stays running, and answers requests. It reads them from its
// file descriptor 3, a line each, and writes a line for each to descriptor 4.
type Session struct {
	box      *Sandbox
	requests *os.File
	replies  *bufio.Reader
	stop     context.CancelFunc
	ended    chan struct{}
}

// ErrSessionEnded means that the command exited, or was stopped at a limit, before it replied.
var ErrSessionEnded = errors.New("the command ended without a reply")

// Start begins a session, which outlives ctx. The sandbox can run nothing else until it is closed.
func (s *Sandbox) Start(ctx context.Context, command Command) (*Session, error) {
	process, err := s.prepare(ctx, command)
	if err != nil {
		return nil, err
	}
	theirRequests, requests, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	replies, theirReplies, err := os.Pipe()
	if err != nil {
		return nil, errors.Join(err, theirRequests.Close(), requests.Close())
	}
	process.extraFiles = []*os.File{theirRequests, theirReplies}
	ctx, stop := context.WithCancel(context.WithoutCancel(ctx))
	session := &Session{box: s, requests: requests, replies: bufio.NewReader(replies), stop: stop, ended: make(chan struct{})}
	go func() {
		defer close(session.ended)
		_, _ = process.run(ctx, command) // however it ends, the next request finds the pipes closed
		for _, pipe := range []io.Closer{theirRequests, theirReplies, requests, replies} {
			pipe.Close()
		}
	}()
	return session, nil
}

// Ask sends a request, which must have no line end in it, and returns the reply with the user's paths.
// If that takes longer than the timeout, or ctx ends, the session is closed.
func (s *Session) Ask(ctx context.Context, request []byte, timeout time.Duration) ([]byte, error) {
	limited, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	defer context.AfterFunc(limited, s.stop)()
	var reply []byte
	_, err := s.requests.Write(append(request, '\n'))
	if err == nil {
		reply, err = s.replies.ReadBytes('\n')
	}
	if err != nil {
		s.Close()
		return nil, cmp.Or(ctx.Err(), ErrSessionEnded)
	}
	return s.box.WithUserPaths(reply), nil
}

// Close returns once the command and all that it started have ended.
func (s *Session) Close() {
	s.stop()
	<-s.ended
}
