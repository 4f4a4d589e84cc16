package features

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	"github.com/tanto-repair/tanto/data"
)

// Mutator makes examples from a source that is taken to be right.
type Mutator struct {
	file   *File
	random *rand.Rand
}

// Mutator returns one for the material's fixed source, or nil if it has no code.
func (m Material) Mutator(vocabulary *Vocabulary, settings Settings) *Mutator {
	source, err := data.ParseSource(m.Language, m.Fix.Apply([]byte(m.Text)))
	if err != nil {
		return nil
	}
	if f := NewFile(source, vocabulary, settings); len(f.leaves) > 0 {
		return &Mutator{file: f}
	}
	return nil
}

// mutationTries bounds the search for a mutation that applies.
const mutationTries = 20

// Sound returns a random line as it is.
func (m *Mutator) Sound(random *rand.Rand) *Example {
	f := m.file
	return f.teach(data.Edit{}, f.lineOf(int(f.leaves[random.IntN(len(f.leaves))].node)), Mutant)
}

// Mutant returns a random line with a bug in it. Where none can be made, it returns a sound one.
func (m *Mutator) Mutant(random *rand.Rand) *Example {
	buggy, cure, line := m.mutate(random)
	if buggy == nil {
		return m.Sound(random)
	}
	return buggy.teach(cure, line, Mutant)
}

func (m *Mutator) mutate(random *rand.Rand) (mutant *File, cure data.Edit, line int) {
	f := m.file
	m.random = random
	mutate := pick(random, mutations)
	for try := range mutationTries {
		if try%5 == 4 {
			mutate = pick(random, mutations)
		}
		place := random.IntN(len(f.leaves))
		bug := mutate(m, place)
		if bug.Op == data.None {
			continue
		}
		_, buggy, err := f.Apply(bug)
		if err != nil || len(buggy.Tree.SyntaxErrors()) > len(f.Tree.SyntaxErrors()) {
			continue
		}
		// Undoing a replacement needs no search, unless it regrouped the operands.
		cure, line = bug, f.lineOf(int(f.leaves[place].node))
		if cure.Value = f.Value(bug.Node); bug.Op != data.RepVal || len(buggy.Tree.Nodes) != len(f.Tree.Nodes) || buggy.Value(bug.Node) != bug.Value {
			cure, line = buggy.EditTo(f.Source, line)
		}
		if cure.Op != data.None {
			return NewFile(buggy, f.vocabulary, f.settings), cure, line
		}
	}
	return nil, data.Edit{}, 0
}

func pick[T any](random *rand.Rand, list []T) T { return list[random.IntN(len(list))] }

// A mutation proposes a bug at the leaf in some place, or the op None.
type mutation func(m *Mutator, place int) data.Edit

// mutations repeats each in proportion to its weight.
var mutations = slices.Concat(
	slices.Repeat([]mutation{replacing((*Mutator).confused)}, 7),
	[]mutation{replacing((*Mutator).undeclared)},
	slices.Repeat([]mutation{replacing((*Mutator).misspelt)}, 4),
	slices.Repeat([]mutation{replacing((*Mutator).reworded)}, 2),
	slices.Repeat([]mutation{replacing((*Mutator).offConstant)}, 2),
	slices.Repeat([]mutation{(*Mutator).restructured}, 4),
)

func replacing(wrong func(m *Mutator, place int, e *entry) string) mutation {
	return func(m *Mutator, place int) data.Edit {
		f := m.file
		bug := data.Edit{Op: data.RepVal, Node: int(f.leaves[place].node), Sibling: -1}
		if bug.Value = wrong(m, place, &f.entries[f.leaves[place].entry]); !f.Accepts(bug) {
			return data.Edit{}
		}
		return bug
	}
}

// confused takes another value of the file that plays the same part, and is near or alike.
func (m *Mutator) confused(place int, e *entry) (wrong string) {
	f := m.file
	if e.sort != name && e.sort != text || len(e.uses) < 2 {
		return ""
	}
	node, best := &f.Tree.Nodes[f.leaves[place].node], 0.0
	for range 16 {
		at := place + int(m.random.NormFloat64()*pick(m.random, []float64{15, 60, 400}))
		id := f.entryAt(at)
		if id < 0 || &f.entries[id] == e || f.Tree.Nodes[f.leaves[at].node].Kind != node.Kind {
			continue
		}
		score := m.random.Float64() + 0.4*float64(overlap(f.entries[id].words, e.words))
		if f.Tree.Nodes[f.leaves[at].node].Field == node.Field {
			score += 0.4
		}
		if score > best {
			best, wrong = score, f.entries[id].value
		}
	}
	return wrong
}

// undeclared calls a variable by a common word.
func (m *Mutator) undeclared(place int, _ *entry) string {
	n, words := int(m.file.leaves[place].node), m.file.vocabulary.Words
	if declaration := m.file.Tree.Declaration(n); declaration < 0 || declaration == n || len(words) == 0 {
		return ""
	}
	return pick(m.random, words[:min(len(words), 500)])
}

// inWord changes a random word of a name or a string.
func (m *Mutator) inWord(e *entry, change func(word string) string) string {
	if _, is := constantNumbers[e.value]; is || e.sort != name && e.sort != text || len(e.value) > longestIndexed {
		return ""
	}
	segments := split(e.value)
	i := m.random.IntN(len(segments))
	if len(segments[i]) < 2 || classOf(segments[i][0]) == digit || strings.ContainsFunc(segments[i], func(r rune) bool { return r >= 0x80 }) {
		return ""
	}
	segments[i] = change(segments[i])
	return strings.Join(segments, "")
}

func (m *Mutator) misspelt(_ int, e *entry) string {
	return m.inWord(e, func(word string) string {
		at, letter := 1+m.random.IntN(len(word)-1), string(pick(m.random, []byte("aeiouaeioustnrlcdm")))
		singular, plural := strings.CutSuffix(word, "s")
		if !plural {
			singular = word + "s"
		}
		return pick(m.random, []string{
			word[:at] + word[at+1:], word[:at] + word[at+1:], word[:at] + word[at-1:], word[:at] + letter + word[at:], word[:at] + letter + word[at+1:],
			word[:at-1] + word[at:at+1] + word[at-1:at] + word[at+1:], singular,
			casing((int(casingOf(word)) + 1) % 2).of(lower(word)),
		})
	})
}

// reworded drops a word, adds one, or swaps one for a word from nearby.
func (m *Mutator) reworded(place int, e *entry) string {
	id := m.file.entryAt(place + m.random.IntN(61) - 30)
	if id < 0 || len(e.uses) < 2 {
		return ""
	}
	words := wordsOf(m.file.entries[id].value)
	if len(words) == 0 {
		return ""
	}
	other := pick(m.random, words)
	return m.inWord(e, func(word string) string {
		return pick(m.random, []string{"", casingOf(word).of(other), word + capitalised.of(other)})
	})
}

// confusable holds the constants that are taken for each other.
var confusable = [][]string{
	{"true", "false"}, {"null", "undefined", "false"}, {"[]", "{}"}, {"&&", "||"}, {"<", "<=", ">", ">="},
	{"===", "!==", "==", "!=", "="}, {"+", "-"}, {"*", "/"}, {"=", "+=", "-="}, {"++", "--"}, {"&", "&&"}, {"|", "||"},
}

// offConstant moves a number by one, or swaps a constant for its like.
func (m *Mutator) offConstant(_ int, e *entry) string {
	if n, err := strconv.Atoi(e.value); err == nil {
		return strconv.Itoa(max(0, n+pick(m.random, []int{-1, 1})))
	}
	if i := slices.IndexFunc(confusable, func(group []string) bool { return slices.Contains(group, e.value) }); i >= 0 && (e.value != "=" || m.random.IntN(8) == 0) {
		return pick(m.random, confusable[i])
	}
	return ""
}

// restructured drops or adds an argument or a modifier, or changes a keyword.
func (m *Mutator) restructured(place int) data.Edit {
	f := m.file
	moves, _ := f.Moves(f.lineOf(int(f.leaves[place].node)))
	op := pick(m.random, []data.Op{data.DelNode, data.DelNode, data.AddNode, data.RepType, data.RepType, data.RepType})
	moves = slices.DeleteFunc(moves, func(move data.Edit) bool { return move.Op != op || !m.plausible(move) })
	if len(moves) == 0 {
		return data.Edit{}
	}
	bug := pick(m.random, moves)
	if id := f.entryAt(place - m.random.IntN(20)); op == data.AddNode && id >= 0 {
		bug.Value = f.entries[id].value
	}
	return bug
}

// slipsOfKind holds the wrong kinds that people write for each kind.
var slipsOfKind = map[string][]string{
	"new_expression": {"call_expression"}, "return_statement": {"expression_statement"}, "throw_statement": {"expression_statement"},
	"let_declaration": {"const_declaration", "var_declaration"}, "const_declaration": {"var_declaration"},
	"for_of_statement": {"for_in_statement"}, "for_in_statement": {"for_of_statement"}, "continue_statement": {"break_statement", "return_statement"},
}

func (m *Mutator) plausible(move data.Edit) bool {
	node := &m.file.Tree.Nodes[move.Node]
	switch move.Op {
	case data.AddNode:
		return move.Type == "@argument"
	case data.DelNode:
		// A value that the file has nowhere else could not be guessed.
		_, constant := constantNumbers[node.Value]
		known := constant || node.Value != "" && len(m.file.entries[m.file.byValue[node.Value]].uses) > 1
		return known && slices.Contains([]string{"argument", "parameter", "modifier"}, node.Field)
	}
	return slices.Contains(slipsOfKind[node.Kind], move.Type)
}
