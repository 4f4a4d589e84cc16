package gnn

import (
	"fmt"
	"iter"
	"slices"

	"github.com/tanto-repair/tanto/data/graphs"
	"github.com/tanto-repair/tanto/engine/internal/search"
	"github.com/tanto-repair/tanto/engine/ml"
)

// A batch of inference closes once it has so many nodes.
const batchNodes = 1 << 14

type predictor struct {
	config Config
	inputs *Inputs
	logits *ml.Tensor
	run    func() (search.Outputs, error)
	packed packed
}

// NewGraphPredictor makes the network a search.GraphNetwork.
func (n *network) NewGraphPredictor(r *search.Runtime) search.GraphPredictor {
	p, b := &predictor{config: n.config}, r.NewBuilder()
	p.inputs, p.logits = n.recordExport(b)
	p.run = r.Compile(b, p.logits)
	return p
}

// classified is a graph with a softmax for each of its nodes, or one for itself.
type classified struct {
	*graphs.Graph
	softmaxes []search.Softmax
}

// batches streams a file's graphs, once it has checked that they fit the model.
func (p *predictor) batches(path string, checkLabels bool) iter.Seq2[[]*graphs.Graph, error] {
	return func(yield func([]*graphs.Graph, error) bool) {
		var list []*graphs.Graph
		row, nodes := 0, 0
		for g, err := range graphs.Read(path) {
			if err != nil {
				yield(nil, err)
				return
			}
			shape := g.Shape()
			if !checkLabels {
				shape.Classes = 0
			}
			if err := p.config.Accepts(shape); err != nil {
				yield(nil, fmt.Errorf("%s: row %d: %w", path, row, err))
				return
			}
			list, row, nodes = append(list, g), row+1, nodes+g.Nodes
			if nodes >= batchNodes {
				if !yield(list, nil) {
					return
				}
				list, nodes = nil, 0
			}
		}
		if len(list) > 0 {
			yield(list, nil)
		}
	}
}

func (p *predictor) classifyBatch(list []*graphs.Graph) (results []classified, err error) {
	p.packed.pack(list, p.config.Shape, needsOf(p.inputs), 0)
	p.inputs.feed(&p.packed, nil)
	outputs, err := p.run()
	if err != nil {
		return nil, err
	}
	var softmaxes []search.Softmax
	for logits := range slices.Chunk(slices.Clone(outputs[p.logits]), p.config.Classes) {
		softmax := search.NewSoftmax(logits)
		if err := softmax.Check(); err != nil {
			return nil, err
		}
		softmaxes = append(softmaxes, softmax)
	}
	starts := p.packed.rows[p.inputs.labelled(p.config.NodeLabels).name].starts
	for i, g := range list {
		results = append(results, classified{g, softmaxes[starts[i]:starts[i+1]]})
	}
	return results, nil
}

// classify shows each of a file's graphs to visit, until that returns false.
func (p *predictor) classify(path string, checkLabels bool, visit func(classified) bool) error {
	for list, err := range p.batches(path, checkLabels) {
		if err != nil {
			return err
		}
		results, err := p.classifyBatch(list)
		if err != nil {
			return err
		}
		for _, result := range results {
			if !visit(result) {
				return nil
			}
		}
	}
	return nil
}

func (p *predictor) Predict(path string, _ search.Options) iter.Seq2[search.GraphAnswer, error] {
	return func(yield func(search.GraphAnswer, error) bool) {
		err := p.classify(path, false, func(g classified) bool {
			if p.config.NodeLabels {
				return yield(search.GraphAnswer{ID: g.ID, Nodes: g.softmaxes}, nil)
			}
			return yield(search.GraphAnswer{ID: g.ID, Graph: &g.softmaxes[0]}, nil)
		})
		if err != nil {
			yield(search.GraphAnswer{}, err)
		}
	}
}

func (p *predictor) Judge(path, split string, _ search.Options) iter.Seq2[search.Judgement, error] {
	return func(yield func(search.Judgement, error) bool) {
		err := p.classify(path, true, func(g classified) bool {
			nodes, classes := g.Labels(graphs.Split(split))
			for i, node := range nodes {
				softmax, class := g.softmaxes[node], int(classes[i])
				rank := rankOf(softmax.Scores, class)
				if !yield(search.Judgement{Strict: rank, Lenient: rank, Loss: -softmax.LogP(class), HasLoss: true}, nil) {
					return false
				}
			}
			return true
		})
		if err != nil {
			yield(search.Judgement{}, err)
		}
	}
}

// rankOf counts from 1. Of classes with equal scores the lower comes first, as in a prediction.
func rankOf(scores []float32, class int) int {
	rank := 1
	for other, score := range scores {
		if score > scores[class] || score == scores[class] && other < class {
			rank++
		}
	}
	return rank
}
