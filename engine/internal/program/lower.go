package program

import "slices"

// lower rewrites the program for a GPU, where a step is bound by memory traffic and by the number of launches.
// It computes the same function with the kernels of kernels/internal/call/fused.h.
func (p *Program) lower(tensorCores bool) {
	if tensorCores {
		p.tileAttention()
		p.useBF16()
	}
	for i, o := range p.ops {
		if f := asFused(o, tensorCores); f != nil {
			p.ops[i] = f.op()
		}
	}
	p.fuse()
	p.splitHubs()
	if tensorCores {
		p.castWeights()
		p.splitWeightGradients()
	}
	p.schedule()
}

// These mirror constants of the same names in kernels/internal/call/fused.h.
const (
	bf16Tag        = 1
	maxTerms       = 5
	maxTiledKinds  = 32
	tileColumns    = 128
	fewestTileRows = 32
	slicedRows     = 16384
	largeChunk     = 256
	chunkSumRows   = 17
)

// vector is the number of bfloat16 in a 16-byte load.
const vector = 8

func divideUp(a, b int) int { return (a + b - 1) / b }

// fitsSum says whether fused_sum suits a tensor. It does not suit a very wide one, such as all weights as one row, for which
// most threads would be idle.
func fitsSum(t *Tensor) bool { return t.width%vector == 0 && t.width <= 8192 }

func (p *Program) tileAttention() {
	for _, o := range p.ops {
		if o.kernel != "attention" && o.kernel != "attention_grad" {
			continue
		}
		width, heads, kinds := o.scalars[attentionWidth].(int), o.scalars[attentionHeads].(int), o.scalars[attentionKinds].(int)
		if width/heads%vector == 0 && kinds <= maxTiledKinds {
			o.kernel = "tiled_" + o.kernel
		}
	}
}

// activationSlots lists the slots in which each kernel takes bfloat16.
var activationSlots = map[string][]int{
	"segment_sum": {0, 1, 4}, "combine": {0, 1, 2}, "activation_grad": {0, 1, 2}, "dropout": {0, 1, 2},
	"linear": {0, 1, 5, 6}, "linear_grad": {3, 4}, "multiply": {0, 1, 2, 3},
	"segment_max": {0, 2}, "segment_max_grad": {0, 1, 3},
	"batch_norm": {0, 4}, "batch_norm_grad": {0, 5, 6}, "layer_norm": {0, 2}, "layer_norm_grad": {0, 1, 2, 4},
	"glu": {0, 1}, "glu_grad": {0, 1, 2},
	"gru": {0, 1, 2, 3}, "gru_grad": {0, 1, 2, 3, 4, 5, 6}, "softmax_loss": {2}, "softmax_loss_grad": {0, 4},
	"tiled_attention": {0, 2, 3, 4, 5}, "tiled_attention_grad": {0, 1, 2, 3, 5, 6, 8, 9, 10, 11},
}

func (o *op) takesBF16(slot int) bool {
	switch o.kernel {
	case "segment_sum", "combine", "activation_grad", "dropout":
		// These kernels support bfloat16 only once they are lowered to fused_sum. An embedding's gradient stays fp32, as all
		// weights' gradients do.
		if g, _ := o.detail.(gathering); !fitsSum(o.outputs[0]) || g.intoTable && slot != 1 {
			return false
		}
	}
	return slices.Contains(activationSlots[o.kernel], slot)
}

// useBF16 stores an intermediate tensor as bfloat16 if every op that uses it supports that.
func (p *Program) useBF16() {
	refused := map[*Tensor]bool{}
	for _, o := range p.ops {
		for slot, t := range o.tensors() {
			if t != nil {
				refused[t] = refused[t] || !o.takesBF16(slot)
			}
		}
	}
	for t, no := range refused {
		t.bf16 = !no && t.isIntermediate() && t.width%vector == 0
	}
	for _, o := range p.ops {
		if o.reusable != nil && o.reusable.bf16 != o.outputs[0].bf16 {
			o.reusable = nil
		}
	}
}

// splitHubs computes an embedding's gradient in two passes, the first over equal chunks of links. Otherwise one block would
// do most of the work, since a common word has most of the links.
func (p *Program) splitHubs() {
	p.insertBefore(func(f *fused) (added []*op) {
		for i, t := range f.terms {
			if !t.hasHubs {
				continue
			}
			chunks := p.derive(t.columns.dim, func(links int) int { return divideUp(links, largeChunk) })
			sums := matrix(p.derive(chunks, func(chunks int) int { return chunks * chunkSumRows }), t.x.width)
			f.terms[i].with = sums
			// The kernel is given the capacity, since the true number of links differs in every batch and would prevent CUDA
			// graph replay.
			added = append(added, newOp("chunk_sums", list(sums), list(t.x, t.offsets, t.columns), f.out.dim, t.x.width, capacityOf{chunks}))
		}
		return added
	})
}

// insertBefore lets `change` alter each fused op, and puts the ops that it returns before that one.
func (p *Program) insertBefore(change func(*fused) []*op) {
	var ops []*op
	for _, o := range p.ops {
		if f := o.fused(); f != nil {
			ops = append(ops, change(f)...)
			o = f.op()
		}
		ops = append(ops, o)
	}
	p.ops = ops
}
