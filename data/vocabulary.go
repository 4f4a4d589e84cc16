package data

import (
	"cmp"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"
)

// Unknown is the number of every word that a Words list lacks.
const Unknown = 0

// Words numbers a list of strings from 1. In JSON it is that list.
type Words struct {
	list    []string
	numbers map[string]int32
}

func newWords(list []string) Words {
	numbers := make(map[string]int32, len(list))
	for i, word := range list {
		numbers[word] = int32(i + 1)
	}
	return Words{list, numbers}
}

// commonest keeps the most frequent words, ties in alphabetical order.
func commonest(counts map[string]int, limit int) Words {
	// JSON, which stores the list, would turn other bytes into another word.
	maps.DeleteFunc(counts, func(word string, _ int) bool { return !utf8.ValidString(word) })
	list := slices.SortedFunc(maps.Keys(counts), func(a, b string) int {
		return cmp.Or(cmp.Compare(counts[b], counts[a]), cmp.Compare(a, b))
	})
	return newWords(append([]string{}, list[:min(limit, len(list))]...))
}

// Len counts the words, and Unknown.
func (w Words) Len() int { return len(w.list) + 1 }

// Number returns the word's number, or Unknown.
func (w Words) Number(word string) int32 { return w.numbers[word] }

// Word returns the word of a number other than Unknown.
func (w Words) Word(number int) string { return w.list[number-1] }

// MarshalJSON writes the list.
func (w Words) MarshalJSON() ([]byte, error) { return json.Marshal(w.list) }

// UnmarshalJSON reads a list of distinct words.
func (w *Words) UnmarshalJSON(text []byte) error {
	var list []string
	if err := json.Unmarshal(text, &list); err != nil {
		return err
	}
	if *w = newWords(list); len(w.numbers) != len(list) {
		return errors.New("a word is listed twice")
	}
	return nil
}

// Vocabulary is everything that a model knows by name.
type Vocabulary struct {
	NodeTypes Words `json:"node_types"`
	EditTypes Words `json:"edit_types"` // the types that edits write
	Values    Words `json:"values"`
}

// NewVocabulary lists the types of the training graphs, and their commonest values.
func NewVocabulary(graphs []Graph, values int) *Vocabulary {
	var counts WordCounts
	for i := range graphs {
		counts.Add(&graphs[i])
	}
	return counts.Vocabulary(values)
}

// WordCounts makes a vocabulary from a stream of graphs. The zero value has counted nothing.
type WordCounts struct{ nodeTypes, editTypes, values map[string]int }

// mostCounted bounds the memory of counting. On reaching it, the rarer half of the values is forgotten.
const mostCounted = 1 << 18

// Add counts a value once for each slice that has it, so a dual context counts both sides.
func (c *WordCounts) Add(g *Graph) {
	if c.values == nil {
		*c = WordCounts{map[string]int{}, map[string]int{}, map[string]int{}}
	}
	for _, name := range g.Types {
		c.nodeTypes[name]++
	}
	if g.Edit.Op == AddNode || g.Edit.Op == RepType {
		c.editTypes[g.Edit.Type]++
	}
	for _, value := range slices.Concat(g.Values, g.FixedValues) {
		c.values[strings.Clone(value)]++ // a key that pointed into its source would keep all of that in memory
	}
	if len(c.values) >= mostCounted {
		median := slices.Sorted(maps.Values(c.values))[len(c.values)/2]
		maps.DeleteFunc(c.values, func(_ string, count int) bool { return count <= median })
	}
}

// Vocabulary has all the types, and so many values.
func (c *WordCounts) Vocabulary(values int) *Vocabulary {
	return &Vocabulary{commonest(c.nodeTypes, len(c.nodeTypes)), commonest(c.editTypes, len(c.editTypes)), commonest(c.values, values)}
}
