//go:build !cuda

// The tag `cuda` would switch on gorgonia's own CUDA code. The GPU's gradients
// are held to the CPU's in TestTrainingMatchesThePortableCPU.

package conformance

import (
	"fmt"
	"math"
	"slices"
	"testing"

	G "gorgonia.org/gorgonia"
	dense "gorgonia.org/tensor"

	"github.com/tanto-repair/tanto/data"
	"github.com/tanto-repair/tanto/engine/internal/bridge"
	"github.com/tanto-repair/tanto/engine/internal/checkpoint"
	"github.com/tanto-repair/tanto/engine/internal/models/katana"
	"github.com/tanto-repair/tanto/engine/internal/modeltest"
	"github.com/tanto-repair/tanto/engine/internal/program"
	"github.com/tanto-repair/tanto/engine/internal/train"
	"github.com/tanto-repair/tanto/engine/model"
)

// paper is Katana as its equations have it, in float64 and with gorgonia's
// autodiff: a message per edge, concatenations, and a branch per kind of edit.
// It shares nothing with the engine but the weights.
type paper struct {
	graph      *G.ExprGraph
	vocabulary *data.Vocabulary
	options    model.Options
	weights    map[string]*G.Node
	constants  int
}

var ok = G.Must

func (p *paper) constant(rows, width int, value func(row, column int) float64) *G.Node {
	values := make([]float64, rows*width)
	for i := range values {
		values[i] = value(i/width, i%width)
	}
	p.constants++
	return G.NewMatrix(p.graph, G.Float64, G.WithShape(rows, width), G.WithName(fmt.Sprint("c", p.constants)),
		G.WithValue(dense.New(dense.WithShape(rows, width), dense.WithBacking(values))))
}

func (p *paper) all(rows, width int, value float64) *G.Node {
	return p.constant(rows, width, func(int, int) float64 { return value })
}

func oneIf(holds bool) float64 {
	if holds {
		return 1
	}
	return 0
}

// rowsOf picks rows by a one-hot product.
func (p *paper) rowsOf(x *G.Node, rows ...int) *G.Node {
	return ok(G.Mul(p.constant(len(rows), x.Shape()[0], func(r, c int) float64 { return oneIf(rows[r] == c) }), x))
}

func (p *paper) repeat(row *G.Node, times int) *G.Node { return p.rowsOf(row, make([]int, times)...) }

// block picks the columns from `first` on.
func (p *paper) block(x *G.Node, first, width int) *G.Node {
	return ok(G.Mul(x, p.constant(x.Shape()[1], width, func(r, c int) float64 { return oneIf(r == first+c) })))
}

func span(first, count int) []int {
	numbers := make([]int, count)
	for i := range numbers {
		numbers[i] = first + i
	}
	return numbers
}

func (p *paper) linear(name string, x *G.Node) *G.Node {
	y := ok(G.Mul(x, p.weights[name+".weight"]))
	if bias := p.weights[name+".bias"]; bias != nil {
		y = ok(G.Add(y, p.repeat(bias, x.Shape()[0])))
	}
	return y
}

func (p *paper) batchNorm(name string, x *G.Node) *G.Node {
	rows, width := x.Shape()[0], x.Shape()[1]
	average := p.all(rows, rows, 1/float64(rows))
	centred := ok(G.Sub(x, ok(G.Mul(average, x))))
	deviation := ok(G.Sqrt(ok(G.Add(ok(G.Mul(average, ok(G.Square(centred)))), p.all(rows, width, 1e-5)))))
	scaled := ok(G.HadamardProd(ok(G.HadamardDiv(centred, deviation)), p.repeat(p.weights[name+".weight"], rows)))
	return ok(G.Add(scaled, p.repeat(p.weights[name+".bias"], rows)))
}

func (p *paper) layer(name string, h *G.Node, edges []data.Edge) *G.Node {
	nodes, width := h.Shape()[0], h.Shape()[1]
	var messages []*G.Node
	for t := range data.EdgeTypes {
		typed := slices.DeleteFunc(slices.Clone(edges), func(e data.Edge) bool { return int(e.Type) != t })
		sources := ok(G.Mul(p.constant(len(typed), nodes, func(e, n int) float64 { return oneIf(int(typed[e].Source) == n) }), h))
		sent := ok(G.Mul(sources, p.rowsOf(p.weights[name+".message.weight"], span(t*width, width)...)))
		sent = ok(G.Add(sent, p.repeat(p.rowsOf(p.weights[name+".message.bias"], t), len(typed))))
		messages = append(messages, ok(G.Mul(p.constant(nodes, len(typed), func(n, e int) float64 { return oneIf(int(typed[e].Target) == n) }), sent)))
	}
	merged := p.batchNorm(name+".merge_norm", p.linear(name+".merge", ok(G.Tanh(ok(G.Concat(1, messages...))))))
	return p.batchNorm(name+".norm", ok(G.Tanh(ok(G.Add(h, p.linear(name+".output", merged))))))
}

func (p *paper) elu(x *G.Node) *G.Node {
	positive := ok(G.Rectify(x))
	return ok(G.Add(positive, ok(G.Sub(ok(G.Exp(ok(G.Sub(x, positive)))), p.all(x.Shape()[0], x.Shape()[1], 1)))))
}

// pointer and head return a row of scores.
func (p *paper) pointer(name string, state, candidates *G.Node) *G.Node {
	name += ".pointer"
	x := ok(G.Add(p.linear(name+".state", p.repeat(state, candidates.Shape()[0])), p.linear(name+".node", candidates)))
	return ok(G.Transpose(p.linear(name+".score", p.elu(p.linear(name+".hidden", p.elu(x))))))
}

func (p *paper) head(name string, state *G.Node) *G.Node {
	return p.linear(name+".head.score", ok(G.Tanh(p.linear(name+".head.hidden", state))))
}

func (p *paper) gru(state, x *G.Node) *G.Node {
	w, in, own := p.options.Width, p.linear("decoder.cell.input", x), p.linear("decoder.cell.state", state)
	gate := func(at int) *G.Node { return ok(G.Sigmoid(p.block(ok(G.Add(in, own)), at, w))) }
	candidate := ok(G.Tanh(ok(G.Add(p.block(in, 2*w, w), ok(G.HadamardProd(gate(0), p.block(own, 2*w, w)))))))
	return ok(G.Add(candidate, ok(G.HadamardProd(gate(w), ok(G.Sub(state, candidate))))))
}

// crossEntropy is one softmax over all the rows of scores, in order.
func (p *paper) crossEntropy(target int, parts ...*G.Node) *G.Node {
	var denominator, chosen *G.Node
	for _, scores := range parts {
		classes := scores.Shape()[1]
		denominator = sum(denominator, ok(G.Mul(ok(G.Exp(scores)), p.all(classes, 1, 1))))
		chosen = sum(chosen, p.block(scores, target, 1))
		target -= classes
	}
	return ok(G.Sub(ok(G.Log(denominator)), chosen))
}

func sum(total, x *G.Node) *G.Node {
	if total == nil {
		return x
	}
	return ok(G.Add(total, x))
}

func (p *paper) editLoss(g data.Graph, nodes, state *G.Node) (loss *G.Node) {
	edit := g.Edit
	choose := func(target int, taken *G.Node, scores ...*G.Node) {
		loss, state = sum(loss, p.crossEntropy(target, scores...)), p.gru(state, taken)
	}
	word := func(name string, number int) *G.Node { return p.rowsOf(p.weights[name+".words.weight"], number) }
	choose(edit.Node, p.rowsOf(nodes, edit.Node), p.pointer("decoder.location", state, nodes))
	choose(int(edit.Op), word("decoder.op", int(edit.Op)), p.head("decoder.op", state))
	if edit.Op == data.AddNode || edit.Op == data.RepType {
		number := int(p.vocabulary.EditTypes.Number(edit.Type))
		choose(number, word("decoder.type", number), p.head("decoder.type", state))
	}
	if edit.Op == data.AddNode || edit.Op == data.RepVal {
		values := p.rowsOf(nodes, span(len(g.Types)-len(g.Values), len(g.Values))...)
		target := int(p.vocabulary.Values.Number(edit.Value))
		taken := word("decoder.value", target)
		if local := slices.Index(g.Values, edit.Value); local >= 0 {
			target, taken = p.vocabulary.Values.Len()+local, p.rowsOf(values, local)
		}
		choose(target, taken, p.head("decoder.value", state), p.pointer("decoder.value", state, values))
	}
	if edit.Op == data.AddNode {
		places := []int{edit.Node}
		for _, e := range g.Edges {
			if e.Type == data.ChildEdge && int(e.Source) == edit.Node {
				places = append(places, int(e.Target))
			}
		}
		scores := p.pointer("decoder.sibling", state, p.rowsOf(nodes, places...))
		loss = sum(loss, p.crossEntropy(max(0, slices.Index(places, edit.Sibling)), scores))
	}
	return loss
}

func splitMix(x uint64) uint64 {
	x += 0x9e3779b97f4a7c15
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

// loss is that of the first step, with all the graphs in one batch.
func (p *paper) loss(graphs []data.Graph) (total *G.Node) {
	var (
		types, starts []int
		edges         []data.Edge
		keys          []uint32
	)
	for i, g := range graphs {
		starts = append(starts, len(types))
		for _, e := range g.Edges {
			edges = append(edges, data.Edge{Source: e.Source + int32(len(types)), Target: e.Target + int32(len(types)), Type: e.Type})
		}
		for node, name := range g.Types {
			types = append(types, int(p.vocabulary.NodeTypes.Number(name)))
			keys = append(keys, uint32(splitMix(splitMix(splitMix(splitMix(p.options.Seed)+1)+uint64(i))+uint64(node))))
		}
	}
	outputs := []*G.Node{p.batchNorm("encoder.norm", ok(G.Tanh(p.rowsOf(p.weights["encoder.types.weight"], types...))))}
	for l := range p.options.Layers {
		mask := p.constant(len(types), p.options.Width, func(node, c int) float64 {
			return oneIf(kept(keys[node], l, c, p.options.Dropout)) / (1 - p.options.Dropout)
		})
		outputs = append(outputs, ok(G.HadamardProd(p.layer(fmt.Sprint("encoder.layers.", l), outputs[l], edges), mask)))
	}
	for i, g := range graphs {
		var state, nodes *G.Node
		for _, h := range outputs {
			nodes = p.rowsOf(h, span(starts[i], len(g.Types))...)
			state = sum(state, ok(G.Reshape(ok(G.Max(nodes, 0)), dense.Shape{1, p.options.Width})))
		}
		total = sum(total, p.editLoss(g, nodes, ok(G.Mul(p.all(1, 1, 1/float64(len(outputs))), state))))
	}
	return ok(G.Sum(ok(G.Mul(p.all(1, 1, 1/float64(len(graphs))), total))))
}

// paperStep returns the loss, and its gradient in the weights' layout.
func paperStep(t *testing.T, start *checkpoint.Checkpoint, options model.Options, graphs []data.Graph) (float64, []float64) {
	p := &paper{graph: G.NewGraph(), vocabulary: start.Model.(*katana.Model).Vocabulary, options: options, weights: map[string]*G.Node{}}
	var trained G.Nodes
	for _, parameter := range bridge.Parameters(start.Model).Trained() {
		values, width := parameter.In(start.Weights), parameter.Shape[len(parameter.Shape)-1]
		p.weights[parameter.Name] = p.constant(len(values)/width, width, func(r, c int) float64 { return float64(values[r*width+c]) })
		trained = append(trained, p.weights[parameter.Name])
	}
	loss := p.loss(graphs)
	gradients, err := G.Grad(loss, trained...)
	must(t, err)
	// Read copies each value before the machine reuses its memory.
	values := make([]G.Value, 1+len(gradients))
	for i, node := range append(G.Nodes{loss}, gradients...) {
		G.Read(node, &values[i])
	}
	machine := G.NewTapeMachine(p.graph)
	defer machine.Close()
	must(t, machine.RunAll())

	gradient := make([]float64, bridge.Parameters(start.Model).TrainedFloats())
	for i, parameter := range bridge.Parameters(start.Model).Trained() {
		copy(gradient[parameter.Offset:], floatsOf(values[1+i]))
	}
	return floatsOf(values[0])[0], gradient
}

func floatsOf(value G.Value) []float64 {
	if scalar, is := value.Data().(float64); is {
		return []float64{scalar}
	}
	return dense.Materialize(value.(dense.Tensor)).Data().([]float64)
}

func TestAWholeStepAgreesWithGorgonia(t *testing.T) {
	graphs := data.Generate(6, 20, 7)
	for i := range graphs {
		// gorgonia's Max gives the whole gradient to every tie, and equal types tie.
		for node := range graphs[i].Types {
			graphs[i].Types[node] = fmt.Sprint("type", (node+3*i)%25)
		}
		graphs[i].FixedValues = slices.Repeat([]string{"common", "rarer", "common"}, 2)
	}
	graphs[0].Edit.Value = "in neither list"
	graphs[1].Edit.Value = graphs[1].Values[1]
	graphs[4].Edit = data.Edit{Op: data.AddNode, Sibling: -1, Type: "another", Value: "rarer"}
	graphs[5].Edit.Value = graphs[5].Values[2]

	set, options := modeltest.Graphs(t, &data.Dataset{Train: graphs}), shortRun(8, 4, 5, 1)
	start := modeltest.Untrained(t, set, options)
	// Biases start at 0 and gains at 1, which would hide a term that is left out.
	for _, parameter := range bridge.Parameters(start.Model).Trained() {
		for i := range parameter.In(start.Weights) {
			parameter.In(start.Weights)[i] += 0.2 * float32(math.Sin(float64(parameter.Offset+i)))
		}
	}
	wantLoss, want := paperStep(t, start, options, graphs)

	onEachDevice(t, func(t *testing.T, device program.Device) {
		trainer, err := train.New(device, set, options, start, 0)
		must(t, err)
		defer trainer.Close()
		step, err := trainer.Step()
		must(t, err)
		gradient, err := trainer.Gradient()
		must(t, err)
		wantClose(t, "loss and gradient norm", []float64{step.Loss, step.GradientNorm}, []float64{wantLoss, math.Sqrt(dot(want, want))}, tolerance, 0)
		for _, p := range bridge.Parameters(start.Model).Trained() {
			// The absolute margin is for biases that a softmax cancels, whose true gradient is 0.
			wantClose(t, p.Name, convert[float64](p.In(gradient)), want[p.Offset:][:p.Size()], 1e-4, 1e-7)
		}
	})
}
