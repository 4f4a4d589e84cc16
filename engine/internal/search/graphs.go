package search

import "iter"

// GraphReader is a model.Architecture that reads graph files.
type GraphReader interface {
	// GraphColumns lists the columns that it reads.
	GraphColumns() []string
}

// GraphNetwork is a model.Network that predicts for the rows of a graph file.
type GraphNetwork interface {
	NewGraphPredictor(*Runtime) GraphPredictor
}

// GraphPredictor streams a file. An error is the last thing that it yields.
type GraphPredictor interface {
	// Predict yields an answer for each graph, in order. The graphs need no labels.
	Predict(path string, o Options) iter.Seq2[GraphAnswer, error]
	// Judge yields a result for each label of a split.
	Judge(path, split string, o Options) iter.Seq2[Judgement, error]
}

// GraphAnswer has one of Graph, Nodes and Edits set.
type GraphAnswer struct {
	ID string
	// Graph is over the graph's classes, and Nodes has one such softmax for each node.
	Graph *Softmax
	Nodes []Softmax
	// Edits are of the graph's nodes, likeliest first.
	Edits []Prediction
}

// Judgement says how a model did on one label.
type Judgement struct {
	// Strict and Lenient are the rank of the true answer by each rule, from 1, or 0 if it was not found.
	Strict, Lenient int
	// Loss is the true answer's cross-entropy, where the model gives a probability to every answer.
	Loss    float64
	HasLoss bool
}
