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
func (s *Scene) describeBoundary(to *Slots, p *speller, i, focus int) {
	f, v, index := s.file, s.file.vocabulary, s.file.wordIndex()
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
		to.add(wordUses.about(index.uses[word]-1), wordRepeats.when(word == previous), oftenReplaced.about(mostProjects(f.replacementsOf(word))),
			leftPairUses.about(index.pairs[[2]string{previous, word}]-1), rightPairUses.about(index.pairs[[2]string{word, next}]-1))
		f.describeRarestWord(to, []string{word})
	}
}

func lastWord(text string) string {
	if words := wordsOf(text); len(words) > 0 {
		return words[len(words)-1]
	}
	return ""
}

func firstWord(segments []string) string {
	if i := slices.IndexFunc(segments, isWord); i >= 0 {
		return lower(segments[i])
	}
	return ""
}

func (s *Scene) askStart(q *Question, d Draft) {
	for i := range min(len(d.old)+1, mostBoundaries) {
		s.describeBoundary(&q.Options, &d.speller, i, i)
		q.Options.end(optionSort.is(startOption))
	}
}

func (s *Scene) askEnd(q *Question, d Draft) {
	for i := d.start; i <= min(len(d.old), d.start+mostBoundaries); i++ {
		s.describeBoundary(&q.Options, &d.speller, i, i-1)
		q.Options.end(optionSort.is(endOption), spanLength.about(i-d.start))
	}
}

// Why a word is offered. It can have several reasons.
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

// wordOffer is a word, in lower case, that the speller can copy.
type wordOffer struct {
	word     string
	sources  uint16
	projects int
	away     int // in leaves, where it is near the line
	row      int
}

// offers lists the likeliest words first.
func (s *Scene) offers(p *speller, previous, next string) []wordOffer {
	f, index := s.file, s.file.wordIndex()
	var offers []wordOffer
	offer := func(word string, source int) *wordOffer {
		i := slices.IndexFunc(offers, func(o wordOffer) bool { return o.word == word })
		if i < 0 && (len(offers) == mostWords || word == "") {
			return &wordOffer{}
		} else if i < 0 {
			i, offers = len(offers), append(offers, wordOffer{word: word, away: -1})
		}
		offers[i].sources |= 1 << source
		return &offers[i]
	}
	some := func(words []string, most, source int) {
		for _, word := range words[:min(most, len(words))] {
			offer(word, source)
		}
	}
	for i := p.cursor; i < min(p.end, p.cursor+6); i++ {
		offer(lower(p.old[i]), min(i-p.cursor, laterRemoved))
	}
	if removed := firstWord(p.old[p.cursor:p.end]); removed != "" {
		for _, r := range f.replacementsOf(removed) {
			if len(offers) < mostWords/3 && r.New == lower(r.New) {
				offer(r.New, usualReplacement).projects = r.Projects
			}
		}
		if n, err := strconv.Atoi(removed); err == nil && n < 1<<40 {
			offer(strconv.Itoa(n+1), oneMore)
			offer(strconv.Itoa(max(n-1, 0)), oneLess)
			some([]string{strconv.Itoa(n * 2), strconv.Itoa(n / 2), strconv.Itoa(n * 10), strconv.Itoa(n / 10)}, 4, rescaled)
		} else {
			some(f.respellings(removed), 8, respelt)
			if singular, plural := strings.CutSuffix(removed, "s"); plural {
				offer(singular, inflected)
			} else {
				offer(removed+"s", inflected)
			}
		}
		if words := wordsOf(strings.Join(p.old[p.cursor:p.end], "")); len(words) == 2 {
			offer(words[0]+words[1], joined)
		}
	}
	if f.settings.NoCopy {
		return offers
	}
	some(index.follows[previous], 5, besideNeighbour)
	some(index.precedes[next], 5, besideNeighbour)
	for _, near := range s.nearbyWords() {
		o := offer(near.word, seenNearby)
		o.away, o.row = near.away, near.row
	}
	return offers
}

// nearbyWords lists each word of the scene once, where it is nearest to the line.
func (s *Scene) nearbyWords() []wordOffer {
	if s.nearby == nil {
		seen := map[string]bool{}
		for _, row := range s.rowsByDistance() {
			value := s.file.entries[s.rows[row].entry].value
			for _, word := range wordsOf(value[:min(len(value), 60)]) {
				if !seen[word] {
					seen[word], s.nearby = true, append(s.nearby, wordOffer{word: word, away: s.leavesAway(&s.rows[row]), row: row})
				}
			}
		}
	}
	return s.nearby
}

// respellings lists the words of the file, then of the vocabulary, that resemble a word.
func (f *File) respellings(word string) (near []string) {
	if near, known := f.respelt[word]; known {
		return near
	}
	wanted := spellingOf(word)
	for _, other := range f.wordIndex().list {
		if other.text != word && len(near) < 3 && !f.settings.NoCopy && wanted.resembles(other) {
			near = append(near, other.text)
		}
	}
	f.respelt[word] = append(near, f.vocabulary.nearWords(wanted, 5)...)
	return f.respelt[word]
}

func (s *Scene) leavesAway(r *row) int { return max(0, s.first-int(r.place), int(r.place)+1-s.last) }

// rowsByDistance lists the rows that have a value, the line's first.
func (s *Scene) rowsByDistance() (rows []int) {
	for i := range s.rows {
		if s.rows[i].place >= 0 {
			rows = append(rows, i)
		}
	}
	slices.SortStableFunc(rows, func(a, b int) int { return s.leavesAway(&s.rows[a]) - s.leavesAway(&s.rows[b]) })
	return rows
}

func (s *Scene) askPiece(q *Question, d Draft) {
	f, v, index, to := s.file, s.file.vocabulary, s.file.wordIndex(), &q.Options
	head := d.head()
	previous, next := lastWord(head[max(0, len(head)-2*longestPiece):]), firstWord(d.old[d.end:])
	result := 0
	if _, inFile := f.byValue[d.value()]; inFile {
		result = 1
	}
	if d.value() == s.oldValue(d.Edit) {
		result = 2
	}
	to.end(optionSort.is(finishOption), resultState.is(result), leftPairUses.about(index.pairs[[2]string{previous, next}]))
	if q.texts, q.Open = []string{""}, d.pieces < maxPieces; !q.Open {
		return
	}
	removed := spellingOf(firstWord(d.old[d.cursor:d.end]))
	for _, o := range s.offers(&d.speller, previous, next) {
		to.add(optionSort.is(wordOption), v.wordID(Word, o.word), rarestWord.is(v.commonness(o.word)), wordUses.about(index.uses[o.word]),
			leftPairUses.about(index.pairs[[2]string{previous, o.word}]), rightPairUses.about(index.pairs[[2]string{o.word, next}]),
			slipsFromOld.is(removed.distance(spellingOf(o.word))), remembered.about(o.projects), valueLength.about(len(o.word)),
			wordRepeats.when(slices.ContainsFunc(d.old[:d.start], func(kept string) bool { return strings.EqualFold(kept, o.word) }) || o.word == next || o.word == previous))
		for source := range wordSources {
			if o.sources&(1<<source) != 0 {
				to.add(wordSource.is(source))
			}
		}
		if o.away >= 0 {
			to.add(wordNearby.about(o.away), Row.at(o.row))
		}
		to.end()
		q.texts = append(q.texts, o.word)
	}
}

// followPiece writes a piece or an offered word, and completes the decoder's input.
func (s *Scene) followPiece(d *Draft, q *Question, class int, input []ID) []ID {
	v := s.file.vocabulary
	d.pieces++
	var written string
	switch {
	case class == v.Pieces():
		d.Edit.Value = d.value()
		return input
	case class > v.Pieces():
		written = d.nextCasing().of(q.texts[class-v.Pieces()])
	case class < int(casings):
		d.forced, d.casing = true, casing(class)
		return []ID{optionSort.is(casingPiece)}
	case class < int(casings)+byteRows:
		written = string([]byte{byte(class - int(casings))})
		input = []ID{optionSort.is(bytePiece), v.wordID(Word, written)}
	default:
		written = d.nextCasing().of(v.Words[class-int(casings)-byteRows])
		input = []ID{optionSort.is(wordPiece), v.wordID(Word, written)}
	}
	// The cursor passes the segment that was written again, or else the word that was replaced.
	if i := slices.IndexFunc(d.old[d.cursor:d.end], func(old string) bool { return strings.EqualFold(old, written) }); i >= 0 {
		d.cursor += i + 1
	} else if len(written) > 1 && d.cursor < d.end && isWord(d.old[d.cursor]) {
		d.cursor++
	}
	d.written, d.forced = d.written+written, false
	return input
}

// answerPiece takes the longest word that starts the next segment, an offered one first, and else a byte.
func (s *Scene) answerPiece(d Draft, q *Question, value string) int {
	v := s.file.vocabulary
	rest := value[len(d.head()) : len(value)-len(strings.Join(d.old[d.end:], ""))]
	if rest == "" {
		return v.Pieces()
	} else if !q.Open {
		return -1
	}
	segment, _ := cutSegment(rest)
	for length := len(segment); length == len(segment) || length > 2; length-- {
		word, class := lower(segment[:length]), -1
		if option := slices.Index(q.texts, word); option >= 0 {
			class = v.Pieces() + option
		} else if number := v.wordNumbers[word]; number > 0 && number <= writableWords {
			class = int(casings) + byteRows + number - 1
		} else {
			continue
		}
		if d.nextCasing().of(word) != segment[:length] {
			return int(casingOf(segment[:length]))
		}
		return class
	}
	return int(casings) + int(rest[0])
}
