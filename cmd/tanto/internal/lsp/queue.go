package lsp

import (
	"context"
	"encoding/json"
	"fmt"
	"sync"

	"github.com/sourcegraph/jsonrpc2"
)

// queue answers slow requests one at a time and in order, while the server goes on reading.
type queue struct {
	client  *connection
	cancels sync.Map      // from a request's ID to its context.CancelFunc
	last    chan struct{} // closed once the latest request's work has ended
	replies sync.WaitGroup
}

// add returns at once. A cancelled request is answered without waiting for its work to stop.
func (q *queue) add(ctx context.Context, id json.RawMessage, work func(context.Context) (any, error)) {
	ctx, cancel := context.WithCancel(ctx)
	q.cancels.Store(string(id), cancel)
	q.replies.Add(1)
	stop := context.AfterFunc(ctx, func() {
		defer q.replies.Done()
		q.client.reply(id, nil, refusal(codeRequestCancelled, "the request was cancelled"))
	})
	previous, done := q.last, make(chan struct{})
	q.last = done
	go func() {
		defer close(done)
		defer cancel()
		if previous != nil {
			<-previous
		}
		result, failure := attempt(ctx, work)
		q.cancels.Delete(string(id))
		if stop() {
			defer q.replies.Done()
			q.client.reply(id, result, failure)
		}
	}()
}

func attempt(ctx context.Context, work func(context.Context) (any, error)) (result any, failure *jsonrpc2.Error) {
	defer func() {
		if cause := recover(); cause != nil {
			failure = refusal(jsonrpc2.CodeInternalError, fmt.Sprint(cause))
		}
	}()
	err := ctx.Err()
	if err == nil {
		result, err = work(ctx)
	}
	if ctx.Err() != nil {
		return nil, refusal(codeRequestCancelled, "the request was cancelled")
	} else if err != nil {
		return nil, refusal(jsonrpc2.CodeInternalError, err.Error())
	}
	return result, nil
}

// cancel ignores a request that is unknown or already answered.
func (q *queue) cancel(id json.RawMessage) {
	if cancel, open := q.cancels.Load(string(id)); open {
		cancel.(context.CancelFunc)()
	}
}

// wait returns once every request is answered, and no work is under way.
func (q *queue) wait() {
	if q.last != nil {
		<-q.last
	}
	q.replies.Wait()
}
