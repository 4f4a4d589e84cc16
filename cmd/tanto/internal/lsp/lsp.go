// Package lsp offers a model's patches to editors, as quick fixes.
package lsp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/sourcegraph/jsonrpc2"

	"github.com/tanto-repair/tanto/cmd/tanto/internal/position"
	"github.com/tanto-repair/tanto/engine"
	"github.com/tanto-repair/tanto/slicer"
)

type object = map[string]any

type document struct {
	language slicer.Language
	text     string
}

type server struct {
	model     *engine.Model
	search    engine.Search
	version   string
	documents map[string]document
	shutDown  bool
}

// Serve answers one client until it leaves. It reads no file: the client sends every text.
func Serve(ctx context.Context, in io.Reader, out io.Writer, model *engine.Model, search engine.Search, version string) error {
	s := &server{model: model, search: search, version: version, documents: map[string]document{}}
	codec := newLimitedCodec(in)
	stream := jsonrpc2.NewBufferedStream(struct {
		io.ReadCloser
		io.Writer
	}{io.NopCloser(&codec.input), out}, codec)
	<-jsonrpc2.NewConn(ctx, stream, jsonrpc2.HandlerWithError(s.handle).SuppressErrClosed()).DisconnectNotify()
	if err := codec.refusal.Load(); err != nil {
		return *err
	} else if !s.shutDown {
		return errors.New("the client left without a shutdown request")
	}
	return nil
}

// parameters has the fields of every method that is handled.
type parameters struct {
	TextDocument   struct{ URI, LanguageID, Text string }
	ContentChanges []struct{ Text string }
	Range          struct{ Start position.Position }
	Context        struct{ Only []string }
}

const (
	wholeTexts = 1 // TextDocumentSyncKind.Full
	quickFix   = "quickfix"
)

func (s *server) handle(ctx context.Context, conn *jsonrpc2.Conn, request *jsonrpc2.Request) (any, error) {
	var p parameters
	if request.Params != nil && strings.HasPrefix(request.Method, "textDocument/") {
		if err := json.Unmarshal(*request.Params, &p); err != nil {
			return nil, &jsonrpc2.Error{Code: jsonrpc2.CodeInvalidParams, Message: err.Error()}
		}
	}
	switch uri := p.TextDocument.URI; request.Method {
	case "initialize":
		return object{
			"serverInfo": object{"name": "tanto", "version": s.version},
			"capabilities": object{
				"positionEncoding":   "utf-16",
				"textDocumentSync":   object{"openClose": true, "change": wholeTexts},
				"codeActionProvider": object{"codeActionKinds": []string{quickFix}},
			},
		}, nil
	case "textDocument/didOpen":
		s.documents[uri] = document{languageOf(p.TextDocument.LanguageID, uri), p.TextDocument.Text}
	case "textDocument/didChange":
		for _, change := range p.ContentChanges {
			s.documents[uri] = document{s.documents[uri].language, change.Text}
		}
	case "textDocument/didClose":
		delete(s.documents, uri)
	case "textDocument/codeAction":
		if len(p.Context.Only) > 0 && !slices.Contains(p.Context.Only, quickFix) {
			return []object{}, nil
		}
		return s.quickFixes(ctx, uri, p.Range.Start.Line)
	case "shutdown":
		s.shutDown = true
	case "exit":
		return nil, conn.Close()
	default:
		if !request.Notif {
			return nil, &jsonrpc2.Error{Code: jsonrpc2.CodeMethodNotFound, Message: "tanto does not answer " + request.Method}
		}
	}
	return nil, nil
}

func languageOf(id, uri string) slicer.Language {
	if id == "typescriptreact" {
		return slicer.TSX
	} else if language, known := slicer.LanguageOf(uri); known {
		return language
	}
	language, _ := slicer.ParseLanguage(id) // JavaScript for any other
	return language
}

// quickFixes has none for a line that cannot be fixed, since editors ask wherever the cursor rests.
func (s *server) quickFixes(ctx context.Context, uri string, line int) ([]object, error) {
	actions, d := []object{}, s.documents[uri]
	start, found := position.LineStart(d.text, line)
	if !found {
		return actions, nil
	}
	suggested, err := s.model.Suggest(ctx, d.language, []byte(d.text), 1+strings.Count(d.text[:start], "\n"), s.search)
	if errors.Is(err, engine.ErrInput) {
		return actions, nil
	}
	warning := ""
	if suggested.Warning != "" {
		warning = "; " + suggested.Warning
	}
	for _, patch := range suggested.Patches {
		edit := object{"range": object{"start": position.Of(d.text, patch.Start), "end": position.Of(d.text, patch.End)}, "newText": patch.Text}
		actions = append(actions, object{
			"title": title(d.text[patch.Start:patch.End], patch) + warning, "kind": quickFix,
			"edit": object{"changes": object{uri: []object{edit}}},
		})
	}
	return actions, err
}

func title(old string, patch engine.Patch) string {
	const longest = 40
	show := func(code string) string {
		runes := []rune(strings.Join(strings.Fields(code), " "))
		if len(runes) > longest {
			runes = append(runes[:longest], '…')
		}
		return "“" + string(runes) + "”"
	}
	action := "Change " + show(old) + " to " + show(patch.Text)
	if old == "" {
		action = "Insert " + show(patch.Text)
	} else if patch.Text == "" {
		action = "Remove " + show(old)
	}
	return fmt.Sprintf("%s (Tanto, %.0f%%)", action, 100*patch.Score)
}
