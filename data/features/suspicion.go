package features

import "slices"

// mostRepeatedLeaves bounds the subtrees that are looked for elsewhere.
const mostRepeatedLeaves = 40

// describeStructure adds how a node of the line that is no leaf stands out from the rest of the file.
func (f *File) describeStructure(to *Slots, n int) {
	first, last := int(f.before[n]), int(f.before[f.Tree.Nodes[n].End])
	if last-first >= 2 && last-first <= mostRepeatedLeaves {
		nearest := unseen
		f.eachOtherUse(f.entryAt(first), first, func(at int) {
			if at+last-first <= len(f.leaves) && slices.EqualFunc(f.leaves[first:last], f.leaves[at:at+last-first], func(a, b leaf) bool { return a.entry == b.entry }) {
				nearest = min(nearest, max(at-last, first-(at+last-first)))
			}
		})
		if nearest < unseen {
			to.add(repeatedAt.about(nearest))
		}
	}
	if own := f.arityAt(n); own >= 0 {
		var fewer, equal, more int
		f.eachOtherUse(f.entryAt(first-1), first-1, func(at int) {
			switch other := f.arityAt(int(f.leaves[at].node) + 1); {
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
func (f *File) arityAt(n int) int {
	nodes := f.Tree.Nodes
	if n < len(nodes) && isFunction(nodes[n].Kind) {
		n++
	}
	if n >= len(nodes) || nodes[n].Kind != "arguments" && nodes[n].Kind != "formal_parameters" {
		return -1
	}
	return len(f.Tree.Children(n))
}

// eachOtherUse visits the places of an entry, if there is one, apart from one place.
func (f *File) eachOtherUse(id int32, skipped int, visit func(place int)) {
	if id < 0 {
		return
	}
	for _, use := range f.entries[id].someUses() {
		if int(use) != skipped {
			visit(int(use))
		}
	}
}

// describeSuspicion adds how a leaf of the line stands out from the rest of the file.
func (f *File) describeSuspicion(to *Slots, place int, e *entry) {
	left, own, right := f.entryAt(place-1), f.entryAt(place), f.entryAt(place+1)
	var leftPairs, rightPairs, lefts, rights, boths int
	f.eachOtherUse(left, place-1, func(at int) {
		if f.entryAt(at+1) == own {
			leftPairs++
		} else if lefts++; f.entryAt(at+2) == right {
			boths++
		}
	})
	f.eachOtherUse(right, place+1, func(at int) {
		if f.entryAt(at-1) == own {
			rightPairs++
		} else {
			rights++
		}
	})
	to.add(leftPairUses.about(leftPairs), rightPairUses.about(rightPairs), leftRivals.about(lefts), rightRivals.about(rights), bothRivals.about(boths))
	to.add(oftenReplaced.about(mostProjects(f.replacementsOf(unquoted(e.value)))))
	if e.sort != name && e.sort != text {
		return
	}
	if n := int(f.leaves[place].node); f.Tree.Declaration(n) == n {
		to.add(isReassigned.when(f.isReassigned(n, e)))
	}
	var lookalike *entry
	for i := range f.entries {
		if other := &f.entries[i]; other != e && e.spelling.resembles(other.spelling) && (lookalike == nil || len(other.uses) > len(lookalike.uses)) {
			lookalike = other
		}
	}
	if lookalike != nil {
		to.add(lookalikeUses.is(min(len(lookalike.uses), 5) + lookalikeUses.size/2*min(e.spelling.distance(lookalike.spelling), 1)))
	}
	if !f.settings.NoSubwords {
		f.describeRarestWord(to, wordsOf(e.value[:min(len(e.value), longestIndexed)]))
	}
}

// describeRarestWord adds how common a text's rarest word is, and whether it looks like a slip.
func (f *File) describeRarestWord(to *Slots, words []string) {
	if len(words) == 0 {
		return
	}
	v := f.vocabulary
	rarest := slices.MinFunc(words, func(a, b string) int { return v.commonness(a) - v.commonness(b) })
	to.add(rarestWord.is(v.commonness(rarest)))
	if word := spellingOf(rarest); v.commonness(rarest) <= 1 && classOf(rarest[0]) != digit {
		if near := v.nearWords(word, 1); len(near) > 0 {
			to.add(nearWord.is(word.distance(spellingOf(near[0]))))
		}
	}
}

// CanJudge reports whether a name, literal or operator starts on the line. Training shows no other line as a sound one.
func (f *File) CanJudge(line int) bool {
	_, starts := slices.BinarySearchFunc(f.leaves, line, func(l leaf, line int) int { return f.lineOf(int(l.node)) - line })
	return starts
}
