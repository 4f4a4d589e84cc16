package features

import "strings"

// value is a token's text, with the features that do not depend on where it stands.
type value struct {
	id       int32 // in its valueTable; the constants come first
	category category
	mark     mark // noMark for a name or a literal
	text     string
	lower    string
	spelling spelling // without quotes
	wordBits uint64
	// These are filled on first use.
	features                []ID
	words                   []int32
	quoted                  string
	standardKnown, standard bool
}

// category is a rough class of values.
type category uint8

const (
	noValue category = iota
	name
	text
	number
	symbol
	categories
)

func categoryOf(token string) category {
	switch {
	case token == "":
		return noValue
	case isString(token), strings.ContainsAny(token, " \n"):
		return text
	case classOf(token[0]) == digit, token[0] == '.':
		return number
	case isWord(token), strings.IndexByte("_$#", token[0]) >= 0:
		return name
	}
	return symbol
}

func (v *value) isConstant() bool { return int(v.id) < len(constants) }

// valueTable numbers the values and the words of a file. The file's mutants share it, so
// what is worked out for a value serves all of them. No feature may depend on the numbers' order.
type valueTable struct {
	vocabulary *Vocabulary
	settings   Settings
	pieces     int // see [Featuriser.Pieces]

	values   []*value
	valueIDs map[string]int32
	// Word 0 is the empty one, which stands for the start and the end of a value.
	words   []spelling
	wordIDs map[string]int32
	similar map[string][]string // from the vocabulary, which takes long to search
	// These are memory that is used again and again.
	listed       Candidates
	candidates   []candidate
	offers       []offer
	listedOffers []int32
}

func newValueTable(vocabulary *Vocabulary, settings Settings, size int) *valueTable {
	size += len(constants)
	t := &valueTable{vocabulary: vocabulary, settings: settings, pieces: Featuriser{vocabulary, settings}.Pieces(), values: make([]*value, 0, size), valueIDs: make(map[string]int32, size)}
	t.words, t.wordIDs, t.similar = []spelling{{}}, map[string]int32{"": 0}, map[string][]string{}
	for _, constant := range constants {
		t.intern(constant)
	}
	return t
}

func (t *valueTable) intern(token string) *value {
	if id, known := t.valueIDs[token]; known {
		return t.values[id]
	}
	v := &value{id: int32(len(t.values)), category: categoryOf(token), text: token, lower: lower(token), wordBits: wordBits(unquoted(token))}
	v.spelling, v.mark = spellingOf(unquoted(v.lower)), markNumbers[token]
	t.valueIDs[token], t.values = v.id, append(t.values, v)
	return v
}

// describeValue returns the features that a value has wherever it stands.
func (t *valueTable) describeValue(v *value) []ID {
	if v.features != nil {
		return v.features
	}
	inner := unquoted(v.text)
	v.features = append(make([]ID, 0, 4+2*bagEnds), valueCategory.is(int(v.category)), valueLength.about(len(inner)), valueCasing.is(int(casingOf(inner))))
	if v.isConstant() {
		v.features = append(v.features, constantValue.is(int(v.id)))
	} else if !t.settings.NoSubwords {
		v.features = t.vocabulary.appendWords(v.features, Word, appendSegments(make([]string, 0, usualSegments), indexed(inner)))
	}
	return v.features
}

// longestIndexed keeps prose and data from swamping a file's words.
const longestIndexed = 200

func indexed(token string) string { return token[:min(len(token), longestIndexed)] }

// wordsIn numbers a value's words.
func (t *valueTable) wordsIn(v *value) []int32 {
	if v.words != nil {
		return v.words
	}
	v.words = []int32{}
	for word := range eachWord(indexed(v.text), v.lower) {
		id, known := t.wordIDs[word]
		if !known {
			id = int32(len(t.words))
			t.wordIDs[word], t.words = id, append(t.words, spellingOf(word))
		}
		v.words = append(v.words, id)
	}
	return v.words
}

// similarWords lists a few words of the vocabulary that resemble a word, the nearest first.
func (t *valueTable) similarWords(word string) []string {
	similar, known := t.similar[word]
	if !known {
		similar = t.vocabulary.similarWords(spellingOf(word))
		t.similar[word] = similar
	}
	return similar
}
