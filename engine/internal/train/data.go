package train

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"iter"

	"github.com/tanto-repair/tanto/data"
	"github.com/tanto-repair/tanto/engine/internal/scene"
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
	graphs                 data.Dataset
	train, valid           []scene.Material
	trainLines, validLines []translation.Change
}

// GraphData is for a model that reads graphs. They must be valid, as those of data.ReadDataset are.
func GraphData(set *data.Dataset) *Data { return &Data{graphs: *set} }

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
	for found, err := range data.LineChanges(pairs) {
		if err != nil {
			return nil, err
		} else if found.Line == 0 {
			continue
		}
		change := translation.ChangeOf(found, withSources)
		if last := len(changes) - 1; last >= 0 && changes[last].Source == change.Source {
			change.Source = changes[last].Source
		}
		changes = append(changes, change)
	}
	return changes, nil
}

// enoughSources is where changes that give mutants alone stop being worth their memory.
const enoughSources = 20_000

func collect(pairs iter.Seq2[data.Pair, error]) (material []scene.Material, err error) {
	var onlyJava error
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
		}
		material = append(material, m)
	}
	if len(material) == 0 {
		return nil, onlyJava
	}
	return material, nil
}

// Add joins more data of the same kind.
func (d *Data) Add(more *Data) error {
	if d.graphs.Context != more.graphs.Context {
		return fmt.Errorf("the data sets have different contexts: %s and %s", d.graphs.Context, more.graphs.Context)
	}
	d.graphs.Train, d.graphs.Valid = append(d.graphs.Train, more.graphs.Train...), append(d.graphs.Valid, more.graphs.Valid...)
	d.train, d.valid = append(d.train, more.train...), append(d.valid, more.valid...)
	d.trainLines, d.validLines = append(d.trainLines, more.trainLines...), append(d.validLines, more.validLines...)
	return nil
}

// Samples counts the graphs, sources or lines to train on.
func (d *Data) Samples() int { return len(d.graphs.Train) + len(d.train) + len(d.trainLines) }

// HeldOut counts those to validate on.
func (d *Data) HeldOut() int { return len(d.graphs.Valid) + len(d.valid) + len(d.validLines) }

// hash identifies the training data by what a model sees of it.
func (d *Data) hash() string {
	hash := sha256.New()
	var buffer []byte
	number := func(numbers ...int) {
		for _, n := range numbers {
			buffer = binary.AppendVarint(buffer, int64(n))
		}
	}
	words := func(words ...string) {
		number(len(words))
		for _, word := range words {
			number(len(word))
			buffer = append(buffer, word...)
		}
	}
	for _, g := range d.graphs.Train {
		buffer = buffer[:0]
		for _, list := range [][]string{g.Types, g.Values, g.FixedValues, {g.Edit.Type, g.Edit.Value}} {
			words(list...)
		}
		number(int(g.Edit.Op), g.Edit.Node, g.Edit.Sibling, len(g.Edges))
		for _, edge := range g.Edges {
			number(int(edge.Source), int(edge.Target), int(edge.Type))
		}
		hash.Write(buffer)
	}
	for _, m := range d.train {
		buffer = buffer[:0]
		words(m.Text, m.Fix.Text)
		number(int(m.Language), m.Fix.Start, m.Fix.End, m.Line, int(m.Origin))
		hash.Write(buffer)
	}
	for _, c := range d.trainLines {
		buffer = buffer[:0]
		words(c.Old, c.New, c.Source)
		number(int(c.Language), c.Line)
		hash.Write(buffer)
	}
	return hex.EncodeToString(hash.Sum(nil))
}
