package server

import (
	"cmp"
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

// costOf grows with the number of patches, since each is checked by parsing the patched source.
func (s *Server) costOf(fix request.Fix) int {
	const usualTop = 5
	top := max(*cmp.Or(fix.Top, &s.Search.Top), usualTop)
	return (len(*fix.Source) + searchCost) * top / usualTop
}

func (s *Server) fix(_ http.Header, body []byte) (job, error) {
	fix, _, err := readFix(body)
	if err != nil {
		return job{}, err
	}
	return job{s.costOf(fix), func(ctx context.Context, model *engine.Model) (any, error) {
		return fix.Answer(ctx, model, s.Search)
	}}, nil
}

// slice answers as `tanto slice --json`.
func (s *Server) slice(_ http.Header, body []byte) (job, error) {
	fix, language, err := readFix(body)
	if err != nil {
		return job{}, err
	}
	return job{len(*fix.Source), func(ctx context.Context, _ *engine.Model) (any, error) {
		var slice *slicer.Slice
		tree, err := language.Parse([]byte(*fix.Source))
		if ctx.Err() != nil {
			return nil, ctx.Err()
		} else if err == nil {
			slice, err = tree.Slice(*fix.Line)
		}
		if err != nil {
			return nil, refuse(http.StatusUnprocessableEntity, "bad_source", err.Error())
		}
		source, lines := slice.Print()
		return map[string]any{"lines": lines, "source": source}, nil
	}}, nil
}
