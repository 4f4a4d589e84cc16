package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/tanto-repair/tanto/engine"
)

// runOrigin holds the flags that say where a run's other settings come from.
type runOrigin struct{ from, preset string }

// addRecipeFlags adds the flags that decide what a run computes.
func addRecipeFlags(flags *pflag.FlagSet, run *engine.Run) *runOrigin {
	origin := &runOrigin{}
	flags.StringVar(&run.Init, "init", "", "start from this `model`'s weights, size and vocabulary; \"builtin\" is Tanto's own")
	flags.StringVar(&origin.from, "from", "", "start with the data and flags of another `run`: its folder, or its run.json")
	flags.StringVar(&origin.preset, "preset", "", "start from other defaults: builtin or large (for a GPU) for the tanto model, or paper for those of a model's paper")
	addOptionFlags(flags, &run.Options)
	return origin
}

// settle completes the run from the command line and from the recipe that it builds on.
func (o runOrigin) settle(run *engine.Run, flags *pflag.FlagSet, args []string) (err error) {
	switch {
	case run.Folder == "":
		return usagef("give a folder for the run with -o")
	case run.Resume && run.Overwrite:
		return usagef("give --resume or --overwrite, but not both")
	case run.CheckpointEvery < 0:
		return usagef("--checkpoint-every cannot be negative")
	case o.preset != "" && !slices.Contains(presetNames(), o.preset):
		return usagef("--preset is %q; it must be one of %s", o.preset, strings.Join(presetNames(), ", "))
	case o.preset != "" && o.from != "":
		return usagef("give --preset or --from, but not both")
	case run.Init != "" && slices.ContainsFunc([]string{"width", "layers", "sizes", "values", "rows", "spans", "without", "max-line", "slice", "preset"}, flags.Changed):
		return usagef("--init takes the width, layers, values, rows, parts and other sizes from its model")
	}
	base, err := o.base(run, flags.Changed("model"), len(args) > 0)
	if err != nil {
		return err
	}
	if err := settleOptions(&run.Options, base.Options, flags); err != nil {
		return err
	}
	if run.Data, run.DataHash = base.Data, base.DataHash; len(args) > 0 {
		run.Data = make([]string, len(args))
	}
	if !flags.Changed("precision") && base.Precision != "" {
		run.Precision = base.Precision
	}
	if run.Init == "" {
		run.Init = base.Init
	} else if run.Init != engine.BuiltIn {
		run.Init, err = filepath.Abs(run.Init)
	}
	for i := 0; i < len(args) && err == nil; i++ {
		run.Data[i], err = filepath.Abs(args[i])
	}
	return err
}

// base is the recipe of the run that is resumed or copied, or else the defaults of the model.
func (o runOrigin) base(run *engine.Run, modelGiven, dataGiven bool) (base *engine.Recipe, err error) {
	if run.Resume {
		base, err = engine.Recorded(run.Folder)
	}
	if run.Resume && base == nil && err == nil && !dataGiven && o.from == "" {
		// The run may have been killed before its first checkpoint.
		if base, err = engine.ReadRecipe(run.Folder); errors.Is(err, fs.ErrNotExist) {
			err = nil
		}
	}
	if base == nil && err == nil && o.from != "" {
		base, err = engine.ReadRecipe(o.from)
	}
	switch {
	case err != nil:
	case base != nil:
	case run.Init != "":
		base = &engine.Recipe{}
		base.Options, err = engine.TuningOptions(run.Init)
	case o.preset != "":
		base = &engine.Recipe{}
		base.Options, err = presetOptions(o.preset, run.Options.Model)
	default:
		base = &engine.Recipe{Options: engine.DefaultOptions(run.Options.Model)}
	}
	if err != nil || !modelGiven || base.Options.Model == run.Options.Model {
		return base, err
	} else if base.DataHash == "" && o.from == "" {
		return nil, fmt.Errorf("%s is a %s model, and cannot start a %s one", run.Init, base.Options.Model, run.Options.Model)
	}
	return nil, fmt.Errorf("the run was started with --model %s (not %s)", base.Options.Model, run.Options.Model)
}
