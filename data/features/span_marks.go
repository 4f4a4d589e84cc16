package features

import "strings"

// A mark is a keyword or a punctuation mark: a token that the decoder can always write. It is a number in marks.
type mark uint8

const noMark mark = 0

// Some punctuation is spaced in two ways, such as the < of a comparison and that of a tag. The
// rarer use is a mark of its own, whose text ends in this byte, so that a patch can be laid out without parsing it.
const variant = "\x00"

// The order is part of the format of stored weights.
var marks = append([]string{""}, strings.Fields(strings.ReplaceAll(`
	( ) [ ] { } {@ }@ ${ . ?. , ; : :@ ? ?@ => ... <@ >@ </ /> =@ `+"` `@"+`
	+ - * / % ** << >> >>> & | ^ && || ?? < <= > >= == != === !== ! ~ ++ --
	= += -= *= /= %= **= <<= >>= >>>= &= |= ^= &&= ||= ??=
	true false null undefined this super
	async await break case catch class const continue debugger default delete do else enum export extends finally for function
	if import in instanceof let new of return static switch throw try typeof var void while yield
	as satisfies keyof interface implements private protected public readonly abstract declare`, "@", variant))...)

var markNumbers = func() map[string]mark {
	numbers := make(map[string]mark, len(marks))
	for number, text := range marks {
		numbers[text] = mark(number)
	}
	return numbers
}()

// The marks that the featuriser treats specially.
var (
	openParenthesis, openBrace   = markNumbers["("], markNumbers["{"]
	closeBrace, dot, optionalDot = markNumbers["}"], markNumbers["."], markNumbers["?."]
	comma, semicolon             = markNumbers[","], markNumbers[";"]
	attributeEquals              = markNumbers["="+variant]
	tightOpenBrace               = markNumbers["{"+variant]
	thisMark                     = markNumbers["this"]
)

// markSet has a truth value for each mark.
type markSet [256]bool

// newMarkSet takes marks with spaces between them, and @ after a variant.
func newMarkSet(list string) *markSet {
	set := &markSet{}
	for text := range strings.FieldsSeq(strings.ReplaceAll(list, "@", variant)) {
		set[markNumbers[text]] = true
	}
	return set
}

var (
	openers = newMarkSet("( [ { {@ ${ `")
	closers = newMarkSet(") ] } }@ `@")
	// An operator or a call can follow these, as it can a name or a literal.
	operandEnds = newMarkSet(") ] } }@ `@ >@ /> true false null undefined this super")
	// These can be replaced by a name or a literal.
	constantMarks = newMarkSet("true false null undefined this")
	// These stand before or after an operand, whichever the token before them allows.
	prefixOrPostfix = newMarkSet("! ++ --")
	signs           = newMarkSet("+ -")
	// The node types of the tokens around these say as much, so they get no rows outside the line.
	implied = newMarkSet("( ) [ ] { } {@ }@ ${ . , ; : :@ <@ >@ </ /> =@ ` `@")
)

func (m mark) text() string { return strings.TrimSuffix(marks[m], variant) }

// nesting is 1 for an opening bracket, -1 for a closing one, and otherwise 0.
func (m mark) nesting() int {
	switch {
	case openers[m]:
		return 1
	case closers[m]:
		return -1
	}
	return 0
}

func (m mark) isDot() bool { return m == dot || m == optionalDot }

// form is the sort of a token that is no mark.
type form uint8

const (
	nameForm form = iota
	numberForm
	stringForm
	regexForm
	textForm // in a template or between tags
	forms
)
