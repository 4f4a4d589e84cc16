//go:build !cuda

package main

import (
	"fmt"
	"math/rand/v2"
	"slices"

	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/tanto-repair/tanto/data"
)

var ok = G.Must

const normEpsilon = 1e-5

// network is Katana on one batch. Shapes are fixed in gorgonia, so each batch has a graph of its own.
type network struct {
	*model
	graph  *G.ExprGraph
	used   map[string]*G.Node
	graphs []*data.Graph
	starts []int // of each graph's nodes, and their end
}

func (n *network) weight(name string) *G.Node {
	if n.used[name] == nil {
		n.used[name] = n.input(name, n.weights[name])
	}
	return n.used[name]
}

func (n *network) input(name string, value *tensor.Dense) *G.Node {
	return G.NewMatrix(n.graph, G.Float32, G.WithShape(value.Shape()...), G.WithName(name), G.WithValue(value))
}

func add(a, b *G.Node) *G.Node {
	if a == nil {
		return b
	}
	return ok(G.Add(a, b))
}

func scaled(x *G.Node, by float64) *G.Node { return ok(G.HadamardProd(x, G.NewConstant(float32(by)))) }

func (n *network) linear(name string, x *G.Node) *G.Node {
	y := ok(G.Mul(x, n.weight(name+".weight")))
	if n.weights[name+".bias"] == nil {
		return y
	}
	return add(y, repeat(n.weight(name+".bias"), x.Shape()[0]))
}

func (n *network) batchNorm(name string, x *G.Node) *G.Node {
	rows := x.Shape()[0]
	mean := func(x *G.Node) *G.Node { return scaled(total(x, n.width, span(0, rows)), 1/float64(rows)) }
	centred := ok(G.Sub(x, repeat(mean(x), rows)))
	deviation := ok(G.Sqrt(add(mean(ok(G.Square(centred))), G.NewConstant(float32(normEpsilon)))))
	gain := ok(G.HadamardDiv(n.weight(name+".weight"), deviation))
	return add(ok(G.HadamardProd(centred, repeat(gain, rows))), repeat(n.weight(name+".bias"), rows))
}

// edgeList holds a batch's edges of one type.
type edgeList struct{ sources, targets []int }

func (n *network) layer(name string, h *G.Node, edges *[data.EdgeTypes]edgeList) *G.Node {
	var merged *G.Node
	for t, list := range edges {
		if len(list.sources) == 0 {
			continue
		}
		block := span(t*n.width, n.width)
		sent := ok(G.Mul(pick(h, list.sources), pick(n.weight(name+".message.weight"), block)))
		sent = add(sent, pick(n.weight(name+".message.bias"), slices.Repeat([]int{t}, len(list.sources))))
		received := ok(G.Tanh(move(sent, n.width, span(0, len(list.targets)), list.targets, h.Shape()[0])))
		merged = add(merged, ok(G.Mul(received, pick(n.weight(name+".merge.weight"), block))))
	}
	return n.batchNorm(name+".norm", ok(G.Tanh(add(n.linear(name+".output", n.batchNorm(name+".merge_norm", merged)), h))))
}

func (n *network) dropout(name string, h *G.Node, rate float64) *G.Node {
	mask := make([]float32, h.Shape().TotalSize())
	for i := range mask {
		if rand.Float64() >= rate {
			mask[i] = float32(1 / (1 - rate))
		}
	}
	return ok(G.HadamardProd(h, n.input(name+".mask", tensor.New(tensor.WithShape(h.Shape()...), tensor.WithBacking(mask)))))
}

func (n *network) encode(dropout float64) (nodes, graphs *G.Node) {
	var (
		types []int
		edges [data.EdgeTypes]edgeList
	)
	n.starts = []int{0}
	for _, g := range n.graphs {
		for _, e := range g.Edges {
			list := &edges[e.Type]
			list.sources, list.targets = append(list.sources, len(types)+int(e.Source)), append(list.targets, len(types)+int(e.Target))
		}
		for _, name := range g.Types {
			types = append(types, int(n.vocabulary.NodeTypes.Number(name)))
		}
		n.starts = append(n.starts, len(types))
	}
	h := n.batchNorm("encoder.norm", pick(ok(G.Tanh(n.weight("encoder.types.weight"))), types))
	pooled := maxPool(h, n.starts)
	for l := range n.layers {
		name := fmt.Sprint("encoder.layers.", l)
		h = n.dropout(name, n.layer(name, h, &edges), dropout)
		pooled = add(pooled, maxPool(h, n.starts))
	}
	return h, scaled(pooled, 1/float64(n.layers+1))
}

func elu(x *G.Node) *G.Node {
	positive := ok(G.Rectify(x))
	return add(positive, ok(G.Expm1(ok(G.Sub(x, positive)))))
}

func (n *network) gru(state, x *G.Node) *G.Node {
	in, own := n.linear("decoder.cell.input", x), n.linear("decoder.cell.state", state)
	third := func(x *G.Node, which int) *G.Node {
		rows := make([]int, x.Shape()[0])
		for r := range rows {
			rows[r] = 3*r + which
		}
		return move(x, n.width, rows, span(0, len(rows)), len(rows))
	}
	gate := func(which int) *G.Node { return ok(G.Sigmoid(add(third(in, which), third(own, which)))) }
	candidate := ok(G.Tanh(add(third(in, 2), ok(G.HadamardProd(gate(0), third(own, 2))))))
	return add(candidate, ok(G.HadamardProd(gate(1), ok(G.Sub(state, candidate)))))
}

// scores holds a number for each candidate. Those of row r start at starts[r].
type scores struct {
	values *G.Node
	starts []int
}

func (s scores) owners() (rows []int) {
	for r := range len(s.starts) - 1 {
		rows = append(rows, slices.Repeat([]int{r}, s.starts[r+1]-s.starts[r])...)
	}
	return rows
}

func (n *network) head(name string, state *G.Node) scores {
	s := scores{values: n.linear(name+".head.score", ok(G.Tanh(n.linear(name+".head.hidden", state))))}
	for r := range state.Shape()[0] + 1 {
		s.starts = append(s.starts, r*s.values.Shape()[1])
	}
	return s
}

func (n *network) pointer(name string, state, nodes *G.Node, candidates [][]int) scores {
	s := scores{starts: []int{0}}
	for r, list := range candidates {
		s.starts = append(s.starts, s.starts[r]+len(list))
	}
	if all := slices.Concat(candidates...); len(all) > 0 {
		name += ".pointer"
		x := elu(add(n.linear(name+".node", pick(nodes, all)), pick(n.linear(name+".state", state), s.owners())))
		s.values = n.linear(name+".score", elu(n.linear(name+".hidden", x)))
	}
	return s
}

// crossEntropy sums over the rows one softmax across all the parts, in order.
func crossEntropy(targets []int, parts ...scores) *G.Node {
	var denominators, chosen *G.Node
	targets = slices.Clone(targets)
	for _, s := range parts {
		var hits []int
		for r, target := range targets {
			count := s.starts[r+1] - s.starts[r]
			if target >= 0 && target < count {
				hits = append(hits, s.starts[r]+target)
			}
			targets[r] -= count
		}
		if owners := s.owners(); len(owners) > 0 {
			denominators = add(denominators, move(ok(G.Exp(s.values)), 1, span(0, len(owners)), owners, len(targets)))
			chosen = add(chosen, total(s.values, 1, hits))
		}
	}
	return ok(G.Sub(total(ok(G.Log(denominators)), 1, span(0, len(targets))), chosen))
}

// stage lists the graphs whose edit makes a choice, with their candidates and true classes.
type stage struct {
	rows, targets []int
	candidates    [][]int
}

func (s *stage) add(row, target int, candidates []int) {
	s.rows, s.targets, s.candidates = append(s.rows, row), append(s.targets, target), append(s.candidates, candidates)
}

// labels are a batch's true edits.
type labels struct {
	location, op, editType, value, sibling stage
	nodes                                  []int
	// An addition's value is a word or a node. In these, a row is a row of `sibling`.
	addedWord, addedNode stage
}

func (n *network) labels() (l labels) {
	words := n.vocabulary.Values.Len()
	for i, g := range n.graphs {
		edit, first := g.Edit, n.starts[i]
		l.nodes = append(l.nodes, first+edit.Node)
		l.location.add(i, edit.Node, span(first, len(g.Types)))
		l.op.add(i, int(edit.Op), nil)
		if edit.Op == data.AddNode || edit.Op == data.RepType {
			l.editType.add(i, int(n.vocabulary.EditTypes.Number(edit.Type)), nil)
		}
		if edit.Op != data.AddNode && edit.Op != data.RepVal {
			continue
		}
		value, valueNodes := int(n.vocabulary.Values.Number(edit.Value)), span(n.starts[i+1]-len(g.Values), len(g.Values))
		if local := slices.Index(g.Values, edit.Value); local >= 0 {
			value = words + local
		}
		l.value.add(i, value, valueNodes)
		if edit.Op != data.AddNode {
			continue
		}
		if value < words {
			l.addedWord.add(len(l.sibling.rows), value, nil)
		} else {
			l.addedNode.add(len(l.sibling.rows), valueNodes[value-words], nil)
		}
		places := []int{first + edit.Node}
		for _, e := range g.Edges {
			if e.Type == data.ChildEdge && int(e.Source) == edit.Node {
				places = append(places, first+int(e.Target))
			}
		}
		l.sibling.add(i, max(0, slices.Index(places, first+edit.Sibling)), places)
	}
	return l
}

// loss is the batch's mean. Each choice runs only for the edits that make it.
func (n *network) loss(dropout float64) *G.Node {
	nodes, state := n.encode(dropout)
	l := n.labels()
	loss := crossEntropy(l.location.targets, n.pointer("decoder.location", state, nodes, l.location.candidates))
	state = n.gru(state, pick(nodes, l.nodes))
	loss = add(loss, crossEntropy(l.op.targets, n.head("decoder.op", state)))
	state = n.gru(state, pick(n.weight("decoder.op.words.weight"), l.op.targets))
	if rows := l.editType.rows; rows != nil {
		own := pick(state, rows)
		loss = add(loss, crossEntropy(l.editType.targets, n.head("decoder.type", own)))
		change := ok(G.Sub(n.gru(own, pick(n.weight("decoder.type.words.weight"), l.editType.targets)), own))
		state = add(state, move(change, n.width, span(0, len(rows)), rows, len(n.graphs)))
	}
	if rows := l.value.rows; rows != nil {
		own := pick(state, rows)
		loss = add(loss, crossEntropy(l.value.targets, n.head("decoder.value", own), n.pointer("decoder.value", own, nodes, l.value.candidates)))
	}
	if rows := l.sibling.rows; rows != nil {
		value := add(move(n.weight("decoder.value.words.weight"), n.width, l.addedWord.targets, l.addedWord.rows, len(rows)),
			move(nodes, n.width, l.addedNode.targets, l.addedNode.rows, len(rows)))
		loss = add(loss, crossEntropy(l.sibling.targets, n.pointer("decoder.sibling", n.gru(pick(state, rows), value), nodes, l.sibling.candidates)))
	}
	return ok(G.Sum(scaled(loss, 1/float64(len(n.graphs)))))
}
