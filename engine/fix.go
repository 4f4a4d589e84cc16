package engine

import (
	"cmp"
	"iter"

	"github.com/tanto-repair/tanto/data"
	"github.com/tanto-repair/tanto/slicer"
)

// Search says how to look for patches. Zero fields take their defaults.
type Search struct {
	// Top is the most patches to return: 5 by default.
	Top int
	// Beam is the number of unfinished edits kept after each choice: 20, or Top if that is more.
	Beam int
	// Anywhere lets a katana edit fall anywhere in the line's context, as in the
	// paper. By default it must be on the line.
	Anywhere bool
	// Baseline leaves out a tanto model's network, and guesses by spelling and by its table
	// of common replacements. Such patches have no score.
	Baseline bool
}

func (s Search) withDefaults() Search {
	s.Top = cmp.Or(max(s.Top, 0), 5)
	s.Beam = cmp.Or(max(s.Beam, 0), max(20, s.Top))
	return s
}

// Patch is a proposed fix, and the model's probability of its edit.
type Patch struct {
	data.Patch
	Score float64 `json:"score"`
}

// Fix returns the best patches for a line, counted from 1, best first. Each one
// parses, changes the code, and differs from the others.
func (m *Model) Fix(language slicer.Language, text []byte, line int, search Search) ([]Patch, error) {
	search = search.withDefaults()
	source, err := data.ParseSource(language, text)
	if err != nil {
		return nil, err
	}
	ask, err := m.predictor.read(source, line)
	if err != nil {
		return nil, err
	}
	predictions, err := ask(search)
	if err != nil {
		return nil, err
	}
	return bestPatches(source, predictions, search.Top), nil
}

func bestPatches(source *data.Source, predictions iter.Seq[prediction], most int) []Patch {
	patches := []Patch{}
	for p := range propose(source, predictions) {
		if p.standsFor != nil {
			continue
		}
		if patches = append(patches, Patch{p.patch, p.probability}); len(patches) == most {
			break
		}
	}
	return patches
}

// proposal is a prediction with its patch and the patched source's identity. One
// with an unknown value has neither.
type proposal struct {
	prediction
	patch  data.Patch
	result data.Digest
}

// Each try may parse the whole file, so a line that admits few patches must not try them all.
const triesPerPatch = 100

// propose drops the predictions that give no new, valid source.
func propose(source *data.Source, predictions iter.Seq[prediction]) iter.Seq[proposal] {
	return func(yield func(proposal) bool) {
		seen, failures := map[data.Digest]bool{source.Fingerprint(): true}, 0
		for next := range predictions {
			p := proposal{prediction: next}
			if p.standsFor == nil {
				patch, patched, err := source.Apply(p.Edit)
				if err == nil {
					p.patch, p.result = patch, patched.Fingerprint()
				}
				if err != nil || seen[p.result] || source.Admits(patched) != nil {
					if failures++; failures == triesPerPatch {
						return
					}
					continue
				}
				seen[p.result], failures = true, 0
			}
			if !yield(p) {
				return
			}
		}
	}
}
