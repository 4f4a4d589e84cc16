// Package validity asks esbuild, a parser independent of tree-sitter, about a source.
//
// esbuild's parser recurses, so callers bound the nesting of what they pass.
package validity

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/evanw/esbuild/pkg/api"

	"github.com/tanto-repair/tanto/slicer/internal/dialect"
)

var loaders = []api.Loader{dialect.JavaScript: api.LoaderJSX, dialect.TypeScript: api.LoaderTS, dialect.TSX: api.LoaderTSX}

// Decorators of parameters need the older rules, and an import must not vanish for being unused.
const tsconfig = `{"compilerOptions": {"experimentalDecorators": true, "verbatimModuleSyntax": true}}`

var tsconfigs = []string{dialect.TypeScript: tsconfig, dialect.TSX: tsconfig}

func transform(d dialect.Dialect, source []byte) api.TransformResult {
	return api.Transform(string(source), api.TransformOptions{
		Loader:           loaders[d],
		TsconfigRaw:      tsconfigs[d],
		JSX:              api.JSXPreserve,
		MinifyWhitespace: true,
		LogLevel:         api.LogLevelSilent,
	})
}

// Check returns the first syntax error or early error in source.
func Check(d dialect.Dialect, source []byte) error {
	problems := transform(d, source).Errors
	if len(problems) == 0 {
		return nil
	}
	first := problems[0]
	if first.Location == nil {
		return fmt.Errorf("syntax error: %s", first.Text)
	}
	return fmt.Errorf("syntax error on line %d: %s", first.Location.Line, first.Text)
}

// Problem is a syntax error or an early error.
type Problem struct {
	Offset  int
	Message string
	// Fatal is set if the source cannot be parsed past the offset.
	Fatal bool
}

// Problems lists the errors of a source, up to the first that ends the parse.
func Problems(d dialect.Dialect, source []byte) (problems []Problem) {
	line, lineStart := 1, 0
	for _, problem := range transform(d, source).Errors { // sorted by position
		at := problem.Location
		if at == nil {
			continue
		}
		for ; line < at.Line; line++ {
			lineStart += bytes.IndexByte(source[lineStart:], '\n') + 1
		}
		first, _, _ := strings.Cut(problem.Text, " ")
		fatal := first == "Expected" || first == "Unexpected" || first == "Unterminated" || first == "Syntax"
		problems = append(problems, Problem{min(lineStart+at.Column, len(source)), problem.Text, fatal})
	}
	return problems
}

// FatalOffset is the offset past which source cannot be parsed, or -1. Early errors do not count.
func FatalOffset(d dialect.Dialect, source []byte) int {
	for _, problem := range Problems(d, source) {
		if problem.Fatal {
			return problem.Offset
		}
	}
	return -1
}

// Normalize is source in a normal form, in which layout and optional semicolons
// do not show. It is empty for an invalid source.
func Normalize(d dialect.Dialect, source []byte) string { return string(transform(d, source).Code) }
