package train

import (
	"errors"
	"fmt"
	"iter"

	"github.com/tanto-repair/tanto/data"
	scene "github.com/tanto-repair/tanto/data/features"
	"github.com/tanto-repair/tanto/engine/internal/translation"
)

// Input is the form in which a model takes its fixes.
type Input int

// A context model takes its lines in their sources.
const (
	Graphs Input = iota + 1
	Sources
	Lines
	LinesInSources
)

// InputOf returns a model's Input.
func InputOf(model string) Input { return families[model].reads }

// Data is what a model learns from, in one of those forms.
type Data struct {
	graphs data.ShelvedDataset
	// These cover the training graphs, which are read once at the start.
	words     data.WordCounts
	graphHash *hasher

	train, valid           []scene.Material
	trainLines, validLines []translation.Change
}

// GraphData is for a model that reads graphs. They must be valid, as those of data.ReadDataset are.
func GraphData(set *data.Dataset) *Data {
	d := &Data{graphs: data.ShelvedDataset{Context: set.Context, Train: data.ShelfOf(set.Train), Valid: data.ShelfOf(set.Valid)}, graphHash: newHasher()}
	for i := range set.Train {
		d.count(&set.Train[i], false)
	}
	return d
}

// OpenGraphs leaves the graphs of prepared folders in their files.
func OpenGraphs(folders []string) (*Data, error) {
	d := &Data{graphHash: newHasher()}
	set, err := data.OpenDataset(folders, d.count)
	if err != nil {
		return nil, err
	}
	d.graphs = *set
	return d, nil
}

func (d *Data) count(g *data.Graph, heldOut bool) {
	if !heldOut {
		d.words.Add(g)
		d.graphHash.addGraph(g)
	}
}

// PairData is for a model that reads sources. A pair without a fixed source gives mutants alone.
func PairData(input Input, train, valid iter.Seq2[data.Pair, error]) (set *Data, err error) {
	if set = (&Data{}); input != Sources {
		if set.trainLines, err = collectLines(train, input == LinesInSources); err == nil && valid != nil {
			set.validLines, err = collectLines(valid, input == LinesInSources)
		}
	} else if set.train, err = collect(train); err == nil && valid != nil {
		if set.valid, err = collect(valid); errors.Is(err, scene.ErrJava) {
			err = nil
		}
	}
	return set, err
}

// collectLines passes over the fixes that go beyond one line.
func collectLines(pairs iter.Seq2[data.Pair, error], withSources bool) (changes []translation.Change, err error) {
	var budget sourceBudget
	for found, err := range data.LineChanges(pairs) {
		if err != nil {
			return nil, err
		} else if found.Line == 0 {
			continue
		}
		change := translation.ChangeOf(found, withSources)
		if last := len(changes) - 1; last >= 0 && changes[last].Source == change.Source {
			change.Source = changes[last].Source
		} else if err := budget.add(len(change.Source)); err != nil {
			return nil, err
		}
		changes = append(changes, change)
	}
	return changes, nil
}

// enoughSources is where changes that give mutants alone stop being worth their memory.
const enoughSources = 20_000

func collect(pairs iter.Seq2[data.Pair, error]) (material []scene.Material, err error) {
	var (
		onlyJava error
		budget   sourceBudget
	)
	for pair, err := range pairs {
		if err != nil {
			return nil, err
		}
		m, err := scene.MaterialOf(pair)
		if errors.Is(err, scene.ErrJava) {
			onlyJava = err
			continue
		} else if err != nil {
			return nil, fmt.Errorf("pair %s: %w", pair.ID, err)
		}
		if m.Fix != (data.Patch{}) && !m.Learnable && len(material) >= enoughSources {
			continue
		}
		// The hunks of one commit share their file.
		if last := len(material) - 1; last >= 0 && material[last].Text == m.Text {
			m.Text = material[last].Text
		} else if err := budget.add(len(m.Text)); err != nil {
			return nil, err
		}
		material = append(material, m)
	}
	if len(material) == 0 {
		return nil, onlyJava
	}
	return material, nil
}

// Join adds more sources or lines to some.
func Join(d, more *Data) {
	d.train, d.valid = append(d.train, more.train...), append(d.valid, more.valid...)
	d.trainLines, d.validLines = append(d.trainLines, more.trainLines...), append(d.validLines, more.validLines...)
}

// Samples counts the graphs, sources or lines to train on.
func (d *Data) Samples() int {
	if d.graphs.Train != nil {
		return d.graphs.Train.Len()
	}
	return len(d.train) + len(d.trainLines)
}

// HeldOut counts those to validate on.
func (d *Data) HeldOut() int {
	if d.graphs.Valid != nil {
		return d.graphs.Valid.Len()
	}
	return len(d.valid) + len(d.validLines)
}
