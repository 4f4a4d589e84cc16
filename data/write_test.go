package data

import (
	"path/filepath"
	"reflect"
	"testing"
)

func TestWrittenGraphsReadBack(t *testing.T) {
	folder := t.TempDir()
	want := &Dataset{Context: Dual, Train: Generate(20, 30, 1)}
	must(t, WriteGraphs(filepath.Join(folder, "train.arrow"), want.Context, want.Train))
	got, err := ReadDataset(folder)
	must(t, err)
	if !reflect.DeepEqual(got, want) {
		t.Error("the graphs changed on their way through the file")
	}
	wantError(t, WriteGraphs(filepath.Join(folder, "missing", "train.arrow"), Dual, nil), "missing")
}
