// Package modeltest makes small corpora and untrained models for the tests of other packages.
package modeltest

import (
	"bytes"
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/tanto-repair/tanto/data"
	"github.com/tanto-repair/tanto/engine/internal/bridge"
	"github.com/tanto-repair/tanto/engine/internal/checkpoint"
	_ "github.com/tanto-repair/tanto/engine/internal/models" // registers them
	"github.com/tanto-repair/tanto/engine/model"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func lookup(t *testing.T, name string) model.Architecture {
	architecture, err := model.Lookup(name)
	must(t, err)
	return architecture
}

// Graphs returns the katana model's corpus of some graphs.
func Graphs(t *testing.T, set *data.Dataset) model.Corpus {
	return lookup(t, "katana").(interface {
		OpenGraphs(*data.Dataset) model.Corpus
	}).OpenGraphs(set)
}

// Pairs returns a model's corpus that both trains and validates on the pairs.
func Pairs(t *testing.T, name string, pairs ...data.Pair) model.Corpus {
	var lines bytes.Buffer
	for _, pair := range pairs {
		must(t, json.NewEncoder(&lines).Encode(pair))
	}
	file, folder := filepath.Join(t.TempDir(), "pairs.jsonl"), t.TempDir()
	must(t, os.WriteFile(file, lines.Bytes(), 0o666))
	_, err := data.Prepare(t.Context(), data.PrepareOptions{Train: []string{file}, Folder: folder, NoGraphs: true})
	must(t, err)
	// Prepare would drop held-out pairs that repeat those of training.
	must(t, os.Link(filepath.Join(folder, "train.changes.arrow"), filepath.Join(folder, "valid.changes.arrow")))
	corpus, err := lookup(t, name).Open([]string{folder})
	must(t, err)
	if closer, is := corpus.(io.Closer); is {
		t.Cleanup(func() { must(t, closer.Close()) })
	}
	return corpus
}

// Untrained returns the model that a run starts from.
func Untrained(t *testing.T, corpus model.Corpus, o model.Options) *checkpoint.Checkpoint {
	network, err := lookup(t, o.Model).New(o, corpus)
	must(t, err)
	return &checkpoint.Checkpoint{Name: o.Model, Model: network, Weights: bridge.Parameters(network).Initial(o.Seed)}
}
