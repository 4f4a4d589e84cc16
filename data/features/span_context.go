package features

import (
	"slices"
	"strings"

	"github.com/tanto-repair/tanto/slicer"
)

// spanContext is one line with its surroundings. Each row is a token.
type spanContext struct {
	Graph
	*spanFile
	line int
	// The line's tokens are at the positions from `first` up to `last`. A span after the first may start up to `reach`.
	first, last, reach int
	shown              []shownToken // that of each row, by ascending position
	slice              *slicer.Slice
	similar            similarLine
	// definitions has, for each token of the line, the leaves that can have given it its value.
	definitions [][]int
	// clues are those of the line's nodes, each once.
	clues []ID

	// These are filled on first use.
	nearby   []wordCandidate
	copyable *copyable
}

type shownToken struct {
	position int
	reason   reason
}

// reason is why a token has a row.
type reason uint8

const (
	onTheLine reason = iota
	inHeader         // of a function or statement around the line
	inDefinition
	inSimilarLine
	furtherInSlice
	nearTheLine
	reasons
)

const (
	// Only so many tokens of a long line can be edited.
	mostLineTokens = 128
	// Later spans stay within so many more lines and tokens.
	linesInReach, tokensInReach = 4, 48
)

func (f *spanFile) Context(line int) (*Context, error) {
	c, err := f.context(line)
	if err != nil {
		return nil, err
	}
	return &Context{c.Graph, c.newEdit(realFix, 0)}, nil
}

// context chooses the rows and describes them.
func (f *spanFile) context(line int) (*spanContext, error) {
	if _, err := f.tree.NodesOn(line); err != nil {
		return nil, err
	}
	c := &spanContext{spanFile: f, line: line, first: f.firstOn(line), last: f.firstOn(line + 1)}
	// The line may lie within a token, such as a template's text, or hold only a semicolon that is no token here.
	if start, _, _ := f.tree.LineSpan(line); c.first > 0 && (c.first == c.last || int(f.tokens[c.first-1].stop) > start && f.tokens[c.first-1].form == textForm && hasCodeAfter(f, c.first-1, start)) {
		c.first--
	}
	if c.first == c.last {
		return nil, errNothingToEdit
	}
	c.last = min(c.last, c.first+mostLineTokens)
	c.reach = min(f.firstOn(line+1+linesInReach), c.last+tokensInReach)
	c.similar, c.definitions = f.findSimilarLine(c.first, c.last), make([][]int, c.last-c.first)
	if f.isSliced {
		c.slice, _ = f.tree.Slice(line) // it fails only where NodesOn does
	}
	for position := c.first; position < c.last; position++ {
		c.definitions[position-c.first] = c.findDefinitions(position)
	}
	c.chooseRows()
	c.describeRows()
	return c, nil
}

// hasCodeAfter reports whether a token has more than white space from an offset on.
func hasCodeAfter(f *spanFile, position, offset int) bool {
	return strings.TrimSpace(string(f.tree.Source[offset:f.tokens[position].stop])) != ""
}

// mostDefinitions is how many of a variable's definitions count, beside its declaration.
const mostDefinitions = 2

// findDefinitions lists a variable's declaration, and the last assignments that can reach a token.
func (c *spanContext) findDefinitions(position int) (leaves []int) {
	n := int(c.tokens[position].owner)
	declaration := c.tree.Declaration(n)
	if declaration >= 0 && declaration != n {
		leaves = append(leaves, declaration)
	}
	if c.slice != nil && c.tree.NamesVariable(n) {
		assigned := slices.DeleteFunc(slices.Clone(c.tree.Definitions(n)), func(leaf int) bool { return leaf == declaration })
		leaves = append(leaves, assigned[max(0, len(assigned)-mostDefinitions):]...)
	}
	return leaves
}

// rowOf returns a token's row or, if it has none, the row that would follow it.
func (c *spanContext) rowOf(position int) (row int, isShown bool) {
	return slices.BinarySearchFunc(c.shown, position, func(s shownToken, position int) int { return s.position - position })
}

// pointTo names a token's row, or else the next one, or else the last.
func (c *spanContext) pointTo(position int) ID {
	row, _ := c.rowOf(position)
	return Row.at(min(row, len(c.shown)-1))
}

func (c *spanContext) isOnLine(position int) bool { return c.first <= position && position < c.last }

func (c *spanContext) isInSlice(position int) bool {
	return c.slice != nil && c.slice.Has(int(c.tokens[position].owner))
}

// chooseRows takes every token of the line, and from around it those that are not implied.
// Each source of context may fill a share of the rows that are left, and nearby code takes the rest.
func (c *spanContext) chooseRows() {
	c.shown = make([]shownToken, 0, c.settings.Rows)
	for position := c.first; position < c.last; position++ {
		c.shown = append(c.shown, shownToken{position, onTheLine})
	}
	if c.last < len(c.tokens) {
		c.shown = append(c.shown, shownToken{c.last, nearTheLine}) // it stands for the line's end
	}
	rows := max(c.settings.Rows, len(c.shown)+fewestContextRows)
	spare := rows - len(c.shown)
	limit := 0
	allow := func(share float64) { limit = min(rows, len(c.shown)+int(share*float64(spare))) }
	// show adds up to so many tokens of a span.
	show := func(start, end, most int, why reason) {
		for position := max(start, 0); position < min(end, len(c.tokens)) && most > 0 && len(c.shown) < limit; position++ {
			if implied[c.tokens[position].mark] {
				continue
			}
			if row, isShown := c.rowOf(position); !isShown {
				c.shown = slices.Insert(c.shown, row, shownToken{position, why})
			}
			most--
		}
	}
	showLineFrom := func(position, most int, why reason) {
		show(position, c.firstOn(int(c.tokens[position].line)+1), most, why)
	}

	allow(0.22)
	for n := c.parent(int(c.tokens[c.first].owner)); n > 0 && len(c.shown) < limit; n = c.parent(n) {
		if kind := c.tree.Nodes[n].Kind; isFunction(kind) || isCall(kind) || isStatement(kind) || kind == "jsx_opening_element" {
			if start := c.positionAt(c.tree.Nodes[n].Start); start < c.first {
				showLineFrom(max(c.firstOn(int(c.tokens[start].line)), start-4), 7, inHeader)
			}
		}
	}
	allow(0.3)
	// Every variable gets a few tokens before any gets more.
	for _, most := range [...]int{2, 5} {
		for _, leaves := range c.definitions {
			for _, leaf := range leaves {
				showLineFrom(c.positionAt(c.tree.Nodes[leaf].Start), most, inDefinition)
			}
		}
	}
	allow(0.2)
	show(c.similar.first, c.similar.last, rows, inSimilarLine)

	// The slice is followed upwards for some rows beyond where the nearby code ends.
	above, below := c.first-1, c.last
	showNearby := func() {
		for len(c.shown) < limit && (above >= 0 || below < len(c.tokens)) {
			show(above, above+1, 1, nearTheLine)
			show(below, below+1, 1, nearTheLine)
			above, below = above-1, below+1
		}
	}
	limit = rows - int(0.12*float64(spare))
	showNearby()
	limit = rows
	for position := above; c.slice != nil && position >= max(0, above-400) && len(c.shown) < limit; position-- {
		if c.isInSlice(position) {
			show(position, position+1, 1, furtherInSlice)
		}
	}
	showNearby()
}

func (c *spanContext) nearbyWords() []wordCandidate {
	if c.nearby == nil {
		rows := make([]wordCandidate, 0, len(c.shown))
		for row, s := range c.shown {
			if c.tokens[s.position].mark == noMark {
				rows = append(rows, wordCandidate{away: max(0, c.first-s.position, s.position+1-c.last) / 2, row: row})
			}
		}
		c.nearby = nearestWords(rows, func(row int) *value { return c.valueAt(c.shown[row].position) })
	}
	return c.nearby
}
