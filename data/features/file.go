package features

import (
	"strings"

	"github.com/tanto-repair/tanto/data"
)

// Settings say how much a model sees. The switches exist to measure what each part is worth.
type Settings struct {
	Rows                                       int // the usual size of a scene
	NoLineMark, NoSubwords, NoCopy, NoSpelling bool
}

// File indexes a source's values for all of its scenes. One goroutine may use it at a time.
type File struct {
	*data.Source
	vocabulary *Vocabulary
	settings   Settings

	leaves  []leaf  // the nodes that have a value
	before  []int32 // for each node, and for the end, the number of leaves before it
	entries []entry
	byValue map[string]int32
	words   *wordIndex
	kinds   map[string]int
	respelt map[string][]string // a beam asks for the same words again and again
	// In training, the fix's own changes, which the vocabulary has counted and must not give away.
	own [2]change
}

type leaf struct{ node, entry int32 }

// entry is one distinct value.
type entry struct {
	value    string
	sort     sort
	spelling spelling // without quotes
	words    uint64
	uses     []int32 // places among the leaves
}

// sort is a rough class of values.
type sort uint8

const (
	noValue sort = iota
	name
	text
	number
	symbol
	sorts
)

func sortOf(value string) sort {
	switch {
	case value == "":
		return noValue
	case isString(value), strings.ContainsAny(value, " \n"):
		return text
	case classOf(value[0]) == digit, value[0] == '.':
		return number
	case isWord(value), strings.IndexByte("_$#", value[0]) >= 0:
		return name
	}
	return symbol
}

func newEntry(value string) entry {
	inner := unquoted(value)
	return entry{value: value, sort: sortOf(value), spelling: spellingOf(inner), words: wordBits(inner)}
}

// NewFile indexes a source.
func NewFile(source *data.Source, vocabulary *Vocabulary, settings Settings) *File {
	nodes := len(source.Tree.Nodes)
	f := &File{Source: source, vocabulary: vocabulary, settings: settings, kinds: map[string]int{}, respelt: map[string][]string{}}
	f.leaves, f.before, f.byValue = make([]leaf, 0, nodes*2/3), make([]int32, nodes+1), make(map[string]int32, nodes/8)
	var counts []int32
	for n := range nodes {
		if value := source.Value(n); value != "" {
			id, known := f.byValue[value]
			if !known {
				id = int32(len(f.entries))
				f.byValue[value], f.entries, counts = id, append(f.entries, newEntry(value)), append(counts, 0)
			}
			counts[id]++
			f.leaves = append(f.leaves, leaf{int32(n), id})
		}
		f.before[n+1] = int32(len(f.leaves))
	}
	uses := make([]int32, len(f.leaves))
	for id, count := range counts {
		f.entries[id].uses, uses = uses[:0:count], uses[count:]
	}
	for place, l := range f.leaves {
		f.entries[l.entry].uses = append(f.entries[l.entry].uses, int32(place))
	}
	return f
}

// placeOf is a node's place among the leaves, or -1.
func (f *File) placeOf(n int) int {
	if f.before[n+1] == f.before[n] {
		return -1
	}
	return int(f.before[n])
}

// entryAt is the entry of the leaf at a place, or -1 outside the file.
func (f *File) entryAt(place int) int32 {
	if place < 0 || place >= len(f.leaves) {
		return -1
	}
	return f.leaves[place].entry
}

func (f *File) lineOf(n int) int { return f.Tree.Line(f.Tree.Nodes[n].Start) }

func (f *File) typeNumber(n int) int {
	if n < 0 {
		return 0
	}
	return f.vocabulary.typeNumbers[f.Type(n)]
}

func (f *File) parent(n int) int {
	if n < 0 {
		return -1
	}
	return f.Tree.Nodes[n].Parent
}

// countKind tells the file's habits, such as whether it uses const at all.
func (f *File) countKind(kind string) int {
	count, known := f.kinds[kind]
	for n := 0; !known && n < len(f.Tree.Nodes); n++ {
		if f.Tree.Nodes[n].Kind == kind {
			count++
		}
	}
	f.kinds[kind] = count
	return count
}

// replacementsOf lists what other projects have replaced a text by, commonest first.
func (f *File) replacementsOf(old string) (found []Replacement) {
	for _, r := range f.vocabulary.replacements[old] {
		if c := (change{r.Old, r.New}); c == f.own[0] || c == f.own[1] {
			r.Projects--
		}
		if r.Projects >= fewestProjects {
			found = append(found, r)
		}
	}
	return found
}

func mostProjects(replacements []Replacement) (most int) {
	for _, r := range replacements {
		most = max(most, r.Projects)
	}
	return most
}

// wordIndex counts, over a file's distinct values, each word and each pair of successive words.
type wordIndex struct {
	list              []spelling
	uses              map[string]int
	pairs             map[[2]string]int
	follows, precedes map[string][]string
}

// longestIndexed keeps prose and data from swamping the index.
const longestIndexed = 200

func (f *File) wordIndex() *wordIndex {
	if f.words != nil {
		return f.words
	}
	w := &wordIndex{uses: map[string]int{}, pairs: map[[2]string]int{}, follows: map[string][]string{}, precedes: map[string][]string{}}
	for _, e := range f.entries {
		previous := ""
		for _, word := range append(wordsOf(e.value[:min(len(e.value), longestIndexed)]), "") {
			if w.uses[word]++; w.uses[word] == 1 && word != "" {
				w.list = append(w.list, spellingOf(word))
			}
			pair := [2]string{previous, word}
			if w.pairs[pair]++; w.pairs[pair] == 1 && previous != "" && word != "" {
				w.follows[previous], w.precedes[word] = append(w.follows[previous], word), append(w.precedes[word], previous)
			}
			previous = word
		}
	}
	f.words = w
	return w
}

// wordsOf lists a text's words and numbers, in lower case.
func wordsOf(text string) (words []string) {
	for text != "" {
		var segment string
		if segment, text = cutSegment(text); isWord(segment) {
			words = append(words, lower(segment))
		}
	}
	return words
}
