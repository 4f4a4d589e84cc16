package ml

import "slices"

// CSR is a sparse matrix of ones in compressed sparse row form, with its transpose. It is the value of a [Sparse] input.
//
// Call Reset, add the rows in order, and end with Finish.
type CSR struct {
	// Row r sums Sources[Offsets[r]:Offsets[r+1]].
	Offsets, Sources []int32
	// Source s feeds Rows[BackOffsets[s]:BackOffsets[s+1]]. With these, a gradient is a gather too.
	BackOffsets, Rows []int32
}

// Reset removes every row, and keeps the memory.
func (m *CSR) Reset() {
	m.Offsets = append(m.Offsets[:0], 0)
	m.Sources = m.Sources[:0]
}

// AddRow appends a row that sums the sources; with none, the row is zero.
func (m *CSR) AddRow(sources ...int32) {
	m.Sources = append(m.Sources, sources...)
	m.Offsets = append(m.Offsets, int32(len(m.Sources)))
}

// Len counts the rows.
func (m *CSR) Len() int { return len(m.Offsets) - 1 }

// Pad appends empty rows until there are `rows`.
func (m *CSR) Pad(rows int) {
	for m.Len() < rows {
		m.AddRow()
	}
}

// Finish builds the transpose. It panics on a source outside [0, sources), so that no kernel ever reads one.
func (m *CSR) Finish(sources int) {
	m.BackOffsets = slices.Grow(m.BackOffsets[:0], sources+1)[:sources+1]
	m.Rows = slices.Grow(m.Rows[:0], len(m.Sources))[:len(m.Sources)]
	clear(m.BackOffsets)
	// A counting sort: next[s] is first the size of source s's run, then where its next row goes.
	next := m.BackOffsets[1:]
	for _, source := range m.Sources {
		next[source]++
	}
	start := int32(0)
	for source, size := range next {
		next[source] = start
		start += size
	}
	rows, offsets := m.Rows, m.Offsets
	for row := range m.Len() {
		for _, source := range m.Sources[offsets[row]:offsets[row+1]] {
			rows[next[source]] = int32(row)
			next[source]++
		}
	}
}
