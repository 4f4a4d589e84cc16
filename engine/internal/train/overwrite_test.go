package train

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"github.com/tanto-repair/tanto/data"
	"github.com/tanto-repair/tanto/engine/internal/modeltest"
)

func TestTuningInPlaceKeepsTheOldWeightsUntilItsFirstSave(t *testing.T) {
	device, _, options := smallRun(t)
	graphs, folder, killed := data.Generate(10, 12, 1), t.TempDir(), t.TempDir()
	read := func(folder, name string) []byte {
		content, err := os.ReadFile(filepath.Join(folder, name))
		must(t, err)
		return content
	}
	_, err := Train(t.Context(), device, modeltest.Graphs(t, &data.Dataset{Context: data.Dual, Train: graphs, Valid: graphs}), Run{Recipe: Recipe{Options: options}, Folder: folder})
	must(t, err)
	old := map[string][]byte{}
	for _, name := range weightFiles {
		old[name] = read(folder, name)
	}

	options.Seed++
	set, tuning := modeltest.Graphs(t, &data.Dataset{Context: data.Dual, Train: graphs}), Run{Recipe: Recipe{Options: options, Init: folder}, Folder: folder, Overwrite: true}
	tuning.OnStep = func(step Step, _ *float64) {
		if step.Number == 1 {
			must(t, os.CopyFS(killed, os.DirFS(folder))) // what a kill would leave
		}
	}
	_, err = Train(t.Context(), device, set, tuning)
	must(t, err)
	for name, content := range old {
		if !bytes.Equal(read(killed, name), content) {
			t.Errorf("%s changed before the first save", name)
		}
	}
	if exists(filepath.Join(folder, bestFile)) || isStale(folder) {
		t.Error("a run without validation keeps the earlier run's best model, or is still marked")
	}

	recipe, err := Recorded(killed)
	must(t, err)
	if recipe.Init != folder || recipe.Options.Seed != options.Seed {
		t.Fatalf("--resume would go on with %+v", recipe)
	}
	recipe.Init = killed
	_, err = Train(t.Context(), device, set, Run{Recipe: *recipe, Folder: killed, Resume: true})
	must(t, err)
	if tuned := read(folder, modelFile); bytes.Equal(tuned, old[modelFile]) || !bytes.Equal(read(killed, modelFile), tuned) {
		t.Error("the resumed run does not end as the unbroken one")
	}
}

// Replacing a run rewrites its run.json at once, but its weights only at the first save.
func TestAFolderOpensAsBeforeUntilItsRunIsReplaced(t *testing.T) {
	for _, keptBest := range []bool{false, true} {
		folder, r := t.TempDir(), &record{}
		r.Options.KeepBest = keptBest
		must(t, writeRecipe(folder, r.Recipe))
		for _, name := range weightFiles {
			must(t, os.WriteFile(filepath.Join(folder, name), nil, 0o666))
		}
		want := map[bool]string{false: modelFile, true: bestFile}[keptBest]
		r.Options.KeepBest = !keptBest
		for attempt := range 3 {
			if got := modelOf(folder); got != want {
				t.Errorf("after %d starts of another run, it opens as %s, want %s", attempt, got, want)
			}
			must(t, tidy(folder, nil, r))
		}
	}
}
