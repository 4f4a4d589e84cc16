package data

import (
	"encoding/json"
	"reflect"
	"slices"
	"testing"
)

func samplesOf(graphs []Graph) ([]*Sample, *Vocabulary) {
	vocabulary := NewVocabulary(graphs, 10)
	samples := make([]*Sample, len(graphs))
	for i := range graphs {
		samples[i] = NewSample(&graphs[i], vocabulary)
	}
	return samples, vocabulary
}

func mixedSizes() []Graph {
	return slices.Concat(Generate(40, 10, 1), Generate(20, 45, 1), Generate(1, 300, 1))
}

func TestLinksRunBothWays(t *testing.T) {
	var links Links
	for range 2 { // the second time reuses the memory
		links.Reset()
		links.AddRow(2, 0, 2)
		links.AddRow()
		links.AddRow(0)
		links.Finish(4)
		want := Links{[]int32{0, 3, 3, 4}, []int32{2, 0, 2, 0}, []int32{0, 2, 2, 4, 4}, []int32{0, 2, 0, 0}}
		if !reflect.DeepEqual(links, want) {
			t.Errorf("links are %v, want %v", links, want)
		}
	}
}

func TestAPackedBatchHasEveryEdgeOnce(t *testing.T) {
	graphs := append(mixedSizes(), Graph{Types: []string{"lone node"}})
	samples, vocabulary := samplesOf(graphs)
	var batch Batch
	batch.Pack(samples[:3], vocabulary)
	batch.Pack(samples, vocabulary)

	missing := map[Edge]int{}
	for i, g := range graphs {
		for _, e := range g.Edges {
			missing[Edge{e.Source + batch.Members.Offsets[i], e.Target + batch.Members.Offsets[i], e.Type}]++
		}
	}
	inboxes, kind := map[Edge]bool{}, uint8(0)
	for inbox, target := range batch.Receivers.Sources {
		for inbox >= batch.InboxEnds[kind] {
			kind++
		}
		senders := batch.Senders.Sources[batch.Senders.Offsets[inbox]:batch.Senders.Offsets[inbox+1]]
		if key := (Edge{Target: target, Type: kind}); inboxes[key] || len(senders) == 0 || float32(len(senders)) != batch.Degrees[inbox] {
			t.Fatalf("inbox %d is repeated, empty or miscounted", inbox)
		} else {
			inboxes[key] = true
		}
		for _, source := range senders {
			missing[Edge{source, target, kind}]--
		}
	}
	for edge, count := range missing {
		if count != 0 {
			t.Fatalf("edge %v is missing %d times", edge, count)
		}
	}
}

func TestAnEpochHasEachSampleOnceWithinBothLimits(t *testing.T) {
	samples, _ := samplesOf(mixedSizes())
	batching := Batching{Size: 7, Nodes: 120, Seed: 5}
	batches := batching.Epoch(samples, 1)
	for _, batch := range batches {
		nodes := 0
		for _, index := range batch {
			nodes += len(samples[index].Graph.Types)
		}
		if len(batch) == 0 || len(batch) > 7 || nodes > 120 && len(batch) > 1 {
			t.Errorf("a batch has %d graphs and %d nodes", len(batch), nodes)
		}
	}
	order := slices.Concat(batches...)
	if len(order) != len(samples) || len(slices.Compact(slices.Sorted(slices.Values(order)))) != len(samples) {
		t.Errorf("the epoch is %v", order)
	}
	if !reflect.DeepEqual(batching.Epoch(samples, 1), batches) || reflect.DeepEqual(batching.Epoch(samples, 2), batches) {
		t.Error("the order must follow the seed and the epoch")
	}
}

func TestBalancedBatchesTakeTheEditsInTurn(t *testing.T) {
	samples, _ := samplesOf(Generate(64, 10, 1))
	for _, batch := range (Batching{Size: 8, Nodes: 1000, Balance: true}).Epoch(samples, 1) {
		var counts [5]int
		for _, index := range batch {
			counts[samples[index].Graph.Edit.Op]++
		}
		if counts != [5]int{0, 2, 2, 2, 2} {
			t.Errorf("a batch has %v of each op", counts)
		}
	}
}

func TestVocabularyCountsBothSlicesAndSurvivesJSON(t *testing.T) {
	vocabulary := NewVocabulary([]Graph{
		{Types: []string{"a"}, Values: []string{"x", "y", "\xff"}, FixedValues: []string{"z", "\xff"}, Edit: Edit{Op: RepType, Type: "new"}},
		{Types: []string{"b", "b"}, Values: []string{"w"}, FixedValues: []string{"z"}},
	}, 2)
	text, err := json.Marshal(vocabulary)
	must(t, err)
	if want := `{"node_types":["b","a"],"edit_types":["new"],"values":["z","w"]}`; string(text) != want {
		t.Errorf("the vocabulary is %s, want %s", text, want)
	}
	var loaded Vocabulary
	must(t, json.Unmarshal(text, &loaded))
	if loaded.Values.Number("w") != 2 || loaded.Values.Word(2) != "w" || loaded.Values.Number("x") != Unknown {
		t.Errorf("it loads as %+v", loaded)
	}
	wantError(t, json.Unmarshal([]byte(`{"values": ["a", "a"]}`), &loaded), "twice")
}

func TestGeneratedGraphsHaveTheStatedShape(t *testing.T) {
	g := Generate(1, 200, 1)[0]
	var counts [EdgeTypes]int
	for _, edge := range g.Edges {
		counts[edge.Type]++
		if gap := edge.Target - edge.Source; edge.Type == ChildEdge && (gap < 1 || gap > 5) {
			t.Errorf("node %d is the child of node %d", edge.Target, edge.Source)
		}
	}
	if len(g.Types) != 200 || len(g.Values) != 30 || counts != [EdgeTypes]int{169, 169, 84, 84, 85, 85} {
		t.Errorf("%d nodes, %d values and %v edges", len(g.Types), len(g.Values), counts)
	}
}
