package program

import (
	"slices"
	"time"
)

// Cost is what the ops of one kernel took in a run.
type Cost struct {
	Kernel   string  `json:"kernel"`
	Calls    int     `json:"calls"`
	Launches int     `json:"launches"`
	Seconds  float64 `json:"seconds"`
	// Operations counts the multiplications and additions of dense products.
	Operations int `json:"operations"`
	// Bytes is the least traffic: each tensor read or written once.
	Bytes int `json:"bytes"`
}

// Profile does what Launch does, but waits for each op, and adds what it took to costs.
// The inputs must not have been fed since they were staged.
func (e *Executable) Profile(costs []Cost) ([]Cost, error) {
	wait := func() error { return e.device.Download(nil, e.arena) }
	if err := wait(); err != nil {
		return nil, err
	}
	for i, o := range e.program.ops {
		at := slices.IndexFunc(costs, func(c Cost) bool { return c.Kernel == o.kernel })
		if at < 0 {
			at, costs = len(costs), append(costs, Cost{Kernel: o.kernel})
		}
		cost, launches, began := &costs[at], e.device.Launches(), time.Now()
		if err := e.device.Run(e.calls[i : i+1]); err != nil {
			return nil, err
		}
		if err := wait(); err != nil {
			return nil, err
		}
		cost.Seconds += time.Since(began).Seconds()
		cost.Calls++
		cost.Launches += e.device.Launches() - launches
		cost.Operations += o.operations()
		cost.Bytes += e.traffic(o)
	}
	return costs, nil
}

func (o *op) operations() int {
	if o.kernel != "linear" && o.kernel != "linear_grad" {
		return 0
	}
	x := o.inputs[0]
	return 2 * x.Rows.rows * x.Width * o.outputs[0].Width
}

func (e *Executable) traffic(o *op) (bytes int) {
	for _, t := range o.tensors() {
		if t != nil && !t.scratch {
			bytes += t.bytes()
		}
	}
	switch o.kernel {
	case "adam": // writes three of its inputs
		bytes += 3 * o.inputs[0].bytes()
	case "segment_sum": // reads no more rows than it has links
		x, links := o.inputs[0], o.inputs[2].Rows.rows
		bytes -= 4 * x.Width * max(0, x.Rows.rows-links)
	case "segment_max_grad": // in place, touches the winners alone
		if dx := o.outputs[0]; e.address(dx) == e.address(o.reusable) {
			bytes += 2 * (o.inputs[0].bytes() - dx.bytes())
		}
	}
	return bytes
}
