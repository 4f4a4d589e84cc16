package program

import (
	"math"

	"github.com/tanto-repair/tanto/engine/internal/onnx"
)

type (
	value      = onnx.Value
	attributes = onnx.Attributes
)

// translations gives, for each op of inference, the ONNX nodes that compute its first output.
var translations = map[string]func(t *translator, o *op) value{
	"segment_sum": func(t *translator, o *op) value {
		rows := t.Op("Gather", t.floats(o.inputs[0]), t.indices(o.inputs[2]))
		sum := t.reduceSegments(rows, o.inputs[1], o.outputs[0].width, "add", 0)
		return t.activate(t.plus(sum, o.inputs[3]), o.detail.(gathering).activation)
	},

	"weighted_sum": func(t *translator, o *op) value {
		weights, width, heads := t.floats(o.inputs[1]), o.inputs[0].width, o.inputs[1].width
		if order := o.inputs[4]; order != nil {
			weights = t.Op("Gather", weights, t.indices(order))
		}
		if heads > 1 {
			headOfColumn := t.Op("Div", t.Op("Range", t.Int(0), t.Int(width), t.Int(1)), t.Int(width/heads))
			weights = t.OpWith("Gather", attributes{"axis": 1}, weights, headOfColumn)
		}
		rows := t.Op("Mul", weights, t.Op("Gather", t.floats(o.inputs[0]), t.indices(o.inputs[3])))
		return t.reduceSegments(rows, o.inputs[2], width, "add", 0)
	},

	"segment_softmax": func(t *translator, o *op) value {
		x, offsets := t.floats(o.inputs[0]), o.inputs[1]
		ofOwnSegment := func(rows value, reduction string, start float64) value {
			return t.Op("Gather", t.reduceSegments(rows, offsets, o.inputs[0].width, reduction, start), t.segmentsOf(offsets))
		}
		terms := t.Op("Exp", t.Op("Sub", x, ofOwnSegment(x, "max", -math.MaxFloat32)))
		return t.Op("Div", terms, ofOwnSegment(terms, "add", 0))
	},

	"add_bias": func(t *translator, o *op) value {
		return t.activate(t.plus(t.floats(o.inputs[0]), o.inputs[1]), o.detail.(Activation))
	},

	"segment_max": func(t *translator, o *op) value {
		const none = -math.MaxFloat32
		most := t.reduceSegments(t.floats(o.inputs[0]), o.inputs[1], o.outputs[0].width, "max", none)
		return t.Op("Where", t.Op("Equal", most, t.Float(none)), t.Float(0), most)
	},

	"linear": func(t *translator, o *op) value {
		x, a, depth := t.floats(o.inputs[0]), o.detail.(Affine), o.inputs[0].width
		if o.scalars[linearTransposed] == flag(true) { // MatMulT, which has no optional parts
			return t.Op("MatMul", x, t.Op("Transpose", t.floats(o.inputs[1])))
		}
		var parts []value
		for g := range a.GroupEnds {
			own := func(v value) value { return v }
			if len(a.GroupEnds) > 1 {
				bounds := t.OpWith("Concat", attributes{"axis": 0}, t.Ints(0), t.groupEnds(a.GroupEnds))
				own = func(v value) value { return t.Op("Slice", v, t.slice(bounds, 0, g, g+1), t.slice(bounds, 0, g+1, g+2)) }
			}
			part := t.Op("MatMul", own(x), t.slice(t.floats(o.inputs[1]), 0, g*depth, (g+1)*depth))
			if a.Bias != nil {
				bias := t.slice(t.floats(a.Bias), 0, g, g+1)
				if a.BiasScale != nil {
					bias = t.Op("Mul", own(t.floats(a.BiasScale)), bias)
				}
				part = t.Op("Add", part, bias)
			}
			parts = append(parts, part)
		}
		return t.activate(t.plus(t.OpWith("Concat", attributes{"axis": 0}, parts...), a.Add), a.Activation)
	},

	"batch_norm": func(t *translator, o *op) value {
		require(!o.detail.(bool), "training has no ONNX form")
		in := func(i int) value { return t.floats(o.inputs[i]) }
		unit := t.Op("Div", t.Op("Sub", in(0), in(3)), t.Op("Sqrt", t.Op("Add", in(4), t.Float(normEpsilon))))
		return t.Op("Add", t.Op("Mul", unit, in(1)), in(2))
	},

	"layer_norm": func(t *translator, o *op) value {
		gain := t.Op("Expand", t.Float(1), t.Ints(o.inputs[0].width))
		return t.OpWith("LayerNormalization", attributes{"epsilon": normEpsilon}, t.floats(o.inputs[0]), gain)
	},

	"multiply": func(t *translator, o *op) value {
		return t.plus(t.Op("Mul", t.floats(o.inputs[0]), t.floats(o.inputs[1])), o.inputs[2])
	},

	"combine": func(t *translator, o *op) value {
		c := o.detail.(combination)
		return t.activate(t.Op("Mul", t.plus(t.floats(o.inputs[0]), o.inputs[1]), t.Float(c.factor)), c.activation)
	},

	"gru": func(t *translator, o *op) value {
		state, width := t.floats(o.inputs[2]), o.inputs[2].width
		third := func(projection, i int) value { return t.slice(t.floats(o.inputs[projection]), 1, i*width, (i+1)*width) }
		gate := func(i int) value { return t.Op("Sigmoid", t.Op("Add", third(0, i), third(1, i))) }
		candidate := t.Op("Tanh", t.Op("Add", third(0, 2), t.Op("Mul", gate(0), third(1, 2))))
		next := t.Op("Add", candidate, t.Op("Mul", gate(1), t.Op("Sub", state, candidate)))
		if mask := o.inputs[3]; mask != nil {
			return t.Op("Where", t.Op("Equal", t.floats(mask), t.Float(0)), state, next)
		}
		return next
	},

	"attention": (*translator).attention,
}

func (t *translator) plus(sum value, optional *Tensor) value {
	if optional == nil {
		return sum
	}
	return t.Op("Add", sum, t.floats(optional))
}

func (t *translator) activate(x value, activation Activation) value {
	if activation == Identity {
		return x
	}
	return t.Op([]string{Tanh: "Tanh", ELU: "Elu", ReLU: "Relu"}[activation], x)
}

const toTheEnd = math.MaxInt32

func (t *translator) slice(x value, axis, start, end int) value {
	return t.Op("Slice", x, t.Ints(start), t.Ints(end), t.Ints(axis))
}

func (t *translator) column(vector value) value { return t.Op("Unsqueeze", vector, t.Ints(1)) }

// segmentsOf gives each member the index of its segment, which is the number of segments that end at or before it.
func (t *translator) segmentsOf(offsets *Tensor) value {
	return t.once([1]*Tensor{offsets}, func() value {
		ends := t.slice(t.indices(offsets), 0, 1, toTheEnd)
		places := t.Op("Add", t.slice(t.indices(offsets), 0, -1, toTheEnd), t.Int(1))
		ending := t.OpWith("ScatterElements", attributes{"reduction": "add"},
			t.Op("Expand", t.Int(0), places), ends, t.Op("Expand", t.Int(1), t.Op("Shape", ends)))
		return t.slice(t.Op("CumSum", ending, t.Int(0)), 0, 0, -1)
	})
}

func (t *translator) reduceSegments(rows value, offsets *Tensor, width int, reduction string, start float64) value {
	count := t.Op("Sub", t.Op("Shape", t.indices(offsets)), t.Int(1))
	empty := t.Op("Expand", t.Float(start), t.OpWith("Concat", attributes{"axis": 0}, count, t.Ints(width)))
	owners := t.Op("Expand", t.column(t.segmentsOf(offsets)), t.Ints(1, width))
	return t.OpWith("ScatterElements", attributes{"reduction": reduction}, empty, owners, rows)
}

// placesOf gives each member its position within its segment.
func (t *translator) placesOf(offsets *Tensor) value {
	all := t.Op("Range", t.Int(0), t.Op("Gather", t.indices(offsets), t.Int(-1)), t.Int(1))
	return t.Op("Sub", all, t.Op("Gather", t.indices(offsets), t.segmentsOf(offsets)))
}

// attention scores every pair of a query and a key, and masks those of different segments.
func (t *translator) attention(o *op) value {
	bias, kinds, kindOffsets, queries, keys := o.inputs[3], o.inputs[4], o.inputs[5], o.inputs[6], o.inputs[7]
	width, heads, causal := o.inputs[0].width, o.outputs[1].width, o.scalars[len(o.scalars)-1] == flag(true)
	byHead := func(x *Tensor, order ...int) value {
		return t.OpWith("Transpose", attributes{"perm": order}, t.Op("Reshape", t.floats(x), t.Ints(-1, heads, x.width/heads)))
	}
	// ofQuery turns a vector with an entry for each segment into a column with an entry for each query.
	ofQuery := func(entries value) value { return t.column(t.Op("Gather", entries, t.segmentsOf(queries))) }
	lengths := func(offsets *Tensor) value {
		return ofQuery(t.Op("Sub", t.slice(t.indices(offsets), 0, 1, toTheEnd), t.slice(t.indices(offsets), 0, 0, -1)))
	}
	queryPlaces, keyPlaces := t.column(t.placesOf(queries)), t.placesOf(keys)
	seen := t.Op("Equal", t.column(t.segmentsOf(queries)), t.segmentsOf(keys))
	if causal {
		last := t.Op("Add", queryPlaces, t.Op("Sub", lengths(keys), lengths(queries)))
		seen = t.Op("And", seen, t.Op("LessOrEqual", keyPlaces, last))
	}
	scores := t.Op("Mul", t.Op("MatMul", byHead(o.inputs[0], 1, 0, 2), byHead(o.inputs[1], 1, 2, 0)), t.Float(1/math.Sqrt(float64(width/heads))))
	if bias != nil {
		pairs := t.Op("Add", t.Op("Add", ofQuery(t.indices(kindOffsets)), t.Op("Mul", queryPlaces, lengths(keys))), keyPlaces)
		kind := t.Op("Gather", t.pairKinds(kinds), t.Op("Where", seen, pairs, t.Int(0)))
		scores = t.Op("Add", scores, t.OpWith("GatherElements", attributes{"axis": 2}, byHead(bias, 1, 0, 2), t.Op("Expand", kind, t.Ints(heads, 1, 1))))
	}
	mixed := t.Op("MatMul", t.Op("Softmax", t.Op("Where", seen, scores, t.Float(-math.MaxFloat32))), byHead(o.inputs[2], 1, 0, 2))
	return t.Op("Reshape", t.OpWith("Transpose", attributes{"perm": []int{1, 0, 2}}, mixed), t.Ints(-1, width))
}
