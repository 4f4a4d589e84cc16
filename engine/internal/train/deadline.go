package train

import (
	"time"

	"github.com/tanto-repair/tanto/engine/internal/bridge"
	"github.com/tanto-repair/tanto/engine/internal/search"
)

// durations are the longest that each part of training has taken in this process, or 0 before it has run.
type durations struct{ step, validation, save time.Duration }

// measure is deferred with the time at which a part began.
func measure(longest *time.Duration, began time.Time) { *longest = max(*longest, time.Since(began)) }

const (
	// exitTime is kept free for closing the device and the ranks.
	exitTime = 500 * time.Millisecond
	// slowDisk is the speed of saving, in bytes a second, that is assumed until one save has been timed.
	slowDisk = 50e6
	// savedCopies is the most copies of the weights that a save writes: four in the checkpoint, and two models.
	savedCopies = 6
)

// toStopAfterAStep is the time to keep free for one more step, and for stopping after it. That may
// take two saves, since a periodic one waits for the next step. Each part gets a margin for being slower than before.
func (d durations) toStopAfterAStep(validates bool) time.Duration {
	needed := 2*d.step + 3*d.save + exitTime
	if validates {
		needed += d.validation * 3 / 2
	}
	return needed
}

// expected fills in a high guess for each part that has not run yet.
func (l *loop) expected() durations {
	d, t := l.longest, l.trainer
	if d.save == 0 {
		d.save = time.Duration(float64(4*savedCopies*bridge.Parameters(t.network).Floats()) / slowDisk * float64(time.Second))
	}
	if valid := t.datasets[1]; d.validation == 0 && valid.Len() > 0 {
		// A batch has no backward pass in validation, which saves more than half of its time.
		d.validation = d.step / 2 * time.Duration(1+valid.Len()/t.options.Batch)
		if _, searches := valid.(search.Evaluator); searches { // nothing tells how long that takes
			d.validation = max(d.validation, l.Deadline.Sub(l.began)/3)
		}
	}
	return d
}

// isOutOfTime says whether another step might make the run miss its deadline.
func (l *loop) isOutOfTime() bool {
	return !l.Deadline.IsZero() && time.Until(l.Deadline) < l.expected().toStopAfterAStep(l.validatesAfter(l.trainer.training.next))
}
