package engine

import (
	"iter"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/tanto-repair/tanto/data"
	"github.com/tanto-repair/tanto/slicer"
)

// proposal is a prediction with its patch, and the patched source. One with an unknown value has neither.
type proposal struct {
	prediction
	patched *data.Source // nil if the prediction does not apply
	result  data.Digest
	slicer.Verdict
}

func (p *proposal) apply(source *data.Source) {
	var err error
	switch {
	case p.MatchesUnknown != nil:
		return
	case p.Op == data.None:
		p.patched, err = source.Reparse(p.Patch.Apply(source.Tree.Source))
	default:
		p.Patch, p.patched, err = source.Apply(p.Edit)
	}
	var canEncode bool
	p.Patch, canEncode = encodable(p.Patch, source.Tree.Source)
	if err != nil || !canEncode {
		p.patched = nil
	} else {
		p.result = p.patched.Fingerprint()
	}
}

// prepare applies a prediction, and reviews its patch.
func (r ranking) prepare(p *proposal) {
	p.apply(r.source)
	if p.patched == nil || r.search.Raw {
		return
	}
	if renamed := r.renameUses(p.Patch, p.patched.Tree); renamed != p.Patch {
		p.prediction = prediction{Patch: renamed, Probability: p.Probability}
		p.apply(r.source)
	}
	if p.patched != nil {
		p.Verdict = r.source.Review(p.patched)
	}
}

// minAssumedProbability is the least probability of a patch that uses a name which only another file could define.
// On FixJS's validation pairs, that keeps such patches under 2% of those offered.
const minAssumedProbability = 0.07

func (p *proposal) isRefused() bool {
	return p.Harm != nil || p.AssumesName && p.Probability < minAssumedProbability
}

// Each patched version has a whole tree of its own, with scopes and defects: about 200 bytes a node.
// These bound the versions that are held at once, and the nodes in them.
const maxHeldVersions, maxHeldNodes = 8, 400_000

// applied yields the predictions in order, each with its patched source. The first r.ahead are sure to be needed, so they
// are patched and parsed on all cores, as many at a time as memory allows. The rest wait until they are asked for.
func (r ranking) applied(predictions iter.Seq[prediction]) iter.Seq[proposal] {
	return func(yield func(proposal) bool) {
		var (
			ahead  = r.ahead
			atOnce = min(maxHeldVersions, maxHeldNodes/len(r.source.Tree.Nodes))
			group  errgroup.Group
			held   []*proposal
		)
		group.SetLimit(runtime.GOMAXPROCS(0))
		release := func() (more bool) {
			_ = group.Wait()
			more = !slices.ContainsFunc(held, func(p *proposal) bool { return !yield(*p) })
			held, ahead = nil, ahead-len(held)
			return more
		}
		for found := range predictions {
			p := &proposal{prediction: found}
			held = append(held, p)
			if min(ahead, atOnce) <= 1 {
				r.prepare(p)
			} else {
				group.Go(func() error {
					r.prepare(p)
					if p.patched != nil && !p.isRefused() {
						_ = r.source.CheckPatched(p.patched) // the patched source remembers its verdict
					}
					return nil
				})
			}
			if len(held) >= min(ahead, atOnce) && !release() {
				return
			}
		}
		release()
	}
}

// Each try may parse the whole file, so a line that admits few patches must not try them all.
// A review costs far less than a parse, so more tries may end there.
const triesPerPatch, refusalsPerPatch = 100, 400

// propose drops the predictions that give no new, valid source, or that do harm.
func (r ranking) propose(predictions iter.Seq[prediction]) iter.Seq[proposal] {
	return func(yield func(proposal) bool) {
		seen, failures, refusals := map[data.Digest]bool{r.source.Fingerprint(): true}, 0, 0
		for p := range r.applied(predictions) {
			if p.MatchesUnknown == nil {
				isNew := p.patched != nil && !seen[p.result]
				if isNew && r.checked != nil {
					r.checked(r.source.CheckPatched(p.patched) == nil)
				}
				if p.isRefused() {
					refusals++
					if refusals == refusalsPerPatch {
						return
					}
					continue
				}
				if !isNew || r.source.CheckPatched(p.patched) != nil {
					failures++
					if failures == triesPerPatch {
						return
					}
					continue
				}
				seen[p.result], failures, refusals = true, 0, 0
				if r.syntaxError != nil && len(p.patched.Tree.Nodes) >= len(r.source.Tree.Nodes) && p.patched.Tree.Check() == nil {
					p.Verdict = slicer.Verdict{Repairs: true}
				}
			}
			if !yield(p) {
				return
			}
		}
	}
}
