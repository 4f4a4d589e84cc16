package katana

import (
	"math"
	"slices"

	"github.com/tanto-repair/tanto/data"
	"github.com/tanto-repair/tanto/engine/internal/model"
)

// shape is every size of a Batch that a kernel's launch depends on.
type shape struct {
	data.Shape
	values, siblings int // the pointers' candidates
}

const followers = 3 + 2*data.EdgeTypes

// followers lists the sizes that grow with the number of nodes.
func (s *shape) followers() (sizes [followers]*int) {
	sizes[0], sizes[1], sizes[2] = &s.Groups, &s.values, &s.siblings
	for t := range data.EdgeTypes {
		sizes[3+2*t], sizes[4+2*t] = &s.Messages[0][t], &s.Messages[1][t]
	}
	return sizes
}

// Buckets pad batches to a few shapes, so that a GPU can replay a step that it has captured.
//
// The nodes are rounded up, and every other size follows them at a fixed share. So
// a batch's shape depends on that batch alone, and a resumed run pads as an unbroken one.
type Buckets struct {
	graphs int
	shares [followers]float64
}

// NewBuckets takes each size's largest share of the nodes among some typical batches, each dealt so many ways.
func (m *Model) NewBuckets(typical [][]*data.Sample, ways int) *Buckets {
	var (
		buckets Buckets
		batch   Batch
	)
	for _, whole := range typical {
		samples := whole[:(len(whole)+ways-1)/ways]
		m.Pack(&batch, samples, model.Share{Samples: make([]int, len(samples))}, 0, nil)
		buckets.graphs = max(buckets.graphs, model.Room(len(whole), ways))
		for i, size := range batch.shape.followers() {
			buckets.shares[i] = max(buckets.shares[i], float64(*size)/float64(batch.shape.Nodes))
		}
	}
	return &buckets
}

const (
	// slackRows absorbs the chance variation of small sizes.
	slackRows = 64
	// In a small step, launches cost a GPU more than rows. So there each edge type
	// gets equally many messages, and their six products become one launch.
	launchBoundNodes = 8192
)

func (b *Buckets) round(s *shape) {
	s.Graphs, s.Nodes = max(s.Graphs, b.graphs), model.RoundUp(s.Nodes)
	for i, size := range s.followers() {
		usual := (int(math.Ceil(b.shares[i]*float64(s.Nodes))) + slackRows + 7) &^ 7
		if *size <= usual {
			*size = usual
		} else {
			*size = model.RoundUp(*size)
		}
	}
	for round := 0; s.Nodes <= launchBoundNodes && round < len(s.Messages); round++ {
		most := slices.Max(s.Messages[round][:])
		for t := range s.Messages[round] {
			s.Messages[round][t] = most
		}
	}
}
