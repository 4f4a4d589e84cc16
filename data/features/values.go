package features

import (
	"cmp"
	"math/bits"
	"slices"

	"github.com/tanto-repair/tanto/data"
)

const (
	// mostValues is how many values the model compares. A cheap score chooses them from the whole file.
	mostValues = 56
	// Contexts are compared for up to three leaves on each side.
	matchLengths = 4
	// unseen is the distance of a value that has no use on that side.
	unseen = 1 << 20
)

// candidate is a value that a move might write, with what speaks for it.
type candidate struct {
	*entry
	evidence
	projects    int // that made this replacement
	reach       reach
	declaration int
	score       float32
}

// evidence compares a value's uses with the site.
type evidence struct {
	left, right                     int8 // matching leaves around its best use
	leftPairs, rightPairs, sameType int32
	above, below                    int32 // places of its nearest uses, or -1
	others                          int32 // uses apart from the site
}

// site is where a move writes a value: between the leaves at two places.
type site struct {
	move        data.Edit
	old         entry
	left, right int
	kind, field string
}

func (s *Scene) siteOf(move data.Edit) site {
	f := s.file
	at, node := site{move: move, old: newEntry(s.oldValue(move))}, &f.Tree.Nodes[move.Node]
	switch {
	case move.Op == data.RepVal:
		at.left, at.kind, at.field = f.placeOf(move.Node)-1, node.Kind, node.Field
		at.right = at.left + 2
		return at
	case move.Sibling >= 0:
		at.right = int(f.before[f.Tree.Nodes[move.Sibling].End])
	default:
		at.right = int(f.before[move.Node])
	}
	at.left, at.field = at.right-1, move.Type[1:]
	return at
}

func (f *File) gatherEvidence(at site, e *entry) evidence {
	found := evidence{above: -1, below: -1}
	matching := func(from, other, step int) (length int8) {
		for ; length < matchLengths-1 && f.entryAt(from) >= 0 && f.entryAt(from) == f.entryAt(other); length++ {
			from, other = from+step, other+step
		}
		return length
	}
	for _, use := range e.uses {
		place := int(use)
		if place <= at.left {
			found.above = use
		} else if place < at.right {
			continue
		} else if found.below < 0 {
			found.below = use
		}
		left, right := matching(at.left, place-1, -1), matching(at.right, place+1, 1)
		if left+right > found.left+found.right {
			found.left, found.right = left, right
		}
		found.others++
		found.leftPairs += int32(min(left, 1))
		found.rightPairs += int32(min(right, 1))
		if node := &f.Tree.Nodes[f.leaves[place].node]; node.Field == at.field && (at.kind == "" || node.Kind == at.kind) {
			found.sameType++
		}
	}
	return found
}

// candidates ranks the file's values, the constants, and the usual replacements of the old value.
func (s *Scene) candidates(at site) []candidate {
	f := s.file
	var all []candidate
	extra := map[string]int{}
	offer := func(value string, score float32) *candidate {
		i, known := extra[value]
		if id, inFile := f.byValue[value]; inFile && !f.settings.NoCopy {
			i = int(id)
		} else if !known {
			e := newEntry(value)
			i, extra[value] = len(all), len(all)
			all = append(all, candidate{entry: &e, evidence: evidence{above: -1, below: -1}, declaration: -1})
		}
		all[i].score += score
		return &all[i]
	}
	if !f.settings.NoCopy {
		all = make([]candidate, len(f.entries), len(f.entries)+2*len(constants))
		for i := range f.entries {
			c := &all[i]
			c.entry, c.evidence = &f.entries[i], f.gatherEvidence(at, &f.entries[i])
			c.reach, c.declaration = f.reachOf(c.entry, max(at.move.Node, at.move.Sibling))
			c.score = at.promise(c)
		}
		// A name can be wanted as a string, and a string as a name.
		for i := range f.entries {
			e := &f.entries[i]
			if twin := twinOf(e); twin != "" && (sortOf(twin) == at.old.sort && at.old.spelling.resembles(e.spelling) || e.value == at.old.value) {
				offer(twin, 6)
			}
		}
	}
	for _, value := range constants {
		offer(value, at.constantPromise(value))
	}
	for _, r := range f.replacementsOf(unquoted(at.old.value)) {
		if isString(at.old.value) {
			r.New = quoted(r.New)
		}
		offer(r.New, 2+float32(bits.Len(uint(r.Projects)))).projects = r.Projects
	}

	order := make([]int32, len(all))
	for i := range order {
		order[i] = int32(i)
	}
	slices.SortFunc(order, func(a, b int32) int { return cmp.Or(cmp.Compare(all[b].score, all[a].score), cmp.Compare(a, b)) })
	var best []candidate
	for _, i := range order {
		if at.move.Value = all[i].value; f.Accepts(at.move) {
			if best = append(best, all[i]); len(best) == mostValues {
				break
			}
		}
	}
	return best
}

func twinOf(e *entry) string {
	switch inner := unquoted(e.value); {
	case e.sort == name:
		return quoted(e.value)
	case isString(e.value) && (sortOf(inner) == name || sortOf(inner) == number):
		return inner
	case e.sort == number:
		return quoted(e.value)
	}
	return ""
}

// promise is the cheap score of a value from the file.
func (at site) promise(c *candidate) (score float32) {
	if c.sort == at.old.sort || at.old.sort == noValue && c.sort == name {
		score += 2
	}
	if at.old.spelling.resembles(c.spelling) {
		score += 5
	}
	if both := c.words & at.old.words; both != 0 {
		score += 1 + 4*float32(bits.OnesCount64(both))/float32(bits.OnesCount64(c.words|at.old.words))
	}
	nearest := unseen
	if c.above >= 0 {
		nearest = at.left - int(c.above)
	}
	if c.below >= 0 {
		nearest = min(nearest, 2*(int(c.below)-at.right))
	}
	if c.reach >= inScope && at.kind != "property_identifier" && at.old.sort != text {
		score += 1.5
	}
	return score + 4/(1+float32(nearest)/40) + float32(c.left+c.right) + 1.5*float32(min(c.sameType, 1))
}

func (at site) constantPromise(value string) float32 {
	if _, is := constantNumbers[at.old.value]; is || at.old.sort == noValue {
		return 6
	} else if constantNumbers[value] <= constantNumbers["{}"] && at.kind != "property_identifier" {
		return 4
	}
	return 0
}

func (s *Scene) askValue(q *Question, move data.Edit) {
	f, at := s.file, s.siteOf(move)
	if !f.settings.NoSpelling {
		q.Options.end(optionSort.is(spellOption))
		q.texts = append(q.texts, "")
	}
	var lineWords uint64
	for place := s.first; place < s.last; place++ {
		if place <= at.left || place >= at.right {
			lineWords |= f.entries[f.entryAt(place)].words
		}
	}
	owner, oldSegments := f.entryAt(f.ownerOf(move.Node)), split(unquoted(at.old.value))
	left, right := f.meaningfulFrom(at.left, -1), f.meaningfulFrom(at.right, 1)
	for rank, c := range s.candidates(at) {
		to := &q.Options
		f.describeValue(to, c.entry)
		f.describeChange(to, &at.old, oldSegments, c.entry)
		_, twin := f.byValue[twinOf(c.entry)]
		to.add(optionSort.is(copyOption), optionRank.about(rank), remembered.about(c.projects), hasTwin.when(twin),
			likeNeighbour.is(3*f.likeness(c.entry, left)+f.likeness(c.entry, right)), likeOwner.is(f.likeness(c.entry, owner)),
			likeLine.is(overlap(c.words, lineWords)), valueUses.about(int(c.others)))
		if c.others > 0 {
			s.describeUses(to, c, move.Node)
		}
		to.end()
		q.texts = append(q.texts, c.value)
	}
}

// meaningfulFrom is the entry of the nearest leaf in a direction that is no operator.
func (f *File) meaningfulFrom(place, step int) int32 {
	if id := f.entryAt(place); id >= 0 && f.entries[id].sort == symbol {
		place += step
	}
	return f.entryAt(place)
}

// overlap is 0, 1 or 2 as none, some or all of the words are among the others.
func overlap(words, others uint64) int {
	switch words & others {
	case 0:
		return 0
	case words:
		return 2
	}
	return 1
}

// likeness is 2 for the same spelling, 1 for a shared word, and otherwise 0.
func (f *File) likeness(e *entry, other int32) int {
	switch {
	case other < 0:
		return 0
	case f.entries[other].spelling.text == e.spelling.text:
		return 2
	}
	return min(overlap(e.words, f.entries[other].words), 1)
}

// describeChange adds how a value differs from the old one.
func (f *File) describeChange(to *Slots, old *entry, oldSegments []string, e *entry) {
	prefix, suffix := shared([]byte(old.spelling.text), []byte(e.spelling.text))
	kept, both := prefix+suffix, old.words&e.words
	to.add(sortChange.is(int(old.sort*sorts+e.sort)), slipsFromOld.is(old.spelling.distance(e.spelling)), bytesKept.about(kept),
		bytesRemoved.about(len(old.spelling.text)-kept), bytesAdded.about(len(e.spelling.text)-kept), wordsKept.is(bits.OnesCount64(both)),
		wordsChanged.is(3*min(bits.OnesCount64(old.words&^both), 2)+min(bits.OnesCount64(e.words&^both), 2)))
	if both != 0 && !f.settings.NoSubwords {
		segments := split(unquoted(e.value))
		prefix, suffix = shared(oldSegments, segments)
		f.vocabulary.addWords(to, OtherWord, segments[prefix:len(segments)-suffix])
	}
}

// describeUses adds where and how the file uses a candidate.
func (s *Scene) describeUses(to *Slots, c candidate, at int) {
	f := s.file
	to.add(contextMatch.is(matchLengths*int(c.left)+int(c.right)), leftPairUses.about(int(c.leftPairs)), rightPairUses.about(int(c.rightPairs)),
		sameTypeUses.about(int(c.sameType)), scopeState.is(int(c.reach)))
	if c.declaration >= 0 {
		to.add(scopeDepth.is(f.functionsBetween(c.declaration, at)), isImported.when(f.isImport(c.declaration)))
	}
	described := false
	for side, place := range []int32{c.above, c.below} {
		if place < 0 {
			continue
		}
		n := int(f.leaves[place].node)
		to.add([]family{usedAbove, usedBelow}[side].about(max(s.line-f.lineOf(n), f.lineOf(n)-s.line)))
		if row, shown := s.rowOf[n]; shown {
			to.add(Row.at(row))
		}
		if !described {
			to.add(f.vocabulary.typeFeature(ownType, f.typeNumber(n)), f.vocabulary.typeFeature(grandparentType, f.typeNumber(f.parent(f.parent(n)))))
			described = true
		}
	}
}
