package hunks

import (
	"bytes"
	"regexp"
	"slices"
	"strings"

	"github.com/tanto-repair/tanto/data/internal/lex"
)

// isCosmetic reports whether a change only restyles the code, or changes what it logs.
// It looks at tokens alone, so it knows the common forms and no more.
func (w window) isCosmetic() bool {
	old, new := wordsOf(w.old), wordsOf(w.new)
	if w.reorders(old, new) || w.renamesLocal(old, new) || w.restylesFunction(old, new) {
		return true
	}
	old, new = old.normalised(), new.normalised()
	return old.equal(new) && !w.freesConstant() || old.count("`") != new.count("`") && old.concatenated() == new.concatenated()
}

// word is a token, with what the source has before it.
type word struct {
	text           string
	kind           lex.Kind
	newLine        bool // after a line end
	separated      bool // after a comma or semicolon
	afterSemicolon bool
}

func (w word) isString() bool { return w.kind == lex.Literal && w.text[0] == '"' }

type words []word

func wordsOf(t tokens) words {
	list := make(words, len(t.list))
	for i, text := range t.texts() {
		list[i] = word{text, t.list[i].Kind, t.startsLine(i), hasSeparator(t.gapBefore(i)), bytes.HasPrefix(t.gapBefore(i), []byte(";"))}
	}
	return list
}

// at gives an empty operator for an index out of range.
func (list words) at(i int) word {
	if i < 0 || i >= len(list) {
		return word{kind: lex.Operator}
	}
	return list[i]
}

func (list words) equal(other words) bool {
	return slices.EqualFunc(list, other, func(a, b word) bool { return a.text == b.text })
}

func (list words) count(text string) (n int) {
	for _, w := range list {
		if w.text == text {
			n++
		}
	}
	return n
}

func (list words) without(texts map[string]bool) words {
	return slices.DeleteFunc(slices.Clone(list), func(w word) bool { return texts[w.text] })
}

// bracket walks from an index, forwards or backwards by the step, to the bracket that encloses it. It may end out of range.
func (list words) bracket(from, step int) int {
	for depth := 0; ; {
		if from += step; from < 0 || from >= len(list) {
			return from
		}
		if list[from].kind == lex.Opener {
			depth += step
		} else if list[from].kind == lex.Closer {
			depth -= step
		}
		if depth < 0 {
			return from
		}
	}
}

func setOf(texts string) map[string]bool {
	set := map[string]bool{}
	for text := range strings.FieldsSeq(texts) {
		set[text] = true
	}
	return set
}

var (
	variableKeywords = setOf("var let const")
	logMethods       = setOf("log debug info dir trace table time timeEnd")
	testFunctions    = setOf("it describe test context suite xit xdescribe")
	functionSyntax   = setOf("function => ( ) { } : return")
)

// normalised writes each of several styles in one way, and drops what only logs.
func (list words) normalised() words {
	normal, dropped := make(words, 0, len(list)), map[int]bool{}
	for i := 0; i < len(list); i++ {
		w, before, next := list[i], list.at(i-1), list.at(i+1)
		switch {
		case dropped[i] || w.text == `"use strict"` || w.text == "debugger":
			continue
		case w.text == "console" && logMethods[list.at(i+2).text] && list.at(i+3).text == "(":
			i = list.bracket(i+3, 1)
			continue
		case w.text == "(" && list.isRedundantGroup(i), w.text == "{" && list.isOneStatementBlock(i):
			dropped[list.bracket(i, 1)] = true
			continue
		case w.kind == lex.Word && next.text == ":" && list.at(i+2).text == w.text && (before.text == "{" || w.separated): // a: a
			i += 2
		case w.text == "[" && next.isString() && list.at(i+2).text == "]" && list.followsValue(i): // a["b"]
			normal = append(normal, word{text: ".", kind: lex.Operator})
			w, i = word{text: strings.Trim(next.text, `"`)}, i+2
		case w.isString() && next.text == ":" && (before.text == "{" || w.separated): // "a": b
			w = word{text: strings.Trim(w.text, `"`)}
		case w.isString() && before.text == "(" && testFunctions[list.at(i-2).text] && list.at(i-3).text != ".":
			w.text = `""`
		case variableKeywords[w.text]:
			w.text = "var"
		}
		normal = append(normal, w)
	}
	return normal
}

// followsValue reports whether a bracket at i is that of a call, an index or a statement's head.
func (list words) followsValue(i int) bool {
	before := list.at(i - 1)
	return !list[i].separated && before.kind != lex.Operator && before.kind != lex.Opener && before.text != "return"
}

// precedence is 0 for what is no operator.
var precedence = func() map[string]int {
	table := map[string]int{}
	for level, operators := range []string{
		"= += -= *= /= => yield", "? :", "|| ??", "&&", "|", "^", "&", "== != === !==", "< > <= >= in instanceof as",
		"<< >> >>>", "+ -", "* / %", "**", "! ~ typeof await new", ". ( [",
	} {
		for operator := range setOf(operators) {
			table[operator] = level + 1
		}
	}
	return table
}()

// isRedundantGroup reports whether the parentheses that open at i hold something that binds tighter than what is around them.
func (list words) isRedundantGroup(i int) bool {
	end, before := list.bracket(i, 1), list.at(i-1).text
	if list.followsValue(i) || end == i+1 || end == len(list) || before == "=>" && list[i+1].text == "{" || before == "." || before == ">" {
		return false
	}
	around := 0
	if !list[i].separated && list.at(i-1).kind != lex.Opener {
		around = precedence[before]
	}
	if after := list.at(end + 1); !after.separated {
		around = max(around, precedence[after.text])
	}
	for j := i + 1; j < end; j++ {
		if list[j].separated || precedence[list[j].text] > 0 && precedence[list[j].text] <= around && list[j].text != "." && list[j].kind != lex.Opener {
			return false
		} else if list[j].kind == lex.Opener {
			j = list.bracket(j, 1)
		}
	}
	return true
}

// isOneStatementBlock reports whether the braces that open at i are the optional ones of an if, else or loop.
func (list words) isOneStatementBlock(i int) bool {
	head := list.at(i - 1).text
	if head == ")" {
		head = list.at(list.bracket(i-1, -1) - 1).text
	}
	end := list.bracket(i, 1)
	return (head == "if" || head == "else" || head == "for" || head == "while") && end > i+1 && end < len(list) &&
		!slices.ContainsFunc(list[i+2:end], func(w word) bool { return w.newLine || w.afterSemicolon })
}

// concatenated is the same for 'a' + b and `a${b}`.
func (list words) concatenated() string {
	var text strings.Builder
	for _, w := range list {
		switch {
		case w.isString():
			text.WriteString(w.text[1 : len(w.text)-1])
		case w.text != "+" && w.text != "`" && w.text != "${" && w.text != "}":
			text.WriteString(w.text)
		}
	}
	return text.String()
}

var assignment = regexp.MustCompile(`^\s*(\+\+|--|[-+*/|&?]*=[^=>])`)

// freesConstant recognises the one change of var, let or const that mends code: a constant that is assigned to later.
func (w window) freesConstant() bool {
	old := w.changed.old
	if len(old.list) != 1 || string(old.text(0)) != "const" || w.prefix+1 == len(w.old.list) {
		return false
	}
	rest := old.source[w.old.list[w.prefix+1].Stop:]
	name := w.old.text(w.prefix + 1)
	for stop := range wordEnds(rest, name) {
		before := bytes.TrimRight(rest[:stop-len(name)], " ")
		if assignment.Match(rest[stop:]) && !slices.ContainsFunc([]string{".", "const", "let", "var"}, func(s string) bool { return bytes.HasSuffix(before, []byte(s)) }) {
			return true
		}
	}
	return false
}

// reorders recognises whole lines, or the names of an import, in another order. Arguments that change places do alter behaviour.
func (w window) reorders(old, new words) bool {
	if len(old) != len(new) {
		return false
	}
	if w.old.inImport(w.prefix) {
		return slices.Equal(slices.Sorted(slices.Values(w.changed.old.texts())), slices.Sorted(slices.Values(w.changed.new.texts())))
	}
	lineStart := w.prefix
	for !w.old.startsLine(lineStart) {
		lineStart--
	}
	return old.at(old.bracket(lineStart, -1)).text != "(" && slices.Equal(old.sortedLines(), new.sortedLines())
}

func (list words) sortedLines() (lines []string) {
	for _, w := range list {
		if w.newLine {
			lines = append(lines, "")
		}
		lines[len(lines)-1] += w.text + " "
	}
	slices.Sort(lines)
	return lines
}

// renamesLocal recognises a variable or parameter that gets another name, where it is declared and wherever it is used.
func (w window) renamesLocal(old, new words) bool {
	if len(old) != len(new) || len(w.changed.old.list) == 0 || !old.declares(w.prefix) {
		return false
	}
	from, to, renamed := old[w.prefix].text, new[w.prefix].text, 0
	for i := w.prefix; i < len(old); i++ {
		switch isProperty := old.at(i-1).text == "."; {
		case old[i].text == from && new[i].text == to && !isProperty:
			renamed++
		case old[i].text != new[i].text, (old[i].text == from || old[i].text == to) && !isProperty:
			return false
		}
	}
	// Renaming the declaration alone mends the uses that had the new name already.
	return isName(to) && (renamed > 1 || !hasWord(w.old.source, []byte(to)))
}

// declares reports whether word i is the name of a parameter, or of a variable that is not exported.
func (list words) declares(i int) bool {
	if list[i].kind != lex.Word || !isName(list[i].text) {
		return false
	} else if variableKeywords[list.at(i-1).text] || list.at(i+1).text == "=>" {
		return list.at(i-2).text != "export"
	}
	open := list.bracket(i, -1)
	head := list.at(open - 1).text
	isParameters := head == "function" || head == "catch" || list.at(open-2).text == "function" || list.at(list.bracket(i, 1)+1).text == "=>"
	return list.at(open).text == "(" && isParameters && (open == i-1 || list[i].separated)
}

// restylesFunction recognises a function that becomes an arrow or a method or the reverse, and an arrow that gains or loses its block.
func (w window) restylesFunction(old, new words) bool {
	gained := func(text string) int { return new.count(text) - old.count(text) }
	switch {
	case gained("return") != gained("{") || gained("(") > 1 || gained("(") < -1:
		return false
	case gained("function") == 0 && (gained("return") == 0 || old.at(w.prefix-1).text != "=>"):
		return false
	case gained("function") != 0 && gained("=>") != -gained("function") && gained(":") != gained("function"):
		return false
	}
	return old.without(functionSyntax).equal(new.without(functionSyntax)) && (gained("=>") == 0 || !w.bodyUsesThis())
}

// bodyUsesThis looks through the first block after the start of the change. An arrow gives this another meaning there.
func (w window) bodyUsesThis() bool {
	if w.prefix == len(w.old.list) {
		return false
	}
	s := lex.Scanner{Source: w.old.source, Offset: w.old.list[w.prefix].Start}
	for depth := 0; ; {
		token := s.Next()
		switch string(s.Source[token.Start:token.Stop]) {
		case "this":
			return true
		case "{", "${":
			depth++
		case "}":
			if depth--; depth <= 0 && !bytes.HasPrefix(bytes.TrimLeft(s.Source[token.Stop:], " "), []byte(") {")) {
				return false
			}
		case "":
			return false
		}
	}
}
