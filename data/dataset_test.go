package data

import (
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
)

// callGraph is f(x) with its two value nodes; the fix adds a second argument.
func callGraph(id string) Graph {
	return Graph{
		ID:          id,
		Types:       []string{"call", "callee", "argument", "value", "value"},
		Values:      []string{"f", "x"},
		Edges:       []Edge{{0, 1, 0}, {1, 0, 1}, {0, 2, 0}, {2, 0, 1}, {1, 2, 2}, {2, 1, 3}, {1, 3, 4}, {3, 1, 5}, {2, 4, 4}, {4, 2, 5}},
		Edit:        Edit{Op: AddNode, Node: 0, Sibling: 2, Type: "argument", Value: "'é'"},
		FixedValues: []string{"f", "x", "'é'"},
	}
}

func writeGraphs(t *testing.T, path string, context Context, graphs ...Graph) {
	t.Helper()
	file, err := os.Create(path)
	must(t, err)
	defer file.Close()
	w, err := newGraphWriter(file, context)
	must(t, err)
	for i := range graphs {
		must(t, writeGraph(w, &graphs[i]))
	}
	must(t, w.Close())
}

func TestDatasetKeepsGraphsAndShardOrder(t *testing.T) {
	folder := t.TempDir()
	a, b, c := callGraph("a"), callGraph("b"), callGraph("c")
	writeGraphs(t, filepath.Join(folder, "train-0002.arrow"), File, b)
	writeGraphs(t, filepath.Join(folder, "train-0001.arrow"), File, a)
	writeGraphs(t, filepath.Join(folder, "train-backup.arrow"), File, a)
	writeGraphs(t, filepath.Join(folder, "valid.arrow"), File, c)
	got, err := ReadDataset(folder)
	must(t, err)
	if want := (&Dataset{File, []Graph{a, b}, []Graph{c}}); !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}

	writeGraphs(t, filepath.Join(folder, "valid.arrow"), Dual, c)
	_, err = ReadDataset(folder)
	wantError(t, err, "valid.arrow has context dual")
}

func TestDatasetNeedsTrainingGraphs(t *testing.T) {
	folder := t.TempDir()
	_, err := ReadDataset(folder)
	wantError(t, err, "no train.arrow")
	writeGraphs(t, filepath.Join(folder, "train.arrow"), Dual)
	_, err = ReadDataset(folder)
	wantError(t, err, "empty")
	_, err = ReadDataset(filepath.Join(folder, "train.arrow"))
	wantError(t, err, "is a file")
	_, err = ReadDataset(filepath.Dir(writeFile(t, "train.arrow", "id,types\n")))
	wantError(t, err, "not an Arrow")
}

func TestDatasetRefusesBadRows(t *testing.T) {
	for cause, spoil := range map[string]func(*Graph){
		"from node 5":         func(g *Graph) { g.Edges[3].Source = 5 },
		"to node -1":          func(g *Graph) { g.Edges[3].Target = -1 },
		"has type 6":          func(g *Graph) { g.Edges[0].Type = EdgeTypes },
		"leave no tree node":  func(g *Graph) { g.Values = g.Types },
		`op is "NONE"`:        func(g *Graph) { g.Edit.Op = None },
		"node is 3":           func(g *Graph) { g.Edit.Node = 3 },
		"2 is not a child of": func(g *Graph) { g.Edit.Node = 1 },
		"needs a type":        func(g *Graph) { g.Edit.Type = "" },
		"needs a value":       func(g *Graph) { g.Edit.Value = "" },
	} {
		folder, bad := t.TempDir(), callGraph("bad")
		spoil(&bad)
		writeGraphs(t, filepath.Join(folder, "train.arrow"), Dual, callGraph("good"), bad)
		_, err := ReadDataset(folder)
		wantError(t, err, "train.arrow: row 1", cause)
	}
}

func TestNoDamageChangesAGraph(t *testing.T) {
	folder := t.TempDir()
	path := filepath.Join(folder, "train.arrow")
	want := &Dataset{Context: Dual, Train: []Graph{callGraph("a"), callGraph("b")}}
	writeGraphs(t, path, Dual, want.Train...)
	whole, err := os.ReadFile(path)
	must(t, err)
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	must(t, err)
	defer file.Close()
	put := func(at int, value byte) {
		_, err := file.WriteAt([]byte{value}, int64(at))
		must(t, err)
	}
	// Padding and the schema's second copy are never used, so some changes do no harm.
	for at := range whole {
		put(at, whole[at]^0xc1)
		set, err := ReadDataset(folder)
		put(at, whole[at])
		if err == nil && !reflect.DeepEqual(set, want) {
			t.Fatalf("with byte %d altered, it reads as %+v", at, set)
		}
	}
	for length := len(whole) - 1; length >= 0; length -= 7 {
		must(t, file.Truncate(int64(length)))
		if _, err := ReadDataset(folder); err == nil {
			t.Fatalf("the first %d of %d bytes were accepted", length, len(whole))
		}
	}
}

func python(t *testing.T, args ...string) {
	t.Helper()
	interpreter := os.Getenv("TANTO_PYTHON")
	if interpreter == "" {
		t.Skip("skipped: set TANTO_PYTHON to a Python that has pyarrow")
	}
	if output, err := exec.Command(interpreter, args...).CombinedOutput(); err != nil {
		t.Fatalf("python %s: %v\n%s", strings.Join(args, " "), err, output)
	}
}

func TestPyarrowExampleLoads(t *testing.T) {
	folder := t.TempDir()
	python(t, "../docs/examples/write_graphs.py", folder)
	set, err := ReadDataset(folder)
	must(t, err)
	want := Edit{Op: RepVal, Node: 3, Sibling: -1, Value: "0"}
	if len(set.Train) != 32 || len(set.Valid) != 8 || set.Train[0].Edit != want || len(set.Train[0].Edges) != 12 {
		t.Errorf("got %d and %d graphs, the first %+v", len(set.Train), len(set.Valid), set.Train[0])
	}
}

func TestPyarrowReadsAndRewritesOurFiles(t *testing.T) {
	folder := t.TempDir()
	want := []Graph{callGraph("1"), callGraph("2")}
	writeGraphs(t, filepath.Join(folder, "train.arrow"), Dual, want...)
	python(t, "testdata/rewrite.py", folder)
	for _, form := range []string{"inferred", "large", "dictionary", "stream", "feather"} {
		set, err := ReadDataset(filepath.Join(folder, form))
		if err != nil || !reflect.DeepEqual(set.Train, want) {
			t.Errorf("%s: got %+v, %v", form, set, err)
		}
	}
	set, err := ReadDataset(filepath.Join(folder, "nulls"))
	if err != nil || set.Train[0].Edit.Sibling != -1 || set.Train[0].FixedValues != nil || set.Context != Single {
		t.Errorf("nulls: got %+v, %v", set, err)
	}
	for form, cause := range map[string]string{
		"newer":      "format version 2 is newer",
		"no-column":  `"edge_type" is missing`,
		"wrong-type": `row 0: column "types" has type list<item: int64`,
		"ragged":     "differ in length",
		"overflow":   "from node 4294967296",
	} {
		_, err := ReadDataset(filepath.Join(folder, form))
		wantError(t, err, cause)
	}
}
