//go:build cuda

package cuda

// #include "../call/launch.h"
import "C"

import (
	"fmt"
	"slices"

	"github.com/tanto-repair/tanto/kernels/internal/call"
)

// This file turns calls into launches.

// peakBlocks is enough blocks to keep the largest GPU busy while its peak speed is measured.
const peakBlocks = 4096

func (l *launcher) queueAll(calls []call.Call) error {
	for _, c := range calls {
		if err := l.queue(c); err != nil {
			return fmt.Errorf("%s: %w", c.Kernel, err)
		}
	}
	return nil
}

func (l *launcher) queue(c call.Call) error {
	slots, err := l.level.Slots(c)
	if err != nil {
		return err
	}
	l.err = nil
	switch c.Kernel {
	case "fused_sum":
		for _, a := range jobsOf[C.fused_args](c.Args) {
			l.addSum(a, 1)
		}
	case "product":
		l.products(jobsOf[C.fused_args](c.Args))
	default:
		for args := range slices.Chunk(c.Args, slots) {
			l.slots = append(l.slots[:0], args...)
			l.queueOne(c.Kernel)
		}
	}
	l.flush()
	return l.err
}

func (l *launcher) queueOne(name string) {
	switch name {
	case "segment_sum":
		a := arguments[C.segment_sum_args](l)
		name, columns := form(name, 4, a.width)
		l.tiled(name, divideUp(a.rows, C.BLOCK/C.WARP), columns, 1)
	case "weighted_sum":
		a := arguments[C.weighted_sum_args](l)
		l.flat(name, a.rows*a.width)
	case "link_dots":
		a := arguments[C.link_dots_args](l)
		l.flat(name, a.links*a.heads)
	case "segment_softmax":
		a := arguments[C.segment_softmax_args](l)
		l.flat(name, max(a.segments, a.rows)*a.width)
	case "segment_softmax_grad":
		a := arguments[C.segment_softmax_grad_args](l)
		l.flat(name, max(a.segments, a.rows)*a.width)
	case "add_bias":
		a := arguments[C.add_bias_args](l)
		l.packed(name, a.rows, a.width)
	case "column_sums":
		l.columnSums(arguments[C.column_sums_args](l))
	case "chunk_sums":
		a := arguments[C.chunk_sums_args](l)
		addJob(l, "chunk_sums_rows", a.chunks*columnTiles(a.width), 0, &a)
	case "segment_max":
		a := arguments[C.segment_max_args](l)
		name, columns := form(name, 8, a.width)
		addJob(l, name, a.segments*divideUp(columns, C.ROW_LANES), 0, &a)
	case "segment_max_grad":
		a := arguments[C.segment_max_grad_args](l)
		if a.dx != a.base {
			l.typed("segment_max_base", a.rows, a.width)
		}
		l.flat(name, a.segments*a.width)
	case "linear":
		l.linear(arguments[C.linear_args](l))
	case "linear_grad":
		l.linearGrad(arguments[C.linear_grad_args](l))
	case "cast":
		a := arguments[C.cast_args](l)
		addJob(l, "cast_weights", divideUp(a.rows*divideUp(a.width, 8), C.BLOCK), 0, &a)
	case "weight_partials":
		a := arguments[C.weight_partials_args](l)
		blocks := runs(&a.groups, a.slice_rows) * columnTiles(a.depth) * columnTiles(a.width)
		addJob(l, "weight_partials_tiles", blocks, C.STAGES*C.STAGE_BYTES, &a)
	case "weight_totals":
		a := arguments[C.weight_totals_args](l)
		_, columns := form(name, 4, a.width)
		addJob(l, "weight_totals_flat", a.groups.count*divideUp((a.depth+1)*columns, C.BLOCK), 0, &a)
	case "batch_norm", "summed_batch_norm":
		l.batchNorm(arguments[C.batch_norm_args](l), name != "batch_norm")
	case "batch_norm_grad", "summed_batch_norm_grad":
		l.batchNormGrad(arguments[C.batch_norm_grad_args](l), name != "batch_norm_grad")
	case "layer_norm":
		a := arguments[C.layer_norm_args](l)
		l.warpPerRow(name, a.rows, a.width)
	case "layer_norm_grad":
		a := arguments[C.layer_norm_grad_args](l)
		l.warpPerRow(name, a.rows, a.width)
	case "dropout":
		a := arguments[C.dropout_args](l)
		l.packed(name, a.rows, a.width)
	case "attention":
		in := arguments[C.attention_args](l).in
		l.perHead(name, in, in.query_rows)
	case "attention_grad":
		in := arguments[C.attention_grad_args](l).in
		l.perHead("attention_grad_queries", in, in.query_rows)
		l.perHead("attention_grad_keys", in, in.key_rows)
		l.perHead("attention_grad_values", in, in.key_rows)
	case "tiled_attention":
		l.tiledAttention(name, arguments[C.attention_args](l).in, false)
	case "tiled_attention_grad":
		l.tiledAttention(name, arguments[C.attention_grad_args](l).in, true)
	case "multiply":
		a := arguments[C.multiply_args](l)
		l.typed(name, a.rows, a.width)
	case "combine":
		a := arguments[C.combine_args](l)
		l.packed(name, a.rows, a.width)
	case "activation_grad":
		a := arguments[C.activation_grad_args](l)
		l.packed(name, a.rows, a.width)
	case "round_bf16":
		a := arguments[C.round_bf16_args](l)
		l.flat(name, a.rows*a.width)
	case "gru":
		a := arguments[C.gru_args](l)
		l.flat(name, a.rows*a.width)
	case "gru_grad":
		a := arguments[C.gru_grad_args](l)
		l.flat(name, a.rows*a.width)
	case "lstm":
		l.perSequence(name, arguments[C.lstm_args](l).in)
	case "lstm_grad":
		l.perSequence(name, arguments[C.lstm_grad_args](l).in)
	case "glu":
		a := arguments[C.glu_args](l)
		l.flat(name, a.rows*a.width)
	case "glu_grad":
		a := arguments[C.glu_grad_args](l)
		l.flat(name, a.rows*a.width)
	case "pair_dots":
		l.flat(name, arguments[C.pair_dots_args](l).in.pairs)
	case "pair_sums":
		if a := arguments[C.pair_sums_args](l); a.transposed != 0 {
			l.flat(name, a.in.key_rows*a.in.width)
		} else {
			l.flat(name, a.in.query_rows*a.in.width)
		}
	case "additive_scores":
		l.flat(name, arguments[C.additive_scores_args](l).in.pairs)
	case "additive_scores_grad":
		in := arguments[C.additive_scores_grad_args](l).in
		l.flat(name, (in.query_rows+in.key_rows)*in.width)
	case "softmax_loss":
		a := arguments[C.softmax_loss_args](l)
		addJob(l, "softmax_loss_rows", a.rows, 0, &a)
	case "softmax_loss_grad":
		a := arguments[C.softmax_loss_grad_args](l)
		addJob(l, "softmax_loss_grad_rows", a.rows, 0, &a)
	case "norm":
		partials := l.partials(min(divideUp(arguments[C.norm_args](l).count, 16*C.BLOCK), C.SCRATCH_ROWS))
		l.launch("norm_partials", partials, 1, 1)
		l.launch("norm_total", 1, 1, 1)
	case "adam":
		l.packed(name, 1, arguments[C.adam_args](l).count)
	case "blend":
		l.packed(name, 1, arguments[C.blend_args](l).count)
	case "peak":
		l.launch(name, peakBlocks, 1, 1)
	default:
		l.err = fmt.Errorf("kernel %s has no CUDA version", name)
	}
}

func (l *launcher) warpPerRow(name string, rows, width size) {
	name, _ = form(name, 8, width)
	l.launch(name, divideUp(rows, C.BLOCK/C.WARP), 1, 1)
}

// perSequence gives each direction of each sequence a block. One more for each direction clears the padding.
func (l *launcher) perSequence(name string, in C.lstm_inputs) {
	l.launch(name, in.sequences+1, in.directions, 1)
}
