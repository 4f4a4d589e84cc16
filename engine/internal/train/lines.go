package train

import (
	"errors"
	"fmt"
	"slices"

	"github.com/tanto-repair/tanto/engine/internal/model"
	"github.com/tanto-repair/tanto/engine/internal/translation"
	"github.com/tanto-repair/tanto/slicer"
)

// The limits of "Patching as Translation", in pieces.
const papersLine, papersWindow, papersBatch = 50, 500, 5000

const fewestPieces, mostPieces = 256, 1 << 16

// lineFamily is one of that paper's four models.
func lineFamily(edits bool, window int) family {
	config := func(o Options) translation.Config {
		return translation.Config{Edits: edits, Width: o.Width, Layers: o.Layers, MaxLine: o.MaxLine, Window: o.Rows, Slice: o.Slice}
	}
	f := family{
		defaults: Options{
			Width: 128, Layers: 2, Values: 4000, MaxLine: papersLine, Rows: window, Batch: 256, NodeBudget: papersBatch,
			Optimizer: "adamw", WeightDecay: 0.05, Rate: 0.002, Schedule: "linear", Warmup: 100, Clip: 5, Epochs: 3,
		},
		tuningRate: 0.0003,
		reads:      Lines,
		flags:      []string{"node-budget", "max-line"},
		check: func(o Options) error {
			if o.Values < fewestPieces || o.Values > mostPieces {
				return fmt.Errorf("--values is %d; it must be %d to %d", o.Values, fewestPieces, mostPieces)
			} else if window > 0 && o.Rows == 0 {
				return errors.New("--rows is 0, but a context model needs some")
			}
			return config(o).Check()
		},
		fresh: func(set *Data, o Options) model.Network {
			return translation.New(config(o), translation.LearnPieces(set.trainLines, o.Values))
		},
		courses: lineCourses,
	}
	if window > 0 {
		f.reads, f.flags = LinesInSources, append(f.flags, "rows", "slice")
	}
	return f
}

func lineCourses(network model.Network, set *Data, o Options, padding int) (train, valid model.Course, err error) {
	m, held := network.(*translation.Model), shuffled(set.validLines)
	if m.Config.Slice && slices.ContainsFunc(set.trainLines, func(c translation.Change) bool { return c.Language == slicer.Java }) {
		return nil, nil, errors.New("--slice is for JavaScript and TypeScript, but the data set has Java")
	}
	batching := translation.Batching{Size: o.Batch, Pieces: o.nodeBudget()}
	valid = m.NewCourse(held[:min(len(held), mostValidated)], batching)
	batching.Seed, batching.Pad = o.Seed, padding > 0
	course := m.NewCourse(set.trainLines, batching)
	if course.LeftOut() == len(set.trainLines) {
		return nil, nil, fmt.Errorf("the data set has no change within one line of at most %d pieces", m.Config.MaxLine)
	}
	return course, valid, nil
}

// LineBatches describes the first batches that a fresh line model would train on.
func LineBatches(set *Data, o Options, count int) (batches [][]translation.Sample, err error) {
	if input := InputOf(o.Model); input != Lines && input != LinesInSources {
		return nil, fmt.Errorf("the %s model does not rewrite lines", o.Model)
	}
	course, _, err := lineCourses(families[o.Model].fresh(set, o), set, o, 0)
	for epoch := 1; err == nil && len(batches) < count; epoch++ {
		dealt := slices.Collect(course.Epoch(epoch))
		for _, samples := range dealt[:min(len(dealt), count-len(batches))] {
			batches = append(batches, course.(*translation.Course).Describe(samples))
		}
	}
	return batches, err
}
