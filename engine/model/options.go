package model

import (
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
)

// Options decide what a run computes. Their JSON names are the flags of `tanto train`, which docs/training.md describes.
type Options struct {
	Model   string  `json:"model"`
	Width   int     `json:"width"`
	Layers  int     `json:"layers"`
	Values  int     `json:"values"` // the size of the vocabulary
	Dropout float64 `json:"dropout"`
	// Sizes are those that only one model has, as NAME=NUMBER with commas between. The model names them.
	Sizes string `json:"sizes"`

	Batch      int    `json:"batch"`
	NodeBudget int    `json:"node-budget"` // 0 follows the batch size
	Accumulate int    `json:"accumulate"`  // the parts of a step; 0 is 1
	Balance    bool   `json:"balance"`
	Seed       uint64 `json:"seed"`

	Optimizer   string  `json:"optimizer"` // "adam", "adamw" or "muon"
	Rate        float64 `json:"lr"`
	Schedule    string  `json:"schedule"` // "constant", "linear", "cosine" or "wsd"
	Warmup      int     `json:"warmup"`   // steps
	Clip        float64 `json:"clip"`
	WeightDecay float64 `json:"weight-decay"`
	// Cooldown is the share of the steps, at the end, over which the wsd schedule falls to zero. 0 is a fifth.
	Cooldown float64 `json:"cooldown"`
	// Average, unless 0, is the decay of a moving average of the weights, which validation and the saved models use.
	Average float64 `json:"average"`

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
	Novel    float64 `json:"novel"`    // the share of the changes that cannot be guessed from their file that an epoch takes
	// Multiline is the share of the changes that add lines, or change several, that an epoch takes.
	Multiline float64 `json:"multiline"`
	Spans     int     `json:"spans"` // the most spans of tokens that a fix replaces; 0 for one edit of one node

	// The run ends at whichever comes first; 0 is no limit.
	Steps  int `json:"steps"`
	Epochs int `json:"epochs"`
	// Patience, unless 0, ends it after so many validations without a lower loss.
	Patience int `json:"patience"`
	// ValidateEvery is a number of steps. Each epoch's last step, and the run's, validate in any case.
	ValidateEvery int `json:"validate-every"`
	// KeepBest makes the run's folder open as the weights with the lowest validation loss. In a run that starts
	// from a model, that model's own are a candidate, and a ValidateEvery of 0 is about a quarter of an epoch.
	KeepBest bool `json:"keep-best"`
}

// Kernels index rows in 32 bits, and a batch has several links per node.
const (
	maxNodeBudget  = 1 << 24
	maxBatch       = 1 << 20
	maxEpochs      = 100_000
	maxPretraining = 100_000_000 // samples
)

// maxAverage leaves a step's share of the average well above the rounding of a float32.
const maxAverage = 0.99999

// Check names the first option that is out of range.
func (o Options) Check() error {
	architecture, err := Lookup(o.Model)
	if err != nil {
		return err
	}
	within := func(x, low, high float64) bool { return x >= low && x <= high }
	for _, rule := range []struct {
		holds bool
		flag  string
		value any
		want  string
	}{
		{o.Values >= 0, "values", o.Values, "0 or more"},
		{o.Dropout >= 0 && o.Dropout < 1, "dropout", o.Dropout, "at least 0 and under 1"},
		{o.Batch >= 1 && o.Batch <= maxBatch, "batch", o.Batch, fmt.Sprint("1 to ", maxBatch)},
		{o.NodeBudget >= 0 && o.NodeBudget <= maxNodeBudget, "node-budget", o.NodeBudget, fmt.Sprint("0 to ", maxNodeBudget)},
		{o.Accumulate >= 0 && o.Accumulate <= o.Batch, "accumulate", o.Accumulate, "1 to --batch"},
		{o.Patience >= 0, "patience", o.Patience, "0 or more"},
		{o.ValidateEvery >= 0, "validate-every", o.ValidateEvery, "0 or more"},
		{slices.Contains([]string{"adam", "adamw", "muon"}, o.Optimizer), "optimizer", o.Optimizer, "adam, adamw or muon"},
		{o.Rate > 0 && o.Rate <= math.MaxFloat32, "lr", o.Rate, "a positive number"},
		{slices.Contains([]string{"constant", "linear", "cosine", "wsd"}, o.Schedule), "schedule", o.Schedule, "constant, linear, cosine or wsd"},
		{within(o.Cooldown, 0, 1), "cooldown", o.Cooldown, "over 0 and at most 1"},
		{within(o.Average, 0, maxAverage), "average", o.Average, fmt.Sprint("0 to ", maxAverage)},
		{o.Warmup >= 0, "warmup", o.Warmup, "0 or more"},
		{within(o.Clip, 0, math.MaxFloat32), "clip", o.Clip, "0 or more"},
		{within(o.WeightDecay, 0, math.MaxFloat32), "weight-decay", o.WeightDecay, "0 or more"},
		{o.Pretrain >= 0 && o.Pretrain <= maxPretraining/max(o.Batch, 1), "pretrain", o.Pretrain, fmt.Sprint("0 to ", maxPretraining/max(o.Batch, 1))},
		{within(o.Mutants, 0, 0.99), "mutants", o.Mutants, "0 to 0.99"},
		{within(o.Removals, 0, 1), "removals", o.Removals, "0 to 1"},
		{within(o.Novel, 0, 1), "novel", o.Novel, "0 to 1"},
		{within(o.Multiline, 0, 1), "multiline", o.Multiline, "0 to 1"},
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
	return architecture.Check(o)
}

// checkOwnFlags refuses an option that only other models have.
func (o Options) checkOwnFlags() error {
	owners := map[string][]string{}
	for _, name := range Names() {
		architecture, _ := Lookup(name)
		for _, flag := range architecture.Flags() {
			owners[flag] = append(owners[flag], name)
		}
	}
	for field, value := range reflect.ValueOf(o).Fields() {
		flag := field.Tag.Get("json")
		if owners[flag] != nil && !value.IsZero() && !slices.Contains(owners[flag], o.Model) {
			return fmt.Errorf("--%s is for the %s model, not %s", flag, strings.Join(owners[flag], " or "), o.Model)
		}
	}
	return nil
}
