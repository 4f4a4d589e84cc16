package program

import (
	"math"
	"slices"
)

// overlaps says whether two tensors share memory in a buffer. One with variable rows is taken to reach the buffer's end.
func (t *Tensor) overlaps(other *Tensor) bool {
	if t == nil || other == nil || t.place == nil || other.place == nil || t.place.Buffer != other.place.Buffer {
		return false
	}
	end := func(t *Tensor) int {
		if !t.dim.fixed {
			return math.MaxInt
		}
		return t.place.Offset + t.dim.rows*t.width
	}
	return t.place.Offset < end(other) && other.place.Offset < end(t)
}

// written lists the outputs, and what the op updates in place.
func (o *op) written() []*Tensor {
	if o.kernel == "batch_norm" || o.kernel == "summed_batch_norm" {
		return slices.Concat(o.outputs, o.inputs[normRunningMean:][:2])
	}
	return o.outputs
}

func (o *op) overwrites(other *op) bool {
	return slices.ContainsFunc(o.written(), func(t *Tensor) bool {
		return t != nil && t.place != nil && (slices.ContainsFunc(other.inputs, t.overlaps) || slices.ContainsFunc(other.outputs, t.overlaps))
	})
}

// conflicts says whether two ops must keep their order, because one writes buffer memory that the other uses. An op without
// outputs, such as Adam or an all-reduce, conflicts with every op.
func (o *op) conflicts(other *op) bool {
	return len(o.outputs) == 0 || len(other.outputs) == 0 || o.overwrites(other) || other.overwrites(o)
}

func (o *op) dependsOn(earlier *op) bool {
	return o.conflicts(earlier) || slices.ContainsFunc(earlier.outputs, func(t *Tensor) bool { return t != nil && slices.Contains(o.inputs, t) })
}

// batchable lists the kernels of which one call can do several independent jobs.
var batchable = []string{
	"fused_sum", "product", "chunk_sums", "cast", "weight_partials", "weight_totals", "segment_max", "softmax_loss", "softmax_loss_grad",
}

// schedule reorders the ops so that independent ones share a launch. It is list scheduling: of the ops that are ready, it
// takes the one with the longest chain of dependents, and with it all other ready ops of the same kernel.
func (p *Program) schedule() {
	waitsFor, followers, urgency := map[*op]int{}, map[*op][]*op{}, map[*op]int{}
	for i, o := range slices.Backward(p.ops) {
		for _, earlier := range p.ops[:i] {
			if o.dependsOn(earlier) {
				waitsFor[o]++
				followers[earlier] = append(followers[earlier], o)
				urgency[earlier] = max(urgency[earlier], urgency[o]+1)
			}
		}
		if o.kernel == "weight_partials" || o.kernel == "weight_totals" {
			urgency[o] = -1 // delay them to the end of the backward pass, so that all share one launch
		}
	}
	var ops []*op
	for left := slices.Clone(p.ops); len(left) > 0; {
		ready := slices.DeleteFunc(slices.Clone(left), func(o *op) bool { return waitsFor[o] > 0 })
		next := slices.MaxFunc(ready, func(a, b *op) int { return urgency[a] - urgency[b] })
		ready = slices.DeleteFunc(ready, func(o *op) bool {
			return o != next && (o.kernel != next.kernel || !slices.Contains(batchable, o.kernel))
		})
		for _, o := range ready {
			for _, follower := range followers[o] {
				waitsFor[follower]--
			}
		}
		left = slices.DeleteFunc(left, func(o *op) bool { return slices.Contains(ready, o) })
		ops = append(ops, together(ready))
	}
	p.ops = ops
}

// together makes one op of several that have the same kernel.
func together(jobs []*op) *op {
	if len(jobs) == 1 {
		return jobs[0]
	}
	o := &op{kernel: jobs[0].kernel, jobs: jobs}
	for _, job := range jobs {
		o.outputs, o.inputs = append(o.outputs, job.outputs...), append(o.inputs, job.inputs...)
		o.arguments = append(o.arguments, job.slots()...)
	}
	return o
}
