package syntax

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"
)

// canonicalString respells a string literal so that equal strings get equal text.
func canonicalString(literal string) string {
	body := literal[1:max(1, len(literal)-1)]
	if !strings.ContainsFunc(body, func(r rune) bool { return r < ' ' || r > '~' || r == '\\' || r == '"' }) {
		if literal[0] == '"' {
			return literal
		}
		return `"` + body + `"`
	}
	var out strings.Builder
	out.WriteByte('"')
	for runes := decodeString(body); len(runes) > 0; runes = runes[1:] {
		r := runes[0]
		if len(runes) > 1 {
			if pair := utf16.DecodeRune(r, runes[1]); pair != unicode.ReplacementChar {
				r, runes = pair, runes[1:]
			}
		}
		switch short := strings.IndexRune(escapedCharacters, r); {
		case r < 0:
			out.WriteByte(byte(-r))
		case short >= 0:
			out.WriteByte('\\')
			out.WriteByte(escapeLetters[short])
		case r > 0xFFFF || unicode.IsPrint(r):
			out.WriteRune(r)
		default:
			fmt.Fprintf(&out, `\u%04x`, r)
		}
	}
	out.WriteByte('"')
	return out.String()
}

const (
	escapeLetters     = `btnvfr"\`
	escapedCharacters = "\b\t\n\v\f\r\"\\"
)

// decodeString resolves escapes. A byte that is not UTF-8 comes back negated,
// so that strings in a legacy encoding stay distinct.
func decodeString(body string) []rune {
	var runes []rune
	for len(body) > 0 {
		r, size := utf8.DecodeRuneInString(body)
		switch {
		case r == utf8.RuneError && size == 1:
			r = -rune(body[0])
		case strings.HasPrefix(body, "\\\r\n"):
			body = body[3:]
			continue
		case r == '\\' && len(body) > 1:
			if next, width := utf8.DecodeRuneInString(body[1:]); isLineEnd(next) {
				body = body[1+width:]
				continue
			}
			r, size = decodeEscape(body[1:])
			size++
		}
		runes, body = append(runes, r), body[size:]
	}
	return runes
}

func isLineEnd(r rune) bool { return r == '\n' || r == '\r' || r == '\u2028' || r == '\u2029' }

// decodeEscape reads what follows a backslash, and returns its length too.
func decodeEscape(text string) (rune, int) {
	digits, size, base := "", 0, 16
	switch c := text[0]; {
	case strings.IndexByte(escapeLetters, c) >= 0:
		return rune(escapedCharacters[strings.IndexByte(escapeLetters, c)]), 1
	case c == 'x' && len(text) >= 3:
		digits, size = text[1:3], 3
	case strings.HasPrefix(text, "u{"):
		if end := strings.IndexByte(text, '}'); end > 0 {
			digits, size = text[2:end], end+1
		}
	case c == 'u' && len(text) >= 5:
		digits, size = text[1:5], 5
	case '0' <= c && c <= '7':
		size = min(len(text)-len(strings.TrimLeft(text, "01234567")), 3)
		if c > '3' {
			size = min(size, 2) // an octal escape stays below 256
		}
		digits, base = text[:size], 8
	}
	if code, err := strconv.ParseUint(digits, base, 32); err == nil && code <= unicode.MaxRune {
		return rune(code), size
	}
	return utf8.DecodeRuneInString(text)
}

// canonicalJSXString respells an attribute's string, where a backslash escapes nothing.
func canonicalJSXString(literal string) string {
	body := literal[1:max(1, len(literal)-1)]
	return `"` + strings.ReplaceAll(unixLines(body), `"`, "&quot;") + `"`
}

func unixLines(text string) string { return strings.ReplaceAll(text, "\r\n", "\n") }

const jsxSpace = " \t\r\n"

// trimJSXText narrows a span of JSX text by the outer white space that JSX
// ignores, which is any that holds a line end.
func trimJSXText(source string, start, stop int) (int, int) {
	text := source[start:stop]
	if lead := len(text) - len(strings.TrimLeft(text, jsxSpace)); strings.Contains(text[:lead], "\n") {
		start, text = start+lead, text[lead:]
	}
	if body := len(strings.TrimRight(text, jsxSpace)); strings.Contains(text[body:], "\n") {
		stop = start + body
	}
	return start, stop
}

// canonicalJSXText joins the lines of trimmed JSX text by single spaces, as JSX does.
func canonicalJSXText(text string) string {
	var out strings.Builder
	for {
		line, rest, more := strings.Cut(text, "\n")
		if !more {
			return out.String() + line
		}
		out.WriteString(strings.TrimRight(line, jsxSpace) + " ")
		text = strings.TrimLeft(rest, jsxSpace)
	}
}
