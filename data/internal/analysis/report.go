package analysis

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/tanto-repair/tanto/data/stats"
)

// Report is data.Analysis, which documents it.
type Report struct {
	Pairs, Changes    int
	Unseen, UnseenBPE stats.Unseen
	Similarity        stats.Similarity
	SameTypes         stats.SameTypes
	Nearest           stats.Nearest
	Commonest         []stats.Edit
	Contexts          stats.Summary
}

const bins = 10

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
	unseen := func(distanceToFind func(*Change) int) stats.Unseen {
		beyond := func(lines int) float64 { return share(all, func(c *Change) bool { return distanceToFind(c) > lines }) }
		return stats.Unseen{Line: beyond(0), Lines10: beyond(5), Lines20: beyond(10), File: beyond(nowhere - 1)}
	}
	return &Report{
		Changes: len(changes),
		Unseen:  unseen(func(c *Change) int { return c.tokenDistance }), UnseenBPE: unseen(func(c *Change) int { return c.pieceDistance }),
		SameTypes: stats.SameTypes{
			All:     share(all, sameTypes),
			With:    share(func(c *Change) bool { return c.tokenDistance > 0 }, sameTypes),
			Without: share(func(c *Change) bool { return c.tokenDistance == 0 }, sameTypes),
		},
		Similarity: similarityOf(changes), Nearest: nearestOf(changes), Commonest: commonestOf(changes),
	}
}

// rounding keeps a score that is exactly on a boundary from falling under it.
const rounding = 1e-9

func decile(share float64) int { return min(int(share*bins+rounding), bins-1) }

func similarityOf(changes []Change) (s stats.Similarity) {
	count := float64(len(changes))
	for _, c := range changes {
		s.MeanDistance, s.MeanJaccard, s.MeanBLEU = s.MeanDistance+float64(c.distance)/count, s.MeanJaccard+c.jaccard/count, s.MeanBLEU+c.bleu/count
		s.Distances[min(max(c.distance, 1), len(s.Distances))-1]++
		s.Jaccards[decile(c.jaccard)]++
		s.BLEUs[decile(c.bleu)]++
	}
	s.Distance1, s.Distance2 = ratio(s.Distances[0], len(changes)), ratio(s.Distances[0]+s.Distances[1], len(changes))
	return s
}

func nearestOf(changes []Change) stats.Nearest {
	train, held := holdOut(changes)
	n, bugs := stats.Nearest{Among: len(train), Given: []stats.Given{{AtLeast: 0.5}, {AtLeast: 0.6}, {AtLeast: 0.7}, {AtLeast: 0.8}, {AtLeast: 1}}}, newIndex(train)
	for i := 0; i < len(held); i += (len(held) + mostQueries - 1) / mostQueries {
		n.HeldOut++
		bug, patch := ngramsOf(held[i].old), ngramsOf(held[i].fixed)
		for _, found := range bugs.nearest(bug) {
			otherPatch := ngramsOf(train[found.line].fixed)
			ofBugs, ofPatches := bleu(ngramsOf(train[found.line].old), bug), bleu(otherPatch, patch)
			n.BLEUs[decile(ofBugs)][decile(ofPatches)]++
			n.Jaccards[decile(found.similarity)][decile(ngramJaccard(otherPatch, patch))]++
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

func commonestOf(changes []Change) []stats.Edit {
	counts, edits := map[stats.Edit]int{}, []stats.Edit{}
	for _, c := range changes {
		old, fixed := trimShared(c.old, c.fixed)
		counts[stats.Edit{Old: strings.Join(old, " "), New: strings.Join(fixed, " ")}]++
	}
	for edit := range maps.Keys(counts) {
		edits = append(edits, stats.Edit{Old: edit.Old, New: edit.New, Count: counts[edit]})
	}
	slices.SortFunc(edits, func(a, b stats.Edit) int {
		return cmp.Or(b.Count-a.Count, cmp.Compare(a.Old, b.Old), cmp.Compare(a.New, b.New))
	})
	return edits[:min(len(edits), listedEdits)]
}
