// Package lex splits JavaScript and TypeScript into tokens without a grammar, far faster than a parser.
//
// It guesses where a slash starts a regular expression, and takes JSX text for
// code. A wrong guess rarely outlasts its line.
package lex

import "bytes"

// Kind is the class of a token.
type Kind uint8

// The kinds up to TemplateText are values.
const (
	Word    Kind = iota // a name, keyword or number
	Literal             // a string or regular expression
	TemplateText
	Operator // or other punctuation
	Opener
	Closer
)

// Token is the source's bytes from Start up to Stop.
type Token struct {
	Start, Stop int
	Kind        Kind
}

// Scanner reads one token after another, skipping comments, commas and semicolons.
// A copy continues from the same place.
type Scanner struct {
	Source     []byte
	Offset     int
	Separators bool   // commas and semicolons are tokens too
	afterValue bool   // a slash would divide
	inTemplate bool   // the next token is template text, or ends it
	braces     uint64 // a stack of bits: whether each open brace is a template's
}

var isWordByte = func() (words [256]bool) {
	for b := range words {
		words[b] = b >= 0x80 || b == '_' || b == '$' || b == '#' || b == '\\' || '0' <= b && b <= '9' || 'a' <= b|0x20 && b|0x20 <= 'z'
	}
	return words
}()

// IsWordByte reports whether a byte can be part of a name.
func IsWordByte(b byte) bool { return isWordByte[b] }

// Next returns the next token, which is empty at the end of the source.
func (s *Scanner) Next() Token {
	if s.inTemplate {
		return s.template()
	}
	source, at := s.Source, s.skipBlank()
	if s.Offset = at; at == len(source) {
		return Token{at, at, Operator}
	}
	first, stop, kind := source[at], at+1, Operator
	switch {
	case isWordByte[first]:
		number := '0' <= first && first <= '9'
		for kind = Word; stop < len(source) && (isWordByte[source[stop]] || number && source[stop] == '.'); {
			stop++
		}
	case first == '"' || first == '\'' || first == '/' && !s.afterValue && !s.inTag(at):
		if end := literalEnd(source, at); end > 0 {
			stop, kind = end, Literal
		}
	case first == ',' || first == ';':
	case first == '`':
		s.inTemplate = true
	case first == '(' || first == '[':
		kind = Opener
	case first == ')' || first == ']':
		kind = Closer
	case first == '{':
		kind, s.braces = Opener, s.braces<<1
	case first == '}':
		kind, s.inTemplate, s.braces = Closer, s.braces&1 != 0, s.braces>>1
	default:
		for stop < len(source) && (source[stop] == '=' || source[stop] == first || first == '=' && source[stop] == '>') {
			stop++
		}
	}
	s.Offset = stop
	s.afterValue = kind == Literal || kind == Closer || kind == Word && string(source[at:stop]) != "return"
	return Token{at, stop, kind}
}

// inTag recognises the slashes of </a> and <a />.
func (s *Scanner) inTag(slash int) bool {
	return slash > 0 && s.Source[slash-1] == '<' || bytes.HasPrefix(s.Source[slash:], []byte("/>"))
}

func (s *Scanner) skipBlank() int {
	source, at := s.Source, s.Offset
	for at < len(source) {
		switch b := source[at]; {
		case b <= ' ':
			at++
		case (b == ',' || b == ';') && !s.Separators:
			at, s.afterValue = at+1, false
		case b == 0xEF && bytes.HasPrefix(source[at:], []byte("\uFEFF")):
			at += len("\uFEFF")
		case b != '/' || at+1 == len(source):
			return at
		case source[at+1] == '*':
			at = indexAfter(source, at+2, "*/")
		case source[at+1] == '/' && !bytes.HasSuffix(source[:at], []byte("http:")) && !bytes.HasSuffix(source[:at], []byte("https:")):
			at = indexAfter(source, at+2, "\n")
		default:
			return at
		}
	}
	return at
}

func indexAfter(source []byte, from int, end string) int {
	if i := bytes.Index(source[from:], []byte(end)); i >= 0 {
		return from + i + len(end)
	}
	return len(source)
}

// literalEnd is the end of the string or regular expression at start, or 0 if its line ends first.
func literalEnd(source []byte, start int) int {
	quote, inClass := source[start], false
	for at := start + 1; at < len(source) && source[at] != '\n'; at++ {
		switch b := source[at]; {
		case b == '\\':
			if at++; bytes.HasPrefix(source[at:], []byte("\r\n")) {
				at++
			}
		case b == quote && !inClass:
			for at++; quote == '/' && at < len(source) && isWordByte[source[at]]; {
				at++
			}
			return at
		case quote == '/' && (b == '[' || b == ']'):
			inClass = b == '['
		}
	}
	return 0
}

func (s *Scanner) template() Token {
	source, start := s.Source, s.Offset
	at := start
	for at < len(source) && source[at] != '`' && (source[at] != '$' || at+1 == len(source) || source[at+1] != '{') {
		if source[at] == '\\' {
			at++
		}
		at++
	}
	kind := TemplateText
	switch {
	case at > start || at == len(source):
		s.Offset = min(at, len(source))
	case source[at] == '`':
		kind, s.Offset, s.inTemplate, s.afterValue = Operator, at+1, false, true
	default:
		kind, s.Offset, s.inTemplate, s.afterValue, s.braces = Opener, at+2, false, false, s.braces<<1|1
	}
	return Token{start, s.Offset, kind}
}

// EachToken visits the span of each token, commas and semicolons included.
func EachToken(source []byte, visit func(start, stop int)) {
	s := Scanner{Source: source, Separators: true}
	for t := s.Next(); t.Start < len(source); t = s.Next() {
		visit(t.Start, t.Stop)
	}
}
