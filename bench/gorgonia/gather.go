//go:build !cuda

package main

import (
	"fmt"
	"hash"
	"hash/fnv"

	"github.com/chewxy/hm"
	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"
)

// gather is the sparse op that gorgonia lacks. It reads both tensors as rows of
// `width`, and adds input row from[i] to output row to[i]. Its gradient is the
// same op reversed.
type gather struct {
	from, to []int
	width    int
	shape    tensor.Shape
	// choose, if set, rewrites `from` for the input at hand.
	choose func(x []float32)
}

func (g *gather) Do(inputs ...G.Value) (G.Value, error) {
	x, out := floats(inputs[0]), make([]float32, g.shape.TotalSize())
	if g.choose != nil {
		g.choose(x)
	}
	for i, from := range g.from {
		row := out[g.to[i]*g.width:][:g.width]
		for c, value := range x[from*g.width:][:g.width] {
			row[c] += value
		}
	}
	return tensor.New(tensor.WithShape(g.shape...), tensor.WithBacking(out)), nil
}

func (g *gather) SymDiff(inputs G.Nodes, _, gradient *G.Node) (G.Nodes, error) {
	reversed, err := G.ApplyOp(&gather{from: g.to, to: g.from, width: g.width, shape: inputs[0].Shape().Clone()}, gradient)
	return G.Nodes{reversed}, err
}

func (g *gather) Type() hm.Type {
	matrix := G.TensorType{Dims: 2, Of: G.Float32}
	return hm.NewFnType(matrix, matrix)
}

func (g *gather) Hashcode() uint32 {
	h := fnv.New32a()
	g.WriteHash(h)
	return h.Sum32()
}

func (g *gather) InferShape(...G.DimSizer) (tensor.Shape, error) { return g.shape.Clone(), nil }

func (g *gather) Arity() int            { return 1 }
func (g *gather) DiffWRT(int) []bool    { return []bool{true} }
func (g *gather) ReturnsPtr() bool      { return false }
func (g *gather) CallsExtern() bool     { return false }
func (g *gather) OverwritesInput() int  { return -1 }
func (g *gather) WriteHash(h hash.Hash) { fmt.Fprint(h, g) }
func (g *gather) String() string        { return fmt.Sprintf("gather %p", g) }

func floats(value G.Value) []float32 {
	if scalar, is := value.Data().(float32); is {
		return []float32{scalar}
	}
	return tensor.Materialize(value.(tensor.Tensor)).Data().([]float32)
}

func span(first, count int) []int {
	numbers := make([]int, count)
	for i := range numbers {
		numbers[i] = first + i
	}
	return numbers
}

// move adds rows of x, read at the width, into a matrix of the given rows.
func move(x *G.Node, width int, from, to []int, rows int) *G.Node {
	return ok(G.ApplyOp(&gather{from: from, to: to, width: width, shape: tensor.Shape{rows, width}}, x))
}

func pick(x *G.Node, rows []int) *G.Node {
	return move(x, x.Shape()[1], rows, span(0, len(rows)), len(rows))
}

func repeat(row *G.Node, times int) *G.Node { return pick(row, make([]int, times)) }

// total adds up the listed rows of x, read at the width.
func total(x *G.Node, width int, rows []int) *G.Node {
	return move(x, width, rows, make([]int, len(rows)), 1)
}

// maxPool takes each graph's largest value in each column. Unlike gorgonia's
// Max, it gives the gradient to one of the nodes that tie, not to all.
func maxPool(x *G.Node, starts []int) *G.Node {
	graphs, width := len(starts)-1, x.Shape()[1]
	pool := &gather{from: make([]int, graphs*width), to: span(0, graphs*width), width: 1, shape: tensor.Shape{graphs, width}}
	pool.choose = func(x []float32) {
		for g := range graphs {
			best := pool.from[g*width:][:width]
			for node := starts[g]; node < starts[g+1]; node++ {
				for c := range best {
					if at := node*width + c; node == starts[g] || x[at] > x[best[c]] {
						best[c] = at
					}
				}
			}
		}
	}
	return ok(G.ApplyOp(pool, x))
}
