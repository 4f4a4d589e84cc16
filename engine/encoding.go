package engine

import (
	"strings"
	"unicode/utf8"

	"github.com/tanto-repair/tanto/data"
)

// encodable returns a patch with the same effect whose text JSON can carry, and that suits
// the source's encoding. There is none where it would add U+FFFD, which stands for bytes
// that were lost, or anything but ASCII to a source that is not UTF-8.
func encodable(p data.Patch, source []byte) (_ data.Patch, ok bool) {
	// ContainsRune also finds the bytes that are not UTF-8.
	if isASCII(p.Text) || !strings.ContainsRune(p.Text, utf8.RuneError) && utf8.Valid(source) {
		return p, true
	}
	// A patch that only puts such characters back can do without them.
	old := string(source[p.Start:p.End])
	for p.Text != "" {
		_, first := utf8.DecodeRuneInString(p.Text)
		_, last := utf8.DecodeLastRuneInString(p.Text)
		if rest, same := strings.CutPrefix(old, p.Text[:first]); same {
			old, p.Text, p.Start = rest, p.Text[first:], p.Start+first
		} else if rest, same := strings.CutSuffix(old, p.Text[len(p.Text)-last:]); same {
			old, p.Text, p.End = rest, p.Text[:len(p.Text)-last], p.End-last
		} else {
			break
		}
	}
	return p, isASCII(p.Text)
}

func isASCII(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r >= utf8.RuneSelf })
}
