package features

import "slices"

// wordIndex finds each word, and each pair of successive words, in a file's distinct values.
type wordIndex struct {
	*valueTable
	// sequence has the words of one value after another, with word 0 before, between and after the values.
	sequence []int32
	occurrences
}

func (f *valueIndex) wordIndex() *wordIndex {
	if f.wordsIndexed == nil {
		sequence := make([]int32, 1, 4*len(f.distinct)+1)
		for _, v := range f.distinct {
			sequence = append(append(sequence, f.wordsIn(v)...), 0)
		}
		f.wordsIndexed = &wordIndex{f.valueTable, sequence, findOccurrences(sequence, len(f.words))}
	}
	return f.wordsIndexed
}

func (w *wordIndex) id(word string) int32 {
	if id, known := w.wordIDs[word]; known {
		return id
	}
	return -1
}

func (w *wordIndex) count(word string) int { return len(w.of(w.id(word))) }

// at is the word at a position, or -2, which no word has, outside the sequence.
func (w *wordIndex) at(position int32) int32 {
	if position < 0 || int(position) >= len(w.sequence) {
		return -2
	}
	return w.sequence[position]
}

// countPair counts the places where one word follows another.
func (w *wordIndex) countPair(first, second string) (count int) {
	rarer, other, step := w.id(first), w.id(second), int32(1)
	if len(w.of(other)) < len(w.of(rarer)) {
		rarer, other, step = other, rarer, -1
	}
	for _, position := range w.of(rarer) {
		if w.at(position+step) == other {
			count++
		}
	}
	return count
}

// neighbours lists the first few distinct words that stand after a word, or with a step of -1, before it.
func (w *wordIndex) neighbours(word string, step int32) (found []string) {
	if word == "" {
		return nil
	}
	for _, position := range w.of(w.id(word)) {
		if id := w.at(position + step); id > 0 && !slices.Contains(found, w.words[id].text) {
			found = append(found, w.words[id].text)
		}
		if len(found) == mostNeighbours {
			break
		}
	}
	return found
}

// similarTo lists the first few words that resemble a word.
func (w *wordIndex) similarTo(word string) (found []string) {
	wanted := spellingOf(word)
	for position, id := range w.sequence {
		if other := w.words[id]; id > 0 && w.of(id)[0] == int32(position) && other.text != word && wanted.resembles(other) {
			found = append(found, other.text)
		}
		if len(found) == mostSimilarInFile {
			break
		}
	}
	return found
}

const mostNeighbours, mostSimilarInFile = 5, 3

// occurrences is the inverse of a list of numbers: where each of them stands in it.
type occurrences struct{ starts, positions []int32 }

// findOccurrences takes numbers from 0 up to a limit.
func findOccurrences(list []int32, limit int) occurrences {
	// A counting sort: next[id] is first the number of occurrences, then where the next one goes.
	o := occurrences{make([]int32, limit+1), make([]int32, len(list))}
	next, start := o.starts[1:], int32(0)
	for _, id := range list {
		next[id]++
	}
	for id, count := range next {
		next[id] = start
		start += count
	}
	for position, id := range list {
		o.positions[next[id]] = int32(position)
		next[id]++
	}
	return o
}

// of lists a number's positions in order. A number outside the limits has none.
func (o *occurrences) of(id int32) []int32 {
	if id < 0 || int(id)+1 >= len(o.starts) {
		return nil
	}
	return o.positions[o.starts[id]:o.starts[id+1]]
}
