package features

import (
	"math/bits"
	"slices"

	"github.com/tanto-repair/tanto/data/internal/hunks"
)

// valueIndex finds the values of a file, and their words. A value's position is its number in the file's sequence of them.
type valueIndex struct {
	*valueTable
	sequence []int32     // the number of the value at each position
	uses     occurrences // the positions of each value
	distinct []*value    // in order of first use

	// These are filled on first use.
	wordsIndexed *wordIndex
	respellings  map[string][]string // a beam asks for the same words again and again

	// ownChanges are, in training, those of the fix itself. The vocabulary has counted them, and must not give them away.
	ownChanges [2]change
}

func (f *valueIndex) indexValues() {
	f.uses, f.distinct = findOccurrences(f.sequence, len(f.values)), make([]*value, 0, len(f.values))
	f.wordsIndexed, f.respellings = nil, map[string][]string{}
	for position, id := range f.sequence {
		if f.uses.of(id)[0] == int32(position) {
			f.distinct = append(f.distinct, f.values[id])
		}
	}
}

// usesScanned bounds the work that one very common value can cause.
const usesScanned = 200

func (f *valueIndex) someUses(id int32) []int32 {
	uses := f.uses.of(id)
	return uses[:min(len(uses), usesScanned)]
}

func (f *valueIndex) countUses(v *value) int { return len(f.uses.of(v.id)) }

// has reports whether some leaf has a token as its value.
func (f *valueIndex) has(token string) bool {
	id, known := f.valueIDs[token]
	return known && len(f.uses.of(id)) > 0
}

// idAt is the number of the value at a position, or -1 outside the file.
func (f *valueIndex) idAt(position int) int32 {
	if position < 0 || position >= len(f.sequence) {
		return -1
	}
	return f.sequence[position]
}

// valueAt is the value at a position, or nil outside the file.
func (f *valueIndex) valueAt(position int) *value {
	if id := f.idAt(position); id >= 0 {
		return f.values[id]
	}
	return nil
}

// replacementsOf lists what other projects have replaced a text by, commonest first.
func (f *valueIndex) replacementsOf(old string) (found []replacement) {
	for _, r := range f.vocabulary.replacementsOf[old] {
		if r.change == f.ownChanges[0] || r.change == f.ownChanges[1] {
			r.projects--
		}
		if r.projects >= fewestProjects {
			found = append(found, r)
		}
	}
	return found
}

// mostProjects counts the projects that made the commonest replacement of a text.
func (f *valueIndex) mostProjects(old string) (most int) {
	for _, r := range f.replacementsOf(old) {
		most = max(most, r.projects)
	}
	return most
}

// describeSpelling adds whether a value looks like a typo. The lookalike is the file's commonest value that is spelt like it, or nil.
func (f *valueIndex) describeSpelling(to *Bags, own, lookalike *value) {
	if lookalike != nil {
		to.add(lookalikeUses.is(min(f.countUses(lookalike), 5) + lookalikeUses.size/2*min(own.spelling.distance(lookalike.spelling), 1)))
	}
	if words := f.wordsIn(own); len(words) > 0 && !f.settings.NoSubwords {
		commonness := func(word int32) int { return f.vocabulary.commonness(f.words[word].text) }
		rarest := slices.MinFunc(words, func(a, b int32) int { return commonness(a) - commonness(b) })
		f.describeRarity(to, f.words[rarest].text)
	}
}

// describeRarity adds how common a word is, and for a rare one how near it is to a known word.
func (f *valueIndex) describeRarity(to *Bags, word string) {
	commonness := f.vocabulary.commonness(word)
	to.add(rarestWord.is(commonness))
	if commonness <= 1 && classOf(word[0]) != digit {
		if similar := f.similarWords(word); len(similar) > 0 {
			to.add(nearWord.is(spellingOf(word).distance(spellingOf(similar[0]))))
		}
	}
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
func likeness(v, other *value) int {
	switch {
	case other == nil:
		return 0
	case other.spelling.text == v.spelling.text:
		return 2
	}
	return min(overlap(v.wordBits, other.wordBits), 1)
}

// describeChange adds how a value differs from the old one.
func (f *valueIndex) describeChange(to *Bags, old *value, oldSegments []string, v *value) {
	prefix, suffix := hunks.CommonEnds(old.spelling.text, v.spelling.text)
	kept, both := prefix+suffix, old.wordBits&v.wordBits
	to.add(categoryChange.is(int(old.category*categories+v.category)), distanceFromOld.is(old.spelling.distance(v.spelling)), bytesKept.about(kept),
		bytesRemoved.about(len(old.spelling.text)-kept), bytesAdded.about(len(v.spelling.text)-kept), wordsKept.is(bits.OnesCount64(both)),
		wordsChanged.is(3*min(bits.OnesCount64(old.wordBits&^both), 2)+min(bits.OnesCount64(v.wordBits&^both), 2)))
	if both != 0 && !f.settings.NoSubwords {
		segments := appendSegments(make([]string, 0, usualSegments), unquoted(v.text))
		prefix, suffix = commonEnds(oldSegments, segments)
		to.ids = f.vocabulary.appendWords(to.ids, OtherWord, segments[prefix:len(segments)-suffix])
	}
}
