package sift

import "bytes"

type tokenKind uint8

const (
	word     tokenKind = iota // a name, keyword or number
	literal                   // a string or regular expression
	text                      // a run of template text
	operator                  // or other punctuation
	opener
	closer
)

type token struct {
	start, stop int
	kind        tokenKind
}

// scanner splits source into tokens without a grammar, far faster than
// a parser. It drops comments, commas and semicolons. It guesses where a slash
// starts a regular expression, and takes JSX text for code; a wrong guess rarely
// outlasts its line. A copy goes on from the same place.
type scanner struct {
	source     []byte
	offset     int
	separators bool   // commas and semicolons are tokens too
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

// next returns the next token, which is empty at the end of the source.
func (s *scanner) next() token {
	if s.inTemplate {
		return s.template()
	}
	source, at := s.source, s.skipBlank()
	if s.offset = at; at == len(source) {
		return token{at, at, operator}
	}
	first, stop, kind := source[at], at+1, operator
	switch {
	case isWordByte[first]:
		number := '0' <= first && first <= '9'
		for kind = word; stop < len(source) && (isWordByte[source[stop]] || number && source[stop] == '.'); {
			stop++
		}
	case first == '"' || first == '\'' || first == '/' && !s.afterValue && !s.inTag(at):
		if end := literalEnd(source, at); end > 0 {
			stop, kind = end, literal
		}
	case first == ',' || first == ';':
	case first == '`':
		s.inTemplate = true
	case first == '(' || first == '[':
		kind = opener
	case first == ')' || first == ']':
		kind = closer
	case first == '{':
		kind, s.braces = opener, s.braces<<1
	case first == '}':
		kind, s.inTemplate, s.braces = closer, s.braces&1 != 0, s.braces>>1
	default:
		for stop < len(source) && (source[stop] == '=' || source[stop] == first || first == '=' && source[stop] == '>') {
			stop++
		}
	}
	s.offset = stop
	s.afterValue = kind == literal || kind == closer || kind == word && string(source[at:stop]) != "return"
	return token{at, stop, kind}
}

// inTag recognises the slashes of </a> and <a />.
func (s *scanner) inTag(slash int) bool {
	return slash > 0 && s.source[slash-1] == '<' || bytes.HasPrefix(s.source[slash:], []byte("/>"))
}

func (s *scanner) skipBlank() int {
	source, at := s.source, s.offset
	for at < len(source) {
		switch b := source[at]; {
		case b <= ' ':
			at++
		case (b == ',' || b == ';') && !s.separators:
			at, s.afterValue = at+1, false
		case b == 0xEF && bytes.HasPrefix(source[at:], []byte("\uFEFF")):
			at += len("\uFEFF")
		case b != '/' || at+1 == len(source):
			return at
		case source[at+1] == '*':
			at = past(source, at+2, "*/")
		case source[at+1] == '/' && !bytes.HasSuffix(source[:at], []byte("http:")) && !bytes.HasSuffix(source[:at], []byte("https:")):
			at = past(source, at+2, "\n")
		default:
			return at
		}
	}
	return at
}

func past(source []byte, from int, end string) int {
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

func (s *scanner) template() token {
	source, start := s.source, s.offset
	at := start
	for at < len(source) && source[at] != '`' && (source[at] != '$' || at+1 == len(source) || source[at+1] != '{') {
		if source[at] == '\\' {
			at++
		}
		at++
	}
	kind := text
	switch {
	case at > start || at == len(source):
		s.offset = min(at, len(source))
	case source[at] == '`':
		kind, s.offset, s.inTemplate, s.afterValue = operator, at+1, false, true
	default:
		kind, s.offset, s.inTemplate, s.afterValue, s.braces = opener, at+2, false, false, s.braces<<1|1
	}
	return token{start, s.offset, kind}
}

// EachToken visits the span of each token, commas and semicolons included.
func EachToken(source []byte, visit func(start, stop int)) {
	s := scanner{source: source, separators: true}
	for t := s.next(); t.start < len(source); t = s.next() {
		visit(t.start, t.stop)
	}
}
