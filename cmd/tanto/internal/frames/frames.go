// Package frames finds the lines of a project that a stack trace, a compiler or a linter points at.
//
// Given the root /home/me/shop, this output of another machine
//
//	TypeError: price is not a function
//	    at total (file:///ci/build/src/cart.js:12:3)
//	    at Module._compile (node:internal/modules/cjs/loader:1105:14)
//
// gives one location: line 12 of /home/me/shop/src/cart.js.
package frames

import (
	"regexp"
	"strconv"
	"strings"
)

// Kind says what printed a location.
type Kind int

const (
	// StackFrame is a call that was under way when an error was thrown.
	StackFrame Kind = iota
	// Diagnostic is a message of a compiler or a linter.
	Diagnostic
)

// Location is a place in one of the project's files.
type Location struct {
	// Path is absolute, and the file exists.
	Path string
	// Line and Column count from 1. Column is 0 if the output has none.
	Line, Column int
	Kind         Kind
	// Depth is the number of the project's frames above this one in its stack: 0 for the innermost, and for a diagnostic.
	Depth int
	// Message is the diagnostic, or the error at the head of the stack.
	Message string
}

const position = `:(?P<line>\d+)(?::(?P<column>\d+))?`

var (
	framePatterns = compile(
		`^at (?:async )?(?P<path>(?:/|[A-Za-z]:\\|[a-z-]+://).*?)`+position+`$`, // V8, without a function's name
		`^(?:at .*? )?\((?P<path>.+?)`+position+`\)$`,                           // V8
		`^at (?:async )?(?P<path>.+?)`+position+`$`,                             // V8, as Jest and Mocha shorten it
		`^[❯>] (?P<path>.+?):(?P<line>\d+):(?P<column>\d+)$`,                    // Vitest
		`^[^@]*@(?P<path>[a-z-]+://.+?)`+position+`$`,                           // Firefox and Safari
		`^(?P<path>(?:/|[A-Za-z]:\\|[a-z-]+://).*?)`+position+`$`,               // Node.js above an uncaught error, and TAP
		`^[^:]+ \((?P<path>.+?):(?P<line>\d+):(?P<column>\d+)\)$`,               // TAP, which drops the "at"
	)
	diagnosticPatterns = compile(
		`^(?P<path>.+?)\((?P<line>\d+),(?P<column>\d+)\): (?P<message>.+)$`,                 // tsc
		`^(?P<path>.+?):(?P<line>\d+):(?P<column>\d+) - (?P<message>(?:error|warning) .+)$`, // tsc --pretty
		`^(?P<path>.+?):(?P<line>\d+):(?P<column>\d+): (?P<message>.+)$`,                    // ESLint's unix format
	)
	// ESLint's stylish format names the file on a line of its own, above these.
	stylishPatterns = compile(`^(?P<line>\d+):(?P<column>\d+)\s+(?P<message>(?:error|warning)\s.+)$`)

	errorHeading = regexp.MustCompile(`^(?:Uncaught )?\w*(?:Error|Exception)\b.*:|^● |^error: '`)
	escapes      = regexp.MustCompile(`\x1b\[[0-9;?]*[A-Za-z]|\x1b\][^\x07\x1b]*(?:\x07|\x1b\\)`)
	// GitHub Actions puts the time before each line of a saved log, and TAP a # before a test's own output.
	logPrefix = regexp.MustCompile(`^(?:\d{4}-\d\d-\d\dT[\d:.]+Z )?(?:##\[\w+\]|# )?`)
)

// maxLineBytes skips the lines of minified code that Node.js prints with an error.
const maxLineBytes = 4096

// Parse lists the locations in a command's output that lie in the project at root, in the order of
// their first mention. Those in node_modules, in Node.js itself and in no known file are left out.
// It does not follow source maps: see [Location.Original].
func Parse(output string, root string) []Location {
	p := parser{files: newResolver(root), seen: map[Location]bool{}}
	output = escapes.ReplaceAllString(strings.TrimPrefix(output, "\uFEFF"), "")
	for _, location := range eslintReport(output) {
		p.add(location)
	}
	for line := range strings.Lines(output) {
		if len(line) <= maxLineBytes {
			p.readLine(strings.TrimSpace(logPrefix.ReplaceAllString(line, "")))
		}
	}
	return p.found
}

type parser struct {
	files *resolver
	found []Location
	seen  map[Location]bool
	// heading is the last error message, and lastText the last line that held no location.
	heading, lastText string
	depth             int
}

func (p *parser) readLine(line string) {
	if location, ok := match(stylishPatterns, line); ok {
		location.Path, location.Kind = p.lastText, Diagnostic
		p.add(location)
		return
	}
	// Node.js prints an error's fields after its last frame.
	if location, ok := match(framePatterns, strings.TrimSuffix(line, " {")); ok {
		location.Depth, location.Message = p.depth, p.heading
		// Vitest puts the function's name before the path, with only a space between them.
		if _, path, named := strings.Cut(location.Path, " "); named && p.files.resolve(location.Path) == "" && !strings.HasPrefix(line, "at ") {
			location.Path = path
		}
		if p.add(location) {
			p.depth++
		}
		return
	}
	if location, ok := match(diagnosticPatterns, line); ok {
		location.Kind = Diagnostic
		if p.add(location) {
			return
		}
	}
	// A frame of native code has no line, and does not end its stack.
	if line == "" || strings.HasPrefix(line, "at ") {
		return
	}
	p.lastText, p.depth = line, 0
	if errorHeading.MatchString(line) {
		p.heading = line
	}
}

// add reports whether the location is in the project.
func (p *parser) add(location Location) bool {
	location.Path = p.files.resolve(location.Path)
	if location.Path == "" || location.Line < 1 {
		return false
	}
	if !p.seen[location] {
		p.seen[location] = true
		p.found = append(p.found, location)
	}
	return true
}

func compile(patterns ...string) []*regexp.Regexp {
	compiled := make([]*regexp.Regexp, len(patterns))
	for i, pattern := range patterns {
		compiled[i] = regexp.MustCompile(pattern)
	}
	return compiled
}

// match reads a line by the first pattern that fits it.
func match(patterns []*regexp.Regexp, line string) (Location, bool) {
	for _, pattern := range patterns {
		groups := pattern.FindStringSubmatch(line)
		if groups == nil {
			continue
		}
		group := func(name string) string {
			if i := pattern.SubexpIndex(name); i >= 0 {
				return groups[i]
			}
			return ""
		}
		location := Location{Path: group("path"), Message: strings.Join(strings.Fields(group("message")), " ")}
		location.Line, _ = strconv.Atoi(group("line"))
		location.Column, _ = strconv.Atoi(group("column"))
		return location, true
	}
	return Location{}, false
}
