package engine

import (
	"fmt"

	_ "github.com/tanto-repair/tanto/engine/internal/models" // registers them
	"github.com/tanto-repair/tanto/engine/internal/train"
	"github.com/tanto-repair/tanto/engine/model"
)

// Options decide what a run computes: the flags of `tanto train`.
type Options = model.Options

// DefaultModel is the model that `tanto train` trains unless another is named.
const DefaultModel = "tanto"

// DefaultOptions are a model's usual settings. Those of an unknown model do not pass Check.
func DefaultOptions(name string) Options { return train.DefaultOptions(name) }

// PaperOptions are the settings of the paper that a model comes from.
func PaperOptions(name string) (Options, error) {
	o := DefaultOptions(name)
	architecture, err := model.Lookup(name)
	if paper, has := architecture.(interface{ UsePaperSettings(*Options) }); has {
		paper.UsePaperSettings(&o)
	} else if err == nil {
		return o, fmt.Errorf("the %s model is from no paper", name)
	}
	return o, nil
}

// tuningPatience is a little over an epoch of a tuning run's validations.
const tuningPatience = 5

// TuningOptions are the usual settings for going on from the model at a path. They stop early, and keep the best weights.
func TuningOptions(path string) (Options, error) {
	saved, err := train.OpenModel(path)
	if err != nil {
		return Options{}, err
	}
	name, _ := saved.Network()
	o := DefaultOptions(name)
	o.KeepBest, o.Patience = true, tuningPatience
	architecture, _ := model.Lookup(name)
	if tuned, has := architecture.(interface{ TuningRate() float64 }); has {
		o.Rate = tuned.TuningRate()
	}
	return o, nil
}
