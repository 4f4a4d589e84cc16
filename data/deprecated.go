package data

// Shelf is the former name of [GraphDataset].
//
// Deprecated: Use GraphDataset.
type Shelf = GraphDataset

// ShelfOf is the former name of [NewGraphDataset].
//
// Deprecated: Use NewGraphDataset.
func ShelfOf(graphs []Graph) *GraphDataset { return NewGraphDataset(graphs) }

// ShelfReader is the former name of [SampleReader].
//
// Deprecated: Use SampleReader.
type ShelfReader = SampleReader

// ShelvedDataset is the former name of [GraphSplits].
//
// Deprecated: Use GraphSplits.
type ShelvedDataset = GraphSplits

// Links is the former name of [CSR].
//
// Deprecated: Use CSR.
type Links = CSR

// Moves is the former name of [Source.CandidateEdits].
//
// Deprecated: Use CandidateEdits.
func (s *Source) Moves(line int) ([]Edit, error) { return s.CandidateEdits(line) }

// Admits is the former name of [Source.CheckPatched].
//
// Deprecated: Use CheckPatched.
func (s *Source) Admits(patched *Source) error { return s.CheckPatched(patched) }
