package engine

import (
	"cmp"
	"fmt"
	"iter"
	"math"
	"slices"

	"github.com/tanto-repair/tanto/data/graphs"
	"github.com/tanto-repair/tanto/engine/internal/checkpoint"
	"github.com/tanto-repair/tanto/engine/internal/program"
	"github.com/tanto-repair/tanto/engine/internal/search"
	"github.com/tanto-repair/tanto/engine/internal/train"
	"github.com/tanto-repair/tanto/engine/model"
	"github.com/tanto-repair/tanto/kernels"
)

// GraphModel is a trained model that predicts for the rows of an Arrow graph file: katana,
// or a network of package gnn. It reads one file at a time.
type GraphModel struct {
	name      string
	runtime   *search.Runtime
	predictor search.GraphPredictor
	weights   *program.Buffer
}

// LoadGraphModel loads a run's folder or a safetensors file onto a device, which the caller closes after the model.
func LoadGraphModel(device *kernels.Device, path string) (*GraphModel, error) {
	saved, err := train.OpenModel(path)
	if err != nil {
		return nil, err
	}
	return upload(device, saved, newGraphModel)
}

// OpenExternalGraphModel is [OpenExternal] for graph files. Tanto reads and collates the graphs, and run runs the ONNX export.
func OpenExternalGraphModel(path string, run func(inputs []Input, wanted []string) ([]Output, error)) (*GraphModel, error) {
	name, network, err := checkpoint.ReadONNX(path)
	if err != nil {
		return nil, err
	}
	return newGraphModel(name, network, externalRuntime(run), nil)
}

func newGraphModel(name string, network model.Network, runtime *search.Runtime, weights *program.Buffer) (*GraphModel, error) {
	reader, reads := network.(search.GraphNetwork)
	if !reads {
		return nil, fmt.Errorf("the %s model does not read graph files; give one that was trained on graphs, such as a katana model", name)
	}
	return &GraphModel{name: name, runtime: runtime, predictor: reader.NewGraphPredictor(runtime), weights: weights}, nil
}

// Name is that under which the model's architecture is registered.
func (m *GraphModel) Name() string { return m.name }

// Close frees the model's memory on the device.
func (m *GraphModel) Close() {
	m.runtime.Close()
	m.weights.Close()
}

// GraphPrediction is a model's answer for one graph. The kind of model decides which of Graph, Nodes and Edits is set.
type GraphPrediction struct {
	// ID is the graph's, or empty. Row is its place in the file, from 0.
	ID  string `json:"id"`
	Row int    `json:"row"`
	// Graph is the class of the whole graph, and Nodes has that of each node.
	Graph *Classification  `json:"graph,omitzero"`
	Nodes []Classification `json:"nodes,omitzero"`
	// Edits are katana's best, likeliest first.
	Edits []GraphEdit `json:"edits,omitzero"`
}

// Classification is a predicted class.
type Classification struct {
	// Label is the likeliest class, and Probabilities has that of each.
	Label         int       `json:"label"`
	Probabilities []float32 `json:"probabilities"`
}

// GraphEdit is a predicted edit of a graph of code.
type GraphEdit struct {
	// These mean what the columns of the same names do; docs/data.md describes them.
	Op      string `json:"op"`
	Node    int    `json:"node"`
	Sibling int    `json:"sibling"`
	Type    string `json:"type"`
	Value   string `json:"value"`
	// Score is the edit's probability.
	Score float64 `json:"score"`
}

func classificationOf(softmax search.Softmax) Classification {
	c := Classification{slices.Index(softmax.Scores, slices.Max(softmax.Scores)), make([]float32, len(softmax.Scores))}
	for class := range c.Probabilities {
		c.Probabilities[class] = float32(math.Exp(softmax.LogP(class)))
	}
	return c
}

// Predict streams an answer for each of a file's graphs, which need no labels. An error comes last.
// Of the search's settings, katana takes Top and Beam, and a classifier none.
func (m *GraphModel) Predict(path string, s Search) iter.Seq2[GraphPrediction, error] {
	return func(yield func(GraphPrediction, error) bool) {
		row := 0
		for answer, err := range m.predictor.Predict(path, search.Options{Top: cmp.Or(max(s.Top, 0), usualRank), Beam: s.Beam}) {
			p := GraphPrediction{ID: answer.ID, Row: row}
			if answer.Graph != nil {
				p.Graph = new(classificationOf(*answer.Graph))
			}
			for _, softmax := range answer.Nodes {
				p.Nodes = append(p.Nodes, classificationOf(softmax))
			}
			if answer.Edits != nil {
				p.Edits = []GraphEdit{}
			}
			for _, e := range answer.Edits {
				p.Edits = append(p.Edits, GraphEdit{e.Op.String(), e.Node, e.Sibling, e.Type, e.Value, e.Probability})
			}
			if !yield(p, err) {
				return
			}
			row++
		}
	}
}

// GraphScores say how well a model predicts a file's labels.
type GraphScores struct {
	// Samples counts the labels: of nodes, of graphs, or edits.
	Samples int `json:"samples"`
	// Accuracy is the share whose first answer is right, which is Strict.Top1.
	Accuracy float64 `json:"accuracy"`
	// Strict needs the very label. Lenient differs only for katana, where it also
	// accepts UNKNOWN for a value that is in neither the graph nor the vocabulary.
	Strict  Accuracy `json:"strict"`
	Lenient Accuracy `json:"lenient"`
	// Loss is a classifier's mean cross-entropy. It is nil for katana.
	Loss *float64 `json:"loss,omitzero"`
}

// Evaluate scores the model on a file's labels. Where a graph has masks, only the nodes in the split's count.
// Of the search's settings, katana takes Beam, and a Top of 25 or more adds Top25.
func (m *GraphModel) Evaluate(path string, split graphs.Split, s Search) (*GraphScores, error) {
	top := usualRank
	if s.Top >= deepestRank {
		top = deepestRank
	}
	var strict, lenient rankCounts
	scores, lossSum, hasLoss := &GraphScores{}, 0.0, false
	for j, err := range m.predictor.Judge(path, string(split), search.Options{Top: top, Beam: s.Beam}) {
		if err != nil {
			return nil, err
		}
		strict.add(j.Strict)
		lenient.add(j.Lenient)
		scores.Samples, lossSum, hasLoss = scores.Samples+1, lossSum+j.Loss, j.HasLoss
	}
	if scores.Samples == 0 {
		return nil, fmt.Errorf("%s has no labels to score, or none within its %s_mask", path, split)
	}
	scores.Strict, scores.Lenient = strict.accuracy(scores.Samples, top == deepestRank), lenient.accuracy(scores.Samples, top == deepestRank)
	scores.Accuracy = scores.Strict.Top1
	if hasLoss {
		scores.Loss = new(lossSum / float64(scores.Samples))
	}
	return scores, nil
}

// UnreadColumns lists the columns of a graph file, or of a folder's training and validation files, that a model does not read.
// It returns none for a model that reads no graph files, and passes over what it cannot open, which reading the data will report.
func UnreadColumns(name, path string) (unread []string) {
	architecture, _ := model.Lookup(name)
	reader, reads := architecture.(search.GraphReader)
	if !reads {
		return nil
	}
	training, _ := graphs.Files(path, graphs.Train)
	validation, _ := graphs.Files(path, graphs.Valid)
	for _, file := range slices.Concat([]string{path}, training, validation) {
		columns, _ := graphs.ColumnsOf(file)
		for _, column := range columns {
			if !slices.Contains(reader.GraphColumns(), column) && !slices.Contains(unread, column) {
				unread = append(unread, column)
			}
		}
	}
	return unread
}
