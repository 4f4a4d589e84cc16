package graphs

import (
	"bytes"
	"cmp"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow/go/v16/arrow"
	"github.com/apache/arrow/go/v16/arrow/array"
	"github.com/apache/arrow/go/v16/arrow/ipc"
	"github.com/apache/arrow/go/v16/arrow/memory"

	"github.com/tanto-repair/tanto/data"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

type types = map[string]arrow.DataType

var (
	float64s = arrow.ListOf(arrow.PrimitiveTypes.Float64)
	int64s   = arrow.ListOf(arrow.PrimitiveTypes.Int64)
	bools    = arrow.ListOf(arrow.FixedWidthTypes.Boolean)
	// inferred has the types that pyarrow gives Python's lists.
	inferred = types{
		"id": arrow.BinaryTypes.String, "features": arrow.ListOf(float64s), "edge_features": arrow.ListOf(float64s),
		"edge_source": int64s, "edge_target": int64s, "edge_type": int64s, "label": arrow.PrimitiveTypes.Float64, "node_labels": int64s,
		"train_mask": bools, "valid_mask": bools, "test_mask": bools,
	}
)

// encode makes a record batch of each JSON row. Other types replace the inferred ones, and nil removes a column.
func encode(t *testing.T, other types, rows ...string) []byte {
	var fields []arrow.Field
	for _, name := range Columns() {
		kind, replaced := other[name]
		if !replaced {
			kind = inferred[name]
		}
		if kind != nil {
			fields = append(fields, arrow.Field{Name: name, Type: kind, Nullable: true})
		}
	}
	var content bytes.Buffer
	schema := arrow.NewSchema(fields, nil)
	writer := ipc.NewWriter(&content, ipc.WithSchema(schema))
	for _, row := range rows {
		record, _, err := array.RecordFromJSON(memory.DefaultAllocator, schema, strings.NewReader("[{"+row+"}]"))
		must(t, err)
		must(t, writer.Write(record))
	}
	must(t, writer.Close())
	return content.Bytes()
}

func save(t *testing.T, folder, name string, content []byte) string {
	path := filepath.Join(folder, name)
	must(t, os.WriteFile(path, content, 0o666))
	return path
}

func open(t *testing.T, other types, rows ...string) (*Corpus, error) {
	return Open([]string{save(t, t.TempDir(), "graphs.arrow", encode(t, other, rows...))})
}

const (
	twoNodes = `"features": [[1, 0], [0, 1]], `
	oneEdge  = twoNodes + `"edge_source": [0], "edge_target": [1], `
	sound    = oneEdge + `"label": 1`
)

func TestEveryWayToStoreFeaturesGivesOneGraph(t *testing.T) {
	want := &Graph{Nodes: 2, Features: []float32{1, 0, 0, 1}, Sources: []int32{0}, Targets: []int32{1}, Types: []int32{0}, labels: []int32{1}}
	var hashes []string
	for _, kind := range []arrow.DataType{
		arrow.ListOf(float64s), arrow.ListOf(int64s), arrow.ListOf(arrow.ListOf(arrow.FixedWidthTypes.Float16)),
		arrow.LargeListOf(arrow.FixedSizeListOf(2, arrow.PrimitiveTypes.Float32)),
		arrow.FixedSizeListOf(2, arrow.LargeListOf(arrow.PrimitiveTypes.Uint8)),
	} {
		c, err := open(t, types{"features": kind}, sound)
		must(t, err)
		if got, err := c.Train.Graph(0); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s gives %+v, %v", kind, got, err)
		}
		hashes = append(hashes, c.Hash())
	}
	if len(slices.Compact(hashes)) != 1 {
		t.Errorf("the hashes differ: %v", hashes)
	}
}

func TestTheHashCoversWhatTrainingReads(t *testing.T) {
	seen := map[string]string{}
	for _, row := range []string{
		sound, oneEdge + `"label": 0`, sound + `, "edge_type": [300]`, sound + `, "edge_features": [[2]]`, twoNodes + `"label": 1`,
		strings.Replace(sound, "[0, 1]", "[0, 2]", 1), oneEdge + `"node_labels": [0, 1]`, oneEdge + `"node_labels": [0, 1], "train_mask": [false, true]`,
	} {
		c, err := open(t, nil, row)
		must(t, err)
		if seen[c.Hash()] != "" {
			t.Errorf("%s has the hash of %s", row, seen[c.Hash()])
		}
		seen[c.Hash()] = row
	}
}

func TestMasksAndFilesMakeTheSplits(t *testing.T) {
	const masked = oneEdge + `"id": "masked", "node_labels": [4, 1], "train_mask": [true, false], "valid_mask": [false, true], "edge_type": [299]`
	const plain, unlabelled = twoNodes + `"id": "plain", "node_labels": [-1, 0]`, twoNodes + `"id": "unlabelled"`
	folder := t.TempDir()
	save(t, folder, "train-1.arrow", encode(t, nil, unlabelled, masked))
	save(t, folder, "train-2.arrow", encode(t, nil, plain))
	save(t, folder, "valid.arrow", encode(t, nil, plain))
	save(t, folder, "test.arrow", []byte("training never reads this"))
	c, err := Open([]string{folder})
	must(t, err)
	describe := func(d *Dataset, split Split) (text string) {
		for i := range d.Len() {
			g, err := d.Graph(i)
			must(t, err)
			text += fmt.Sprintln(g.Labels(split))
		}
		return text
	}
	if train, valid := describe(c.Train, Train), describe(c.Valid, Valid); train != "[0] [4]\n[1] [0]\n" || valid != "[1] [1]\n[1] [0]\n" {
		t.Errorf("training has nodes and classes\n%svalidation has\n%s", train, valid)
	}
	if got := describe(c.Train, Test); got != "[] []\n[1] [0]\n" {
		t.Errorf("a graph with masks, but no test_mask, must have no test labels; got\n%s", got)
	}
	if want := (Shape{Features: 2, EdgeTypes: 300, Classes: 5, NodeLabels: true}); c.Shape != want {
		t.Errorf("the shape is %+v, want %+v", c.Shape, want)
	}
}

func TestBadGraphsAreRefusedWithTheCause(t *testing.T) {
	for _, tc := range []struct {
		row, cause string
		types      types
	}{
		{`"features": [], "label": 0`, `row 1: column "features" is empty`, nil},
		{`"features": [[1, 2], [3]]`, "has 1 numbers in its list 1, but 2 in the first", nil},
		{`"features": [[1, 2], null]`, "has no numbers in its list 1", nil},
		{`"features": [[1, null]]`, "has a null or a number that is not a finite float32", nil},
		{`"features": [[1, 1e39]]`, "has a null or a number that is not a finite float32", nil},
		{`"features": [[1, 2, 3]]`, "a node has 3 features, but earlier graphs have 2", nil},
		{twoNodes + `"edge_source": [2], "edge_target": [0]`, "edge_source[0] is 2, but must be 0 to 1", nil},
		{twoNodes + `"edge_source": [0], "edge_target": [-1]`, "edge_target[0] is -1", nil},
		{twoNodes + `"edge_source": [0, 1], "edge_target": [1]`, "edge_target has 1 entries, but the graph has 2 edges", nil},
		{oneEdge + `"edge_type": [0, 0]`, "edge_type has 2 entries", nil},
		{oneEdge + `"edge_features": [[1], [2]]`, "edge_features has 2 entries", nil},
		{oneEdge + `"edge_features": [[1]]`, "an edge has 1 features, but earlier graphs have 0", nil},
		{oneEdge + `"label": 0.5`, "must hold an integer: the number of a class", nil},
		{oneEdge + `"label": 4e9`, "label is 4000000000", nil},
		{oneEdge + `"node_labels": [0]`, "node_labels has 1 entries, but the graph has 2 nodes", nil},
		{oneEdge + `"node_labels": [0, 1]`, "the graphs have node_labels, but earlier graphs have a label for each graph", nil},
		{sound + `, "node_labels": [0, 1]`, "both label and node_labels", nil},
		{sound + `, "test_mask": [true, true]`, "test_mask is for node_labels", nil},
		{oneEdge + `"train_mask": [true]`, "train_mask has 1 entries", nil},
		{sound, `column "edge_source" is missing`, types{"edge_source": nil}},
	} {
		if _, err := open(t, tc.types, sound, tc.row); err == nil || !strings.Contains(err.Error(), tc.cause) {
			t.Errorf("%s gives %v, want %q", tc.row, err, tc.cause)
		}
	}
	_, flat := open(t, types{"features": float64s}, `"features": [1, 2]`)
	_, unlabelled := open(t, nil, twoNodes+`"id": "a"`)
	if !strings.Contains(fmt.Sprint(flat), "must hold a list of lists of numbers") || !strings.Contains(fmt.Sprint(unlabelled), "nothing to train on") {
		t.Errorf("flat features give %v, and no labels give %v", flat, unlabelled)
	}
}

func TestDamageGivesAnErrorOrSoundGraphs(t *testing.T) {
	random, folder := rand.New(rand.NewPCG(1, 1)), t.TempDir()
	content := encode(t, nil, oneEdge+`"edge_features": [[3]], "node_labels": [0, 1], "train_mask": [true, false]`)
	for range 1500 {
		damaged := bytes.Clone(content)
		damaged[random.IntN(len(damaged))] ^= 1 << random.IntN(8)
		for g, err := range Read(save(t, folder, "damaged.arrow", damaged)) {
			if err != nil {
				break
			}
			nodes, _ := g.Labels(Train)
			outside := func(node int32) bool { return node < 0 || int(node) >= g.Nodes }
			if g.Shape().Features*g.Nodes != len(g.Features) || slices.ContainsFunc(slices.Concat(nodes, g.Sources, g.Targets), outside) {
				t.Fatalf("a damaged file gives %+v", g)
			}
		}
	}
}

func TestAnEpochKeepsFewBlocksInMemory(t *testing.T) {
	defer func(bytes int) { windowBytes = bytes }(windowBytes)
	windowBytes = 1000
	var rows []string
	for i := range 40 {
		rows = append(rows, fmt.Sprintf(`%s, "id": "%d"`, sound, i))
	}
	path := save(t, t.TempDir(), "graphs.arrow", encode(t, nil, rows...))
	c, err := Open([]string{path})
	must(t, err)
	sampler := data.Sampler{Len: c.Train.Len(), Cost: c.Train.Nodes, BatchSize: 3, Budget: 100}
	sampler.BlockEnds, sampler.Window = c.Train.Blocks()
	seen := map[int]bool{}
	for batch := range sampler.Epoch(1) {
		for _, number := range batch {
			g, err := c.Train.Graph(number)
			must(t, err)
			if seen[number] = true; g.ID != fmt.Sprint(number) || len(c.cached) > 6 {
				t.Fatalf("graph %d is %q, with %d blocks in memory", number, g.ID, len(c.cached))
			}
		}
	}
	if len(seen) != len(rows) {
		t.Errorf("the epoch has %d of %d graphs", len(seen), len(rows))
	}

	save(t, filepath.Dir(path), "graphs.arrow", encode(t, nil, slices.Repeat([]string{oneEdge + `"label": 0, "id": "x"`}, len(rows))...))
	for number := range rows {
		_, failure := c.Train.Graph(number)
		err = cmp.Or(err, failure)
	}
	if !strings.Contains(fmt.Sprint(err), "has changed since the run began") {
		t.Errorf("a file that was replaced gives %v", err)
	}
}
