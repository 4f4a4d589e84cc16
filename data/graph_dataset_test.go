package data

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"testing"
)

// manyBlocks is a dataset of shards, which claims so many nodes that only four blocks fit its window.
func manyBlocks(t *testing.T) (folder string, graphs []Graph, dataset *GraphDataset) {
	folder, graphs = t.TempDir(), Generate(800, 6, 1)
	graphs[0].FixedValues = nil
	for shard, part := range slices.Collect(slices.Chunk(graphs, 20)) {
		writeGraphs(t, filepath.Join(folder, fmt.Sprintf("train-%02d.arrow", shard)), Dual, part...)
	}
	set, err := OpenDataset([]string{folder}, func(*Graph, bool) {})
	must(t, err)
	set.Train.nodes = 10 * windowNodes
	return folder, graphs, set.Train
}

func TestAStreamedEpochMixesBlocksAndReadsEachOnce(t *testing.T) {
	_, graphs, dataset := manyBlocks(t)
	reader, opened := dataset.NewReader(NewVocabulary(graphs, 5)), map[*openBlock]bool{}
	var order []int
	mixed, batches := 0, slices.Collect(Batching{Size: 8, Nodes: 1000, Seed: 1}.Epoch(dataset, 1))
	for _, batch := range batches {
		samples, err := reader.Append(nil, batch)
		must(t, err)
		blocks := map[int]bool{}
		for i, graph := range batch {
			if blocks[dataset.blockOf(graph)] = true; !reflect.DeepEqual(*samples[i].Graph, graphs[graph]) {
				t.Fatalf("graph %d comes back as %+v", graph, samples[i].Graph)
			}
		}
		for block := range maps.Values(reader.open) {
			opened[block] = true
		}
		if order, mixed = append(order, batch...), mixed+len(blocks); len(reader.open) > 5 {
			t.Fatalf("%d blocks are open", len(reader.open))
		}
	}
	if len(batches) != 100 || len(slices.Compact(slices.Sorted(slices.Values(order)))) != len(graphs) || mixed < 3*len(batches) || len(opened) > 42 {
		t.Errorf("%d batches draw on %d blocks in all, with %d reads of 40: %v", len(batches), mixed, len(opened), order)
	}
	for other := range (Batching{Size: 8, Nodes: 1000, Seed: 1}).Epoch(dataset, 2) {
		if dataset.blockOf(other[0]) == dataset.blockOf(order[0]) {
			t.Error("the next epoch starts with the same block")
		}
		break
	}
}

func TestAFileThatChangesDuringARunIsRefused(t *testing.T) {
	folder, graphs, dataset := manyBlocks(t)
	writeGraphs(t, filepath.Join(folder, "train-00.arrow"), Dual, graphs[20:40]...)
	must(t, os.Remove(filepath.Join(folder, "train-01.arrow")))
	reader := dataset.NewReader(NewVocabulary(graphs, 5))
	_, err := reader.Append(nil, []int{0})
	wantError(t, err, "train-00.arrow", "has changed")
	_, err = reader.Append(nil, []int{20})
	wantError(t, err, "train-01.arrow", "no such file")
}

func TestCountingForgetsOnlyRareValues(t *testing.T) {
	var counts WordCounts
	for i := range mostCounted + 10 {
		counts.Add(&Graph{Values: []string{fmt.Sprint(i), fmt.Sprint("common", i%2)}})
	}
	if words := counts.Vocabulary(2).Values; len(counts.values) > mostCounted/2 || words.Number("common0") == Unknown || words.Number("common1") == Unknown {
		t.Errorf("of %d values it keeps %v", len(counts.values), words.list)
	}
}

func TestAStoredSummaryIsThatOfTheDecodedGraphs(t *testing.T) {
	folder, graphs := t.TempDir(), Generate(70, 2000, 1)
	graphs[0].Edit = Edit{Op: DelNode, Node: 1, Sibling: 5, Value: "a reader clears this"}
	path := filepath.Join(folder, "train.arrow")
	writeGraphs(t, path, Dual, graphs...)
	stored, err := OpenDataset([]string{folder}, nil)
	must(t, err)
	decoded, err := OpenDataset([]string{folder}, func(*Graph, bool) {})
	must(t, err)
	if len(stored.Train.stored.BatchRows) != 2 {
		t.Fatalf("the summary was not used, or has record batches of %v graphs", stored.Train.stored.BatchRows)
	}
	if stored.Train.stored.BatchRows = nil; !reflect.DeepEqual(stored, decoded) {
		t.Error("the stored summary differs from that of the decoded graphs")
	}
	if got, want := stored.Train.Vocabulary(7), NewVocabulary(graphs, 7); !reflect.DeepEqual(got, want) {
		t.Errorf("the vocabulary is %v, want %v", got, want)
	}
	content, err := os.ReadFile(path)
	must(t, err)
	content[len(content)/2]++
	must(t, os.WriteFile(path, content, 0o666))
	_, err = OpenDataset([]string{folder}, nil)
	wantError(t, err, "train.arrow", "checksum")
}
