package edit

import (
	"regexp"
	"strings"
	"sync"
)

// set holds words.
type set map[string]bool

func setOf(words string) set {
	s := set{}
	for word := range strings.FieldsSeq(words) {
		s[word] = true
	}
	return s
}

var (
	infixOperators = setOf(`+ - * / % ** << >> >>> & | ^ && || ?? < <= > >= == != === !== in instanceof
		= += -= *= /= %= **= <<= >>= >>>= &= |= ^= &&= ||= ??=`)
	prefixOperators  = setOf("! ~ + - ++ -- typeof void delete")
	postfixOperators = setOf("++ --")

	// operandWords are reserved words and other fixed spellings that are expressions.
	operandWords  = setOf("this super null true false import new.target import.meta [] {}")
	reservedWords = setOf(`break case catch class const continue debugger default delete do else enum export extends
		false finally for function if import in instanceof new null return super switch this throw true try typeof
		var void while with`)
	// jumpWords are statements of one token.
	jumpWords = setOf("break continue return debugger")
)

const (
	nameStart = `(?:[\pL\p{Nl}_$]|\\u[0-9a-fA-F{}]+)`
	namePart  = `(?:[\pL\p{Nl}\p{Nd}\p{Mn}\p{Mc}\p{Pc}$\x{200C}\x{200D}]|\\u[0-9a-fA-F{}]+)`
	textRun   = "(?s:[^`\\\\$]|\\\\.|\\$+(?:[^`\\\\${]|\\\\.))*\\$*"
)

// fullMatcher compiles its pattern on first use, since those with Unicode classes would slow every start.
func fullMatcher(pattern string) func(string) bool {
	compiled := sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(?:` + pattern + `)$`) })
	return func(value string) bool { return compiled().MatchString(value) }
}

// isName decides by bytes where it can: a search calls it for thousands of values.
func isName(value string) bool {
	for i, b := range []byte(value) {
		if b >= 0x80 || b == '\\' {
			return isUnicodeName(value)
		} else if !('a' <= b|0x20 && b|0x20 <= 'z' || b == '_' || b == '$' || i > 0 && '0' <= b && b <= '9') {
			return false
		}
	}
	return value != ""
}

func isPrivateName(value string) bool { return strings.HasPrefix(value, "#") && isName(value[1:]) }

// Each of these matches the canonical form of one token.
var (
	isUnicodeName  = fullMatcher(nameStart + namePart + `*`)
	isJSXName      = fullMatcher(nameStart + `(?:-|` + namePart + `)*`)
	isNumber       = fullMatcher(`0[xXoObB][0-9a-fA-F_]+n?|(?:[0-9][0-9_]*\.?[0-9_]*|\.[0-9][0-9_]*)(?:[eE][+-]?[0-9_]+|n)?`)
	isString       = fullMatcher(`"(?:[^"\\\n]|\\.)*"`)
	isJSXString    = fullMatcher(`"[^"]*"`)
	isRegex        = fullMatcher(`/(?:[^/*\\\[\n]|\\.|\[(?:[^\]\\\n]|\\.)*\])(?:[^/\\\[\n]|\\.|\[(?:[^\]\\\n]|\\.)*\])*/[a-z]*`)
	isTemplateText = fullMatcher(textRun)
	isTemplate     = fullMatcher("`" + textRun + "`")
	isJSXText      = fullMatcher(`[^{}<>]+`)
)

func isVariable(value string) bool { return !reservedWords[value] && isName(value) }

func isOperand(value string) bool {
	return operandWords[value] || isVariable(value) || isString(value) || isNumber(value) || isRegex(value)
}

func isExpression(value string) bool { return isOperand(value) || isTemplate(value) }

func isMemberName(value string) bool { return isName(value) || isPrivateName(value) }

func isKey(value string) bool { return isMemberName(value) || isString(value) || isNumber(value) }

func isExportedName(value string) bool { return isName(value) || isString(value) }

func isStatement(value string) bool { return jumpWords[value] || isString(value) || isVariable(value) }

// spell writes a canonical token in the style of the code around node n.
func (t Tree) spell(value string, n int) string {
	if isString(value) && t.quote(n, "string") == '\'' {
		return "'" + toSingleQuotes.Replace(value[1:len(value)-1]) + "'"
	}
	return t.spellText(value, n)
}

var toSingleQuotes = strings.NewReplacer(`\\`, `\\`, `\"`, `"`, `'`, `\'`)

func (t Tree) spellJSXString(value string, n int) string {
	if t.quote(n, "jsx_string") == '\'' && !strings.Contains(value, "'") {
		value = "'" + strings.ReplaceAll(value[1:len(value)-1], "&quot;", `"`) + "'"
	}
	return t.spellText(value, n)
}

func (t Tree) spellText(value string, n int) string {
	return strings.ReplaceAll(value, "\n", t.lineEnd(t.Nodes[n].Start))
}

// quote is the quote of the literal of that kind nearest to node n.
func (t Tree) quote(n int, kind string) byte {
	if near := t.nearest(n, func(m int) bool { return t.Nodes[m].Kind == kind }); near >= 0 {
		return t.Source[t.Nodes[near].Start]
	}
	return '"'
}

// semicolon is ";" unless the simple statement nearest to node n goes without.
func (t Tree) semicolon(n int) string {
	near := t.nearest(n, func(m int) bool { return simpleStatements[t.Nodes[m].Kind] })
	if near >= 0 && t.Source[t.stop(near)-1] != ';' {
		return ""
	}
	return ";"
}

var simpleStatements = setOf("expression_statement return_statement throw_statement break_statement import_statement")

// nearest searches outwards from node n, and returns -1 if nothing matches.
func (t Tree) nearest(n int, matches func(int) bool) int {
	for distance := range max(n+1, len(t.Nodes)-n) {
		if m := n + distance; m < len(t.Nodes) && matches(m) {
			return m
		}
		if m := n - distance; m >= 0 && matches(m) {
			return m
		}
	}
	return -1
}
