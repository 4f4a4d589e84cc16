package templates

import (
	"cmp"
	"slices"

	"github.com/tanto-repair/tanto/data"
)

// site collects the edits of one line.
type site struct {
	*File
	line   int
	nodes  []int
	family string
	edits  []Edit
	scopes map[int]*ingredients
}

// option is one way to fill a template's gap.
type option struct {
	code   code
	weight float64
}

// maxOptions is the most ways in which one gap is filled.
const maxOptions = 24

// share divides a weight among the best options. Options that add up to less than 1 are poor, and get less.
func share(total float64, options []option) []option {
	options = slices.Clone(options)
	slices.SortStableFunc(options, func(a, b option) int { return cmp.Compare(b.weight, a.weight) })
	options = options[:min(len(options), maxOptions)]
	sum := 0.0
	for _, o := range options {
		sum += o.weight
	}
	for i := range options {
		options[i].weight *= total / max(sum, 1)
	}
	return options
}

// minWeight leaves out the edits that no budget would reach.
const minWeight = 0.0004

func (s *site) splice(weight float64, start, end int, text string) {
	if weight >= minWeight && text != string(s.Source[start:end]) {
		s.edits = append(s.edits, Edit{data.Patch{Start: start, End: end, Text: text}, weight, s.family})
	}
}

// rewrite puts text in place of node n as it is.
func (s *site) rewrite(weight float64, n int, text string) {
	s.splice(weight, s.Nodes[n].Start, s.Nodes[n].Stop, text)
}

// replace puts an expression in place of node n, in parentheses if its place needs them.
func (s *site) replace(weight float64, n int, c code) {
	s.rewrite(weight, n, c.within(s.precedenceAround(n)))
}

func (s *site) replaceByAny(total float64, n int, options []option) {
	options = slices.DeleteFunc(slices.Clone(options), func(o option) bool { return o.code.text == s.text(n) })
	for _, o := range share(total, options) {
		s.replace(o.weight, n, o.code)
	}
}

// rewriteAll gives several nodes new texts in one edit. The nodes do not overlap.
func (s *site) rewriteAll(weight float64, texts map[int]string) {
	nodes := make([]int, 0, len(texts))
	for n := range texts {
		nodes = append(nodes, n)
	}
	slices.Sort(nodes)
	start := s.Nodes[nodes[0]].Start
	text, end := "", start
	for _, n := range nodes {
		text += string(s.Source[end:s.Nodes[n].Start]) + texts[n]
		end = s.Nodes[n].Stop
	}
	s.splice(weight, start, end, text)
}

// rewriteToken changes leaf n. People repeat a slip, so with less weight it also changes
// the same token all over the line, and all over the function.
func (s *site) rewriteToken(weight float64, n int, text string) {
	s.rewrite(weight, n, text)
	const maxRepeats = 4
	function := s.function(n)
	onLine, inFunction := map[int]string{}, map[int]string{}
	for other := function; other < s.Nodes[function].End && len(inFunction) <= maxRepeats; other++ {
		if s.Nodes[other].Value == s.Nodes[n].Value && s.kind(other) == s.kind(n) && s.Declaration(other) != other {
			inFunction[other] = text
		}
	}
	for _, other := range s.nodes {
		if s.Nodes[other].Value == s.Nodes[n].Value && s.kind(other) == s.kind(n) && s.Declaration(other) != other {
			onLine[other] = text
		}
	}
	if len(onLine) > 1 {
		s.rewriteAll(weight*0.25/float64(len(onLine)), onLine)
	}
	if count := len(inFunction); count > max(len(onLine), 1) && count <= maxRepeats && !s.is(n, "identifier") {
		s.rewriteAll(weight*0.15/float64(count), inFunction)
	}
}

func (s *site) startsHere(n int) bool { return s.Tree.Line(s.Nodes[n].Start) == s.line }
