package program

import (
	"os"
	"slices"
)

// roundingVariable, set to "gpu", has a CPU round its activations where a GPU does in bf16. That shows what the
// rounding does to training, on a machine without one.
const roundingVariable = "TANTO_CPU_ROUNDING"

func roundsLikeAGPU() bool { return os.Getenv(roundingVariable) == "gpu" }

// narrowedByAGPU finds the tensors that a GPU would store as bfloat16, by lowering a copy of the ops. Values inside a fused
// op are never stored.
func (p *Program) narrowedByAGPU() map[*Tensor]bool {
	lowered, narrowed := &Program{}, map[*Tensor]bool{}
	for _, o := range p.ops {
		twin := *o
		twin.outputs, twin.inputs = slices.Clone(o.outputs), slices.Clone(o.inputs)
		lowered.ops = append(lowered.ops, &twin)
	}
	lowered.lower(true)
	for _, o := range lowered.ops {
		for _, t := range o.outputs {
			narrowed[t] = t != nil && t.bf16
		}
	}
	for _, o := range p.ops {
		for _, t := range o.tensors() {
			if t != nil {
				t.bf16 = false
			}
		}
	}
	return narrowed
}

func (p *Program) roundLikeAGPU() {
	var ops []*op
	narrowed := p.narrowedByAGPU()
	for _, o := range p.ops {
		ops = append(ops, o)
		for _, t := range o.outputs {
			if narrowed[t] {
				ops = append(ops, newOp("round_bf16", nil, list(t), t.dim, t.width))
			}
		}
	}
	p.ops = ops
}
