package train

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/tanto-repair/tanto/engine/model"
)

// DefaultOptions are a model's usual settings. Those of an unknown model do not pass Check.
func DefaultOptions(name string) (o model.Options) {
	if architecture, err := model.Lookup(name); err == nil {
		o = architecture.Defaults()
	}
	o.Model, o.Seed, o.Accumulate = name, 1, 1
	return o
}

// partsOf is the number of shards that a rank runs one after another in a step.
func partsOf(o model.Options) int { return max(o.Accumulate, 1) }

// usualCooldown is the share of the steps over which the wsd schedule falls, unless the options give one.
const usualCooldown = 0.2

// rateAt gives the learning rate of a step, counted from 1.
func rateAt(o model.Options, step, steps int) float64 {
	done := float64(step-o.Warmup-1) / float64(steps-o.Warmup)
	switch {
	case step <= o.Warmup:
		return o.Rate * float64(step) / float64(o.Warmup)
	case o.Schedule == "constant":
		return o.Rate
	case o.Schedule == "wsd": // before the fall, nothing depends on the run's length
		return o.Rate * min(1, float64(steps-step+1)/(cmp.Or(o.Cooldown, usualCooldown)*float64(steps)))
	case o.Schedule == "linear":
		return o.Rate * (1 - done)
	}
	return o.Rate * ((1 + math.Cos(math.Pi*done)) / 2)
}

// canResume names, as flags, what o changes of a recorded run and may not.
func canResume(o, recorded model.Options) error {
	if o.Model != recorded.Model {
		return fmt.Errorf("it was started with --model %s (not %s)", recorded.Model, o.Model)
	}
	o.Steps, o.Epochs, o.Patience, o.ValidateEvery, o.Accumulate = recorded.Steps, recorded.Epochs, recorded.Patience, recorded.ValidateEvery, recorded.Accumulate
	o.Cooldown, o.KeepBest = recorded.Cooldown, recorded.KeepBest
	now, then := byFlag(o), byFlag(recorded)
	var changes []string
	for _, flag := range slices.Sorted(maps.Keys(now)) {
		if string(now[flag]) != string(then[flag]) {
			changes = append(changes, fmt.Sprintf("--%s %s (not %s)", flag, then[flag], now[flag]))
		}
	}
	if len(changes) > 0 {
		return fmt.Errorf("it was started with %s", strings.Join(changes, ", "))
	}
	return nil
}

func byFlag(o model.Options) (values map[string]json.RawMessage) {
	text, err := json.Marshal(o)
	if err == nil {
		err = json.Unmarshal(text, &values)
	}
	if err != nil {
		panic(err) // checked options are finite, so they always marshal
	}
	return values
}
