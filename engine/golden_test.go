package engine

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tanto-repair/tanto/data"
	"github.com/tanto-repair/tanto/kernels"
	"github.com/tanto-repair/tanto/slicer"
)

// goldenRun is what a short run computes. Samples differ in size, so the nodes of each step show the order of the batches.
type goldenRun struct {
	Samples, Nodes      []int
	Losses, ValidLosses []float64
	Patches             []Patch
}

// goldenSource is a function whose names and length depend on a number.
func goldenSource(number int) string {
	noun := []string{"item", "order", "entry", "row", "user"}[number%5]
	return fmt.Sprintf(`function total%d(%[2]ss, rate) {
  let sum = 0;
  for (const %[2]s of %[2]ss) sum += %[2]s.price * %[2]s.count;
  log("total of the cart", sum);
  return round(sum * rate, 2);
%s}
`, number, noun, strings.Repeat("  check(sum);\n", number%7))
}

// goldenData prepares fixes of several kinds.
func goldenData(t *testing.T) string {
	bugs := [][2]string{{".count", ".price"}, {"total of", "totl of"}, {", 2)", ")"}, {"sum * rate", "sum + rate"}, {", sum)", ", sum, rate)"}, {"= 0", "= 1"}}
	write := func(first, count int) []string {
		var lines bytes.Buffer
		for number := first; number < first+count; number++ {
			fixed, bug := goldenSource(number), bugs[number%len(bugs)]
			must(t, json.NewEncoder(&lines).Encode(data.Pair{ID: fmt.Sprint(number), Buggy: strings.Replace(fixed, bug[0], bug[1], 1), Fixed: fixed}))
		}
		path := filepath.Join(t.TempDir(), "pairs.jsonl")
		must(t, os.WriteFile(path, lines.Bytes(), 0o666))
		return []string{path}
	}
	options := data.PrepareOptions{Train: write(0, 30), Valid: write(30, 6), Folder: t.TempDir()}
	_, err := data.Prepare(t.Context(), options)
	must(t, err)
	return options.Folder
}

func trainGolden(t *testing.T, name, folder string) (got goldenRun) {
	device, err := kernels.Open(kernels.Options{Device: "cpu", Threads: 1})
	must(t, err)
	defer device.Close()
	set, err := ReadData(name, folder)
	must(t, err)
	defer set.Close()
	run := Run{Recipe: Recipe{Options: DefaultOptions(name)}, Folder: t.TempDir()}
	o := &run.Options
	o.Width, o.Layers, o.Values, o.Dropout, o.Batch, o.Epochs, o.Warmup = 16, 1, 300, 0.1, 8, 2, 0
	if name == "tanto" {
		o.Pretrain, o.Spans, o.Mutants = 2, 0, 0.25
	}
	run.OnStep = func(step Step, validLoss *float64) {
		got.Samples, got.Nodes, got.Losses = append(got.Samples, step.Graphs), append(got.Nodes, step.Nodes), append(got.Losses, step.Loss)
		if validLoss != nil {
			got.ValidLosses = append(got.ValidLosses, *validLoss)
		}
	}
	_, err = Train(t.Context(), device, set, run)
	must(t, err)
	trained, err := Load(device, run.Folder)
	must(t, err)
	defer trained.Close()
	// Raw leaves out the checks on patches, which the release did not have.
	got.Patches, err = trained.Fix(slicer.JavaScript, []byte(strings.Replace(goldenSource(42), "= 0", "= 1", 1)), 2, Search{Top: 3, Raw: true})
	must(t, err)
	return got
}

// testdata/golden.json holds what release 4c888ba computes. A stored run resumes exactly only while these hold.
func TestEachFamilyTrainsAndFixesAsTheReleaseDid(t *testing.T) {
	text, err := os.ReadFile("testdata/golden.json")
	must(t, err)
	var golden map[string]goldenRun
	must(t, json.Unmarshal(text, &golden))
	plain, featurised := goldenData(t), goldenData(t)
	must(t, Featurise(t.Context(), featurised))
	for _, name := range []string{"tanto", "katana", "seq2seq", "edits-context"} {
		for kind, folder := range map[string]string{"as the release prepared it": plain, "featurised": featurised} {
			t.Run(name+", "+kind, func(t *testing.T) {
				got, want := trainGolden(t, name, folder), golden[name]
				if !slices.Equal(got.Samples, want.Samples) || !slices.Equal(got.Nodes, want.Nodes) {
					t.Errorf("the batches have %v samples and %v nodes, want %v and %v", got.Samples, got.Nodes, want.Samples, want.Nodes)
				}
				// Processors round their sums differently.
				near := func(a, b float64) bool { return math.Abs(a/b-1) < 1e-3 }
				if !slices.EqualFunc(got.Losses, want.Losses, near) || !slices.EqualFunc(got.ValidLosses, want.ValidLosses, near) {
					t.Errorf("the losses are %v and %v, want %v and %v", got.Losses, got.ValidLosses, want.Losses, want.ValidLosses)
				}
				if !slices.EqualFunc(got.Patches, want.Patches, func(a, b Patch) bool { return a.Patch == b.Patch && near(a.Score, b.Score) }) {
					t.Errorf("the patches are %v, want %v", got.Patches, want.Patches)
				}
			})
		}
	}
}
