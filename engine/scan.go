package engine

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"math"
	"slices"

	"github.com/tanto-repair/tanto/data"
	scene "github.com/tanto-repair/tanto/data/features"
	"github.com/tanto-repair/tanto/slicer"
)

// Finding is the best patch of a line that looks broken. Its score is the
// model's confidence both that the line is broken and that this repairs it.
type Finding struct {
	Patch
	Line int `json:"line"`
}

// After training, an ordinary line has odds of about three to one of being broken. In working code they are perhaps one in a thousand.
var priorShift = math.Log(1.0/1000) - math.Log(3)

// CanScan returns nil if the model can tell a broken line from a sound one.
func (m *Model) CanScan() error {
	if _, can := m.predictor.(tantoPredictor); !can {
		return errors.New("only the tanto model can look for buggy lines")
	}
	return nil
}

// Scan looks at every line of a source, and returns the findings that score at least the threshold, best first.
func (m *Model) Scan(language slicer.Language, text []byte, threshold float64) ([]Finding, error) {
	if err := m.CanScan(); err != nil {
		return nil, err
	}
	if language == slicer.Java {
		return nil, scene.ErrJava
	}
	t := m.predictor.(tantoPredictor)
	source, err := data.ParseSource(language, text)
	if err != nil {
		return nil, err
	}
	if err := source.Tree.CheckLanguage(); err != nil {
		return nil, err
	}
	file, findings := t.file(source), []Finding{}
	for line := 1; line <= source.Tree.Line(max(len(text)-1, 0)); line++ {
		if !file.CanJudge(line) {
			continue
		}
		view, err := file.Scene(line)
		if err != nil {
			continue // it has nothing to edit
		}
		look, err := t.Look(view)
		if err != nil {
			return nil, err
		}
		logOdds, err := look.Suspicion()
		if err != nil {
			return nil, err
		}
		broken := 1 / (1 + math.Exp(-logOdds-priorShift))
		if broken < threshold {
			continue
		}
		r := ranking{source: source, line: line, search: Search{Top: 1}}
		best, err := r.best(context.Background(), func(search Search) (iter.Seq[prediction], error) { return predict(look, search) })
		if err != nil {
			return nil, err
		}
		if len(best) > 0 && broken*best[0].probability >= threshold {
			findings = append(findings, Finding{Patch{best[0].patch, broken * best[0].probability}, line})
		}
	}
	slices.SortStableFunc(findings, func(a, b Finding) int { return cmp.Compare(b.Score, a.Score) })
	return findings, nil
}
