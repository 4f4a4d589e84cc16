//go:build !cuda

package main

import (
	"strings"
	"testing"

	"github.com/tanto-repair/tanto/bench/internal/peercase"
	"github.com/tanto-repair/tanto/data"
	"github.com/tanto-repair/tanto/engine"
)

func TestTheCheckPassesOnlyWithTheCasesWeights(t *testing.T) {
	folder, options := t.TempDir(), engine.DefaultOptions("katana")
	// Every batch has every kind of edit, and nodes that tie in the pooling.
	options.Width, options.Layers, options.Values, options.Batch = 16, 2, 50, 6
	if err := peercase.Write(folder, data.Generate(options.Batch, 20, 1), options, nil); err != nil {
		t.Fatal(err)
	}
	check := func(change float32) error {
		b, err := load(folder)
		if err != nil {
			t.Fatal(err)
		}
		floats(b.weights["encoder.layers.1.merge.weight"])[0] += change
		return b.check()
	}
	if err := check(0); err != nil {
		t.Error(err)
	}
	if err := check(0.05); err == nil || !strings.Contains(err.Error(), "disagrees") {
		t.Errorf("with a changed weight, got %v, want a disagreement", err)
	}
}
