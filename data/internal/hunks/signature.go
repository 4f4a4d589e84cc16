package hunks

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"

	"github.com/tanto-repair/tanto/data/internal/lex"
)

// contextTokens is how much of each side of a change its keys cover.
const contextTokens = 24

// Signature holds hashes by which to find duplicate changes without parsing. They ignore comments, layout and quotes.
type Signature struct {
	// Key covers the change, and some lines' worth of tokens on both sides.
	Key uint64
	// Before and After cover the changed lines and one side, so that one of
	// them survives an edit nearby. Where the file ends too soon, they equal Key.
	Before, After uint64
	// OneLine is set where the removed tokens are on one line, and so are the added ones.
	OneLine bool
	// Small is set for a change that Extractor.Statements takes, and Line is then its buggy line.
	Small bool
	Line  int
}

// SignatureOf hashes the change between two sources.
func SignatureOf(buggy, fixed []byte) Signature {
	w := windowOf(buggy, fixed)
	lines, change := w.lines, w.changed
	before, after := w.old.list[:w.prefix], w.old.list[w.prefix+len(change.old.list):]
	key := func(left, right int) uint64 {
		var text []byte
		for _, run := range []tokens{{buggy, before[max(0, len(before)-left):]}, change.old, change.new, {buggy, after[:min(right, len(after))]}} {
			for i := range run.list {
				token := run.text(i)
				if isString(token) {
					token = append(unquote(token), '"')
				}
				text = append(append(text, token...), 0)
			}
			text = append(text, 1)
		}
		if change.empty() {
			text = append(append(text, buggy[lines.old.start:lines.old.stop]...), fixed[lines.new.start:lines.new.stop]...)
		}
		sum := sha256.Sum256(text)
		return binary.LittleEndian.Uint64(sum[:])
	}
	onChangedLines := func(side []lex.Token) int {
		return min(contextTokens, len(tokens{buggy, side}.within(lines.old.start, lines.old.stop).list))
	}
	signature := Signature{Key: key(contextTokens, contextTokens)}
	signature.Before, signature.After = signature.Key, signature.Key
	if len(before) >= contextTokens {
		signature.Before = key(contextTokens, onChangedLines(after))
	}
	if len(after) >= contextTokens {
		signature.After = key(onChangedLines(before), contextTokens)
	}
	spansLines := bytes.ContainsRune(change.old.spanText(), '\n') || bytes.ContainsRune(change.new.spanText(), '\n')
	signature.OneLine = lines.oneLine() || !change.empty() && !spansLines
	if signature.Small = change.isSmall(); signature.Small {
		signature.Line = w.line()
	}
	return signature
}
