package engine

import "github.com/tanto-repair/tanto/data"

// Breakdown repeats some scores for parts of a set of pairs. docs/evaluation.md defines the parts.
type Breakdown[T any] struct {
	// Small covers the fixes that replace one token, or add or remove one argument, `new` or `return`.
	Small T `json:"small"`
	// Deletions covers the fixes that leave fewer lines and insert nothing, and NoDeletions all the others.
	Deletions   T `json:"deletions"`
	NoDeletions T `json:"no_deletions"`
	// BySize goes by the tokens that a fix removes and inserts, together. Its keys are ranges, such as "3-5".
	BySize     map[string]T `json:"by_size"`
	ByLanguage map[string]T `json:"by_language"`
	// ByKind covers the pairs that have a Kind.
	ByKind map[string]T `json:"by_kind,omitempty"`
}

// traits describe a pair and its true fix, whatever the model. Those that could not be found are zero.
type traits struct {
	commit, kind, language, size    string
	op                              data.Op
	small, fewerLines, deletesLines bool
	bringsTokens                    bool
}

// described is a type that embeds traits.
type described interface{ describe() traits }

func (t traits) describe() traits { return t }

func (t traits) isOneNode() bool { return t.op != data.None }

func (t traits) isOneNodeWithLinesKept() bool {
	return t.isOneNode() && (t.op != data.DelNode || !t.fewerLines)
}

func where[S any](samples []S, keep func(S) bool) (kept []S) {
	for _, s := range samples {
		if keep(s) {
			kept = append(kept, s)
		}
	}
	return kept
}

// byGroup summarises each group of samples. Those whose group is "" are left out.
func byGroup[S described, T any](samples []S, groupOf func(traits) string, summarise func([]S) T) map[string]T {
	groups := map[string][]S{}
	for _, s := range samples {
		if group := groupOf(s.describe()); group != "" {
			groups[group] = append(groups[group], s)
		}
	}
	summaries := map[string]T{}
	for group, members := range groups {
		summaries[group] = summarise(members)
	}
	return summaries
}

func breakDown[S described, T any](samples []S, summarise func([]S) T) Breakdown[T] {
	return Breakdown[T]{
		Small:       summarise(where(samples, func(s S) bool { return s.describe().small })),
		Deletions:   summarise(where(samples, func(s S) bool { return s.describe().deletesLines })),
		NoDeletions: summarise(where(samples, func(s S) bool { return !s.describe().deletesLines })),
		BySize:      byGroup(samples, func(t traits) string { return t.size }, summarise),
		ByLanguage:  byGroup(samples, func(t traits) string { return t.language }, summarise),
		ByKind:      byGroup(samples, func(t traits) string { return t.kind }, summarise),
	}
}
