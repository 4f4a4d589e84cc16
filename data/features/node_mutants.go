package features

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	"github.com/tanto-repair/tanto/data"
)

// nodeMutator makes examples from a source that is taken to be right. One goroutine may use it at a time.
type nodeMutator struct {
	id     string
	file   *nodeFile // nil for a source without code
	random *rand.Rand
}

func newNodeMutator(r *record, vocabulary *Vocabulary, settings Settings) *nodeMutator {
	m := &nodeMutator{id: r.id}
	if source := r.fixedSource(); source != nil {
		if f := newNodeFile(source, vocabulary, settings); len(f.leaves) > 0 {
			m.file = f
		}
	}
	return m
}

// Sound returns a random line as it is. The example has no rows if the source has no code.
func (m *nodeMutator) Sound(random *rand.Rand) *Example {
	if m.file == nil {
		return &Example{ID: m.id}
	}
	return m.example(m.file, data.Edit{}, m.file.lineOf(int(pick(random, m.file.leaves))))
}

// Mutant returns a random line with a bug in it. Where none can be made, it does as Sound.
func (m *nodeMutator) Mutant(random *rand.Rand) *Example {
	if m.file != nil {
		if mutant, fix, line := m.mutate(random, (*nodeFile).inject); mutant != nil {
			return m.example(mutant, fix, line)
		}
	}
	return m.Sound(random)
}

func (m *nodeMutator) example(f *nodeFile, fix data.Edit, line int) *Example {
	e := &Example{}
	if c, err := f.context(line); err == nil {
		e = c.label(fix, mutantFix)
	}
	e.ID = m.id
	return e
}

// mutationTries bounds the search for a mutation that applies.
const mutationTries = 20

func (m *nodeMutator) mutate(random *rand.Rand, inject injector) (mutant *nodeFile, fix data.Edit, line int) {
	f := m.file
	m.random = random
	propose := pick(random, mutations)
	for try := 0; try < mutationTries && mutant == nil; try++ {
		if try%5 == 4 {
			propose = pick(random, mutations)
		}
		position := random.IntN(len(f.leaves))
		if bug := propose(m, position); bug.Op != data.None {
			mutant, fix, line = inject(f, bug, f.lineOf(int(f.leaves[position])))
		}
	}
	return mutant, fix, line
}

func pick[T any](random *rand.Rand, list []T) T { return list[random.IntN(len(list))] }

// A mutation proposes a bug at the leaf at some position, or the op None.
type mutation func(m *nodeMutator, position int) data.Edit

// mutations repeats each in proportion to its weight.
var mutations = slices.Concat(
	slices.Repeat([]mutation{replacing((*nodeMutator).confused)}, 7),
	[]mutation{replacing((*nodeMutator).undeclared)},
	slices.Repeat([]mutation{replacing((*nodeMutator).misspelt)}, 4),
	slices.Repeat([]mutation{replacing((*nodeMutator).reworded)}, 2),
	slices.Repeat([]mutation{replacing((*nodeMutator).offConstant)}, 2),
	slices.Repeat([]mutation{(*nodeMutator).restructured}, 4),
)

func replacing(wrong func(m *nodeMutator, position int, v *value) string) mutation {
	return func(m *nodeMutator, position int) data.Edit {
		f := m.file
		bug := data.Edit{Op: data.RepVal, Node: int(f.leaves[position]), Sibling: -1}
		bug.Value = wrong(m, position, f.valueAt(position))
		if !f.accepts(bug) {
			return data.Edit{}
		}
		return bug
	}
}

// confused takes another value of the file that plays the same part, and is near or alike.
func (m *nodeMutator) confused(position int, v *value) (wrong string) {
	f := m.file
	if v.category != name && v.category != text || m.file.countUses(v) < 2 {
		return ""
	}
	node, best := &f.tree.Nodes[f.leaves[position]], 0.0
	for range 16 {
		at := position + int(m.random.NormFloat64()*pick(m.random, []float64{15, 60, 400}))
		other := f.valueAt(at)
		if other == nil || other == v || f.tree.Nodes[f.leaves[at]].Kind != node.Kind {
			continue
		}
		score := m.random.Float64() + 0.4*float64(overlap(other.wordBits, v.wordBits))
		if f.tree.Nodes[f.leaves[at]].Field == node.Field {
			score += 0.4
		}
		if score > best {
			best, wrong = score, other.text
		}
	}
	return wrong
}

// undeclared calls a variable by a common word.
func (m *nodeMutator) undeclared(position int, _ *value) string {
	n, words := int(m.file.leaves[position]), m.file.vocabulary.words
	if declaration := m.file.tree.Declaration(n); declaration < 0 || declaration == n || len(words) == 0 {
		return ""
	}
	return pick(m.random, words[:min(len(words), 500)])
}

// inWord changes a random word of a name or a string.
func (m *nodeMutator) inWord(v *value, change func(word string) string) string {
	if v.isConstant() || v.category != name && v.category != text || len(v.text) > longestIndexed {
		return ""
	}
	segments := split(v.text)
	i := m.random.IntN(len(segments))
	if len(segments[i]) < 2 || classOf(segments[i][0]) == digit || strings.ContainsFunc(segments[i], func(r rune) bool { return r >= 0x80 }) {
		return ""
	}
	segments[i] = change(segments[i])
	return strings.Join(segments, "")
}

func (m *nodeMutator) misspelt(_ int, v *value) string {
	return m.inWord(v, func(word string) string {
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
func (m *nodeMutator) reworded(position int, v *value) string {
	near := m.file.valueAt(position + m.random.IntN(61) - 30)
	if near == nil || m.file.countUses(v) < 2 {
		return ""
	}
	words := wordsOf(near.text)
	if len(words) == 0 {
		return ""
	}
	other := pick(m.random, words)
	return m.inWord(v, func(word string) string {
		return pick(m.random, []string{"", casingOf(word).of(other), word + capitalised.of(other)})
	})
}

// confusable holds the constants that are taken for each other.
var confusable = [][]string{
	{"true", "false"}, {"null", "undefined", "false"}, {"[]", "{}"}, {"&&", "||"}, {"<", "<=", ">", ">="},
	{"===", "!==", "==", "!=", "="}, {"+", "-"}, {"*", "/"}, {"=", "+=", "-="}, {"++", "--"}, {"&", "&&"}, {"|", "||"},
}

// offConstant moves a number by one, or swaps a constant for its like.
func (m *nodeMutator) offConstant(_ int, v *value) string {
	if n, err := strconv.Atoi(v.text); err == nil {
		return strconv.Itoa(max(0, n+pick(m.random, []int{-1, 1})))
	}
	if i := slices.IndexFunc(confusable, func(group []string) bool { return slices.Contains(group, v.text) }); i >= 0 && (v.text != "=" || m.random.IntN(8) == 0) {
		return pick(m.random, confusable[i])
	}
	return ""
}

// restructured drops or adds an argument or a modifier, or changes a keyword.
func (m *nodeMutator) restructured(position int) data.Edit {
	f := m.file
	moves, _ := f.source.CandidateEdits(f.lineOf(int(f.leaves[position])))
	op := pick(m.random, []data.Op{data.DelNode, data.DelNode, data.AddNode, data.RepType, data.RepType, data.RepType})
	moves = slices.DeleteFunc(moves, func(move data.Edit) bool { return move.Op != op || !m.plausible(move) })
	if len(moves) == 0 {
		return data.Edit{}
	}
	bug := pick(m.random, moves)
	if near := f.valueAt(position - m.random.IntN(20)); op == data.AddNode && near != nil {
		bug.Value = near.text
	}
	return bug
}

// mistakenKinds holds the wrong kinds that people write for each kind.
var mistakenKinds = map[string][]string{
	"new_expression": {"call_expression"}, "return_statement": {"expression_statement"}, "throw_statement": {"expression_statement"},
	"let_declaration": {"const_declaration", "var_declaration"}, "const_declaration": {"var_declaration"},
	"for_of_statement": {"for_in_statement"}, "for_in_statement": {"for_of_statement"}, "continue_statement": {"break_statement", "return_statement"},
}

func (m *nodeMutator) plausible(move data.Edit) bool {
	node := &m.file.tree.Nodes[move.Node]
	switch move.Op {
	case data.AddNode:
		return move.Type == "@argument"
	case data.DelNode:
		// A value that the file has nowhere else could not be guessed.
		v := m.file.intern(node.Value)
		known := v.isConstant() || m.file.countUses(v) > 1
		return known && slices.Contains([]string{"argument", "parameter", "modifier"}, node.Field)
	}
	return slices.Contains(mistakenKinds[node.Kind], move.Type)
}
