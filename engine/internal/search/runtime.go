package search

import (
	"slices"

	"github.com/tanto-repair/tanto/engine/internal/bridge"
	"github.com/tanto-repair/tanto/engine/internal/program"
	"github.com/tanto-repair/tanto/engine/ml"
	"github.com/tanto-repair/tanto/engine/nn"
)

// Runtime runs a decoder's programs: on a device that holds the weights, or in an outside runtime that holds the ONNX export.
type Runtime struct {
	*Batcher
	device   program.Device
	weights  *program.Buffer
	external program.ExternalRuntime
	compiled []*program.Executable
}

// OnDevice returns a runtime that leaves the weights to the caller.
func OnDevice(device program.Device, weights *program.Buffer) *Runtime {
	return &Runtime{Batcher: newBatcher(), device: device, weights: weights}
}

// External returns a runtime that calls another.
func External(run program.ExternalRuntime) *Runtime {
	return &Runtime{Batcher: newBatcher(), external: run}
}

// IsExternal says that every program must be the network's whole export, which keeps nothing between runs.
func (r *Runtime) IsExternal() bool { return r.external != nil }

// NewBuilder starts a program of inference.
func (r *Runtime) NewBuilder() *nn.Builder { return bridge.NewBuilder(r.weights, false) }

// Close frees the programs' memory.
func (r *Runtime) Close() {
	for _, executable := range r.compiled {
		executable.Close()
	}
}

// Outputs holds the results of a batch, until the next one runs.
type Outputs = map[*ml.Tensor][]float32

// Compile returns the function that runs a program on the inputs last fed, and fetches the wanted results.
func (r *Runtime) Compile(b *nn.Builder, wanted ...*ml.Tensor) func() (Outputs, error) {
	p, outputs := bridge.Program(b), Outputs{}
	var results []*program.Tensor
	for _, t := range wanted {
		results = append(results, bridge.Tensor(t))
	}
	if r.IsExternal() {
		graph := p.ONNX(nil)
		return func() (Outputs, error) {
			values, err := graph.Run(r.external, results...)
			for i, t := range wanted {
				outputs[t] = values[results[i]]
			}
			return outputs, err
		}
	}
	p.Keep(results...)
	executable := p.Compile(r.device)
	r.compiled = append(r.compiled, executable)
	return func() (Outputs, error) {
		err := executable.Run()
		for i := 0; i < len(wanted) && err == nil; i++ {
			outputs[wanted[i]], err = executable.Read(results[i], outputs[wanted[i]])
		}
		return outputs, err
	}
}

// Program says how a batch of jobs goes through some ops.
type Program[J Job] struct {
	Builder *nn.Builder
	// Wanted lists the results to fetch. A nil one is passed over.
	Wanted []*ml.Tensor
	// Feed sets the inputs, and Collect copies each job's results into it.
	Feed    func([]J)
	Collect func([]J, Outputs)
}

// Compile returns the function that runs one job, together with any others that wait.
func (p Program[J]) Compile(r *Runtime) func(J) error {
	wanted := slices.DeleteFunc(slices.Clone(p.Wanted), func(t *ml.Tensor) bool { return t == nil })
	run := r.Compile(p.Builder, wanted...)
	return newQueue(r.Batcher, func(jobs []J) error {
		p.Feed(jobs)
		outputs, err := run()
		if err == nil {
			p.Collect(jobs, outputs)
		}
		return err
	}).do
}

// Head reads the softmaxes of a program.
type Head struct {
	ml.Scores
	// On a device the denominators are added up there, by a loss that has no targets.
	noTargets, logSums *ml.Tensor
}

// NewHead takes scores of so many rows.
func (r *Runtime) NewHead(b *nn.Builder, scores ml.Scores, rows *ml.Dim) Head {
	h := Head{Scores: scores}
	if !r.IsExternal() {
		h.noTargets = b.Input(rows, 1)
		_, h.logSums = b.SoftmaxLoss(scores, h.noTargets)
	}
	return h
}

// Tensors lists what the program must want.
func (h Head) Tensors() []*ml.Tensor { return []*ml.Tensor{h.Dense, h.Ragged, h.logSums} }

// Feed must come after the inputs that set the number of rows.
func (h Head) Feed() {
	if h.noTargets != nil {
		ml.Feed(h.noTargets, slices.Repeat([]int32{-1}, h.noTargets.Rows().Len()))
	}
}

// Softmax copies one row out of a batch's results.
func (h Head) Softmax(row int, outputs Outputs) Softmax {
	scores := bridge.Scores(h.Scores).Row(row, outputs[h.Dense], outputs[h.Ragged])
	if h.logSums == nil {
		return NewSoftmax(scores)
	}
	return Softmax{scores, float64(outputs[h.logSums][row])}
}

// Encoded is one job's rows of each of an encoder's results. It waits on the host, since
// the jobs that share a batch change from step to step.
type Encoded [][]float32

// Cut copies a job's rows, from first up to last, of some results.
func Cut(outputs Outputs, results []*ml.Tensor, first, last int32) Encoded {
	encoded := make(Encoded, len(results))
	for i, t := range results {
		encoded[i] = slices.Clone(outputs[t][int(first)*t.Width() : int(last)*t.Width()])
	}
	return encoded
}

// Memory is an encoder's results, as a decoder's inputs.
type Memory struct {
	Inputs []*ml.Tensor
	values [][]float32
}

// NewMemory declares an input like each result, of so many rows.
func NewMemory(b *nn.Builder, results []*ml.Tensor, rows *ml.Dim) *Memory {
	m := &Memory{values: make([][]float32, len(results))}
	for _, t := range results {
		m.Inputs = append(m.Inputs, b.Input(rows, t.Width()))
	}
	return m
}

// Feed joins the rows of a batch's jobs.
func (m *Memory) Feed(jobs int, encodedOf func(job int) Encoded) {
	for i, input := range m.Inputs {
		if jobs == 1 {
			ml.Feed(input, encodedOf(0)[i])
			continue
		}
		m.values[i] = m.values[i][:0]
		for job := range jobs {
			m.values[i] = append(m.values[i], encodedOf(job)[i]...)
		}
		ml.Feed(input, m.values[i])
	}
}
