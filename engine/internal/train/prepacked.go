package train

import (
	"fmt"

	"github.com/tanto-repair/tanto/engine/internal/tanto"
)

// packFirst packs this rank's share of a run's first steps, each in memory of its own.
func packFirst(d *dealer, steps int) (batches []*plannedBatch, err error) {
	p := prefetch(d, 0, false)
	defer close(p.stop)
	for range steps * d.parts {
		batch, err := p.next()
		if err != nil {
			return nil, err
		}
		batches = append(batches, batch)
		p.free <- &plannedBatch{Batch: d.course.NewBatch(), packed: make(chan error, 1)}
	}
	return batches, nil
}

// Prepack is for measurements: it packs the run's first steps now, and the trainer repeats them from then on.
// A batch that is staged already still comes first.
func (t *Trainer) Prepack(steps int) error {
	batches, err := packFirst(&dealer{course: t.course, parts: t.options.parts(), rank: t.ranks.Rank, ranks: t.ranks.Count}, steps)
	if err != nil {
		return err
	}
	// With one queue for both, a batch that is freed comes round again.
	ring := make(chan *plannedBatch, len(batches))
	for _, batch := range batches {
		close(batch.packed)
		ring <- batch
	}
	close(t.batches.stop)
	t.batches = &prefetcher{planned: ring, free: ring, stop: make(chan struct{}), repeated: &stepCounter{t.training.next.Number * t.options.parts(), t.options.parts()}}
	return nil
}

// stepCounter numbers repeated batches as new steps, which Adam's corrections and the rate's warm-up go by.
type stepCounter struct{ partsDone, parts int }

func (c *stepCounter) next() int {
	c.partsDone++
	return (c.partsDone + c.parts - 1) / c.parts
}

// TantoBatches describes the first batches that a fresh tanto model would train on.
func TantoBatches(set *Data, o Options, count int) (described []tanto.Description, err error) {
	if o.Model != tanto.Name {
		return nil, fmt.Errorf("the model is %s, not %s", o.Model, tanto.Name)
	}
	f := families[o.Model]
	course, _, err := f.courses(f.fresh(set, o), set, o, 0)
	if err != nil {
		return nil, err
	}
	batches, err := packFirst(&dealer{course: course, parts: 1, ranks: 1}, count)
	for _, batch := range batches {
		described = append(described, tanto.Describe(batch.Batch))
	}
	return described, err
}
