package server

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"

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
func (s *Server) scan(_ http.Header, body []byte) (job, error) {
	asked, language, err := readWholeSource(body)
	if err != nil {
		return job{}, err
	}
	threshold, lineCost := *cmp.Or(asked.Threshold, &s.Threshold), scannedLineCost
	if threshold < s.Threshold { // any line may then be searched, and have its patch checked
		lineCost += len(*asked.Source)
	}
	cost := len(*asked.Source) + lineCost*(1+strings.Count(*asked.Source, "\n"))
	return job{cost, func(ctx context.Context, model *engine.Model) (any, error) {
		if err := model.CanScan(); err != nil {
			return nil, refuse(http.StatusUnprocessableEntity, "cannot_scan", err.Error())
		}
		findings, err := model.ScanContext(ctx, language, []byte(*asked.Source), threshold)
		if err != nil {
			return nil, refuse(http.StatusUnprocessableEntity, "bad_source", err.Error())
		}
		return request.Answer{Patches: findings}, nil
	}}, nil
}
