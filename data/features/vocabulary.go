package features

import (
	"encoding/json"
	"fmt"
	"math/bits"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/tanto-repair/tanto/slicer"
)

// replacement is a change of one word or token that several projects made.
type replacement struct {
	change
	projects int
}

// Vocabulary is the node types, words and replacements that a model knows. The zero value knows none.
type Vocabulary struct {
	vocabularyLists
	typeNumbers, wordNumbers map[string]int
	replacementsOf           map[string][]replacement // by the old text

	spellOnce sync.Once
	spellings []spelling // of the words
}

// No item of these has a space in it.
type vocabularyLists struct {
	types        []string
	words        []string // lower-case, commonest first
	replacements []replacement
}

// storedVocabulary has each list as one text with spaces, which loads several times faster than an array.
type storedVocabulary struct {
	Types        string `json:"types"`
	Words        string `json:"words"`
	Replacements string `json:"replacements"` // old, new and projects, in turn
}

const (
	// MaxWords bounds a vocabulary's words, so that every ID fits in its bits.
	MaxWords = 15000
	maxTypes = 2000

	// The word table has a row for each byte, rows that unknown words share, and then the words.
	byteRows    = 256
	unknownRows = 512
	// The decoder can write the casings, any byte, and so many of the commonest words unprompted.
	writableWords = 2000
)

func (v *Vocabulary) set(lists vocabularyLists) {
	*v = Vocabulary{vocabularyLists: lists, typeNumbers: numbered(lists.types), wordNumbers: numbered(lists.words)}
	v.replacementsOf = make(map[string][]replacement, len(lists.replacements)/2)
	for i, r := range lists.replacements {
		if earlier := v.replacementsOf[r.old]; earlier != nil {
			v.replacementsOf[r.old] = append(earlier, r)
		} else {
			v.replacementsOf[r.old] = lists.replacements[i : i+1 : i+1] // most have only one, which needs no memory of its own
		}
	}
}

// numbered counts from 1, which leaves 0 for what the list lacks.
func numbered(list []string) map[string]int {
	numbers := make(map[string]int, len(list))
	for i, item := range list {
		numbers[item] = i + 1
	}
	return numbers
}

// MarshalJSON writes the lists.
func (v *Vocabulary) MarshalJSON() ([]byte, error) {
	var replacements []string
	for _, r := range v.replacements {
		replacements = append(replacements, r.old, r.new, strconv.Itoa(r.projects))
	}
	return json.Marshal(storedVocabulary{strings.Join(v.types, " "), strings.Join(v.words, " "), strings.Join(replacements, " ")})
}

func splitList(text string) []string {
	if text == "" {
		return nil
	}
	return strings.Split(text, " ")
}

// UnmarshalJSON reads the lists.
func (v *Vocabulary) UnmarshalJSON(text []byte) error {
	var stored storedVocabulary
	if err := json.Unmarshal(text, &stored); err != nil {
		return err
	}
	lists := vocabularyLists{types: splitList(stored.Types), words: splitList(stored.Words)}
	items := splitList(stored.Replacements)
	lists.replacements = slices.Grow(lists.replacements, len(items)/3)
	for r := range slices.Chunk(items, 3) {
		projects, err := strconv.Atoi(r[len(r)-1])
		if err != nil || len(r) < 3 {
			return fmt.Errorf("%q is no replacement", r)
		}
		lists.replacements = append(lists.replacements, replacement{change{r[0], r[1]}, projects})
	}
	if len(lists.words) > MaxWords || len(lists.types) > maxTypes {
		return fmt.Errorf("it has %d words and %d types; the limits are %d and %d", len(lists.words), len(lists.types), MaxWords, maxTypes)
	}
	v.set(lists)
	return nil
}

// spellingPieces counts what a value can be spelt from, apart from the words that are offered as options.
func (v *Vocabulary) spellingPieces() int {
	return int(casings) + byteRows + min(len(v.words), writableWords)
}

func (v *Vocabulary) typeFeature(part typePart, number int) ID {
	return ID(fixedFeatures + int(part)*(len(v.types)+1) + number)
}

// typeNumber looks up a node's [data.Source.Type] without allocating it.
func (v *Vocabulary) typeNumber(node *slicer.Node) int {
	if node.Field == "" {
		return v.typeNumbers[node.Kind]
	}
	return v.typeNumbers[string(append(append(append(make([]byte, 0, 64), node.Kind...), '@'), node.Field...))]
}

// wordNumber is that of a segment in lower case, or 0.
func (v *Vocabulary) wordNumber(segment string) int {
	return v.wordNumbers[string(appendLower(make([]byte, 0, longestPiece), segment))]
}

func (v *Vocabulary) wordID(table Table, word string) ID {
	if len(word) == 1 {
		return table.at(int(lowerByte(word[0])))
	} else if number := v.wordNumber(word); number > 0 {
		return table.at(byteRows + unknownRows + number - 1)
	}
	return table.at(byteRows + int(hashOf(word)%unknownRows))
}

// bagEnds is how many segments from each end of a long value stand for it.
const bagEnds = 4

func (v *Vocabulary) appendWords(ids []ID, table Table, segments []string) []ID {
	for i, segment := range segments {
		if (i < bagEnds || i >= len(segments)-bagEnds) && segment != " " {
			ids = append(ids, v.wordID(table, segment))
		}
	}
	return ids
}

const commonnesses = 8

// commonness takes a word in lower case. It is 0 for an unknown one, and grows as a word's rank halves.
func (v *Vocabulary) commonness(word string) int {
	if len(word) == 1 {
		return commonnesses - 1
	} else if number := v.wordNumbers[word]; number > 0 {
		return max(1, commonnesses-1-bits.Len(uint(number>>8)))
	}
	return 0
}

const mostSimilar = 5

// similarWords lists a few words that resemble a word: those one edit away first, and among equals the commonest.
func (v *Vocabulary) similarWords(word spelling) []string {
	v.spellOnce.Do(func() {
		v.spellings = make([]spelling, len(v.words))
		for i, known := range v.words {
			v.spellings[i] = spellingOf(known)
		}
	})
	var near, further []string
	edits := word.tolerance()
	for _, other := range v.spellings {
		if !word.mayBeWithin(other, edits) {
			continue
		}
		switch distance := editDistance(word.text, other.text, edits+1); {
		case distance == 0 || distance > edits:
		case distance == 1:
			near = append(near, other.text)
		default:
			further = append(further, other.text)
		}
		if len(near) == mostSimilar {
			break
		} else if len(near)+len(further) >= mostSimilar {
			edits = 1 // only a nearer word can still be among the first
		}
	}
	near = append(near, further...)
	return near[:min(len(near), mostSimilar)]
}
