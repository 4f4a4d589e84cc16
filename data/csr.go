package data

import "slices"

// CSR is a sparse matrix of ones in compressed sparse row form, with its transpose, so that
// a gradient is a gather too. It converts to the engine's ml.CSR.
//
// Row r sums Sources[Offsets[r]:Offsets[r+1]], and source s feeds
// Rows[BackOffsets[s]:BackOffsets[s+1]].
type CSR struct {
	Offsets, Sources  []int32
	BackOffsets, Rows []int32
}

// Reset removes every row, and keeps the memory.
func (m *CSR) Reset() {
	m.Offsets, m.Sources = append(m.Offsets[:0], 0), m.Sources[:0]
}

// AddRow appends a row that sums the sources; with none, the row is zero.
func (m *CSR) AddRow(sources ...int32) {
	m.Sources = append(m.Sources, sources...)
	m.Offsets = append(m.Offsets, int32(len(m.Sources)))
}

// Len counts the rows.
func (m *CSR) Len() int { return len(m.Offsets) - 1 }

func (m *CSR) row(r int) []int32 { return m.Sources[m.Offsets[r]:m.Offsets[r+1]] }

// Pad appends empty rows until there are `rows`.
func (m *CSR) Pad(rows int) {
	for m.Len() < rows {
		m.AddRow()
	}
}

// Finish builds the transpose. It panics on a source outside
// [0, sources), so that no kernel ever reads one.
func (m *CSR) Finish(sources int) {
	ends := slices.Grow(m.BackOffsets[:0], sources+1)[:sources+1]
	clear(ends)
	counts := ends[:sources]
	for _, source := range m.Sources {
		counts[source]++
	}
	for s := 1; s <= sources; s++ {
		ends[s] += ends[s-1]
	}
	// Filling from the back leaves rows ascending, and turns each end into a start.
	m.Rows = slices.Grow(m.Rows[:0], len(m.Sources))[:len(m.Sources)]
	for row := m.Len() - 1; row >= 0; row-- {
		for _, source := range m.row(row) {
			ends[source]--
			m.Rows[ends[source]] = int32(row)
		}
	}
	m.BackOffsets = ends
}
