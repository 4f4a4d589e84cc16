package tanto

import (
	"cmp"
	"math"
	"slices"

	"github.com/tanto-repair/tanto/data"
	scene "github.com/tanto-repair/tanto/data/features"
	"github.com/tanto-repair/tanto/engine/internal/model"
)

// Look is an encoded scene, and a job for the device. One goroutine may use it at a time.
type Look struct {
	searcher *Searcher
	view     *scene.Scene
	rows     []float32
	open     []hypothesis
}

// Look encodes a scene.
func (s *Searcher) Look(view *scene.Scene) (*Look, error) {
	l := &Look{searcher: s, view: view}
	return l, s.encode(l)
}

// Rows counts what the look adds to a batch.
func (l *Look) Rows() int {
	rows := l.view.Rows.Len()
	for _, h := range l.open {
		rows += len(h.inputs) + h.question.Options.Len()
	}
	return rows
}

// Suspicion is the log-odds that the line is broken, among the lines of training.
func (l *Look) Suspicion() (float64, error) {
	open := []hypothesis{start()}
	if err := l.ask(open); err != nil {
		return 0, err
	}
	return float64(open[0].scores[scene.Broken] - open[0].scores[scene.Sound]), nil
}

// Prediction is a complete edit, and its probability given that the line is broken.
type Prediction struct {
	data.Edit
	Probability float64
}

type hypothesis struct {
	draft    scene.Draft
	inputs   [][]scene.ID // the decoder's, up to that of the next choice
	question *scene.Question
	scores   []float32 // of the question's classes
	logSum   float64   // of their softmax
	logP     float64
}

func start() hypothesis {
	draft, input := scene.Start(scene.RealFix)
	return hypothesis{draft: draft, inputs: [][]scene.ID{input}}
}

func (l *Look) follow(h hypothesis, class int, logP float64) hypothesis {
	draft, input := l.view.Follow(h.draft, h.question, class)
	return hypothesis{draft: draft, inputs: append(slices.Clip(h.inputs), input), logP: logP}
}

// Search returns edits, likeliest first. After each choice it keeps the `width` best unfinished
// edits, of those that could still be among the `wanted` best. Routes to one edit add up.
func (l *Look) Search(width, wanted int) ([]Prediction, error) {
	root := start()
	root.question = l.view.Ask(root.draft)
	open := []hypothesis{l.follow(root, l.searcher.model.Vocabulary.Pieces()+scene.Broken, 0)}
	var finished []Prediction
	places := map[data.Edit]int{}
	for floor := math.Inf(-1); len(open) > 0; {
		if err := l.ask(open); err != nil {
			return nil, err
		}
		continuations, err := l.continuations(open, floor)
		if err != nil {
			return nil, err
		}
		var next []hypothesis
		for _, c := range continuations {
			if c.logP < floor {
				break
			} else if !c.ends && len(next) == width {
				continue
			}
			h := l.follow(open[c.from], c.class, c.logP)
			if !h.draft.Done() {
				next = append(next, h)
			} else if at, known := places[h.draft.Edit]; known {
				finished[at].Probability += math.Exp(h.logP)
			} else if l.view.Accepts(h.draft.Edit) {
				places[h.draft.Edit], finished = len(finished), append(finished, Prediction{h.draft.Edit, math.Exp(h.logP)})
				floor = lowestWanted(finished, wanted)
			}
		}
		open = slices.DeleteFunc(next, func(h hypothesis) bool { return h.logP < floor })
	}
	slices.SortStableFunc(finished, func(a, b Prediction) int { return cmp.Compare(b.Probability, a.Probability) })
	return finished, nil
}

func lowestWanted(finished []Prediction, wanted int) float64 {
	if len(finished) < wanted {
		return math.Inf(-1)
	}
	probabilities := make([]float64, len(finished))
	for i, p := range finished {
		probabilities[i] = p.Probability
	}
	slices.Sort(probabilities)
	return math.Log(probabilities[len(finished)-wanted])
}

// ask gives each hypothesis its next question, and the scores of its classes.
func (l *Look) ask(open []hypothesis) error {
	for i := range open {
		open[i].question = l.view.Ask(open[i].draft)
	}
	l.open = open
	return l.searcher.decode(l)
}

type continuation struct {
	from, class int
	logP        float64
	ends        bool
}

// leastPiece is the log-probability under which one of the thousands of pieces is not worth sorting.
const leastPiece = -7

// continuations lists the choices of every hypothesis that stay above the floor, likeliest first.
func (l *Look) continuations(open []hypothesis, floor float64) (all []continuation, err error) {
	pieces := l.searcher.model.Vocabulary.Pieces()
	for from, h := range open {
		first, logSum := pieces, h.logSum
		if h.question.Open {
			first = 0
		}
		if logSum-logSum != 0 {
			return nil, model.ErrNotFinite
		}
		for i, score := range h.scores {
			class, logP := first+i, float64(score)-logSum
			if h.logP+logP >= floor && (class >= pieces || logP > leastPiece) {
				all = append(all, continuation{from, class, h.logP + logP, l.view.Ends(h.draft, h.question, class)})
			}
		}
	}
	slices.SortStableFunc(all, func(a, b continuation) int { return cmp.Compare(b.logP, a.logP) })
	return all, nil
}
