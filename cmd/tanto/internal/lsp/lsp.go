// Package lsp offers a model's patches to editors, as quick fixes.
package lsp

import (
	"context"
	"encoding/json"
	"errors"
	"io"

	"github.com/sourcegraph/jsonrpc2"
	protocol "github.com/tliron/glsp/protocol_3_16"

	"github.com/tanto-repair/tanto/cmd/tanto/internal/request"
	"github.com/tanto-repair/tanto/engine"
)

// The error codes that LSP adds to those of JSON-RPC.
const codeServerNotInitialized, codeRequestCancelled = -32002, -32800

type server struct {
	model                 *engine.Model
	search                engine.Search
	version               string
	client                *connection
	queue                 queue
	documents             map[protocol.DocumentUri]document
	initialized, shutDown bool
}

// Serve answers one client until it leaves. It reads no file: the client sends every text.
func Serve(ctx context.Context, in io.Reader, out io.Writer, model *engine.Model, search engine.Search, version string) error {
	s := &server{model: model, search: search, version: version, client: newConnection(in, out), documents: map[protocol.DocumentUri]document{}}
	s.queue.client = s.client
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer s.queue.wait()
	for {
		m, err := s.client.read()
		switch {
		case errors.Is(err, request.ErrTooLarge):
			return err
		case err != nil || m.Method == protocol.MethodExit:
			if s.shutDown {
				return nil
			} else if err == nil {
				cancel()
			}
			return errors.New("the client left without a shutdown request")
		case m.ID != nil:
			if failure := s.request(ctx, m); failure != nil {
				s.client.reply(m.ID, nil, failure)
			}
		case m.Method == protocol.MethodCancelRequest:
			var asked struct{ ID json.RawMessage } // protocol.CancelParams loses the ID
			if json.Unmarshal(m.Params, &asked) == nil {
				s.queue.cancel(asked.ID)
			}
		case s.initialized && !s.shutDown:
			s.notification(m)
		}
	}
}

// request answers a request, queues it, or returns why it is refused.
func (s *server) request(ctx context.Context, m message) *jsonrpc2.Error {
	switch {
	case s.shutDown:
		return refusal(jsonrpc2.CodeInvalidRequest, "the server has shut down")
	case m.Method == protocol.MethodInitialize && s.initialized:
		return refusal(jsonrpc2.CodeInvalidRequest, "the server is initialized already")
	case m.Method == protocol.MethodInitialize:
		s.initialized = true
		s.client.reply(m.ID, s.capabilities(), nil)
	case !s.initialized:
		return refusal(codeServerNotInitialized, "the first request must be initialize")
	case m.Method == protocol.MethodShutdown:
		s.shutDown = true
		s.queue.add(ctx, m.ID, func(context.Context) (any, error) { return nil, nil }) // answered after the requests before it
	case m.Method == protocol.MethodTextDocumentCodeAction:
		var asked protocol.CodeActionParams
		if err := json.Unmarshal(m.Params, &asked); err != nil {
			return refusal(jsonrpc2.CodeInvalidParams, err.Error())
		} else if asked.TextDocument.URI == "" {
			return refusal(jsonrpc2.CodeInvalidParams, "textDocument.uri is missing")
		}
		d := s.documents[asked.TextDocument.URI]
		s.queue.add(ctx, m.ID, func(ctx context.Context) (any, error) { return s.quickFixes(ctx, d, asked) })
	default:
		return refusal(jsonrpc2.CodeMethodNotFound, "tanto does not answer "+m.Method)
	}
	return nil
}

func (s *server) capabilities() protocol.InitializeResult {
	return protocol.InitializeResult{
		ServerInfo: &protocol.InitializeResultServerInfo{Name: "tanto", Version: &s.version},
		Capabilities: protocol.ServerCapabilities{
			TextDocumentSync:   protocol.TextDocumentSyncOptions{OpenClose: new(true), Change: new(protocol.TextDocumentSyncKindFull)},
			CodeActionProvider: protocol.CodeActionOptions{CodeActionKinds: []protocol.CodeActionKind{protocol.CodeActionKindQuickFix}},
		},
	}
}

// notification drops one that is malformed or unknown, since it cannot be answered.
func (s *server) notification(m message) {
	switch m.Method {
	case protocol.MethodTextDocumentDidOpen:
		var opened protocol.DidOpenTextDocumentParams
		if json.Unmarshal(m.Params, &opened) == nil {
			d := opened.TextDocument
			s.documents[d.URI] = document{languageOf(d.LanguageID, d.URI), d.Text}
		}
	case protocol.MethodTextDocumentDidChange:
		var changed protocol.DidChangeTextDocumentParams
		if json.Unmarshal(m.Params, &changed) == nil {
			uri := changed.TextDocument.URI
			for _, change := range changed.ContentChanges {
				// The server asks for whole texts. After a change of a range its copy is stale, so it is emptied.
				whole, _ := change.(protocol.TextDocumentContentChangeEventWhole)
				s.documents[uri] = document{s.documents[uri].language, whole.Text}
			}
		}
	case protocol.MethodTextDocumentDidClose:
		var closed protocol.DidCloseTextDocumentParams
		if json.Unmarshal(m.Params, &closed) == nil {
			delete(s.documents, closed.TextDocument.URI)
		}
	}
}
