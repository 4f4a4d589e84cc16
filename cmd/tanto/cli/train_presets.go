package cli

import (
	"maps"
	"slices"

	"github.com/tanto-repair/tanto/engine"
)

// paperPreset is the settings of a model's paper, which each model knows itself.
const paperPreset = "paper"

// tantoPresets change the tanto model's defaults. Flags override them in turn.
var tantoPresets = map[string]func(o *engine.Options){
	// About six hours on two cores, for a model that is small and fast enough to be built in.
	"builtin": func(o *engine.Options) { setLongRun(o, 128, 4, 128, 38_000) },
	// For a GPU.
	"large": func(o *engine.Options) { setLongRun(o, 384, 8, 1024, 12_000) },
}

func setLongRun(o *engine.Options, width, layers, batch, steps int) {
	o.Width, o.Layers, o.Batch, o.Steps, o.Epochs = width, layers, batch, steps, 0
	o.Optimizer, o.Rate, o.Schedule, o.Warmup, o.Cooldown = "muon", 0.003, "wsd", 100, 0.3
	o.Dropout, o.Average, o.Pretrain, o.ValidateEvery = 0.05, 0.998, 200, 500
	o.Mutants, o.Wide, o.Novel, o.Multiline, o.Removals = 0.5, 0.8, 0.3, 0.3, 0.06
}

func presetNames() []string { return append(slices.Sorted(maps.Keys(tantoPresets)), paperPreset) }

// presetOptions takes one of presetNames.
func presetOptions(preset, model string) (engine.Options, error) {
	if preset == paperPreset {
		options, err := engine.PaperOptions(model)
		if err != nil {
			err = usageError{err}
		}
		return options, err
	}
	options := engine.DefaultOptions(model)
	if model != engine.DefaultModel {
		return options, usagef("--preset %s is for --model %s, not %s", preset, engine.DefaultModel, model)
	}
	tantoPresets[preset](&options)
	return options, nil
}
