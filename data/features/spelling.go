package features

import (
	"slices"
	"strconv"
	"strings"
)

const (
	// maxPieces bounds what the speller writes, casings included.
	maxPieces = 7
	// Only so many segments of a long value can start or end a change.
	mostBoundaries = 96
	mostWords      = 40
)

// speller replaces the segments of an old value from start up to end.
type speller struct {
	old        []string
	start, end int
	cursor     int // the first of those segments that has not been written again
	written    string
	pieces     int
	forced     bool // the next word takes `casing`, not the expected one
	casing     casing
}

func (p *speller) head() string  { return strings.Join(p.old[:p.start], "") + p.written }
func (p *speller) value() string { return p.head() + strings.Join(p.old[p.end:], "") }

func (p *speller) segment(i int) string {
	if i < 0 || i >= len(p.old) {
		return ""
	}
	return p.old[i]
}

// nextCasing is what a word would need here to fit its value's style.
func (p *speller) nextCasing() casing {
	head := p.head()
	switch {
	case p.forced:
		return p.casing
	case p.written == "" && p.start < p.end && isWord(p.old[p.start]):
		return casingOf(p.old[p.start])
	case head != "" && classOf(head[len(head)-1]) == lowerLetter:
		return capitalised
	case len(head) > 2 && head != lower(head) && head == upperCase.of(head):
		return upperCase
	case p.start < len(p.old) && !isWord(head[max(0, len(head)-1):]) && p.written == "":
		return casingOf(p.old[p.start])
	}
	return lowerCase
}

func (p *speller) progress() []ID {
	ahead := int(p.nextCasing())
	if p.forced {
		ahead += int(casings)
	}
	return []ID{piecesWritten.is(p.pieces), casingAhead.is(ahead), spanLeft.is(p.end - p.cursor)}
}

func classOfSegment(segment string) class {
	if segment == "" {
		return noClass
	}
	return classOf(segment[0])
}

// describeBoundary adds the place before segment i. `focus` is the segment that the choice would remove.
func (f *valueIndex) describeBoundary(to *Bags, p *speller, i, focus int) {
	v, index := f.vocabulary, f.wordIndex()
	to.add(segmentClasses.is(int(classOfSegment(p.segment(i-1))*classes+classOfSegment(p.segment(i)))), fromStart.about(i), fromEnd.about(len(p.old)-i))
	if other := p.segment(2*i - 1 - focus); other != "" {
		to.add(v.wordID(OtherWord, other))
	}
	word := lower(p.segment(focus))
	if word != "" {
		to.add(v.wordID(Word, word))
	}
	if isWord(word) {
		previous, next := lastWord(strings.Join(p.old[max(0, focus-3):focus], "")), firstWord(p.old[focus+1:])
		to.add(wordUses.about(index.count(word)-1), wordRepeats.when(word == previous), oftenReplaced.about(f.mostProjects(word)),
			leftPairUses.about(index.countPair(previous, word)-1), rightPairUses.about(index.countPair(word, next)-1))
		f.describeRarity(to, word)
	}
}

func lastWord(text string) string {
	last := ""
	for word := range eachWord(text, text) {
		last = word
	}
	return lower(last)
}

func firstWord(segments []string) string {
	if i := slices.IndexFunc(segments, isWord); i >= 0 {
		return lower(segments[i])
	}
	return ""
}

func (f *valueIndex) listStarts(out *Candidates, p *speller) {
	for i := range min(len(p.old)+1, mostBoundaries) {
		f.describeBoundary(&out.Options, p, i, i)
		out.Options.end(optionKind.is(startOption))
	}
}

func (f *valueIndex) listEnds(out *Candidates, p *speller) {
	for i := p.start; i <= min(len(p.old), p.start+mostBoundaries); i++ {
		f.describeBoundary(&out.Options, p, i, i-1)
		out.Options.end(optionKind.is(endOption), spanLength.about(i-p.start))
	}
}

// The reasons for which a word is a candidate. It can have several.
const (
	nextRemoved = iota
	laterRemoved
	respelt
	inflected
	joined
	oneMore
	oneLess
	rescaled
	usualReplacement
	besideNeighbour
	seenNearby
	wordSources
)

// wordCandidate is a word, in lower case, that the speller can copy.
type wordCandidate struct {
	word     string
	sources  uint16
	projects int
	away     int // in leaves, where it is near the line
	row      int
}

// listWords lists the words that the speller can copy, the likeliest first.
func (f *valueIndex) listWords(p *speller, previous, next string, nearby []wordCandidate) []wordCandidate {
	index := f.wordIndex()
	listed := make([]wordCandidate, 0, mostWords)
	var dropped wordCandidate
	list := func(word string, source int) *wordCandidate {
		i := 0
		for i < len(listed) && listed[i].word != word {
			i++
		}
		if i == len(listed) && (i == mostWords || word == "") {
			return &dropped
		} else if i == len(listed) {
			listed = append(listed, wordCandidate{word: word, away: -1})
		}
		listed[i].sources |= 1 << source
		return &listed[i]
	}
	some := func(words []string, source int) {
		for _, word := range words {
			list(word, source)
		}
	}
	for i := p.cursor; i < min(p.end, p.cursor+6); i++ {
		list(lower(p.old[i]), min(i-p.cursor, laterRemoved))
	}
	if removed := firstWord(p.old[p.cursor:p.end]); removed != "" {
		for _, r := range f.replacementsOf(removed) {
			if len(listed) < mostWords/3 && r.new == lower(r.new) {
				list(r.new, usualReplacement).projects = r.projects
			}
		}
		if n, err := strconv.Atoi(removed); err == nil && n < 1<<40 {
			list(strconv.Itoa(n+1), oneMore)
			list(strconv.Itoa(max(n-1, 0)), oneLess)
			some([]string{strconv.Itoa(n * 2), strconv.Itoa(n / 2), strconv.Itoa(n * 10), strconv.Itoa(n / 10)}, rescaled)
		} else {
			some(f.respell(removed), respelt)
			if singular, plural := strings.CutSuffix(removed, "s"); plural {
				list(singular, inflected)
			} else {
				list(removed+"s", inflected)
			}
		}
		if words := wordsOf(strings.Join(p.old[p.cursor:p.end], "")); len(words) == 2 {
			list(words[0]+words[1], joined)
		}
	}
	if f.settings.NoCopy {
		return listed
	}
	some(index.neighbours(previous, 1), besideNeighbour)
	some(index.neighbours(next, -1), besideNeighbour)
	for _, near := range nearby {
		o := list(near.word, seenNearby)
		o.away, o.row = near.away, near.row
	}
	return listed
}

// nearestWords lists each word of some rows once, with the row that is nearest to the line.
func nearestWords(rows []wordCandidate, valueOf func(row int) *value) []wordCandidate {
	slices.SortStableFunc(rows, func(a, b wordCandidate) int { return a.away - b.away })
	seen, words := make(map[string]bool, len(rows)), make([]wordCandidate, 0, len(rows))
	for _, near := range rows {
		v := valueOf(near.row)
		for near.word = range eachWord(v.text[:min(len(v.text), 60)], v.lower) {
			if !seen[near.word] {
				seen[near.word], words = true, append(words, near)
			}
		}
	}
	return words
}

// respell lists the words of the file, then of the vocabulary, that resemble a word.
func (f *valueIndex) respell(word string) []string {
	similar, known := f.respellings[word]
	if !known {
		if !f.settings.NoCopy {
			similar = f.wordIndex().similarTo(word)
		}
		similar = append(similar, f.similarWords(word)...)
		f.respellings[word] = similar
	}
	return similar
}

// listPieces lists finishing, which ends the bag that is open in out, and then the words to copy.
func (f *valueIndex) listPieces(out *Candidates, p *speller, nearby []wordCandidate) {
	v, index, to := f.vocabulary, f.wordIndex(), &out.Options
	head := p.head()
	previous, next := lastWord(head[max(0, len(head)-2*longestPiece):]), firstWord(p.old[p.end:])
	result := 0
	if f.has(p.value()) {
		result = 1
	}
	if p.value() == strings.Join(p.old, "") {
		result = 2
	}
	to.end(optionKind.is(finishOption), resultState.is(result), leftPairUses.about(index.countPair(previous, next)))
	out.texts = append(out.texts, "")
	if p.pieces == maxPieces {
		return
	}
	out.EndPiece = v.spellingPieces()
	removed := spellingOf(firstWord(p.old[p.cursor:p.end]))
	for _, o := range f.listWords(p, previous, next, nearby) {
		to.add(optionKind.is(wordOption), v.wordID(Word, o.word), rarestWord.is(v.commonness(o.word)), wordUses.about(index.count(o.word)),
			leftPairUses.about(index.countPair(previous, o.word)), rightPairUses.about(index.countPair(o.word, next)),
			distanceFromOld.is(removed.distance(spellingOf(o.word))), replacedByProjects.about(o.projects), valueLength.about(len(o.word)),
			wordRepeats.when(slices.ContainsFunc(p.old[:p.start], func(kept string) bool { return strings.EqualFold(kept, o.word) }) || o.word == next || o.word == previous))
		for source := range wordSources {
			if o.sources&(1<<source) != 0 {
				to.add(wordSource.is(source))
			}
		}
		if o.away >= 0 {
			to.add(wordNearby.about(o.away), Row.at(o.row))
		}
		to.end()
		out.texts = append(out.texts, o.word)
	}
}

// choosePiece writes a piece or a candidate word, and completes the decoder's input. It does not take the choice to finish.
func (f *valueIndex) choosePiece(p *speller, from *Candidates, class int, input []ID) []ID {
	v := f.vocabulary
	p.pieces++
	var written string
	switch {
	case class > f.pieces:
		written = p.nextCasing().of(from.texts[class-f.pieces])
	case class < int(casings):
		p.forced, p.casing = true, casing(class)
		return []ID{optionKind.is(casingPiece)}
	case class < int(casings)+byteRows:
		written = string([]byte{byte(class - int(casings))})
		input = []ID{optionKind.is(bytePiece), v.wordID(Word, written)}
	default:
		written = p.nextCasing().of(v.words[class-int(casings)-byteRows])
		input = []ID{optionKind.is(wordPiece), v.wordID(Word, written)}
	}
	// The cursor passes the segment that was written again, or else the word that was replaced.
	if i := slices.IndexFunc(p.old[p.cursor:p.end], func(old string) bool { return strings.EqualFold(old, written) }); i >= 0 {
		p.cursor += i + 1
	} else if len(written) > 1 && p.cursor < p.end && isWord(p.old[p.cursor]) {
		p.cursor++
	}
	p.written, p.forced = p.written+written, false
	return input
}

// labelPiece takes the longest word that starts the next segment, a candidate first, and else a byte.
func (f *valueIndex) labelPiece(p *speller, from *Candidates, value string) int {
	v := f.vocabulary
	rest := value[len(p.head()) : len(value)-len(strings.Join(p.old[p.end:], ""))]
	if rest == "" {
		return f.pieces
	} else if !from.IsOpen() {
		return -1
	}
	segment, _ := cutSegment(rest)
	for length := len(segment); length == len(segment) || length > 2; length-- {
		word, class := lower(segment[:length]), -1
		if option := slices.Index(from.texts, word); option >= 0 {
			class = f.pieces + option
		} else if number := v.wordNumbers[word]; number > 0 && number <= writableWords {
			class = int(casings) + byteRows + number - 1
		} else {
			continue
		}
		if p.nextCasing().of(word) != segment[:length] {
			return int(casingOf(segment[:length]))
		}
		return class
	}
	return int(casings) + int(rest[0])
}
