package exports

import (
	"bytes"
	"strings"

	"github.com/tanto-repair/tanto/data/internal/lex"
)

// tokens is a whole source, with its commas and semicolons. Its methods take any index.
type tokens struct {
	source []byte
	list   []lex.Token
}

// scan reuses the list of the scan before it.
func (r *Reader) scan(source []byte) tokens {
	s, list := lex.Scanner{Source: source, Separators: true}, r.buffer[:0]
	for token := s.Next(); token.Start < len(source); token = s.Next() {
		list = append(list, token)
	}
	r.buffer = list
	return tokens{source, list}
}

func (t tokens) bytes(i int) []byte {
	if i < 0 || i >= len(t.list) {
		return nil
	}
	return t.source[t.list[i].Start:t.list[i].Stop]
}

// is reports whether the tokens from i on have these texts.
func (t tokens) is(i int, texts ...string) bool {
	for offset, text := range texts {
		if string(t.bytes(i+offset)) != text {
			return false
		}
	}
	return true
}

func (t tokens) isAny(i int, texts ...string) bool {
	for _, text := range texts {
		if string(t.bytes(i)) == text {
			return true
		}
	}
	return false
}

func (t tokens) has(i int, kind lex.Kind) bool {
	return 0 <= i && i < len(t.list) && t.list[i].Kind == kind
}

// name is a word, or a string without its quotes.
func (t tokens) name(i int) string { return strings.Trim(string(t.bytes(i)), `"'`) }

// after is the index past token i, or past its closing bracket if it opens one.
func (t tokens) after(i int) int {
	for depth := 0; i < len(t.list); i++ {
		if t.list[i].Kind == lex.Opener {
			depth++
		} else if t.list[i].Kind == lex.Closer {
			depth--
		}
		if depth <= 0 {
			break
		}
	}
	return i + 1
}

func isRelative(specifier string) bool {
	first, _, _ := strings.Cut(specifier, "/")
	return (first == "." || first == "..") && !strings.ContainsAny(specifier, "\t\r\n")
}

// relativeImports lists the specifiers from which the source takes names, at once or through a namespace.
// With defaults, it also lists those from which it takes only the default export.
func (t tokens) relativeImports(defaults bool) (specifiers []string) {
	seen := map[string]bool{}
	for i, token := range t.list {
		if token.Kind != lex.Literal || t.source[token.Start+1] != '.' {
			continue
		}
		byName := false
		if t.is(i-1, "from") {
			byName = t.is(i-2, "}") || t.is(i-4, "*", "as") || defaults && t.is(i-3, "import")
		} else if t.is(i-2, "require", "(") && t.is(i+1, ")") {
			byName = t.is(i+2, ".") || t.is(i-4, "}", "=") ||
				t.is(i-3, "=") && t.has(i-4, lex.Word) && bytes.Contains(t.source, []byte(t.name(i-4)+"."))
		}
		if specifier := t.name(i); byName && isRelative(specifier) && !seen[specifier] {
			seen[specifier] = true
			specifiers = append(specifiers, specifier)
		}
	}
	return specifiers
}
