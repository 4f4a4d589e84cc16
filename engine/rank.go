package engine

import (
	"cmp"
	"context"
	"iter"
	"slices"

	"github.com/tanto-repair/tanto/data"
	"github.com/tanto-repair/tanto/engine/internal/search"
	"github.com/tanto-repair/tanto/slicer"
)

type (
	prediction    = search.Prediction
	query         = search.Query
	searchOptions = search.Options
)

// ranking turns a model's predictions for a line into the patches that are offered. Fix, Scan and Evaluate share it.
type ranking struct {
	source *data.Source
	line   int
	search Search
	// syntaxError is the one near the line, if there is one.
	syntaxError *slicer.SyntaxError
	// judge, unless nil, gives the probability that the line is broken.
	judge func() (float64, error)
	// broken, unless 0, is the probability that the line is broken. It scales the scores that the checks give, as the model's own are.
	broken float64
	// ahead is the number of predictions to apply on all cores.
	ahead int
	// checked, unless nil, hears whether each new version parses. The ranked proposals then keep their patched sources.
	checked func(parses bool)
}

const (
	// At least this many patches are ranked, even if fewer are asked for. Neutral ones move to the
	// end of the ranking, so --top 1 would otherwise not give the first patch of --top 5.
	leastCompared = 5
	// On a line with a defect, this many patches are searched for one that repairs it.
	mostSearched = 50
	// repairShare is the part of the probability that goes to the repairs of a defect, however unlikely the model finds them.
	repairShare = 0.5
	// parserScore is about how often the parser's own repair restores a mark that was removed from real code.
	parserScore = 0.8
)

// best returns the search's Top patches, best first, with any UNKNOWN predictions in their places among them.
func (r ranking) best(ctx context.Context, ask query) ([]proposal, error) {
	proposals, err := r.collect(ctx, ask)
	if err != nil {
		return nil, err
	}
	if !r.search.Raw {
		proposals = r.withParserRepair(reorder(proposals, cmp.Or(r.broken, 1)))
	}
	patches := 0
	for i, p := range proposals {
		if p.MatchesUnknown != nil {
			continue
		}
		patches++
		if patches == r.search.Top {
			return proposals[:i+1], nil
		}
	}
	return proposals, nil
}

// predictions yields those of the search, and then, if the checks have left too few, the further ones of a wider search.
// It ends early with the context or a failure, and then sets the error.
func (r ranking) predictions(ctx context.Context, ask query, failure *error) iter.Seq[prediction] {
	wider := r.search
	wider.Top = 2*max(wider.Top, leastCompared) + mostSearched
	type key struct {
		edit  data.Edit
		patch data.Patch
	}
	return func(yield func(prediction) bool) {
		earlier := map[key]bool{}
		for round, search := range []Search{r.search, wider} {
			if *failure = ctx.Err(); *failure != nil {
				return
			}
			found, err := ask(searchOptions(search))
			*failure = err
			if err != nil {
				return
			}
			for p := range found {
				isNew := round == 0 || !earlier[key{p.Edit, p.Patch}]
				earlier[key{p.Edit, p.Patch}] = true
				*failure = ctx.Err()
				if *failure != nil || isNew && !yield(p) {
					return
				}
			}
			if search.Raw || search.Baseline {
				return
			}
		}
	}
}

// collect takes proposals in the model's order until the best ones must be among them.
func (r ranking) collect(ctx context.Context, ask query) (proposals []proposal, err error) {
	top, patches, changing := r.search.Top, 0, 0
	hasDefect := !r.search.Raw && r.hasDefect()
	seeksRepair := hasDefect
	for p := range r.propose(r.predictions(ctx, ask, &err)) {
		if r.checked == nil {
			p.patched = nil
		}
		proposals = append(proposals, p)
		if p.MatchesUnknown != nil {
			continue
		}
		patches++
		if !p.Neutral {
			changing++
		}
		seeksRepair = seeksRepair && !p.Repairs && patches < mostSearched
		compared := patches >= max(top, leastCompared)
		if !seeksRepair && (compared || changing >= top && !hasDefect && r.syntaxError == nil) {
			break
		}
	}
	return proposals, cmp.Or(err, ctx.Err())
}

func (r ranking) hasDefect() bool {
	return r.source.Tree.HasDefect(r.line) || len(r.source.MissingImports(r.line)) > 0
}

// reorder puts repairs first and neutral patches last, and keeps the scores in descending order.
func reorder(proposals []proposal, broken float64) []proposal {
	repairs := 0.0
	for _, p := range proposals {
		if p.Repairs {
			repairs += p.Probability
		}
	}
	for i := 0; repairs > 0 && i < len(proposals); i++ {
		p := &proposals[i]
		own := p.Probability
		p.Probability *= 1 - repairShare
		if p.Repairs {
			// The defect shows that the line is broken, whatever the model thought. Working code has harmless
			// defects too, so a scan must not give the whole share to a repair that the model finds unlikely.
			p.Probability = (1-repairShare)*own/broken + broken*repairShare*own/repairs
		}
	}
	tier := func(p proposal) int {
		switch {
		case p.Repairs:
			return 0
		case p.Neutral:
			return 2
		}
		return 1
	}
	slices.SortStableFunc(proposals, func(a, b proposal) int {
		return cmp.Or(tier(a)-tier(b), cmp.Compare(b.Probability, a.Probability))
	})
	for i := 1; i < len(proposals); i++ {
		proposals[i].Probability = min(proposals[i].Probability, proposals[i-1].Probability)
	}
	return proposals
}

// withParserRepair puts the parser's repair of a syntax error before the model's patches.
func (r ranking) withParserRepair(proposals []proposal) []proposal {
	if r.syntaxError == nil || r.syntaxError.Repair == nil {
		return proposals
	}
	edit := r.syntaxError.Repair
	repair := proposal{prediction: prediction{Patch: data.Patch{Start: edit.Start, End: edit.Stop, Text: edit.Text}, Probability: cmp.Or(r.broken, 1) * parserScore}}
	repair.apply(r.source)
	if repair.patched == nil {
		return proposals
	}
	proposals = slices.DeleteFunc(proposals, func(p proposal) bool { return p.result == repair.result })
	for i := range proposals {
		proposals[i].Probability *= 1 - parserScore
	}
	return slices.Insert(proposals, 0, repair)
}
