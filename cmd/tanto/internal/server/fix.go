package server

import (
	"context"
	"net/http"

	"github.com/tanto-repair/tanto/cmd/tanto/internal/request"
	"github.com/tanto-repair/tanto/engine"
	"github.com/tanto-repair/tanto/slicer"
)

func readFix(body []byte) (fix request.Fix, language slicer.Language, err error) {
	if err = request.Decode(body, &fix); err == nil {
		language, err = fix.Check()
	}
	return fix, language, err
}

func (s *Server) fix(body []byte) (work, error) {
	fix, _, err := readFix(body)
	return func(ctx context.Context, model *engine.Model) (any, error) { return fix.Answer(ctx, model, s.Search) }, err
}

// slice answers as `tanto slice --json`.
func (s *Server) slice(body []byte) (work, error) {
	fix, language, err := readFix(body)
	return func(context.Context, *engine.Model) (any, error) {
		var slice *slicer.Slice
		tree, err := language.Parse([]byte(*fix.Source))
		if err == nil {
			slice, err = tree.Slice(*fix.Line)
		}
		if err != nil {
			return nil, refuse(http.StatusUnprocessableEntity, "bad_source", err.Error())
		}
		source, lines := slice.Print()
		return map[string]any{"lines": lines, "source": source}, nil
	}, err
}
