package server

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"

	"github.com/tanto-repair/tanto/cmd/tanto/internal/request"
	"github.com/tanto-repair/tanto/engine"
	"github.com/tanto-repair/tanto/slicer"
)

// wholeSource is a request about all of a source, and not one line of it.
type wholeSource struct {
	Source    *string  `json:"source"`
	Language  string   `json:"language"`
	Threshold *float64 `json:"threshold"`
}

func readWholeSource(body []byte) (asked wholeSource, language slicer.Language, err error) {
	switch err := request.Decode(body, &asked); {
	case err != nil:
		return asked, 0, err
	case asked.Source == nil:
		return asked, 0, errors.New(`"source" is needed`)
	case asked.Threshold != nil && (*asked.Threshold < 0 || *asked.Threshold > 1):
		return asked, 0, fmt.Errorf(`"threshold" is %g; it must be 0 to 1`, *asked.Threshold)
	}
	language, err = slicer.ParseLanguage(cmp.Or(asked.Language, slicer.JavaScript.String()))
	return asked, language, err
}

// scan answers as `tanto fix --json` does without a line.
func (s *Server) scan(body []byte) (work, error) {
	asked, language, err := readWholeSource(body)
	return func(_ context.Context, model *engine.Model) (any, error) {
		if err := model.CanScan(); err != nil {
			return nil, refuse(http.StatusUnprocessableEntity, "cannot_scan", err.Error())
		}
		findings, err := model.Scan(language, []byte(*asked.Source), *cmp.Or(asked.Threshold, &s.Threshold))
		if err != nil {
			return nil, refuse(http.StatusUnprocessableEntity, "bad_source", err.Error())
		}
		return request.Answer{Patches: findings}, nil
	}, err
}
