package train

import (
	"testing"
	"time"

	"github.com/tanto-repair/tanto/data"
	"github.com/tanto-repair/tanto/engine/internal/modeltest"
)

// The durations are made up, and hours apart, so the test does not depend on the machine's speed.
func TestARunStopsWhileItCanStillValidateAndSave(t *testing.T) {
	device, _, options := smallRun(t)
	set := modeltest.Graphs(t, &data.Dataset{Train: data.Generate(10, 12, 1), Valid: data.Generate(40, 12, 2)})
	trainer, err := New(device, set, options, modeltest.Untrained(t, set, options), 0)
	must(t, err)
	defer trainer.Close()
	const hour = time.Hour
	for _, tc := range []struct {
		name            string
		longest         durations
		validates, want bool
	}{
		{"time for all", durations{hour, hour, hour}, true, false},
		{"a step that may be slower than before", durations{step: 9 * hour}, false, true},
		{"two saves", durations{save: 6 * hour}, false, true},
		{"a long validation that is due", durations{validation: 9 * hour}, true, true},
		{"one that is not due", durations{validation: 9 * hour}, false, false},
		{"ten batches of validation that have not run yet", durations{step: 2 * hour}, true, true},
	} {
		trainer.training.next = Step{Number: 2, Total: 6, EndsEpoch: tc.validates}
		l := loop{Run: Run{Deadline: time.Now().Add(10 * hour)}, trainer: trainer, longest: tc.longest}
		if got := l.isOutOfTime(); got != tc.want {
			t.Errorf("with %s, it is out of time: %v", tc.name, got)
		}
	}
}
