package recovery

import (
	"bytes"
	"strings"
)

const byteOrderMark = "\uFEFF"

// codeOnly is a copy of text with comments blanked, and with $ for what is
// inside strings, templates and regular expressions. It is a guess that works on
// broken code too: a quote or slash without its partner on the line is left alone.
func codeOnly(text []byte) []byte {
	// A byte order mark is no indentation, and no code.
	code := bytes.ReplaceAll(text, []byte(byteOrderMark), []byte("\n\n\n"))
	var templates []int // the depth of braces at each open substitution
	depth, last := 0, byte(';')
	cover := func(start, stop int, with byte) int {
		for i := start; i < stop; i++ {
			if code[i] != '\n' {
				code[i] = with
			}
		}
		return stop
	}
	for at := 0; at < len(text); at++ {
		switch c, rest := text[at], text[at:]; {
		case strings.IndexByte(blanks, code[at]) >= 0:
			continue
		case bytes.HasPrefix(rest, []byte("//")):
			line, _, _ := bytes.Cut(rest, []byte("\n"))
			at = cover(at, at+len(line), ' ') - 1
			continue
		case bytes.HasPrefix(rest, []byte("/*")):
			inside, _, _ := bytes.Cut(rest[2:], []byte("*/"))
			at = cover(at, min(len(text), at+len(inside)+4), ' ') - 1
			continue
		case c == '"' || c == '\'' || c == '/' && (strings.IndexByte("(,=:[!&|?;{", last) >= 0 || bytes.HasSuffix(text[:at], []byte("return "))):
			if length := literalLength(rest); length > 0 {
				at = cover(at+1, at+length-1, '$')
			}
		case c == '`' || c == '}' && len(templates) > 0 && templates[len(templates)-1] == depth:
			if c == '}' {
				templates, code[at] = templates[:len(templates)-1], '$'
			}
			end := at + 1
			for ; end < len(text) && text[end] != '`' && !bytes.HasPrefix(text[end:], []byte("${")); end++ {
				if text[end] == '\\' {
					end++
				}
			}
			if end < len(text) && text[end] == '$' {
				templates = append(templates, depth)
				end = cover(end, end+2, '$') - 1
			}
			at = min(cover(at+1, min(end, len(text)), '$'), len(text)-1)
		case c == '{':
			depth++
		case c == '}':
			depth--
		}
		last = code[at]
	}
	return code
}

// No partner is looked for beyond this, which keeps the scan linear on one huge line.
const maxLiteralBytes = 2 << 10

// literalLength measures the string or regular expression that text starts with, or is 0 if its line does not end it.
func literalLength(text []byte) int {
	inClass := false
	for at := 1; at < min(len(text), maxLiteralBytes) && text[at] != '\n'; at++ {
		switch c := text[at]; {
		case c == '\\':
			at++
		case c == text[0] && !inClass:
			return at + 1
		case text[0] == '/' && (c == '[' || c == ']'):
			inClass = c == '['
		}
	}
	return 0
}
