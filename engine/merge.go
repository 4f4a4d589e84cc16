package engine

import (
	"cmp"
	"iter"
	"slices"

	"github.com/tanto-repair/tanto/data"
	"github.com/tanto-repair/tanto/engine/internal/search"
)

// Merge returns an ensemble, which offers the patches of all the models. Patches that give the same code are one,
// and its score is the mean of the models' scores, with 0 for a model that does not offer it. An ensemble cannot scan.
// The models stay the caller's to close, and must be open while it is in use.
func Merge(first *Model, others ...*Model) *Model {
	decoders := ensemble{first.decoder}
	for _, m := range others {
		decoders = append(decoders, m.decoder)
	}
	return &Model{name: "merged", runtime: search.OnDevice(nil, nil), decoder: decoders}
}

type ensemble []search.Decoder

// Supports has the settings that any member knows. A baseline has no scores to merge.
func (e ensemble) Supports() (all searchOptions) {
	for _, member := range e {
		own := member.Supports()
		all.Anywhere, all.PerSpan = all.Anywhere || own.Anywhere, max(all.PerSpan, own.PerSpan)
	}
	return all
}

// Start fails only if no member can use the line.
func (e ensemble) Start(source *data.Source, line int) (query, error) {
	var (
		queries []query
		refusal error
	)
	for _, member := range e {
		if ask, err := member.Start(source, line); err == nil {
			queries = append(queries, ask)
		} else {
			refusal = cmp.Or(refusal, err)
		}
	}
	if len(queries) == 0 {
		return nil, refusal
	}
	return func(options searchOptions) (iter.Seq[prediction], error) {
		var merged []prediction
		places := map[data.Digest]int{}
		for _, ask := range queries {
			found, err := ask(options)
			if err != nil {
				return nil, err
			}
			// A patch just outside one model's best may be among the best of all, so each gives twice as many.
			for result, p := range distinct(source, found, 2*max(options.Top, leastCompared)) {
				p.Probability /= float64(len(e))
				if i, known := places[result]; known {
					merged[i].Probability += p.Probability
				} else {
					places[result], merged = len(merged), append(merged, p)
				}
			}
		}
		slices.SortStableFunc(merged, func(a, b prediction) int { return cmp.Compare(b.Probability, a.Probability) })
		return slices.Values(merged), nil
	}, nil
}

// distinct yields the first prediction for each of so many versions of the source, with that version's fingerprint.
func distinct(source *data.Source, predictions iter.Seq[prediction], most int) iter.Seq2[data.Digest, prediction] {
	return func(yield func(data.Digest, prediction) bool) {
		seen, failures := map[data.Digest]bool{}, 0
		for found := range predictions {
			p := proposal{prediction: found}
			p.apply(source)
			if p.patched == nil || seen[p.result] {
				failures++
			} else {
				seen[p.result] = true
				if !yield(p.result, found) {
					return
				}
			}
			if len(seen) == most || failures == triesPerPatch {
				return
			}
		}
	}
}
