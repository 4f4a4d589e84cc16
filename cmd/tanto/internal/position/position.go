// Package position turns byte offsets into the lines and UTF-16 columns of LSP and SARIF, and back.
package position

import "unicode/utf16"

// Position counts from 0.
type Position struct {
	Line      int `json:"line"`
	Character int `json:"character"`
}

// A line ends with LF, CRLF or a lone CR.
func endsLine(text string, at int) bool {
	return text[at] == '\n' || text[at] == '\r' && (at+1 == len(text) || text[at+1] != '\n')
}

// Of returns the position of an offset.
func Of(text string, offset int) (p Position) {
	for at, r := range text[:offset] {
		if p.Character += utf16.RuneLen(r); endsLine(text, at) {
			p = Position{p.Line + 1, 0}
		}
	}
	return p
}

// LineStart returns the offset of a line, and whether the text has that line.
func LineStart(text string, line int) (offset int, found bool) {
	for ; line > 0 && offset < len(text); offset++ {
		if endsLine(text, offset) {
			line--
		}
	}
	return offset, line == 0
}
