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
// TSX is TypeScript with JSX. The tree of Java is a root and its tokens,
// and has no slices. The tree of Vue, Svelte and HTML holds the statements of
// the <script> blocks, with their offsets and lines in the whole file.
const (
	JavaScript = Language(dialect.JavaScript)
	TypeScript = Language(dialect.TypeScript)
	TSX        = Language(dialect.TSX)
	Java       = Language(dialect.Java)
	Vue        = Language(dialect.Vue)
	Svelte     = Language(dialect.Svelte)
	HTML       = Language(dialect.HTML)
)

var (
	languageNames = []string{JavaScript: "javascript", TypeScript: "typescript", TSX: "tsx", Java: "java", Vue: "vue", Svelte: "svelte", HTML: "html"}
	extensions    = map[string]Language{
		"js": JavaScript, "jsx": JavaScript, "mjs": JavaScript, "cjs": JavaScript,
		"ts": TypeScript, "mts": TypeScript, "cts": TypeScript, "tsx": TSX, "java": Java,
		"vue": Vue, "svelte": Svelte, "html": HTML, "htm": HTML,
	}
)

// String is "javascript", "typescript", "tsx", "java", "vue", "svelte" or "html".
func (l Language) String() string {
	if int(l) >= len(languageNames) {
		return fmt.Sprintf("Language(%d)", l)
	}
	return languageNames[l]
}

// LanguageOf tells the language from a file's extension, in any case: .js,
// .jsx, .mjs, .cjs, .ts, .mts, .cts, .tsx, .java, .vue, .svelte, .html or .htm.
// For any other it returns JavaScript and false.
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
	return JavaScript, fmt.Errorf("unknown language %q; use javascript, typescript, tsx, vue, svelte, html or java", name)
}
