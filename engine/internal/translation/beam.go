package translation

import (
	"cmp"
	"math"
	"slices"

	"github.com/tanto-repair/tanto/engine/internal/model"
)

// Beam says how to search.
type Beam struct {
	// Width is the number of unfinished lines kept, of those that could still be among the Wanted best.
	Width, Wanted int
	// PerSpan, if positive, bounds the unfinished lines, and the results, that share a pair of pointers.
	PerSpan int
}

// Rewrite is a new text for the line.
type Rewrite struct {
	Text        string
	Probability float64
	span        span
}

type hypothesis struct {
	span    span
	written []int32
	parent  int
	logP    float64
}

func likelierFirst(a, b hypothesis) int { return cmp.Compare(b.logP, a.logP) }

// Search returns texts that differ from the line, likeliest first. Routes to one text add up.
func (s *Searcher) Search(v *View, beam Beam) ([]Rewrite, error) {
	if beam.Width > s.width {
		if err := s.compile(beam.Width); err != nil {
			return nil, err
		}
	}
	placed, err := s.look(v)
	if err != nil {
		return nil, err
	}
	var found []Rewrite
	m, open, floor := s.model, bestSpans(placed, beam.Width), math.Inf(-1)
	for unchanged := m.Pieces.Text(v.line()); len(open) > 0; {
		if err := s.advance(v, open); err != nil {
			return nil, err
		}
		for i, h := range open {
			text, probability := m.result(v.line(), h.span, h.written), math.Exp(s.logP(open, i, endPiece))
			if at := slices.IndexFunc(found, func(r Rewrite) bool { return r.Text == text }); at >= 0 {
				found[at].Probability += probability
			} else if text != unchanged {
				found = append(found, Rewrite{text, probability, h.span})
			}
		}
		slices.SortStableFunc(found, func(a, b Rewrite) int { return cmp.Compare(b.Probability, a.Probability) })
		if found = spread(found, beam.Wanted, beam.PerSpan, func(r Rewrite) span { return r.span }); len(found) == beam.Wanted {
			floor = math.Log(found[beam.Wanted-1].Probability)
		}
		if len(open[0].written) == m.Config.MaxLine {
			break
		}
		open = spread(s.continuations(open, beam.Width, floor), beam.Width, beam.PerSpan, func(h hypothesis) span { return h.span })
	}
	return found, nil
}

// bestSpans starts from the likeliest pairs of pointers, or without any, from one empty line.
func bestSpans(placed [][]float32, width int) (spans []hypothesis) {
	if placed == nil {
		return []hypothesis{{}}
	}
	starts, ends := placed[startPointer], placed[endPointer]
	logSum := model.LogSumExp(starts) + model.LogSumExp(ends)
	for start := range starts {
		for end := start; end < len(ends); end++ {
			spans = append(spans, hypothesis{span: span{start, end}, logP: float64(starts[start]) + float64(ends[end]) - logSum})
		}
	}
	slices.SortStableFunc(spans, likelierFirst)
	return spans[:min(len(spans), width)]
}

func (s *Searcher) logP(open []hypothesis, i int, piece int32) float64 {
	return open[i].logP + float64(s.scored[i*s.model.Pieces.Len()+int(piece)]-s.scoredSums[i])
}

// continuations lists, likeliest first, each hypothesis's best next pieces that stay above the floor.
func (s *Searcher) continuations(open []hypothesis, width int, floor float64) (all []hypothesis) {
	classes := s.model.Pieces.Len()
	for i, h := range open {
		scores, best := s.scored[i*classes:][:classes], []int32{}
		least := float32(floor-h.logP) + s.scoredSums[i]
		for piece, score := range scores {
			if score <= least || piece == endPiece || piece == startPiece {
				continue
			}
			at, _ := slices.BinarySearchFunc(best, score, func(p int32, score float32) int { return cmp.Compare(score, scores[p]) })
			if best = slices.Insert(best, at, int32(piece)); len(best) >= width {
				best, least = best[:width], scores[best[width-1]]
			}
		}
		for _, piece := range best {
			all = append(all, hypothesis{h.span, append(slices.Clip(h.written), piece), i, s.logP(open, i, piece)})
		}
	}
	slices.SortStableFunc(all, likelierFirst)
	return all
}

// spread keeps the first items, and if perSpan is positive, only so many for each span.
func spread[T any](items []T, most, perSpan int, spanOf func(T) span) []T {
	if counts := map[span]int{}; perSpan > 0 {
		items = slices.DeleteFunc(items, func(item T) bool {
			counts[spanOf(item)]++
			return counts[spanOf(item)] > perSpan
		})
	}
	return items[:min(len(items), most)]
}
