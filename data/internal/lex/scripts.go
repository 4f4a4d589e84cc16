package lex

import (
	"bytes"
	"strings"

	"github.com/tanto-repair/tanto/slicer"
)

// ScriptsOnly blanks all but the <script> blocks of a Vue, Svelte or HTML source, so that
// the scanner sees only code. Offsets and line numbers are kept. Other sources are returned as they are.
func ScriptsOnly(language slicer.Language, source []byte) []byte {
	if !language.IsMarkup() {
		return source
	}
	code := bytes.Repeat([]byte(" "), len(source))
	for at, b := range source {
		if b == '\n' {
			code[at] = b
		}
	}
	for _, script := range language.Scripts(source) {
		copy(code[script.Start:], source[script.Start:script.Stop])
	}
	return code
}

// ScriptText is the text by which to judge whether a source is generated or minified.
// For a page that is its <script> blocks, since an inline image can make any line long.
func ScriptText(language slicer.Language, source string) string {
	if !language.IsMarkup() {
		return source
	}
	var blocks []string
	for _, script := range language.Scripts([]byte(source)) {
		blocks = append(blocks, source[script.Start:script.Stop])
	}
	return strings.Join(blocks, "\n")
}
