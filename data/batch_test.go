package data

import (
	"encoding/json"
	"maps"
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
	var links CSR
	for range 2 { // the second time reuses the memory
		links.Reset()
		links.AddRow(2, 0, 2)
		links.AddRow()
		links.AddRow(0)
		links.Finish(4)
		want := CSR{[]int32{0, 3, 3, 4}, []int32{2, 0, 2, 0}, []int32{0, 2, 2, 4, 4}, []int32{0, 2, 0, 0}}
		if !reflect.DeepEqual(links, want) {
			t.Errorf("links are %v, want %v", links, want)
		}
	}
}

// edgesOf rebuilds a round's edges, with each source passed through `as`.
func edgesOf(t *testing.T, m *Messages, as func(node int32) int32) map[Edge]int {
	edges, filled := map[Edge]int{}, map[Edge]bool{}
	for target := range m.Inboxes.Len() {
		for _, message := range m.Inboxes.row(target) {
			kind := uint8(slices.IndexFunc(m.Ends[:], func(end int) bool { return int(message) < end }))
			senders, inbox := m.Senders.row(int(message)), Edge{Target: int32(target), Type: kind}
			if filled[inbox] || len(senders) == 0 || float32(len(senders)) != m.Degrees[message] {
				t.Fatalf("message %d is repeated, empty or miscounted", message)
			}
			filled[inbox] = true
			for _, source := range senders {
				edges[Edge{as(source), int32(target), kind}]++
			}
		}
	}
	return edges
}

func TestAPackedBatchHasEveryEdgeOnce(t *testing.T) {
	twice := Graph{Types: []string{"a", "a"}, Edges: []Edge{{0, 1, 3}, {0, 1, 3}, {1, 1, 3}}}
	graphs := append(mixedSizes(), Graph{Types: []string{"lone node"}}, twice)
	samples, vocabulary := samplesOf(graphs)
	var batch Batch
	for _, padding := range []int{0, 3, 1000, 0} {
		batch.Pack(samples, vocabulary)
		shape := batch.Shape()
		shape.Graphs, shape.Nodes, shape.Groups = shape.Graphs+padding, shape.Nodes+padding, shape.Groups+padding
		shape.Messages[0][1] += padding
		shape.Messages[1][0] += padding
		shape.Messages[1][4] += padding
		batch.Finish(shape)

		// In the first round, only a sender's type matters.
		typeOf := func(node int32) int32 { return batch.Types.Sources[batch.TypeGroups.Sources[node]] }
		wantFirst, wantLater := map[Edge]int{}, map[Edge]int{}
		for i, g := range graphs {
			for _, e := range g.Edges {
				first := batch.Members.Offsets[i]
				wantFirst[Edge{vocabulary.NodeTypes.Number(g.Types[e.Source]), first + e.Target, e.Type}]++
				wantLater[Edge{first + e.Source, first + e.Target, e.Type}]++
			}
		}
		if !maps.Equal(edgesOf(t, &batch.First, typeOf), wantFirst) ||
			!maps.Equal(edgesOf(t, &batch.Later, func(node int32) int32 { return node }), wantLater) || batch.Shape() != shape {
			t.Errorf("with padding %d, the edges or the shape differ", padding)
		}
	}
}

func TestLikeNodesShareMessages(t *testing.T) {
	family := Graph{Types: []string{"parent", "child", "child"}, Edges: []Edge{{0, 1, ChildEdge}, {0, 2, ChildEdge}}}
	samples, vocabulary := samplesOf(slices.Repeat([]Graph{family}, largestGroup+1))
	var batch Batch
	batch.Pack(samples, vocabulary)
	if got := batch.Shape().Messages; got[0][ChildEdge] != 2 || got[1][ChildEdge] != len(samples) {
		t.Errorf("the rounds have %v messages", got)
	}
}

func TestAnEpochHasEachSampleOnceWithinBothLimits(t *testing.T) {
	graphs := mixedSizes()
	epoch := func(number int) [][]int {
		return slices.Collect(Batching{Size: 7, Nodes: 120, Seed: 5}.Epoch(NewGraphDataset(graphs), number))
	}
	batches := epoch(1)
	for _, batch := range batches {
		nodes := 0
		for _, index := range batch {
			nodes += len(graphs[index].Types)
		}
		if len(batch) == 0 || len(batch) > 7 || nodes > 120 && len(batch) > 1 {
			t.Errorf("a batch has %d graphs and %d nodes", len(batch), nodes)
		}
	}
	order := slices.Concat(batches...)
	if len(order) != len(graphs) || len(slices.Compact(slices.Sorted(slices.Values(order)))) != len(graphs) {
		t.Errorf("the epoch is %v", order)
	}
	if !reflect.DeepEqual(epoch(1), batches) || reflect.DeepEqual(epoch(2), batches) {
		t.Error("the order must follow the seed and the epoch")
	}
}

func TestBalancedBatchesTakeTheEditsInTurn(t *testing.T) {
	graphs := Generate(64, 10, 1)
	for batch := range (Batching{Size: 8, Nodes: 1000, Balance: true}).Epoch(NewGraphDataset(graphs), 1) {
		var counts [5]int
		for _, index := range batch {
			counts[graphs[index].Edit.Op]++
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
