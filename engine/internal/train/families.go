package train

import (
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/tanto-repair/tanto/data"
	scene "github.com/tanto-repair/tanto/data/features"
	"github.com/tanto-repair/tanto/engine/internal/katana"
	"github.com/tanto-repair/tanto/engine/internal/model"
	"github.com/tanto-repair/tanto/engine/internal/tanto"
	"github.com/tanto-repair/tanto/engine/internal/translation"
)

// family is what training must know of one model.
type family struct {
	defaults Options
	// tuningRate is the default rate of a run that starts from a trained model.
	tuningRate float64
	reads      Input
	// flags lists those of its options that some other model lacks.
	flags []string
	check func(Options) error
	fresh func(*Data, Options) model.Network
	// Unless padding is 0, training batches are dealt so many ways, and their shares get few shapes.
	courses func(network model.Network, set *Data, o Options, padding int) (train, valid model.Course, err error)
}

// mostValidated bounds the time that validation takes. Fixes come before other changes.
const mostValidated = 2000

// validatedRemovals is the share of the held-out changes that remove lines that validation takes.
// It does not follow --removals, so that the losses of all runs on one data set can be compared.
const validatedRemovals = 0.15

var families = map[string]family{
	katana.Name: {
		// The paper's settings.
		defaults: Options{
			Width: 128, Layers: 4, Values: 5000, Dropout: 0.1, Batch: 10,
			Optimizer: "adam", Rate: 0.001, Schedule: "constant", Clip: 5, Epochs: 10,
		},
		tuningRate: 0.001,
		reads:      Graphs,
		flags:      []string{"balance", "node-budget"},
		check:      func(o Options) error { return o.katanaConfig().Check() },
		fresh: func(set *Data, o Options) model.Network {
			return katana.New(o.katanaConfig(), set.words.Vocabulary(o.Values))
		},
		courses: func(network model.Network, set *Data, o Options, padding int) (train, valid model.Course, err error) {
			m, batching := network.(*katana.Model), data.Batching{Size: o.Batch, Nodes: o.nodeBudget(), Largest: max(o.NodeBudget, usualNodeBudget)}
			if set.graphs.Train == nil {
				return nil, nil, errors.New("the data set has no training graphs")
			} else if valid, err = m.NewCourse(set.graphs.Valid, batching, 0); err != nil {
				return nil, nil, err
			}
			batching.Seed, batching.Balance = o.Seed, o.Balance
			if train, err = m.NewCourse(set.graphs.Train, batching, padding); err == nil && train.LeftOut() == set.Samples() {
				err = fmt.Errorf("the data set has no training graph of at most %d nodes; raise --node-budget", batching.Largest)
			}
			return train, valid, err
		},
	},
	tanto.Name: {
		defaults: Options{
			Width: 96, Layers: 2, Values: 8000, Rows: 72, Batch: 32, Mutants: 0.25, Wide: 1, Removals: 0.15,
			Optimizer: "adamw", WeightDecay: 0.05, Rate: 0.002, Schedule: "linear", Warmup: 20, Clip: 5, Epochs: 3,
		},
		tuningRate: 0.0003,
		reads:      Sources,
		flags:      []string{"rows", "without", "pretrain", "mutants", "wide", "broad", "removals"},
		check: func(o Options) error {
			if o.Values > scene.MaxWords {
				return fmt.Errorf("--values is %d; it must be at most %d", o.Values, scene.MaxWords)
			}
			return o.tantoConfig().Check()
		},
		fresh: func(set *Data, o Options) model.Network {
			return tanto.New(o.tantoConfig(), scene.Learn(set.train, o.Values))
		},
		courses: func(network model.Network, set *Data, o Options, padding int) (train, valid model.Course, err error) {
			if len(set.train) == 0 {
				return nil, nil, errors.New("the data set has no training sources")
			}
			held := slices.DeleteFunc(shuffled(set.valid), func(m scene.Material) bool { return !m.Learnable })
			slices.SortStableFunc(held, func(a, b scene.Material) int { return cmp.Compare(a.Origin, b.Origin) })
			m := network.(*tanto.Model)
			return m.NewCourse(set.train, tanto.Syllabus{Batch: o.Batch, Seed: o.Seed, Pretrain: o.Pretrain, Mutants: o.Mutants, Wide: o.Wide, Broad: o.Broad, Removals: o.Removals, Padding: padding}),
				m.NewCourse(held[:min(len(held), mostValidated)], tanto.Syllabus{Batch: o.Batch, Wide: 1, Removals: validatedRemovals, HeldOut: true}), nil
		},
	},
	translation.Seq2Seq:        lineFamily(false, 0),
	translation.Edits:          lineFamily(true, 0),
	translation.Seq2SeqContext: lineFamily(false, papersWindow),
	translation.EditsContext:   lineFamily(true, papersWindow),
}

func shuffled[T any](samples []T) []T {
	samples = slices.Clone(samples)
	rand.New(rand.NewPCG(1, 1)).Shuffle(len(samples), func(i, j int) { samples[i], samples[j] = samples[j], samples[i] })
	return samples
}

func (o Options) katanaConfig() katana.Config { return katana.Config{Width: o.Width, Layers: o.Layers} }

func (o Options) tantoConfig() tanto.Config {
	without := strings.FieldsFunc(o.Without, func(r rune) bool { return r == ',' })
	return tanto.Config{Width: o.Width, Layers: o.Layers, Rows: o.Rows, Without: without}
}

// takeSize copies the size of a network that a run starts from.
func (o *Options) takeSize(network model.Network) {
	switch m := network.(type) {
	case *katana.Model:
		o.Width, o.Layers = m.Config.Width, m.Config.Layers
	case *tanto.Model:
		o.Width, o.Layers, o.Rows, o.Without = m.Config.Width, m.Config.Layers, m.Config.Rows, strings.Join(m.Config.Without, ",")
	case *translation.Model:
		o.Width, o.Layers, o.Rows, o.MaxLine, o.Slice = m.Config.Width, m.Config.Layers, m.Config.Window, m.Config.MaxLine, m.Config.Slice
	}
}
