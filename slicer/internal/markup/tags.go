package markup

import (
	"slices"
	"strings"

	"github.com/tanto-repair/tanto/slicer/internal/dialect"
)

type tag struct {
	name        string
	attributes  []attribute
	selfClosing bool
}

type attribute struct{ name, value string }

func (t tag) index(name string) int {
	return slices.IndexFunc(t.attributes, func(a attribute) bool { return strings.EqualFold(a.name, name) })
}

func (t tag) has(name string) bool { return t.index(name) >= 0 }

// value is that of an attribute, in lower case, or empty.
func (t tag) value(name string) string {
	if i := t.index(name); i >= 0 {
		return strings.ToLower(t.attributes[i].value)
	}
	return ""
}

const spaces = " \t\r\n\f"

func isSpace(b byte) bool { return strings.IndexByte(spaces, b) >= 0 }

func startsWithLetter(text string) bool {
	return text != "" && 'a' <= text[0]|0x20 && text[0]|0x20 <= 'z'
}

func (s *scanner) rest() string { return s.text[s.at:] }

func (s *scanner) skip(prefix string) (found bool) {
	if found = strings.HasPrefix(s.rest(), prefix); found {
		s.at += len(prefix)
	}
	return found
}

func (s *scanner) readWhile(wanted func(byte) bool) string {
	start := s.at
	for s.at < len(s.text) && wanted(s.text[s.at]) {
		s.at++
	}
	return s.text[start:s.at]
}

// readWord stops at a space, or at one of some other characters.
func (s *scanner) readWord(stops string) string {
	return s.readWhile(func(b byte) bool { return !isSpace(b) && strings.IndexByte(stops, b) < 0 })
}

// readUntil returns the text before end, and moves past both.
func (s *scanner) readUntil(end string) string {
	text, rest, _ := strings.Cut(s.rest(), end)
	s.at = len(s.text) - len(rest)
	return text
}

func (s *scanner) atBraces() bool {
	return s.Dialect == dialect.Svelte && strings.HasPrefix(s.rest(), "{")
}

func (s *scanner) readTag() tag {
	s.at += len("<")
	t := tag{name: s.readWord("/>")}
	for s.readWhile(isSpace); s.at < len(s.text) && !s.skip(">"); s.readWhile(isSpace) {
		switch {
		case s.skip("/"):
			t.selfClosing = strings.HasPrefix(s.rest(), ">")
		case s.atBraces(): // {name} and {...spread}
			s.addCode(s.readBraces())
		default:
			a := attribute{name: s.readWord("/>=")}
			if s.readWhile(isSpace); s.skip("=") {
				s.readWhile(isSpace)
				a.value = s.readValue()
			}
			t.attributes = append(t.attributes, a)
		}
	}
	return t
}

// readValue returns an attribute's value without its quotes.
func (s *scanner) readValue() string {
	ends := spaces + ">"
	quoted := s.skip(`"`) || s.skip("'")
	if quoted {
		ends = s.text[s.at-1 : s.at]
	}
	start := s.at
	for s.at < len(s.text) && strings.IndexByte(ends, s.text[s.at]) < 0 {
		if s.atBraces() {
			s.addCode(s.readBraces())
		} else if !quoted && s.Dialect == dialect.Svelte && strings.HasPrefix(s.rest(), "/>") {
			break
		} else {
			s.at++
		}
	}
	value := s.text[start:s.at]
	if quoted {
		s.skip(ends)
	}
	return value
}

// readBraces returns the code of one of Svelte's {expressions}.
func (s *scanner) readBraces() string {
	start, depth := s.at, 0
	for at := start; at < len(s.text) && !s.unbalanced; at = pastToken(s.text, at) {
		if s.text[at] == '{' {
			depth++
		} else if s.text[at] == '}' {
			if depth--; depth == 0 {
				s.at = at + 1
				return s.text[start+1 : at]
			}
		}
	}
	s.unbalanced = true
	s.at++
	return s.readWhile(func(b byte) bool { return b != '}' && b != '<' })
}

// readText returns an element's content as plain text, and stops at its end tag.
func (s *scanner) readText(name string) string {
	start := s.at
	// To a browser, a <script> tag within <!-- --> in a script hides the next end tag.
	inComment, nested := false, false
	for ; s.at < len(s.text); s.at++ {
		switch rest := s.rest(); {
		case rest[0] != '<' && rest[0] != '-':
		case startsWithTag(rest, "</", name) && !nested:
			return s.text[start:s.at]
		case s.Dialect != dialect.HTML || name != "script":
		case strings.HasPrefix(rest, "<!--"):
			inComment = true
		case strings.HasPrefix(rest, "-->"):
			inComment, nested = false, false
		case startsWithTag(rest, "</", name):
			nested = false
		case startsWithTag(rest, "<", name):
			nested = inComment
		}
	}
	return s.text[start:]
}

func startsWithTag(text, opening, name string) bool {
	text, opens := strings.CutPrefix(text, opening)
	return opens && len(text) > len(name) && strings.IndexByte(spaces+"/>", text[len(name)]) >= 0 && strings.EqualFold(text[:len(name)], name)
}
