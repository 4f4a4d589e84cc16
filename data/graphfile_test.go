package data

import (
	"bytes"
	"os"
	"path/filepath"
	"reflect"
	"testing"
)

// otherWritersFiles hold testdata/writers/rows.json, as Polars, pyarrow and the JavaScript library wrote it.
func otherWritersFiles(t testing.TB) map[string][]byte {
	paths, err := filepath.Glob("testdata/writers/*.arrow")
	if err != nil || len(paths) == 0 {
		t.Fatal("no files", err)
	}
	files := map[string][]byte{}
	for _, path := range paths {
		if files[filepath.Base(path)], err = os.ReadFile(path); err != nil {
			t.Fatal(err)
		}
	}
	return files
}

func readAsTrainingFile(t *testing.T, folder string, content []byte) (*Dataset, error) {
	must(t, os.WriteFile(filepath.Join(folder, "train.arrow"), content, 0o644))
	return ReadDataset(folder)
}

func TestOtherWritersFilesGiveTheSameGraphs(t *testing.T) {
	want := []Graph{callGraph("1"), {
		ID: "2", Types: []string{"expression_statement@body", "value"}, Values: []string{"longerThanTwelveBytes"},
		Edges: []Edge{}, Edit: Edit{Op: DelNode, Sibling: -1},
	}}
	for name, content := range otherWritersFiles(t) {
		if set, err := readAsTrainingFile(t, t.TempDir(), content); err != nil || !reflect.DeepEqual(set.Train, want) {
			t.Errorf("%s: got %+v, %v", name, set, err)
		}
	}
}

func TestUnreadableFilesAreRefusedWithTheCause(t *testing.T) {
	files := otherWritersFiles(t)
	file, stream := files["polars.arrow"], files["pyarrow-no-end-marker.arrow"]
	// The names are as long as those of the columns that they replace.
	wideNode := bytes.ReplaceAll(bytes.ReplaceAll(files["polars-categorical-zstd.arrow"], []byte("node\x00"), []byte("mode\x00")), []byte("wide\x00"), []byte("node\x00"))
	for _, tc := range []struct {
		content []byte
		cause   string
	}{
		{file[:len(file)-1], "truncated"},
		{stream[:len(stream)-8], "truncated"},
		{append(bytes.Clone(stream), 0xff), "truncated"},
		{bytes.Repeat(files["js-stream.arrow"], 2), "data follows its end marker"},
		{wideNode, `column "node" has type decimal, int128`},
		{[]byte("PAR1\x15\x04"), "it is Parquet"},
	} {
		_, err := readAsTrainingFile(t, t.TempDir(), tc.content)
		wantError(t, err, tc.cause)
	}
}

// Packing panics on any index that a kernel could not take.
func FuzzArrowFiles(f *testing.F) {
	for _, content := range otherWritersFiles(f) {
		f.Add(content)
	}
	for _, name := range []string{"compressed.arrow", "dictionary-stream.arrow"} {
		content, err := os.ReadFile(filepath.Join("testdata", name))
		if err != nil {
			f.Fatal(err)
		}
		f.Add(content)
	}
	folder := f.TempDir()
	f.Fuzz(func(t *testing.T, content []byte) {
		set, err := readAsTrainingFile(t, folder, content)
		if err != nil {
			return
		}
		var batch Batch
		batch.Pack(samplesOf(set.Train))
		batch.Finish(batch.Shape())
		for _, g := range set.Train {
			if g.Edit.Node < 0 || max(g.Edit.Node, g.Edit.Sibling) >= len(g.Types) {
				t.Errorf("the edit %+v lies outside %d nodes", g.Edit, len(g.Types))
			}
		}
	})
}
