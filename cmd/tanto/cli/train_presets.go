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
	// The built-in model's settings.
	"builtin": func(o *engine.Options) { o.Width, o.Layers, o.Batch = 128, 4, 128 },
	// For a GPU.
	"large": func(o *engine.Options) { o.Width, o.Layers, o.Batch = 384, 8, 1024 },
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
