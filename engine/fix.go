package engine

import (
	"cmp"
	"fmt"
	"iter"

	"github.com/tanto-repair/tanto/data"
	"github.com/tanto-repair/tanto/engine/internal/katana"
	"github.com/tanto-repair/tanto/engine/internal/program"
	"github.com/tanto-repair/tanto/engine/internal/train"
	"github.com/tanto-repair/tanto/kernels"
	"github.com/tanto-repair/tanto/slicer"
)

// Model is a trained model on a device. One goroutine may use it at a time.
type Model struct {
	network  *katana.Model
	context  data.Context
	weights  *program.Buffer
	searcher *katana.Searcher
}

// Load reads a run's folder or a safetensors file.
func Load(device *kernels.Device, path string) (*Model, error) {
	saved, err := train.ReadModel(path)
	if err != nil {
		return nil, err
	}
	weights, err := program.NewBuffer(device, saved.Weights)
	if err != nil {
		return nil, err
	}
	return &Model{saved.Model, saved.Context, weights, saved.Model.NewSearcher(device, weights)}, nil
}

// Close frees the model's memory on the device.
func (m *Model) Close() {
	m.searcher.Close()
	m.weights.Close()
}

// Search says how to look for patches. Zero fields take their defaults.
type Search struct {
	// Top is the most patches to return: 5 by default.
	Top int
	// Beam is the number of unfinished edits kept after each choice: 20, or Top if that is more.
	Beam int
	// Anywhere lets an edit fall anywhere in the line's context, as in the
	// paper. By default it must be on the line.
	Anywhere bool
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
func (m *Model) Fix(language slicer.Language, source []byte, line int, search Search) ([]Patch, error) {
	search = search.withDefaults()
	site, err := m.site(language, source, line)
	if err != nil {
		return nil, err
	}
	proposals, err := m.propose(language, site, source, search)
	if err != nil {
		return nil, err
	}
	patches := []Patch{}
	for p := range proposals {
		if p.Unknown {
			continue
		}
		if patches = append(patches, Patch{p.patch, p.Probability}); len(patches) == search.Top {
			break
		}
	}
	return patches, nil
}

// maxNodes holds a search to about a gigabyte.
const maxNodes = 200_000

func (m *Model) site(language slicer.Language, source []byte, line int) (*data.Site, error) {
	site, err := data.NewSite(language, source, line, m.context)
	if err == nil && len(site.Graph.Types) > maxNodes {
		return nil, fmt.Errorf("the context of line %d has %d nodes, and the limit is %d", line, len(site.Graph.Types), maxNodes)
	}
	return site, err
}

// proposal is a prediction with its patch and the patched source's identity. One
// with an unknown value has neither.
type proposal struct {
	katana.Prediction
	patch  data.Patch
	result data.Digest
}

// Each try may parse the whole file, so a line that admits few patches must not try them all.
const triesPerPatch = 100

// propose drops the predictions that give no new, valid source.
func (m *Model) propose(language slicer.Language, site *data.Site, source []byte, search Search) (iter.Seq[proposal], error) {
	predictions, err := m.searcher.Search(site.Graph, search.Beam, func(edit data.Edit) bool {
		return site.Allows(edit.Node, edit.Op) && (search.Anywhere || site.OnLine(edit))
	})
	if err != nil {
		return nil, err
	}
	original, err := data.Fingerprint(language, source)
	if err != nil {
		return nil, err
	}
	return func(yield func(proposal) bool) {
		seen, failures := map[data.Digest]bool{original: true}, 0
		for prediction := range predictions {
			p := proposal{Prediction: prediction}
			if !p.Unknown {
				var err error
				if p.patch, err = site.Patch(p.Edit); err == nil {
					p.result, err = data.Fingerprint(language, p.patch.Apply(source))
				}
				if err != nil || seen[p.result] {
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
	}, nil
}
