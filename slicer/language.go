package slicer

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/tanto-repair/tanto/slicer/internal/dialect"
)

// Language says how to read a source. The zero value is JavaScript.
type Language uint8

// JavaScript includes JSX. TypeScript does not, since there <T>x is a cast:
// TSX is TypeScript with JSX.
const (
	JavaScript = Language(dialect.JavaScript)
	TypeScript = Language(dialect.TypeScript)
	TSX        = Language(dialect.TSX)
)

var (
	languageNames = []string{JavaScript: "javascript", TypeScript: "typescript", TSX: "tsx"}
	extensions    = map[string]Language{
		"js": JavaScript, "jsx": JavaScript, "mjs": JavaScript, "cjs": JavaScript,
		"ts": TypeScript, "mts": TypeScript, "cts": TypeScript, "tsx": TSX,
	}
)

// String is "javascript", "typescript" or "tsx".
func (l Language) String() string {
	if int(l) >= len(languageNames) {
		return fmt.Sprintf("Language(%d)", l)
	}
	return languageNames[l]
}

// LanguageOf tells the language from a file's extension, in any case: .js,
// .jsx, .mjs, .cjs, .ts, .mts, .cts or .tsx. For any other it returns
// JavaScript and false.
func LanguageOf(path string) (Language, bool) {
	language, known := extensions[strings.ToLower(strings.TrimPrefix(filepath.Ext(path), "."))]
	return language, known
}

// ParseLanguage reads a language's name, or an extension without its dot, in any case.
func ParseLanguage(name string) (Language, error) {
	for language, known := range languageNames {
		if strings.EqualFold(name, known) {
			return Language(language), nil
		}
	}
	if language, known := extensions[strings.ToLower(name)]; known {
		return language, nil
	}
	return JavaScript, fmt.Errorf("unknown language %q; use javascript, typescript or tsx", name)
}
