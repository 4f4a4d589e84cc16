package train

import (
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/tanto-repair/tanto/engine/internal/tanto"
)

// Options decide what a run computes. Their JSON names are the flags of `tanto train`.
type Options struct {
	Model   string  `json:"model"`
	Width   int     `json:"width"`
	Layers  int     `json:"layers"`
	Values  int     `json:"values"` // the size of the vocabulary
	Dropout float64 `json:"dropout"`

	Batch      int    `json:"batch"`
	NodeBudget int    `json:"node-budget"` // 0 follows the batch size
	Accumulate int    `json:"accumulate"`  // the parts of a step; 0 is 1
	Balance    bool   `json:"balance"`
	Seed       uint64 `json:"seed"`

	Optimizer   string  `json:"optimizer"` // "adam" or "adamw"
	Rate        float64 `json:"lr"`
	Schedule    string  `json:"schedule"` // "constant", "linear" or "cosine"
	Warmup      int     `json:"warmup"`   // steps
	Clip        float64 `json:"clip"`
	WeightDecay float64 `json:"weight-decay"`

	// Rows is how much the encoder reads: nodes for tanto, and pieces for a context model.
	Rows int `json:"rows"`
	// These are for the models that rewrite a line.
	MaxLine int  `json:"max-line"` // in pieces
	Slice   bool `json:"slice"`

	// These are the tanto model's alone.
	Without  string  `json:"without"`  // parts to take out, with commas between
	Pretrain int     `json:"pretrain"` // steps on mutants alone, at the start
	Mutants  float64 `json:"mutants"`  // their share of the later samples
	Wide     float64 `json:"wide"`     // the share of the changes beyond the paper's filter that an epoch takes
	Broad    int     `json:"broad"`    // epochs at the start that take all of those
	Removals float64 `json:"removals"` // the share of the changes that remove lines that an epoch takes

	// The run ends at whichever comes first; 0 is no limit.
	Steps  int `json:"steps"`
	Epochs int `json:"epochs"`
	// Patience, unless 0, ends it after so many validations without a lower loss.
	Patience int `json:"patience"`
	// ValidateEvery is a number of steps. Each epoch's last step, and the run's, validate in any case.
	ValidateEvery int `json:"validate-every"`
}

// DefaultModel is the model that is trained unless another is named.
const DefaultModel = tanto.Name

// DefaultOptions are a model's usual settings. Those of an unknown model do not pass Check.
func DefaultOptions(model string) Options {
	o := families[model].defaults
	o.Model, o.Seed, o.Accumulate = model, 1, 1
	return o
}

// PaperOptions are the settings of the paper that a model comes from.
func PaperOptions(model string) (Options, error) {
	o := DefaultOptions(model)
	switch families[model].reads {
	case Sources:
		return o, fmt.Errorf("the %s model is from no paper", model)
	case Lines, LinesInSources:
		o.Width, o.Layers, o.Dropout = 512, 8, 0.1
		o.Optimizer, o.WeightDecay, o.Rate, o.Schedule, o.Warmup = "adam", 0, 0.0001, "constant", 0
	}
	return o, nil
}

// TuningOptions are the usual settings for going on from a trained model.
func TuningOptions(path string) (Options, error) {
	saved, err := OpenModel(path)
	if err != nil {
		return Options{}, err
	}
	network, _ := saved.Network()
	o := DefaultOptions(network.Name())
	o.Rate = families[o.Model].tuningRate
	return o, nil
}

// Kernels index rows in 32 bits, and a batch has several links per node.
const (
	maxNodeBudget  = 1 << 24
	maxBatch       = 1 << 20
	maxEpochs      = 100_000
	maxPretraining = 100_000_000 // samples
)

// Check names the first option that is out of range.
func (o Options) Check() error {
	within := func(x, low, high float64) bool { return x >= low && x <= high }
	for _, rule := range []struct {
		holds bool
		flag  string
		value any
		want  string
	}{
		{families[o.Model].check != nil, "model", o.Model, "one of " + strings.Join(slices.Sorted(maps.Keys(families)), ", ")},
		{o.Values >= 0, "values", o.Values, "0 or more"},
		{o.Dropout >= 0 && o.Dropout < 1, "dropout", o.Dropout, "at least 0 and under 1"},
		{o.Batch >= 1 && o.Batch <= maxBatch, "batch", o.Batch, fmt.Sprint("1 to ", maxBatch)},
		{o.NodeBudget >= 0 && o.NodeBudget <= maxNodeBudget, "node-budget", o.NodeBudget, fmt.Sprint("0 to ", maxNodeBudget)},
		{o.Accumulate >= 0 && o.Accumulate <= o.Batch, "accumulate", o.Accumulate, "1 to --batch"},
		{o.Patience >= 0, "patience", o.Patience, "0 or more"},
		{o.ValidateEvery >= 0, "validate-every", o.ValidateEvery, "0 or more"},
		{o.Optimizer == "adam" || o.Optimizer == "adamw", "optimizer", o.Optimizer, "adam or adamw"},
		{o.Rate > 0 && o.Rate <= math.MaxFloat32, "lr", o.Rate, "a positive number"},
		{schedules[o.Schedule] != nil, "schedule", o.Schedule, "constant, linear or cosine"},
		{o.Warmup >= 0, "warmup", o.Warmup, "0 or more"},
		{within(o.Clip, 0, math.MaxFloat32), "clip", o.Clip, "0 or more"},
		{within(o.WeightDecay, 0, math.MaxFloat32), "weight-decay", o.WeightDecay, "0 or more"},
		{o.Pretrain >= 0 && o.Pretrain <= maxPretraining/max(o.Batch, 1), "pretrain", o.Pretrain, fmt.Sprint("0 to ", maxPretraining/max(o.Batch, 1))},
		{within(o.Mutants, 0, 0.99), "mutants", o.Mutants, "0 to 0.99"},
		{within(o.Removals, 0, 1), "removals", o.Removals, "0 to 1"},
		{within(o.Wide, 0, 1), "wide", o.Wide, "0 to 1"},
		{o.Broad >= 0, "broad", o.Broad, "0 or more"},
		{o.Epochs >= 0 && o.Epochs <= maxEpochs, "epochs", o.Epochs, fmt.Sprint("1 to ", maxEpochs)},
		{o.Steps > 0 || o.Steps == 0 && o.Epochs > 0, "steps or --epochs", min(o.Steps, o.Epochs), "1 or more"},
	} {
		if !rule.holds {
			return fmt.Errorf("--%s is %v; it must be %s", rule.flag, rule.value, rule.want)
		}
	}
	if err := o.checkOwnFlags(); err != nil {
		return err
	}
	return families[o.Model].check(o)
}

// checkOwnFlags refuses an option that only other models have.
func (o Options) checkOwnFlags() error {
	owners := map[string][]string{}
	for _, name := range slices.Sorted(maps.Keys(families)) {
		for _, flag := range families[name].flags {
			owners[flag] = append(owners[flag], name)
		}
	}
	given, unset := o.byFlag(), Options{}.byFlag()
	for _, flag := range slices.Sorted(maps.Keys(owners)) {
		if string(given[flag]) != string(unset[flag]) && !slices.Contains(owners[flag], o.Model) {
			return fmt.Errorf("--%s is for the %s model, not %s", flag, strings.Join(owners[flag], " or "), o.Model)
		}
	}
	return nil
}

func (o Options) parts() int { return max(o.Accumulate, 1) }

const usualNodeBudget = 20_000

// nodeBudget leaves room for a batch of large graphs, so that by default few batches close early.
func (o Options) nodeBudget() int {
	if o.NodeBudget > 0 {
		return o.NodeBudget
	}
	return min(max(usualNodeBudget, 400*o.Batch), maxNodeBudget)
}

// schedules scale the rate by the share of the run that is done.
var schedules = map[string]func(done float64) float64{
	"constant": func(float64) float64 { return 1 },
	"linear":   func(done float64) float64 { return 1 - done },
	"cosine":   func(done float64) float64 { return (1 + math.Cos(math.Pi*done)) / 2 },
}

// rateAt gives the learning rate of a step, counted from 1.
func (o Options) rateAt(step, steps int) float64 {
	if step <= o.Warmup {
		return o.Rate * float64(step) / float64(o.Warmup)
	}
	return o.Rate * schedules[o.Schedule](float64(step-o.Warmup-1)/float64(steps-o.Warmup))
}

// canResume names, as flags, what o changes of a recorded run and may not.
func (o Options) canResume(recorded Options) error {
	if o.Model != recorded.Model {
		return fmt.Errorf("it was started with --model %s (not %s)", recorded.Model, o.Model)
	}
	o.Steps, o.Epochs, o.Patience, o.ValidateEvery, o.Accumulate = recorded.Steps, recorded.Epochs, recorded.Patience, recorded.ValidateEvery, recorded.Accumulate
	now, then := o.byFlag(), recorded.byFlag()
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

func (o Options) byFlag() (values map[string]json.RawMessage) {
	text, err := json.Marshal(o)
	if err == nil {
		err = json.Unmarshal(text, &values)
	}
	if err != nil {
		panic(err) // checked options are finite, so they always marshal
	}
	return values
}
