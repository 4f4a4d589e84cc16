package katana

import (
	"math"
	"slices"

	"github.com/tanto-repair/tanto/data"
	"github.com/tanto-repair/tanto/engine/model"
)

// shape is every size of a batch that a kernel's launch depends on.
type shape struct {
	data.Shape
	values, siblings int // the pointers' candidates
}

const dependents = 3 + 2*data.EdgeTypes

// dependents lists the sizes that grow with the number of nodes.
func (s *shape) dependents() (sizes [dependents]*int) {
	sizes[0], sizes[1], sizes[2] = &s.Groups, &s.values, &s.siblings
	for t := range data.EdgeTypes {
		sizes[3+2*t], sizes[4+2*t] = &s.Messages[0][t], &s.Messages[1][t]
	}
	return sizes
}

// buckets pad batches to a few shapes, so that a GPU can replay a step that it has captured.
//
// The nodes are rounded up, and every other size is a fixed multiple of that. So
// a batch's shape depends on that batch alone, and a resumed run pads as an unbroken one.
type buckets [dependents]float64

// FitBuckets takes, for each size, its largest ratio to the number of nodes.
func (d *dataset) FitBuckets(typical [][]int) error {
	b := batch{dataset: d}
	for _, graphs := range typical {
		if _, err := b.Collate(model.Shard{Examples: graphs}); err != nil {
			return err
		}
		for i, size := range b.shape.dependents() {
			d.buckets[i] = max(d.buckets[i], float64(*size)/float64(b.shape.Nodes))
		}
	}
	return nil
}

const (
	// slackRows is added to each size, because small ones vary much from batch to batch.
	slackRows = 64
	// In a small step, launches cost a GPU more than rows. So there each edge type
	// gets equally many messages, and their six products become one launch.
	launchBoundNodes = 8192
)

func (b *buckets) round(s *shape, graphs int) {
	s.Graphs, s.Nodes = max(s.Graphs, graphs), model.Bucket(s.Nodes)
	for i, size := range s.dependents() {
		usual := (int(math.Ceil(b[i]*float64(s.Nodes))) + slackRows + 7) &^ 7
		if *size <= usual {
			*size = usual
		} else {
			*size = model.Bucket(*size)
		}
	}
	for round := 0; s.Nodes <= launchBoundNodes && round < len(s.Messages); round++ {
		most := slices.Max(s.Messages[round][:])
		for t := range s.Messages[round] {
			s.Messages[round][t] = most
		}
	}
}
