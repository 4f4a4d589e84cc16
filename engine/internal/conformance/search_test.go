package conformance

import (
	"slices"
	"testing"

	"github.com/tanto-repair/tanto/data"
	"github.com/tanto-repair/tanto/engine/internal/checkpoint"
	"github.com/tanto-repair/tanto/engine/internal/program"
	"github.com/tanto-repair/tanto/engine/internal/search"
	"github.com/tanto-repair/tanto/engine/model"
	"github.com/tanto-repair/tanto/slicer"
)

// predict searches for the edits of a line.
func predict(t *testing.T, device program.Device, trained *checkpoint.Checkpoint, text string, line, beam int) []search.Prediction {
	source, err := data.ParseSource(slicer.JavaScript, []byte(text))
	must(t, err)
	weights, err := program.NewBuffer(device, trained.Weights)
	must(t, err)
	defer weights.Close()
	runtime := search.OnDevice(device, weights)
	defer runtime.Close()
	query, err := trained.Model.(search.Repairer).NewDecoder(runtime).Start(source, line)
	must(t, err)
	predictions, err := query(search.Options{Beam: beam, Top: 3})
	must(t, err)
	return slices.Collect(predictions)
}

func TestSearchMatchesThePortableCPU(t *testing.T) {
	for _, options := range []model.Options{shortRun(16, 2, 30, 8), shortTantoRun(16, 8)} {
		t.Run(options.Model, func(t *testing.T) {
			trained := trainBriefly(t, portable(t), options).end
			best := func(t *testing.T, device program.Device) (edits []data.Edit, probabilities []float64) {
				for _, p := range predict(t, device, trained, cart, 5, 8)[:4] {
					edits, probabilities = append(edits, p.Edit), append(probabilities, p.Probability)
				}
				return edits, probabilities
			}
			wantEdits, wantProbabilities := best(t, portable(t))
			onEachDevice(t, func(t *testing.T, device program.Device) {
				edits, probabilities := best(t, device)
				if !slices.Equal(edits, wantEdits) {
					t.Errorf("edits are %+v, want %+v", edits, wantEdits)
				}
				wantClose(t, "probabilities", probabilities, wantProbabilities, tolerance, 0)
			})
		})
	}
}
