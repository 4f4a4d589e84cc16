package features

import (
	"encoding/json"
	"fmt"
	"math/bits"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// Replacement is a change of one word or token that several projects made.
type Replacement struct {
	Old, New string
	Projects int
}

// Vocabulary is all that a model knows by name.
type Vocabulary struct {
	vocabularyLists
	typeNumbers, wordNumbers map[string]int
	replacements             map[string][]Replacement // by Old
	spellings                func() []spelling
}

// No item of these has a space in it.
type vocabularyLists struct {
	Types        []string
	Words        []string // lower-case, commonest first
	Replacements []Replacement
}

// storedVocabulary has each list as one text with spaces, which loads several times faster than an array.
type storedVocabulary struct {
	Types        string `json:"types"`
	Words        string `json:"words"`
	Replacements string `json:"replacements"` // old, new and projects, in turn
}

const (
	// MaxWords and maxTypes keep every ID within its bits.
	MaxWords = 15000
	maxTypes = 2000

	// The word table has a row for each byte, rows that unknown words share, and then the words.
	byteRows    = 256
	unknownRows = 512
	// The decoder can write the casings, any byte, and so many of the commonest words unprompted.
	writableWords = 2000
)

func newVocabulary(lists vocabularyLists) *Vocabulary {
	v := &Vocabulary{vocabularyLists: lists, typeNumbers: numbered(lists.Types), wordNumbers: numbered(lists.Words)}
	v.replacements = make(map[string][]Replacement, len(lists.Replacements)/2)
	for i, r := range lists.Replacements {
		if earlier := v.replacements[r.Old]; earlier != nil {
			v.replacements[r.Old] = append(earlier, r)
		} else {
			v.replacements[r.Old] = lists.Replacements[i : i+1 : i+1] // most have only one, which needs no memory of its own
		}
	}
	v.spellings = sync.OnceValue(func() []spelling {
		spellings := make([]spelling, len(lists.Words))
		for i, word := range lists.Words {
			spellings[i] = spellingOf(word)
		}
		return spellings
	})
	return v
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
	for _, r := range v.Replacements {
		replacements = append(replacements, r.Old, r.New, strconv.Itoa(r.Projects))
	}
	return json.Marshal(storedVocabulary{strings.Join(v.Types, " "), strings.Join(v.Words, " "), strings.Join(replacements, " ")})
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
	lists := vocabularyLists{Types: splitList(stored.Types), Words: splitList(stored.Words)}
	items := splitList(stored.Replacements)
	lists.Replacements = slices.Grow(lists.Replacements, len(items)/3)
	for r := range slices.Chunk(items, 3) {
		projects, err := strconv.Atoi(r[len(r)-1])
		if err != nil || len(r) < 3 {
			return fmt.Errorf("%q is no replacement", r)
		}
		lists.Replacements = append(lists.Replacements, Replacement{r[0], r[1], projects})
	}
	if len(lists.Words) > MaxWords || len(lists.Types) > maxTypes {
		return fmt.Errorf("it has %d words and %d types; the limits are %d and %d", len(lists.Words), len(lists.Types), MaxWords, maxTypes)
	}
	*v = *newVocabulary(lists)
	return nil
}

// FeatureRows is the size of the feature table.
func (v *Vocabulary) FeatureRows() int { return fixedFeatures + int(typeParts)*(len(v.Types)+1) }

// WordRows is the size of the word table.
func (v *Vocabulary) WordRows() int { return byteRows + unknownRows + len(v.Words) }

// Pieces counts what the decoder can write unprompted. They are the first classes of every choice.
func (v *Vocabulary) Pieces() int { return int(casings) + byteRows + min(len(v.Words), writableWords) }

func (v *Vocabulary) typeFeature(part typePart, number int) ID {
	return ID(fixedFeatures + int(part)*(len(v.Types)+1) + number)
}

func (v *Vocabulary) wordID(role Role, segment string) ID {
	word := lower(segment)
	if len(word) == 1 {
		return role.at(int(word[0]))
	} else if number := v.wordNumbers[word]; number > 0 {
		return role.at(byteRows + unknownRows + number - 1)
	}
	return role.at(byteRows + int(hashOf(word)%unknownRows))
}

// bagEnds is how many segments from each end of a long value stand for it.
const bagEnds = 4

func (v *Vocabulary) addWords(to *Slots, role Role, segments []string) {
	for i, segment := range segments {
		if (i < bagEnds || i >= len(segments)-bagEnds) && segment != " " {
			to.add(v.wordID(role, segment))
		}
	}
}

const commonnesses = 8

// commonness is 0 for an unknown word, and grows as a word's rank halves.
func (v *Vocabulary) commonness(word string) int {
	if len(word) == 1 {
		return commonnesses - 1
	} else if number := v.wordNumbers[lower(word)]; number > 0 {
		return max(1, commonnesses-1-bits.Len(uint(number>>8)))
	}
	return 0
}

// nearWords lists up to `most` words that resemble a word, commonest first.
func (v *Vocabulary) nearWords(word spelling, most int) (near []string) {
	var further []string
	for _, other := range v.spellings() {
		if other.text == word.text || !word.resembles(other) {
			continue
		} else if word.distance(other) > 1 {
			further = append(further, other.text)
		} else if near = append(near, other.text); len(near) == most {
			break
		}
	}
	near = append(near, further...)
	return near[:min(len(near), most)]
}
