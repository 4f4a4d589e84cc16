package recovery

import (
	"bytes"
	"regexp"
)

// These are common in JavaScript and TypeScript, and rare in prose, Python, Ruby, YAML and shell scripts.
var typicalCode = regexp.MustCompile(`[\w)\]}'"` + "`" + `];\s*$|\)\s*(\{\s*$|=>)|[=!]==|\bfunction\b[\s\w*]*\(|\b(const|let|var)\s+([\w$]+\s*[=:]|[{\[])|` +
	`\bfrom\s+['"]|^\s*export\s+(default|class|interface|type|enum|\{|\*)|\b(require\(|(this|console|exports|module|document|window)\.\w)`)

// TypicalLines counts the lines of a source that look like JavaScript, outside its comments and strings.
func TypicalLines(source []byte) (count int) {
	for line := range bytes.Lines(codeOnly(source)) {
		if typicalCode.Match(line) {
			count++
		}
	}
	return count
}
