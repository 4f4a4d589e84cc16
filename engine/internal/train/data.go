package train

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"iter"

	"github.com/tanto-repair/tanto/data"
	"github.com/tanto-repair/tanto/engine/internal/scene"
)

// Data is what a model learns from: graphs, or sources with their fixes.
type Data struct {
	graphs       data.Dataset
	train, valid []scene.Material
}

// GraphData is for a model that reads graphs. They must be valid, as those of data.ReadDataset are.
func GraphData(set *data.Dataset) *Data { return &Data{graphs: *set} }

// PairData is for a model that reads sources. A pair without a fixed source gives mutants alone.
func PairData(train, valid iter.Seq2[data.Pair, error]) (set *Data, err error) {
	set = &Data{}
	if set.train, err = collect(train); err == nil && valid != nil {
		set.valid, err = collect(valid)
	}
	return set, err
}

// enoughSources is where changes that give mutants alone stop being worth their memory.
const enoughSources = 20_000

func collect(pairs iter.Seq2[data.Pair, error]) (material []scene.Material, err error) {
	for pair, err := range pairs {
		if err != nil {
			return nil, err
		}
		m, err := scene.MaterialOf(pair)
		if err != nil {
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
	return material, nil
}

// Add joins more data of the same kind.
func (d *Data) Add(more *Data) error {
	if d.graphs.Context != more.graphs.Context {
		return fmt.Errorf("the data sets have different contexts: %s and %s", d.graphs.Context, more.graphs.Context)
	}
	d.graphs.Train, d.graphs.Valid = append(d.graphs.Train, more.graphs.Train...), append(d.graphs.Valid, more.graphs.Valid...)
	d.train, d.valid = append(d.train, more.train...), append(d.valid, more.valid...)
	return nil
}

// ReadsGraphs reports whether a model learns from graphs, and not from sources.
func ReadsGraphs(model string) bool { return families[model].readsGraphs }

// Samples counts the graphs or sources to train on.
func (d *Data) Samples() int { return len(d.graphs.Train) + len(d.train) }

// HeldOut counts those to validate on.
func (d *Data) HeldOut() int { return len(d.graphs.Valid) + len(d.valid) }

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
	return hex.EncodeToString(hash.Sum(nil))
}
