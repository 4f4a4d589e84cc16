package engine

import (
	"iter"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/tanto-repair/tanto/data"
)

// proposal is a prediction with its patch, and the patched source. One with an unknown value has neither.
type proposal struct {
	prediction
	patched *data.Source // nil if the prediction does not apply
	result  data.Digest
}

func (p *proposal) apply(source *data.Source) {
	var err error
	switch {
	case p.standsFor != nil:
		return
	case p.Op == data.None:
		p.patched, err = source.Reparse(p.patch.Apply(source.Tree.Source))
	default:
		p.patch, p.patched, err = source.Apply(p.Edit)
	}
	var canEncode bool
	if p.patch, canEncode = encodable(p.patch, source.Tree.Source); err != nil || !canEncode {
		p.patched = nil
	} else {
		p.result = p.patched.Fingerprint()
	}
}

// mostAhead bounds the patched trees that are held at once.
const mostAhead = 8

// applied makes the predictions' edits in order. The first `ahead` are sure to be wanted, so they are made and parsed on all cores.
func applied(source *data.Source, predictions iter.Seq[prediction], ahead int) iter.Seq[proposal] {
	return func(yield func(proposal) bool) {
		var (
			group errgroup.Group
			held  []*proposal
		)
		group.SetLimit(runtime.GOMAXPROCS(0))
		release := func() (more bool) {
			_ = group.Wait()
			more = !slices.ContainsFunc(held, func(p *proposal) bool { return !yield(*p) })
			held, ahead = nil, 0
			return more
		}
		for found := range predictions {
			p := &proposal{prediction: found}
			if held = append(held, p); ahead == 0 {
				p.apply(source)
			} else {
				group.Go(func() error {
					if p.apply(source); p.patched != nil {
						_ = source.Admits(p.patched) // the patched source remembers its verdict
					}
					return nil
				})
			}
			if len(held) >= min(ahead, mostAhead) && !release() {
				return
			}
		}
		release()
	}
}

// Each try may parse the whole file, so a line that admits few patches must not try them all.
const triesPerPatch = 100

// propose drops the predictions that give no new, valid source. Unless checked is nil,
// it hears whether each new one parses.
func propose(source *data.Source, predictions iter.Seq[prediction], ahead int, checked func(parses bool)) iter.Seq[proposal] {
	return func(yield func(proposal) bool) {
		seen, failures := map[data.Digest]bool{source.Fingerprint(): true}, 0
		for p := range applied(source, predictions, ahead) {
			if p.standsFor == nil {
				isNew := p.patched != nil && !seen[p.result]
				parses := isNew && source.Admits(p.patched) == nil
				if isNew && checked != nil {
					checked(parses)
				}
				if !parses {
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
