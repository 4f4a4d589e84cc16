package cli

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow/go/v16/arrow"
	"github.com/apache/arrow/go/v16/arrow/array"
	"github.com/apache/arrow/go/v16/arrow/ipc"
	"github.com/apache/arrow/go/v16/arrow/memory"

	"github.com/tanto-repair/tanto/data"
	"github.com/tanto-repair/tanto/engine"
)

// copyWithWeights writes a graph file again, without some columns and with one of floats.
func copyWithWeights(t *testing.T, from, to string, without ...string) string {
	reader, err := ipc.NewFileReader(strings.NewReader(readFile(t, from)))
	must(t, err)
	record, err := reader.Record(0)
	must(t, err)
	weights := array.NewFloat32Builder(memory.DefaultAllocator)
	weights.AppendValues(make([]float32, record.NumRows()), nil)
	fields, columns := []arrow.Field{{Name: "weight", Type: arrow.PrimitiveTypes.Float32}}, []arrow.Array{weights.NewArray()}
	for i, field := range record.Schema().Fields() {
		if !slices.Contains(without, field.Name) {
			fields, columns = append(fields, field), append(columns, record.Column(i))
		}
	}
	file, err := os.Create(to)
	must(t, err)
	defer file.Close()
	schema := arrow.NewSchema(fields, nil)
	writer := ipc.NewWriter(file, ipc.WithSchema(schema))
	must(t, writer.Write(array.NewRecord(schema, columns, record.NumRows())))
	must(t, writer.Close())
	return to
}

func TestKatanaScoresAndPredictsAGraphFile(t *testing.T) {
	folder, run := tinyData(t), t.TempDir()
	graphs := filepath.Join(folder, "train.arrow")
	succeed(t, trainTiny(folder, run, "--steps", "2")...) // so few that some answers are wrong
	unlabelled := copyWithWeights(t, graphs, filepath.Join(t.TempDir(), "new.arrow"), "op", "node", "sibling", "type", "value")
	predictions := decodeLines[engine.GraphPrediction](t, succeed(t, "predict", unlabelled, "--model", run, "--json"))
	set, err := data.ReadDataset(folder)
	must(t, err)
	var hits [6]float64
	for i, g := range set.Train {
		p := predictions[i]
		if p.ID != g.ID || p.Row != i || len(p.Edits) != 5 || p.Edits[0].Score < p.Edits[4].Score {
			t.Fatalf("graph %d, %q, has the prediction %+v", i, g.ID, p)
		}
		hits[1+slices.IndexFunc(p.Edits, func(e engine.GraphEdit) bool {
			return e == engine.GraphEdit{Op: g.Edit.Op.String(), Node: g.Edit.Node, Sibling: g.Edit.Sibling, Type: g.Edit.Type, Value: g.Edit.Value, Score: e.Score}
		})]++
	}
	count := float64(len(set.Train))
	want := engine.Accuracy{Top1: hits[1] / count, Top3: (hits[1] + hits[2] + hits[3]) / count, Top5: (count - hits[0]) / count}
	got := decodeLines[engine.GraphScores](t, succeed(t, "eval", graphs, "--model", run, "--json"))[0]
	if got.Samples != len(set.Train) || got.Strict != want || got.Accuracy != want.Top1 || want.Top1 == 0 || want.Top1 == 1 {
		t.Errorf("eval gives %+v, and the predictions give %+v", got, want)
	}
	if text := succeed(t, "predict", graphs, "--model", run, "--top", "2"); strings.Count(text, "\n") != 3*len(set.Train) || !strings.Contains(text, " node ") {
		t.Errorf("predict prints\n%s", text)
	}

	refuse(t, 1, "the tanto model does not read graph files", "eval", graphs)
	refuse(t, 2, "--raw is for pairs", "eval", graphs, "--model", run, "--raw")
	refuse(t, 2, "--split is \"dev\"", "eval", graphs, "--model", run, "--split", "dev")
	refuse(t, 2, "--split is for a graph file", "eval", tinyPairs(t, "f"), "--model", run, "--split", "test")
	refuse(t, 1, "truncated", "eval", writeFile(t, "cut.arrow", readFile(t, graphs)[:100]), "--model", run)
	refuse(t, 1, "or one of its .arrow graph files", "eval", folder, "--model", run)
	refuse(t, 2, "with --model", "predict", graphs)
	if got := tanto("eval", unlabelled, "--model", run); got.status != 1 || !strings.Contains(got.stderr, `column "op" is missing`) {
		t.Errorf("a file without labels gives %+v", got)
	}
}

func TestAColumnThatIsNotReadIsNamed(t *testing.T) {
	prepared, folder, run := tinyData(t), t.TempDir(), t.TempDir()
	if got := tanto(trainTiny(prepared, t.TempDir(), "--steps", "1")...); got.status != 0 || strings.Contains(got.stderr, "Warning") {
		t.Errorf("a prepared folder gives %+v", got)
	}
	graphs := copyWithWeights(t, filepath.Join(prepared, "train.arrow"), filepath.Join(folder, "train.arrow"))
	for _, args := range [][]string{trainTiny(folder, run, "--steps", "1"), {"eval", graphs, "--model", run}, {"predict", graphs, "--model", run}} {
		if got := tanto(args...); got.status != 0 || !strings.Contains(got.stderr, "the katana model does not read these columns") || !strings.Contains(got.stderr, `: "weight"`+"\n") {
			t.Errorf("%s gives status %d, and\n%s", args[0], got.status, got.stderr)
		}
	}
}
