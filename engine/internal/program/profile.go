package program

import "time"

// Cost converts to engine.Cost, which describes its fields.
type Cost struct {
	Kernel            string
	Calls, Launches   int
	Seconds           float64
	Operations, Bytes int
}

// Profile does what Launch does, but waits for each op, and reports what it took.
// The inputs must not have been fed since they were staged.
func (e *Executable) Profile(report func(Cost)) error {
	wait := func() error { return e.device.Download(nil, e.arena) }
	if err := wait(); err != nil {
		return err
	}
	for i, o := range e.program.ops {
		launches, began := e.device.Launches(), time.Now()
		if err := e.device.Run(e.calls[i : i+1]); err != nil {
			return err
		}
		if err := wait(); err != nil {
			return err
		}
		cost := Cost{Kernel: o.kernel, Calls: 1, Seconds: time.Since(began).Seconds(), Launches: e.device.Launches() - launches}
		for _, job := range o.eachJob() {
			cost.Operations += job.operations()
			cost.Bytes += e.traffic(job)
		}
		report(cost)
	}
	return nil
}

func (o *op) eachJob() []*op {
	if o.jobs != nil {
		return o.jobs
	}
	return []*op{o}
}

func (o *op) operations() (count int) {
	switch o.kernel {
	case "linear", "linear_grad", "weight_partials":
		x := o.inputs[0]
		return 2 * x.dim.rows * x.width * o.outputs[0].width
	case "product":
		f := o.fused()
		for _, t := range f.terms {
			count += 2 * f.out.dim.rows * t.x.width * f.out.width
		}
	case "lstm", "lstm_grad": // the products with the recurrent weights
		rows, width, directions := o.scalars[1].(*Dim).rows, o.scalars[2].(int), o.scalars[3].(int)
		return 2 * rows * directions * width * lstmGates * width
	case "pair_dots", "pair_sums":
		return 2 * o.scalars[3].(*Dim).rows * o.scalars[4].(int)
	case "attention", "tiled_attention":
		return 2 * o.attentionProduct()
	case "attention_grad", "tiled_attention_grad":
		return 4 * o.attentionProduct()
	}
	return count
}

// attentionProduct counts the operations of one product over all pairs, as if the segments were equally long.
func (o *op) attentionProduct() int {
	segments, queries, keys := o.scalars[0].(*Dim).rows, o.scalars[1].(*Dim).rows, o.scalars[2].(*Dim).rows
	pairs := queries * keys / max(segments, 1)
	if o.scalars[attentionCausal] == flag(true) {
		pairs = (pairs + queries) / 2
	}
	return 2 * pairs * o.scalars[attentionWidth].(int)
}

// unlinked counts the bytes of x that a gather leaves unread because it has fewer links than x has rows.
func unlinked(x, columns *Tensor) int { return x.rowBytes() * max(0, x.dim.rows-columns.dim.rows) }

func (e *Executable) traffic(o *op) (bytes int) {
	for _, t := range o.tensors() {
		if t != nil && !t.scratch {
			bytes += t.bytes()
		}
	}
	switch o.kernel {
	case "adam": // writes three of its inputs
		bytes += 3 * o.inputs[0].bytes()
	case "weighted_sum":
		bytes -= unlinked(o.inputs[0], o.inputs[3])
	case "segment_sum", "chunk_sums":
		bytes -= unlinked(o.inputs[0], o.inputs[2])
	case "fused_sum", "product":
		for _, t := range o.fused().terms {
			if t.columns != nil {
				bytes -= unlinked(t.x, t.columns)
			}
		}
	case "segment_max_grad": // in place, touches the winners alone
		if dx := o.outputs[0]; e.address(dx) == e.address(o.reusable) {
			bytes += 2 * (o.inputs[0].bytes() - dx.bytes())
		}
	}
	return bytes
}
