package candidates

import (
	"cmp"
	"slices"
	"unicode/utf8"

	"github.com/tanto-repair/tanto/cmd/tanto/internal/templates"
	"github.com/tanto-repair/tanto/data"
	"github.com/tanto-repair/tanto/engine"
	"github.com/tanto-repair/tanto/slicer"
)

const (
	// modelShare is the model's part of the probability. The templates have the rest.
	modelShare = 0.55
	// unlistedWeight stands for the fixes that no template gives, so that the few edits of a bare line do not share all the probability.
	unlistedWeight = 15
	// maxDeletionScore puts a deleted statement after the line's likely edits. A score below all of them would put it beyond most budgets.
	maxDeletionScore = 0.003
	// disguisedScore is less than that of any other edit.
	disguisedScore = 1e-7
	maxCandidates  = 1500
)

// rank merges the proposals that give the same text, and sorts them.
func rank(tree *slicer.Tree, predicted []engine.Patch, edits []templates.Edit) []Candidate {
	var (
		all     []Candidate
		largest []float64 // each candidate's largest single contribution
		places  = map[data.Patch]int{}
	)
	add := func(patch data.Patch, score float64, origin string) {
		key := trimmed(tree.Source, patch)
		i, seen := places[key]
		if !seen {
			i, places[key] = len(all), len(all)
			all, largest = append(all, Candidate{Patch: patch}), append(largest, -1)
		}
		if all[i].Score += score; score > largest[i] {
			largest[i], all[i].Origin = score, origin
		}
		if patch.End-patch.Start < all[i].End-all[i].Start {
			all[i].Patch = patch
		}
	}
	for _, p := range predicted {
		add(p.Patch, modelShare*p.Score, "model")
	}
	total := float64(unlistedWeight)
	for _, edit := range edits {
		total += edit.Weight
	}
	for _, edit := range edits {
		// JSON cannot carry the bytes of another encoding.
		if utf8.ValidString(edit.Text) {
			add(edit.Patch, (1-modelShare)*edit.Weight/total, edit.Family)
		}
	}
	for i := range all {
		switch c := &all[i]; {
		case isDisguised(tree.Source, c.Patch), disablesCall(tree, c.Patch):
			c.Score, c.LastResort = min(c.Score, disguisedScore), true
		case deletesStatement(tree, c.Patch):
			c.Score, c.LastResort = min(c.Score, maxDeletionScore), true
		}
	}
	slices.SortStableFunc(all, func(a, b Candidate) int {
		return cmp.Or(cmp.Compare(b.Score, a.Score), cmp.Compare(len(a.Text), len(b.Text)))
	})
	return all[:min(len(all), maxCandidates)]
}

// trimmed is the same for all patches that give the same text: it starts at the first byte that differs, and is as short as can be.
func trimmed(source []byte, p data.Patch) data.Patch {
	for p.Start < len(source) && (p.Text != "" || p.Start < p.End) {
		// An insertion or a deletion slides to the right past bytes that repeat its first.
		if p.Text == "" || p.Start == p.End {
			if p.End == len(source) {
				break
			}
			if next := p.Text + string(source[p.End:p.End+1]); next[0] == source[p.Start] {
				p.Text, p.End = next, p.End+1
			} else {
				break
			}
		}
		if p.Text[0] != source[p.Start] {
			break
		}
		p.Text, p.Start = p.Text[1:], p.Start+1
	}
	for p.Text != "" && p.Start < p.End && p.Text[len(p.Text)-1] == source[p.End-1] {
		p.Text, p.End = p.Text[:len(p.Text)-1], p.End-1
	}
	return p
}
