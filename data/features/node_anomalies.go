package features

import "slices"

// The features in this file say how a node of the line stands out from the rest of its file.

// mostRepeatedLeaves bounds the subtrees that are looked for elsewhere.
const mostRepeatedLeaves = 40

// describeSubtree adds whether the file repeats an inner node, and how its arity compares with that of others.
func (f *nodeFile) describeSubtree(to *Bags, n int) {
	first, last := int(f.before[n]), int(f.before[f.tree.Nodes[n].End])
	if size := last - first; size >= 2 && size <= mostRepeatedLeaves {
		nearest := unseen
		f.eachOtherUse(first, func(at int) {
			if at+size <= len(f.leaves) && slices.Equal(f.sequence[first:last], f.sequence[at:at+size]) {
				nearest = min(nearest, max(at-last, first-(at+size)))
			}
		})
		if nearest < unseen {
			to.add(repeatedAt.about(nearest))
		}
	}
	if own := f.arityAt(n); own >= 0 {
		var fewer, equal, more int
		f.eachOtherUse(first-1, func(at int) {
			switch other := f.arityAt(int(f.leaves[at]) + 1); {
			case other < 0:
			case other < own:
				fewer++
			case other == own:
				equal++
			default:
				more++
			}
		})
		to.add(otherArities.is(9*min(fewer, 2) + 3*min(equal, 2) + min(more, 2)))
	}
}

// arityAt counts the arguments or parameters that start at a node, or gives -1.
func (f *nodeFile) arityAt(n int) (count int) {
	nodes := f.tree.Nodes
	if n < len(nodes) && isFunction(nodes[n].Kind) {
		n++
	}
	if n >= len(nodes) || nodes[n].Kind != "arguments" && nodes[n].Kind != "formal_parameters" {
		return -1
	}
	for child := n + 1; child < nodes[n].End; child = nodes[child].End {
		count++
	}
	return count
}

// eachOtherUse visits the other positions of the value at a position, which may be outside the file.
func (f *nodeFile) eachOtherUse(position int, visit func(other int)) {
	for _, use := range f.someUses(f.idAt(position)) {
		if int(use) != position {
			visit(int(use))
		}
	}
}

// describeLeaf adds what else stands beside a leaf's neighbours, and whether its value looks like a typo.
func (f *nodeFile) describeLeaf(to *Bags, position int) {
	own, right := f.valueAt(position), f.idAt(position+1)
	var leftPairs, rightPairs, lefts, rights, boths int
	f.eachOtherUse(position-1, func(at int) {
		if f.idAt(at+1) == own.id {
			leftPairs++
			return
		}
		lefts++
		if f.idAt(at+2) == right {
			boths++
		}
	})
	f.eachOtherUse(position+1, func(at int) {
		if f.idAt(at-1) == own.id {
			rightPairs++
		} else {
			rights++
		}
	})
	to.add(leftPairUses.about(leftPairs), rightPairUses.about(rightPairs), leftRivals.about(lefts), rightRivals.about(rights), bothRivals.about(boths))
	to.add(oftenReplaced.about(f.mostProjects(unquoted(own.text))))
	if own.category != name && own.category != text {
		return
	}
	if f.declarations[position] == f.leaves[position] {
		to.add(isReassigned.when(f.isReassigned(position)))
	}
	var lookalike *value
	for _, other := range f.distinct {
		if own.spelling.resembles(other.spelling) && other != own && (lookalike == nil || f.countUses(other) > f.countUses(lookalike)) {
			lookalike = other
		}
	}
	f.describeSpelling(to, own, lookalike)
}
