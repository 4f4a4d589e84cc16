package train

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tanto-repair/tanto/data"
	"github.com/tanto-repair/tanto/engine/internal/bridge"
	"github.com/tanto-repair/tanto/engine/internal/checkpoint"
	"github.com/tanto-repair/tanto/engine/internal/modeltest"
)

// Only Adam keeps the gradient's square, so that shows which optimiser moved a parameter.
func TestMuonTakesTheHiddenMatricesAlone(t *testing.T) {
	device, _, _ := smallRun(t)
	options := DefaultOptions("tanto")
	options.Optimizer, options.Width, options.Layers, options.Values = "muon", 16, 1, 50
	set := modeltest.Pairs(t, "tanto", data.Pair{Buggy: "f(a.lenght, b);", Fixed: "f(a.size, b);"}, data.Pair{Buggy: "g(x < 1);", Fixed: "g(x <= 1);"})
	trainer, err := New(device, set, options, modeltest.Untrained(t, set, options), 0)
	must(t, err)
	defer trainer.Close()
	_, err = trainer.Step()
	must(t, err)
	end, err := trainer.Snapshot()
	must(t, err)
	var byAdam []string
	for _, p := range bridge.Parameters(end.Model).Trained() {
		if strings.HasSuffix(p.Name, ".weight") && slices.Max(p.In(end.Optimizer.Square)) > 0 {
			byAdam = append(byAdam, strings.TrimSuffix(p.Name, ".weight"))
		}
	}
	if want := []string{"features", "words", "decoder.chooser.pieces", "decoder.chooser.score"}; !slices.Equal(byAdam, want) {
		t.Errorf("AdamW moves %v, want %v", byAdam, want)
	}
}

func TestTheAverageIsValidatedAndSavedButNotTrainedOn(t *testing.T) {
	device, _, options := smallRun(t)
	set := modeltest.Graphs(t, &data.Dataset{Train: data.Generate(10, 12, 1), Valid: data.Generate(4, 12, 2)})
	read := func(folder, name string) *checkpoint.Checkpoint {
		saved, err := checkpoint.Read(filepath.Join(folder, name))
		must(t, err)
		return saved
	}
	plain, averaged := Run{Recipe: Recipe{Options: options}, Folder: t.TempDir()}, Run{Recipe: Recipe{Options: options}, Folder: t.TempDir()}
	averaged.Options.Average = 0.9
	_, err := Train(t.Context(), device, set, plain)
	must(t, err)
	outcome, err := Train(t.Context(), device, set, averaged)
	must(t, err)

	last, model := read(averaged.Folder, checkpointFile), read(averaged.Folder, modelFile)
	fromCheckpoint, err := ReadModel(filepath.Join(averaged.Folder, checkpointFile))
	must(t, err)
	if !slices.Equal(last.Weights, read(plain.Folder, modelFile).Weights) {
		t.Error("averaging changed the weights that are trained")
	}
	if slices.Equal(model.Weights, last.Weights) || !slices.Equal(model.Weights, last.Optimizer.Average) || !slices.Equal(model.Weights, fromCheckpoint.Weights) {
		t.Error("the saved model is not the average")
	}
	trainer, err := New(device, set, options, read(averaged.Folder, bestFile), 0)
	must(t, err)
	defer trainer.Close()
	if validation, err := trainer.Validate(); err != nil || validation.Loss != outcome.BestLoss {
		t.Errorf("the best model has %+v (%v), and the run reported a loss of %g", validation, err, outcome.BestLoss)
	}
}
