package exports

import (
	"bytes"
	"strings"
	"unicode"

	"github.com/tanto-repair/tanto/data/internal/lex"
)

// module is what one file exports.
type module struct {
	names []string
	stars []string // the specifiers of the files whose exports are this one's too
	whole bool     // nothing else is exported
	isES  bool
	bytes int
}

func (m *module) add(name string) {
	// A name with a space can be imported only as a string, and would not survive data.FormatExports.
	if name != "" && name != "__esModule" && !strings.ContainsFunc(name, unicode.IsSpace) {
		m.names = append(m.names, name)
	}
}

// exports reads the export statements and the uses of CommonJS's exports.
func (t tokens) exports() *module {
	es, common := &module{whole: true}, &module{whole: true}
	depth, isES, isCommon := 0, false, false
	for i, token := range t.list {
		switch {
		case token.Kind == lex.Opener:
			depth++
		case token.Kind == lex.Closer:
			depth--
		case token.Kind != lex.Word || t.source[token.Start] != 'e':
		case t.is(i, "export") && depth == 0 && !t.is(i-1, "."):
			isES, es.whole = true, es.readStatement(t, i+1) && es.whole
		case t.is(i-2, "module", ".", "exports"):
			isCommon, common.whole = true, common.readUse(t, i-2, i+1) && common.whole
		case t.is(i, "exports") && !t.is(i-1, "."):
			common.whole = common.readUse(t, i, i+1) && common.whole
		}
	}
	m := common
	if isES && (isCommon || len(common.names) > 0) { // Flow's export type goes with module.exports
		m = &module{names: append(es.names, common.names...), stars: append(es.stars, common.stars...), whole: es.whole && common.whole}
	} else if isES { // a variable may be named exports
		m, es.isES = es, true
	}
	// Brackets that do not add up mean that the scanner misread something, such as JSX text.
	m.whole = m.whole && depth == 0 && len(m.names)+len(m.stars) > 0
	m.bytes = len(t.source)
	return m
}

// readStatement takes what follows the keyword export, and reports whether it understood that.
func (m *module) readStatement(t tokens, i int) bool {
	for t.isAny(i, "declare", "abstract", "async") || t.is(i, "const", "enum") || t.is(i, "type") && t.isAny(i+1, "{", "*") {
		i++
	}
	switch {
	case t.is(i, "default"):
		m.add("default")
	case t.is(i, "*", "as"), t.is(i, "function", "*"):
		m.add(t.name(i + 2))
	case t.is(i, "*", "from"):
		m.stars = append(m.stars, t.name(i+2))
	case t.is(i, "{"):
		for end := t.after(i); i+1 < end; i++ {
			if t.isAny(i+1, ",", "}") && !t.isAny(i, ",", "{") {
				m.add(t.name(i))
			}
		}
	case t.isAny(i, "function", "class", "interface", "enum", "type", "namespace", "module", "import"):
		m.add(t.name(i + 1))
	case t.isAny(i, "const", "let", "var"):
		m.readDeclarators(t, i+1)
	default:
		return t.is(i, "as", "namespace")
	}
	return true
}

func (m *module) readDeclarators(t tokens, i int) {
	m.readPattern(t, i)
	// The commas between a type's angle brackets start no declarator.
	for angles := 0; i < len(t.list) && !t.isAny(i, ";", "export", "import", "const", "let", "var"); i = t.after(i) {
		switch text := t.bytes(i); {
		case text[0] == '<' && t.source[t.list[i].Stop-1] == '<' && !bytes.HasPrefix(t.source[t.list[i].Stop:], []byte(" ")):
			angles += len(text)
		case text[0] == '>':
			angles = max(0, angles-bytes.Count(text, []byte(">")))
		case text[0] == ',' && angles == 0 && (t.isAny(t.after(i+1), "=", ":", ",", ";", "export", "")):
			m.readPattern(t, i+1)
		}
	}
}

// readPattern adds a name, or those that a destructuring pattern binds.
func (m *module) readPattern(t tokens, start int) {
	for i, end := start, t.after(start); i < end; i++ {
		if t.has(i, lex.Word) && (i == start || t.isAny(i-1, "{", "[", ",", ":", "...") && !t.is(i+1, ":")) {
			m.add(t.name(i))
		}
	}
}

// readUse takes the tokens from start up to next, which are exports or module.exports.
// It reports false where the object may get names that cannot be seen here.
func (m *module) readUse(t tokens, start, next int) bool {
	switch {
	case t.is(next, "."):
		if t.is(next+2, "=") {
			m.add(t.name(next + 1))
		}
		return true
	case t.is(start-2, "defineProperty", "(") && t.has(next+1, lex.Literal):
		m.add(t.name(next + 1))
		return true
	case t.is(start-1, "=") && !t.is(start-2, "exports"): // another variable holds the object too
		return false
	case t.is(next, "=", "{"):
		return m.readObject(t, next+1)
	}
	return t.is(start-1, "typeof") || t.is(next, "=", "exports") || t.is(next, "=", "module", ".", "exports") ||
		t.is(start-2, "exports", "=") && !t.is(next, "=")
}

// readObject adds the keys of the object literal that opens at i.
func (m *module) readObject(t tokens, i int) bool {
	end := t.after(i) - 1
	for i++; i < end; i++ {
		for t.is(i, "*") || t.isAny(i, "async", "get", "set") && !t.isAny(i+1, ":", "(", ",", "}") {
			i++
		}
		switch {
		case t.is(i, "...", "require", "(") && t.is(i+4, ")") && t.isAny(i+5, ",", "}"):
			m.stars = append(m.stars, t.name(i+3))
		case t.has(i, lex.Word) || t.has(i, lex.Literal):
			m.add(t.name(i))
		default:
			return false
		}
		for i < end && !t.is(i, ",") {
			i = t.after(i)
		}
	}
	return !t.isAny(end+1, ".", "[")
}
