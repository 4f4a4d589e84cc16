package katana

import (
	"math"
	"slices"
	"testing"

	"github.com/tanto-repair/tanto/data"
	"github.com/tanto-repair/tanto/engine/internal/bridge"
	"github.com/tanto-repair/tanto/engine/internal/program"
	"github.com/tanto-repair/tanto/engine/internal/search"
	"github.com/tanto-repair/tanto/engine/model"
	"github.com/tanto-repair/tanto/kernels"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// untrained is a small model on the CPU, and a graph of 7 tree nodes and 1 value node.
type untrained struct {
	*Model
	graph   data.Graph
	device  *kernels.Device
	weights *program.Buffer
	decoder *decoder
}

func newUntrained(t *testing.T) (u untrained) {
	graphs := data.Generate(4, 8, 1)
	graphs[1].Edit.Type, graphs[3].Edit.Type = "first", "second"
	u.Model, u.graph = New(Config{Width: 8, Layers: 2}, data.NewVocabulary(graphs, 3), data.Single), graphs[0]
	u.graph.Values = []string{"local"}
	var err error
	u.device, err = kernels.Open(kernels.Options{Device: "cpu", Threads: 1})
	must(t, err)
	u.weights, err = program.NewBuffer(u.device, bridge.Parameters(u).Initial(1))
	must(t, err)
	runtime := search.OnDevice(u.device, u.weights)
	u.decoder = u.NewDecoder(runtime).(*decoder)
	t.Cleanup(func() {
		runtime.Close()
		u.weights.Close()
		must(t, u.device.Close())
	})
	return u
}

func (u untrained) search(t *testing.T, width int, permits func(data.Edit) bool) (predictions []search.Prediction) {
	s := u.decoder.newSearch(&u.graph, permits)
	results, err := s.run(width, 1000)
	must(t, err)
	for _, result := range results {
		predictions = append(predictions, search.Prediction{Edit: s.edit(result.Value), Probability: result.Probability})
	}
	return predictions
}

func anything(data.Edit) bool { return true }

// An edit's probability in the search must be what training makes of it as a label.
func TestAWideBeamListsEveryEditAtItsTrainingLoss(t *testing.T) {
	u := newUntrained(t)
	predictions := u.search(t, 1000, anything)
	const nodes, types, values, places = 7, 2, 3 + 1 + 1, 7 + 6
	if want := nodes*(1+types+values) + places*types*values; len(predictions) != want {
		t.Fatalf("got %d edits, want %d", len(predictions), want)
	}

	var (
		labelled = slices.Repeat([]data.Graph{u.graph}, len(predictions))
		shard    model.Shard
	)
	for i, p := range predictions {
		labelled[i].Edit, shard.Examples = p.Edit, append(shard.Examples, i)
	}
	set, _, err := u.Datasets(architecture{}.OpenGraphs(&data.Dataset{Train: labelled}), model.Options{})
	must(t, err)
	batch := set.NewBatch()
	_, err = batch.Collate(shard)
	must(t, err)
	runtime := search.OnDevice(u.device, u.weights)
	defer runtime.Close()
	b := runtime.NewBuilder()
	objective := u.Loss(b, 0)
	run := runtime.Compile(b, objective.Loss)
	objective.Feed(batch)
	outputs, err := run()
	must(t, err)
	losses := outputs[objective.Loss]
	for i, p := range predictions {
		if !(math.Abs(float64(losses[i])+math.Log(p.Probability)) < 1e-4) || i > 0 && p.Probability > predictions[i-1].Probability {
			t.Errorf("edit %d, %+v, has loss %g or is out of order", i, p, losses[i])
		}
	}
}

func TestANarrowBeamSpendsItsWidthOnPermittedEdits(t *testing.T) {
	u := newUntrained(t)
	for _, want := range []data.Edit{{Op: data.DelNode, Node: 5, Sibling: -1}, {Op: data.AddNode, Node: 0, Sibling: 1}} {
		permits := func(e data.Edit) bool { return e.Op == want.Op && e.Node == want.Node && e.Sibling == want.Sibling }
		if got := u.search(t, 1, permits); len(got) != 1 || !permits(got[0].Edit) {
			t.Errorf("got %+v, want one edit like %+v", got, want)
		}
	}
	if got := u.search(t, 5, func(data.Edit) bool { return false }); len(got) != 0 {
		t.Errorf("got %+v where nothing is permitted", got)
	}
}
