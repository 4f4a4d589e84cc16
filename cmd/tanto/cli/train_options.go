package cli

import (
	"errors"
	"strings"

	"github.com/spf13/pflag"

	"github.com/tanto-repair/tanto/engine"
	"github.com/tanto-repair/tanto/engine/model"
)

func addOptionFlags(flags *pflag.FlagSet, o *engine.Options) {
	flags.StringVar(&o.Model, "model", o.Model, "the model's `name`: "+strings.Join(model.Names(), ", "))
	flags.IntVar(&o.Epochs, "epochs", o.Epochs, "passes over the data, in total")
	flags.IntVar(&o.Steps, "steps", o.Steps, "steps in total; with --epochs, whichever ends first")
	flags.IntVar(&o.Patience, "patience", o.Patience, "stop after so many `validations` without a lower loss; 0 never does (default 5 with --init)")
	flags.IntVar(&o.ValidateEvery, "validate-every", o.ValidateEvery, "`steps` between validations (default once an epoch, or four times with --init)")
	flags.BoolVar(&o.KeepBest, "keep-best", o.KeepBest, "make RUN open as the weights with the lowest validation loss, those of --init included (default with --init)")
	flags.IntVar(&o.Batch, "batch", o.Batch, "samples in a step, over all ranks")
	flags.IntVar(&o.Accumulate, "accumulate", o.Accumulate, "run each batch in so many `parts`, to save memory")
	flags.IntVar(&o.NodeBudget, "node-budget", o.NodeBudget, "most `nodes` in a step of a graph model (default 400 a sample, and at least 20000), or pieces in one of a line model")
	flags.BoolVar(&o.Balance, "balance", o.Balance, "katana: draw the kinds of edit equally often")
	flags.Uint64Var(&o.Seed, "seed", o.Seed, "seed of the weights, the order and dropout")
	flags.StringVar(&o.Optimizer, "optimizer", o.Optimizer, "adam, adamw, or muon for the hidden matrices with adamw for the rest")
	flags.Float64Var(&o.Rate, "lr", o.Rate, "learning rate")
	flags.StringVar(&o.Schedule, "schedule", o.Schedule, "how the rate falls: constant, linear, cosine, or wsd, which is constant until its --cooldown")
	flags.Float64Var(&o.Cooldown, "cooldown", o.Cooldown, "wsd: the last `share` of the steps, over which the rate falls to zero (default 0.2)")
	flags.IntVar(&o.Warmup, "warmup", o.Warmup, "`steps` over which the rate first rises")
	flags.Float64Var(&o.Clip, "clip", o.Clip, "largest gradient norm; 0 for no clipping")
	flags.Float64Var(&o.WeightDecay, "weight-decay", o.WeightDecay, "decay of the matrices: L2 with adam, decoupled with the others")
	flags.Float64Var(&o.Average, "average", o.Average, "validate and save a moving average of the weights with this `decay`, such as 0.999")
	flags.Float64Var(&o.Dropout, "dropout", o.Dropout, "share dropped after each layer")
	flags.IntVar(&o.Width, "width", o.Width, "width of a node's vector")
	flags.IntVar(&o.Layers, "layers", o.Layers, "layers of the network; for a graph model, rounds of message passing")
	flags.StringVar(&o.Sizes, "sizes", o.Sizes, "further sizes that a model has of its own, as a `list` such as embedding=64,decoder-layers=2")
	flags.IntVar(&o.Values, "values", o.Values, "size of the vocabulary")
	flags.IntVar(&o.Rows, "rows", o.Rows, "nodes that tanto sees of a line and its surroundings, or pieces that a context model or a baseline sees")
	flags.IntVar(&o.MaxLine, "max-line", o.MaxLine, "line models: most `pieces` in a line (default 50, or 100 for coconut)")
	flags.BoolVar(&o.Slice, "slice", o.Slice, "context models: read the line's slice, and not the nearest lines")
	flags.IntVar(&o.Pretrain, "pretrain", o.Pretrain, "tanto: `steps` on mutants alone, before the first epoch's fixes")
	flags.Float64Var(&o.Mutants, "mutants", o.Mutants, "tanto: `share` of the later samples that are mutants or unchanged lines")
	flags.Float64Var(&o.Wide, "wide", o.Wide, "tanto: `share` of the changes beyond the paper's filter that an epoch takes")
	flags.IntVar(&o.Broad, "broad", o.Broad, "tanto: `epochs` at the start that take all of those changes")
	flags.Float64Var(&o.Removals, "removals", o.Removals, "tanto: `share` of the changes that remove lines that an epoch takes")
	flags.Float64Var(&o.Novel, "novel", o.Novel, "tanto: `share` of the changes that cannot be guessed from their file that an epoch takes")
	flags.Float64Var(&o.Multiline, "multiline", o.Multiline, "tanto: `share` of the changes that add lines, or change several, that an epoch takes")
	flags.IntVar(&o.Spans, "spans", o.Spans, "tanto: most spans of tokens that a fix replaces; 0 for one edit of one node")
	flags.StringVar(&o.Without, "without", o.Without, "tanto: `parts` to take out: line, subwords, copy, spelling, attention, bias, slice, clues")
}

// settleOptions applies the given flags to a base, and checks the result.
func settleOptions(options *engine.Options, base engine.Options, flags *pflag.FlagSet) error {
	if err := rebase(options, base, flags); err != nil {
		return err
	}
	// A length on the command line replaces the whole default or recorded length.
	if steps, epochs := flags.Changed("steps"), flags.Changed("epochs"); steps && !epochs {
		options.Epochs = 0
	} else if epochs && !steps {
		options.Steps = 0
	}
	if err := options.Check(); err != nil {
		return usageError{err}
	}
	if flags.Changed("cooldown") && (options.Schedule != "wsd" || options.Cooldown == 0) {
		return usagef("--cooldown must be over 0, and needs --schedule wsd")
	}
	return nil
}

// rebase replaces the options that flags are bound to, then applies the given flags again on top.
func rebase(options *engine.Options, base engine.Options, flags *pflag.FlagSet) (err error) {
	given := map[string]string{}
	flags.Visit(func(flag *pflag.Flag) { given[flag.Name] = flag.Value.String() })
	*options = base
	for name, value := range given {
		err = errors.Join(err, flags.Set(name, value))
	}
	return err
}
