// Package terminal keeps the control characters of sources and file names from reaching
// a terminal, where they could hide text, retitle the window or write to the clipboard.
package terminal

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"unicode"
	"unicode/utf8"
)

// Escape spells out each control character but tabs and line ends, as \u001b. That
// means the same within a JSON string, so JSON keeps its value.
func Escape(text []byte) []byte {
	var escaped []byte
	copied := 0
	for at, size := 0, 0; at < len(text); at += size {
		var r rune
		// A lone byte from 0x80 to 0x9f is a control character to a terminal that is set to Latin-1.
		if r, size = utf8.DecodeRune(text[at:]); size == 1 {
			r = rune(text[at])
		}
		if unicode.IsControl(r) && r != '\t' && r != '\n' && !bytes.HasPrefix(text[at:], []byte("\r\n")) {
			escaped, copied = fmt.Appendf(append(escaped, text[copied:at]...), `\u%04x`, r), at+size
		}
	}
	if escaped == nil {
		return text
	}
	return append(escaped, text[copied:]...)
}

// Writer escapes all that is written to Raw. Each write must end with a whole character.
type Writer struct{ Raw io.Writer }

func (w Writer) Write(text []byte) (int, error) {
	if _, err := w.Raw.Write(Escape(text)); err != nil {
		return 0, err
	}
	return len(text), nil
}

// Copy escapes a stream, a line at a time so that no character is cut.
func Copy(to io.Writer, from io.Reader) error {
	for lines := bufio.NewReader(from); ; {
		line, readErr := lines.ReadBytes('\n')
		if _, err := to.Write(Escape(line)); err != nil || readErr == io.EOF {
			return err
		} else if readErr != nil {
			return readErr
		}
	}
}

// Unescaped returns what lies under a Writer, for output that must stay exact or has control characters of its own.
func Unescaped(w io.Writer) io.Writer {
	if escaping, is := w.(Writer); is {
		return escaping.Raw
	}
	return w
}
