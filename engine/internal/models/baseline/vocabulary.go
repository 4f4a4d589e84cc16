package baseline

import (
	"cmp"
	"iter"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"
)

// The reserved classes that every model has. A design's own follow them.
const (
	Start int32 = iota // what the decoder is fed first
	End
	Unknown
	FirstOwnClass
)

// Vocabulary numbers the commonest words, after the reserved classes.
type Vocabulary struct {
	reserved int32
	words    []string
	classes  map[string]int32
}

// NewVocabulary numbers the words in their order.
func NewVocabulary(reserved int32, words []string) *Vocabulary {
	v := &Vocabulary{reserved: reserved, words: words, classes: make(map[string]int32, len(words))}
	for i, word := range words {
		v.classes[word] = reserved + int32(i)
	}
	return v
}

// Len counts the classes, the reserved ones included.
func (v *Vocabulary) Len() int32 { return v.reserved + int32(len(v.words)) }

// Class is that of a word, or Unknown.
func (v *Vocabulary) Class(word string) int32 { return cmp.Or(v.classes[word], Unknown) }

// Word is that of a class, or "".
func (v *Vocabulary) Word(class int32) string {
	if class < v.reserved || class >= v.Len() {
		return ""
	}
	return v.words[class-v.reserved]
}

func (d *Design) pieces(words []string) []string {
	if d.Pieces == nil {
		return Tokens(words)
	}
	return d.Pieces(Tokens(words))
}

// commonestWords returns at most so many, the commonest first.
func (d *Design) commonestWords(lines iter.Seq2[Line, error], most int) ([]string, error) {
	counts := map[string]int{}
	for line, err := range lines {
		if err != nil {
			return nil, err
		}
		for _, piece := range slices.Concat(d.pieces(line.Buggy), d.pieces(line.Fixed)) {
			if piece != "" && utf8.ValidString(piece) { // a checkpoint stores the words as JSON
				counts[piece]++
			}
		}
	}
	words := slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return cmp.Or(counts[b]-counts[a], strings.Compare(a, b)) })
	return words[:min(len(words), most)], nil
}

// Lexicon is a vocabulary, and the classes that one line's input gives to some tokens that it lacks. It is a Codec.
type Lexicon struct {
	vocabulary *Vocabulary
	classes    map[string]int32
	tokens     map[int32]string
}

// NewLexicon starts with no tokens of its own.
func NewLexicon(v *Vocabulary) *Lexicon { return &Lexicon{v, map[string]int32{}, map[int32]string{}} }

// Bind gives a token a class that is no word's.
func (l *Lexicon) Bind(token string, class int32) { l.classes[token], l.tokens[class] = class, token }

// Class is that of a token, or Unknown.
func (l *Lexicon) Class(token string) int32 {
	if class := l.vocabulary.Class(token); class != Unknown {
		return class
	}
	return cmp.Or(l.classes[token], Unknown)
}

func (l *Lexicon) token(class int32) string { return cmp.Or(l.vocabulary.Word(class), l.tokens[class]) }

// CanWrite says whether a class stands for a token.
func (l *Lexicon) CanWrite(class int32) bool { return l.token(class) != "" }

// Encode gives each token's class.
func (l *Lexicon) Encode(tokens []string) []int32 {
	classes := make([]int32, len(tokens))
	for i, token := range tokens {
		classes[i] = l.Class(token)
	}
	return classes
}

// Decode gives one line, or none if a class stands for no token.
func (l *Lexicon) Decode(classes []int32) [][]string {
	tokens := make([]string, len(classes))
	for i, class := range classes {
		if tokens[i] = l.token(class); tokens[i] == "" {
			return nil
		}
	}
	return [][]string{tokens}
}
