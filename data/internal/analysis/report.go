package analysis

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/tanto-repair/tanto/data/internal/contextsize"
)

// Report holds the statistics of a set of pairs. Shares are fractions.
type Report struct {
	Pairs int `json:"pairs"`
	// Changes counts the pairs that rewrite one line, which all but Contexts describe.
	Changes    int        `json:"changes"`
	Unseen     Unseen     `json:"unseen_tokens"`
	UnseenBPE  Unseen     `json:"unseen_pieces"`
	Similarity Similarity `json:"similarity"`
	SameTypes  SameTypes  `json:"same_token_types"`
	Nearest    Nearest    `json:"nearest_bugs"`
	Commonest  []Edit     `json:"commonest_edits"`
	// Contexts describes the slices of a sample of the one-node fixes.
	Contexts contextsize.Summary `json:"contexts"`
}

// Unseen is the share of patches with something that the buggy code lacks within each window.
type Unseen struct {
	Line    float64 `json:"line"`
	Lines10 float64 `json:"lines_10"`
	Lines20 float64 `json:"lines_20"`
	File    float64 `json:"file"`
}

const bins = 10

// Similarity compares each buggy line with its patch.
type Similarity struct {
	MeanDistance float64 `json:"mean_edit_distance"`
	Distance1    float64 `json:"edit_distance_1"`
	Distance2    float64 `json:"edit_distance_up_to_2"`
	MeanJaccard  float64 `json:"mean_jaccard"`
	MeanBLEU     float64 `json:"mean_bleu"`
	// The first histogram counts distances of 1 to 19, then of 20 and more. The others go by tenths.
	Distances [2 * bins]int `json:"edit_distance_histogram"`
	Jaccards  [bins]int     `json:"jaccard_histogram"`
	BLEUs     [bins]int     `json:"bleu_histogram"`
}

// SameTypes is the share of patches whose tokens have the same types as the bug's, in order.
type SameTypes struct {
	All     float64 `json:"all"`
	With    float64 `json:"with_new_tokens"`
	Without float64 `json:"without_new_tokens"`
}

// Nearest asks whether like bugs have like patches.
type Nearest struct {
	HeldOut int     `json:"held_out"`
	Among   int     `json:"among"`
	Given   []Given `json:"given_bug_bleu"`
	// A heat map counts neighbours by the tenth of their bugs' similarity, then of their patches'.
	BLEUs    [bins][bins]int `json:"bleu_heat_map"`
	Jaccards [bins][bins]int `json:"jaccard_heat_map"`
}

// Given covers the neighbours whose bugs have at least some BLEU.
type Given struct {
	AtLeast    float64 `json:"at_least"`
	Neighbours int     `json:"neighbours"`
	// LikePatches is the share whose patches have a BLEU of at least 0.5.
	LikePatches float64 `json:"like_patches"`
}

// Edit is what changes in a line, without the tokens that stay at either end.
type Edit struct {
	Old   string `json:"old"`
	New   string `json:"new"`
	Count int    `json:"count"`
}

// Summarise fills in all but the report's Pairs and Contexts.
func Summarise(changes []Change) *Report {
	share := func(among, counts func(*Change) bool) float64 {
		part, whole := 0, 0
		for i := range changes {
			if among(&changes[i]) {
				if whole++; counts(&changes[i]) {
					part++
				}
			}
		}
		return ratio(part, whole)
	}
	all, sameTypes := func(*Change) bool { return true }, func(c *Change) bool { return c.sameTypes }
	unseen := func(reach func(*Change) int) Unseen {
		beyond := func(lines int) float64 { return share(all, func(c *Change) bool { return reach(c) > lines }) }
		return Unseen{beyond(0), beyond(5), beyond(10), beyond(nowhere - 1)}
	}
	return &Report{
		Changes: len(changes),
		Unseen:  unseen(func(c *Change) int { return c.tokenReach }), UnseenBPE: unseen(func(c *Change) int { return c.pieceReach }),
		SameTypes: SameTypes{
			share(all, sameTypes), share(func(c *Change) bool { return c.tokenReach > 0 }, sameTypes), share(func(c *Change) bool { return c.tokenReach == 0 }, sameTypes),
		},
		Similarity: similarityOf(changes), Nearest: nearestOf(changes), Commonest: commonestOf(changes),
	}
}

// rounding keeps a score that is exactly on a boundary from falling under it.
const rounding = 1e-9

func tenth(share float64) int { return min(int(share*bins+rounding), bins-1) }

func similarityOf(changes []Change) (s Similarity) {
	count := float64(len(changes))
	for _, c := range changes {
		s.MeanDistance, s.MeanJaccard, s.MeanBLEU = s.MeanDistance+float64(c.distance)/count, s.MeanJaccard+c.jaccard/count, s.MeanBLEU+c.bleu/count
		s.Distances[min(max(c.distance, 1), len(s.Distances))-1]++
		s.Jaccards[tenth(c.jaccard)]++
		s.BLEUs[tenth(c.bleu)]++
	}
	s.Distance1, s.Distance2 = ratio(s.Distances[0], len(changes)), ratio(s.Distances[0]+s.Distances[1], len(changes))
	return s
}

func nearestOf(changes []Change) Nearest {
	train, held := holdOut(changes)
	n, bugs := Nearest{Among: len(train), Given: []Given{{AtLeast: 0.5}, {AtLeast: 0.6}, {AtLeast: 0.7}, {AtLeast: 0.8}, {AtLeast: 1}}}, newIndex(train)
	for i := 0; i < len(held); i += (len(held) + mostQueries - 1) / mostQueries {
		n.HeldOut++
		bug, patch := gramsOf(held[i].old), gramsOf(held[i].fixed)
		for _, found := range bugs.nearest(bug) {
			otherPatch := gramsOf(train[found.line].fixed)
			ofBugs, ofPatches := bleu(gramsOf(train[found.line].old), bug), bleu(otherPatch, patch)
			n.BLEUs[tenth(ofBugs)][tenth(ofPatches)]++
			n.Jaccards[tenth(found.similarity)][tenth(likeness(otherPatch, patch))]++
			for g := range n.Given {
				if ofBugs+rounding >= n.Given[g].AtLeast {
					if n.Given[g].Neighbours++; ofPatches+rounding >= 0.5 {
						n.Given[g].LikePatches++
					}
				}
			}
		}
	}
	for g := range n.Given {
		n.Given[g].LikePatches /= float64(max(n.Given[g].Neighbours, 1))
	}
	return n
}

const listedEdits = 15

func commonestOf(changes []Change) []Edit {
	counts, edits := map[Edit]int{}, []Edit{}
	for _, c := range changes {
		old, fixed := trimShared(c.old, c.fixed)
		counts[Edit{Old: strings.Join(old, " "), New: strings.Join(fixed, " ")}]++
	}
	for edit := range maps.Keys(counts) {
		edits = append(edits, Edit{edit.Old, edit.New, counts[edit]})
	}
	slices.SortFunc(edits, func(a, b Edit) int {
		return cmp.Or(b.Count-a.Count, cmp.Compare(a.Old, b.Old), cmp.Compare(a.New, b.New))
	})
	return edits[:min(len(edits), listedEdits)]
}
