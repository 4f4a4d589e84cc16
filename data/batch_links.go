package data

import "slices"

// Links says which sources each row sums, in compressed sparse row form and in
// both directions, so that a gradient is a gather too. Messages, embedding
// look-ups, broadcasts and masks are all Links.
//
// Row r sums Sources[Offsets[r]:Offsets[r+1]], and source s feeds
// Rows[BackOffsets[s]:BackOffsets[s+1]].
type Links struct {
	Offsets, Sources  []int32
	BackOffsets, Rows []int32
}

// Reset removes every row, and keeps the memory.
func (l *Links) Reset() {
	l.Offsets, l.Sources = append(l.Offsets[:0], 0), l.Sources[:0]
}

// AddRow appends a row that sums the sources; with none, the row is zero.
func (l *Links) AddRow(sources ...int32) {
	l.Sources = append(l.Sources, sources...)
	l.Offsets = append(l.Offsets, int32(len(l.Sources)))
}

// Len counts the rows.
func (l *Links) Len() int { return len(l.Offsets) - 1 }

func (l *Links) row(r int) []int32 { return l.Sources[l.Offsets[r]:l.Offsets[r+1]] }

// Pad appends empty rows until there are `rows`.
func (l *Links) Pad(rows int) {
	for l.Len() < rows {
		l.AddRow()
	}
}

// Finish builds the backward direction. It panics on a source outside
// [0, sources), so that no kernel ever reads one.
func (l *Links) Finish(sources int) {
	ends := slices.Grow(l.BackOffsets[:0], sources+1)[:sources+1]
	clear(ends)
	counts := ends[:sources]
	for _, source := range l.Sources {
		counts[source]++
	}
	for s := 1; s <= sources; s++ {
		ends[s] += ends[s-1]
	}
	// Filling from the back leaves rows ascending, and turns each end into a start.
	l.Rows = slices.Grow(l.Rows[:0], len(l.Sources))[:len(l.Sources)]
	for row := l.Len() - 1; row >= 0; row-- {
		for _, source := range l.row(row) {
			ends[source]--
			l.Rows[ends[source]] = int32(row)
		}
	}
	l.BackOffsets = ends
}
