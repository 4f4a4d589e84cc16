package data

import "slices"

// Messages is one round of message passing.
//
// A message is the sum of what reaches a node by one edge type. A node lacks
// most types, and nodes with the same lone sender, such as siblings, get the
// same message, so there are far fewer messages than nodes times types.
type Messages struct {
	// Senders links each message to the nodes that it sums, and Degrees counts them.
	Senders CSR
	Degrees []float32
	// Messages are ordered by edge type: those of type t end at Ends[t].
	Ends [EdgeTypes]int
	// Inboxes links each node to the messages that reach it.
	Inboxes CSR
}

// Batch is several graphs packed into one.
type Batch struct {
	// Members links each graph to its nodes, which start at Members.Offsets[graph].
	Members CSR
	// Nodes of one type have the same input vector, so it is computed once for a group of them.
	// TypeGroups links each node to its group, and Types links each group to its type.
	TypeGroups, Types CSR
	// In the First round all nodes of a group send the same message, so it is shared, even between graphs.
	First, Later Messages

	// Kin is a copy of TypeGroups, under its former name.
	//
	// Deprecated: Use TypeGroups.
	Kin CSR

	nodeTypes int
	// Scratch: each type's open group, each group's size, and each group's message of the current edge type.
	groupOf, groupSizes, groupMessage []int32
	// Scratch: the batch's numbers for every sample's messages, in both rounds.
	numbers [2][]int32
}

// largestGroup bounds the rows that the backward pass sums into one, which is serial work.
const largestGroup = 256

// Pack replaces the batch's content and reuses its memory. Finish must follow.
func (b *Batch) Pack(samples []*Sample, vocabulary *Vocabulary) {
	b.nodeTypes = vocabulary.NodeTypes.Len()
	b.packNodes(samples)
	b.Kin = b.TypeGroups
	messages := 0
	for _, s := range samples {
		messages += s.senders.Len()
	}
	for round, m := range b.rounds() {
		b.numbers[round] = filled(b.numbers[round], messages, 0)
		b.packSenders(m, samples, b.numbers[round], m == &b.First)
		m.Inboxes.Reset()
		numbers := b.numbers[round]
		for _, s := range samples {
			for node := range s.types {
				for _, message := range s.inboxes.row(node) {
					m.Inboxes.Sources = append(m.Inboxes.Sources, numbers[message])
				}
				m.Inboxes.AddRow()
			}
			numbers = numbers[s.senders.Len():]
		}
	}
}

func (b *Batch) rounds() [2]*Messages { return [2]*Messages{&b.First, &b.Later} }

func filled(list []int32, count int, value int32) []int32 {
	list = slices.Grow(list[:0], count)[:count]
	for i := range list {
		list[i] = value
	}
	return list
}

func (b *Batch) packNodes(samples []*Sample) {
	b.Members.Reset()
	b.TypeGroups.Reset()
	b.Types.Reset()
	b.groupOf, b.groupSizes = filled(b.groupOf, b.nodeTypes, -1), b.groupSizes[:0]
	for _, s := range samples {
		for _, number := range s.types {
			if group := b.groupOf[number]; group < 0 || b.groupSizes[group] == largestGroup {
				b.groupOf[number], b.groupSizes = int32(b.Types.Len()), append(b.groupSizes, 0)
				b.Types.AddRow(number)
			}
			b.groupSizes[b.groupOf[number]]++
			b.Members.Sources = append(b.Members.Sources, int32(b.TypeGroups.Len()))
			b.TypeGroups.AddRow(b.groupOf[number])
		}
		b.Members.AddRow()
	}
}

func (b *Batch) packSenders(m *Messages, samples []*Sample, numbers []int32, groupsShare bool) {
	m.Senders.Reset()
	for t := range EdgeTypes {
		b.groupMessage = filled(b.groupMessage, b.Types.Len(), -1)
		numbers := numbers
		for i, s := range samples {
			firstNode := b.Members.Offsets[i]
			for message := s.starts[t]; message < s.starts[t+1]; message++ {
				senders := s.senders.row(int(message))
				numbers[message] = int32(m.Senders.Len())
				if groupsShare && len(senders) == 1 {
					shared := &b.groupMessage[b.TypeGroups.Sources[firstNode+senders[0]]]
					if *shared >= 0 {
						numbers[message] = *shared
						continue
					}
					*shared = numbers[message]
				}
				for _, sender := range senders {
					m.Senders.Sources = append(m.Senders.Sources, firstNode+sender)
				}
				m.Senders.AddRow()
			}
			numbers = numbers[s.senders.Len():]
		}
		m.Ends[t] = m.Senders.Len()
	}
}

// Shape is a batch's numbers of graphs, nodes, type groups, and messages of
// each round and edge type.
type Shape struct {
	Graphs, Nodes, Groups int
	Messages              [2][EdgeTypes]int
}

// Shape measures a batch that is packed, but not finished.
func (b *Batch) Shape() Shape {
	shape := Shape{Graphs: b.Members.Len(), Nodes: b.TypeGroups.Len(), Groups: b.Types.Len()}
	for round, m := range b.rounds() {
		start := 0
		for t, end := range m.Ends {
			shape.Messages[round][t], start = end-start, end
		}
	}
	return shape
}

// Finish pads the batch to a shape no smaller than its own, and builds the
// transposes. Padding is linked to nothing.
func (b *Batch) Finish(shape Shape) {
	b.Members.Pad(shape.Graphs)
	b.Members.Finish(shape.Nodes)
	b.TypeGroups.Pad(shape.Nodes)
	b.TypeGroups.Finish(shape.Groups)
	b.Kin = b.TypeGroups
	b.Types.Pad(shape.Groups)
	b.Types.Finish(b.nodeTypes)
	for round, m := range b.rounds() {
		m.pad(shape.Messages[round])
		m.Senders.Finish(shape.Nodes)
		m.Inboxes.Pad(shape.Nodes)
		m.Inboxes.Finish(m.Senders.Len())
		m.Degrees = m.Degrees[:0]
		for message := range m.Senders.Len() {
			m.Degrees = append(m.Degrees, float32(len(m.Senders.row(message))))
		}
	}
}

// pad follows each edge type's messages with empty ones, up to its count.
func (m *Messages) pad(counts [EdgeTypes]int) {
	var oldStarts, newStarts [EdgeTypes + 1]int
	for t, count := range counts {
		oldStarts[t+1], newStarts[t+1] = m.Ends[t], newStarts[t]+count
		m.Ends[t] = newStarts[t+1]
	}
	if newStarts == oldStarts {
		return
	}
	m.Senders.Pad(newStarts[EdgeTypes])
	for t := EdgeTypes - 1; t >= 0; t-- {
		end := m.Senders.Offsets[oldStarts[t+1]]
		offsets := m.Senders.Offsets[newStarts[t]:newStarts[t+1]]
		for i := copy(offsets, m.Senders.Offsets[oldStarts[t]:oldStarts[t+1]]); i < len(offsets); i++ {
			offsets[i] = end
		}
	}
	for i, message := range m.Inboxes.Sources {
		t := 0
		for int(message) >= oldStarts[t+1] {
			t++
		}
		m.Inboxes.Sources[i] += int32(newStarts[t] - oldStarts[t])
	}
}
