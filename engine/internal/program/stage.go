package program

import (
	"fmt"
	"math"
	"sync"

	"github.com/tanto-repair/tanto/kernels"
)

// One core cannot copy inputs as fast as a GPU trains on them, so large inputs are copied by several goroutines.
const (
	bytesPerCopier = 512 << 10
	mostCopiers    = 8
)

// Stage uploads the fed inputs in one copy, which a GPU overlaps with the previous launch. The results of that launch can no
// longer be read, apart from those stored in buffers.
func (e *Executable) Stage() error {
	for _, t := range e.program.inputs {
		// Offsets have 32 bits, and those of attention's kinds count bytes.
		if len(t.fed) > math.MaxInt32 {
			return fmt.Errorf("an input of %d MiB is over the limit of 2 GiB: %w", len(t.fed)>>20, kernels.ErrOutOfMemory)
		}
		require(len(t.fed) == t.bytes(), "inputs that share their rows were fed different numbers of them")
	}
	for _, d := range e.program.derived {
		d.dim.rows = d.rule(d.from.rows)
	}
	if !e.fits() {
		if err := e.replan(); err != nil {
			return err
		}
	}
	for _, size := range e.sizes {
		*size.slot = uint64(size.dim.rows)
	}
	return e.device.Fill(e.arena, e.layout.inputBytes, e.writeInputs)
}

func (e *Executable) copyInputs(to []byte) {
	copiers := min(len(to)/bytesPerCopier, mostCopiers)
	if copiers < 2 || !e.device.Replays() {
		e.copyPart(to, 0, 1)
		return
	}
	var all sync.WaitGroup
	for part := range copiers {
		all.Go(func() { e.copyPart(to, part, copiers) })
	}
	all.Wait()
}

// copyPart cuts each input into equal parts, and copies one of them.
func (e *Executable) copyPart(to []byte, part, parts int) {
	for _, t := range e.program.inputs {
		start, end := len(t.fed)*part/parts, len(t.fed)*(part+1)/parts
		copy(to[e.layout.spans[t].start+start:], t.fed[start:end])
	}
}
