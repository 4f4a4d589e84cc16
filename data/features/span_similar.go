package features

import "slices"

// This file compares a line with the rest of its file, which is the best evidence of how it should read.

// nearestUses bounds the work that one very common token can cause.
const nearestUses = 256

// usesNear lists the positions of a value that are nearest to a position.
func (f *spanFile) usesNear(id int32, position int) []int32 {
	uses := f.uses.of(id)
	if len(uses) <= nearestUses {
		return uses
	}
	middle, _ := slices.BinarySearch(uses, int32(position))
	first := max(0, min(middle-nearestUses/2, len(uses)-nearestUses))
	return uses[first : first+nearestUses]
}

// agreement counts the equal tokens that follow from two positions in a direction, up to longestMatch.
func (f *spanFile) agreement(from, other, step int) (length int) {
	for ; length < longestMatch && f.idAt(from) >= 0 && f.idAt(from) == f.idAt(other); length++ {
		from, other = from+step, other+step
	}
	return length
}

// describeAgainstFile adds whether other places with a token's neighbours have that token there, or another.
func (f *spanFile) describeAgainstFile(to *Bags, position int) {
	own := f.sequence[position]
	var sameAround, otherAround int
	for side, step := range [...]int{-1, 1} {
		same, other, rival := 0, 0, noMark
		for _, use := range f.usesNear(f.idAt(position+step), position) {
			at := int(use) - step
			if at == position || f.idAt(at) < 0 {
				continue
			}
			length := f.agreement(position+step, int(use), step)
			around := 0
			if side == 0 && f.idAt(at+1) == f.idAt(position+1) {
				around = length + f.agreement(position+1, at+1, 1)
			}
			if f.sequence[at] == own {
				same, sameAround = max(same, length), max(sameAround, around)
				continue
			}
			if length > other {
				other, rival = length, f.tokens[at].mark
			}
			otherAround = max(otherAround, around)
		}
		to.add(pairOfMatches([...]family{afterSameTokens, beforeSameTokens}[side], same, other))
		if side == 0 && other > max(same, 1) {
			to.add(likelyMark.is(int(rival)))
		}
	}
	if otherAround > sameAround {
		to.add(betweenSame.is(min(otherAround/2, 6) + 7*min(sameAround, 1)))
	}
}

// lookalikeOf returns the file's commonest other value that is spelt like one, or nil.
func (f *spanFile) lookalikeOf(own *value) *value {
	lookalike, known := f.lookalikes[own.id]
	if !known {
		for _, other := range f.distinct {
			if own.spelling.resembles(other.spelling) && other != own && (lookalike == nil || f.countUses(other) > f.countUses(lookalike)) {
				lookalike = other
			}
		}
		f.lookalikes[own.id] = lookalike
	}
	return lookalike
}

// How a token fares when its line is aligned with the most similar one.
const (
	aligned         = iota
	alignedAfterGap // the other line has more tokens before it
	replaced
	extra
	alignments
)

// similarLine is the line of a file that is most like another.
type similarLine struct {
	first, last int // the positions of its tokens; equal if there is none
	// similarity runs from 0 to 5, for a line that is the same.
	similarity int
	// partners has, for each token of the other line, the position that it is aligned with, or -1.
	partners []int
}

// mostCompared is the number of lines that are aligned in full.
const mostCompared = 6

// findSimilarLine takes the positions of a line's tokens. It aligns the lines that share
// most of its rarer tokens, and its neighbours, which often have the same shape with other names.
func (f *spanFile) findSimilarLine(first, last int) (best similarLine) {
	line, shared := f.tokens[first].line, map[int32]float32{}
	for position := first; position < last; position++ {
		id := f.sequence[position]
		if uses := f.uses.of(id); len(uses) <= 40 && !slices.Contains(f.sequence[first:position], id) {
			for i, use := range uses {
				if other := f.tokens[use].line; other != line && (i == 0 || f.tokens[uses[i-1]].line != other) {
					shared[other] += 1 + 2/float32(len(uses))
				}
			}
		}
	}
	lines := make([]int32, 0, len(shared)+2)
	for other := range shared {
		lines = append(lines, other)
	}
	slices.SortFunc(lines, func(a, b int32) int {
		if shared[a] != shared[b] {
			return int(1000 * (shared[b] - shared[a]))
		}
		return int(2*(max(a-line, line-a)-max(b-line, line-b)) + max(-1, min(a-b, 1)))
	})
	bestShare := 0.5
	for _, other := range append(lines[:min(len(lines), mostCompared)], line-1, line+1) {
		start, end := f.firstOn(int(other)), f.firstOn(int(other)+1)
		if end-start < 3 || end-start > mostLineTokens {
			continue
		}
		partners, common := align(f.sequence[first:last], f.sequence[start:end])
		if share := 2 * float64(common) / float64(last-first+end-start); share > bestShare {
			for i := range partners {
				if partners[i] >= 0 {
					partners[i] += start
				}
			}
			bestShare, best = share, similarLine{start, end, int(10*share) - 5, partners}
		}
	}
	return best
}

// alignmentOf says how the other line's token i fares.
func (s *similarLine) alignmentOf(i int) int {
	before, after := s.first-1, s.last
	for j := i - 1; j >= 0 && before < s.first; j-- {
		before = max(before, s.partners[j])
	}
	if next := slices.IndexFunc(s.partners[i:], func(partner int) bool { return partner >= 0 }); next >= 0 {
		after = s.partners[i+next]
	}
	switch hasGap := after > before+1; {
	case s.partners[i] < 0 && hasGap:
		return replaced
	case s.partners[i] < 0:
		return extra
	case hasGap && (i == 0 || s.partners[i-1] >= 0):
		return alignedAfterGap
	}
	return aligned
}

// align finds a longest common subsequence. For each item of a it returns the index of its partner in b, or -1.
func align(a, b []int32) (partners []int, common int) {
	width := len(b) + 1
	lengths := make([]int16, (len(a)+1)*width) // of the longest for a[i:] and b[j:]
	for i := len(a) - 1; i >= 0; i-- {
		row, below := lengths[i*width:][:width], lengths[(i+1)*width:][:width]
		for j := len(b) - 1; j >= 0; j-- {
			if a[i] == b[j] {
				row[j] = below[j+1] + 1
			} else {
				row[j] = max(below[j], row[j+1])
			}
		}
	}
	partners = slices.Repeat([]int{-1}, len(a))
	for i, j := 0, 0; i < len(a) && j < len(b); {
		switch {
		case a[i] == b[j]:
			partners[i], i, j = j, i+1, j+1
		case lengths[(i+1)*width+j] >= lengths[i*width+j+1]:
			i++
		default:
			j++
		}
	}
	return partners, int(lengths[0])
}

// agreementBehind counts the tokens before the next one to be written that equal those up to a position.
func (e *spanEdit) agreementBehind(position int) (length int) {
	for length < longestMatch && position >= length && e.idBefore(length+1) == e.sequence[position-length] {
		length++
	}
	return length
}

// eachContinuation visits the other places that follow the same token as the next one to be written, with how far they agree.
func (e *spanEdit) eachContinuation(visit func(position, left int)) {
	for _, use := range e.usesNear(e.idBefore(1), e.start) {
		if next := int(use) + 1; next < len(e.tokens) && (next < e.start || next > e.end) {
			visit(next, e.agreementBehind(int(use)))
		}
	}
}

// resumesAt is the position of the old token that would follow the next one to be written.
func (e *spanEdit) resumesAt() int { return min(e.cursor+1, e.end) }

// likeliestNext returns the mark, or noMark, that follows at the place which agrees best, and how far it agrees.
func (e *spanEdit) likeliestNext() (likeliest mark, bestLeft, bestRight int) {
	best := 0
	e.eachContinuation(func(position, left int) {
		right := e.agreement(e.resumesAt(), position+1, 1)
		// Of equal places, the last one above the line wins, or else the first below it.
		if score := 2*left + right; score > best || score == best && position < e.start {
			best, likeliest, bestLeft, bestRight = score, e.tokens[position].mark, left, right
		}
	})
	return likeliest, bestLeft, bestRight
}

// bestJoin says how far the file agrees anywhere with the tokens on both sides of the span's end.
func (e *spanEdit) bestJoin() (bestLeft, bestRight int) {
	e.eachContinuation(func(position, left int) {
		if right := e.agreement(e.end, position, 1); right > 0 && left+right > bestLeft+bestRight {
			bestLeft, bestRight = left, right
		}
	})
	return bestLeft, bestRight
}
