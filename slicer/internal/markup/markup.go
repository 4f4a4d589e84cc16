// Package markup finds the <script> blocks of a Vue, Svelte or HTML file, and the
// names that the rest of the file uses.
//
// It builds no tree of elements. An HTML tokenizer would not do: a Svelte
// attribute may hold a > within braces, and Vue's custom blocks are plain text.
package markup

import (
	"slices"
	"strings"
	"sync"

	"github.com/tanto-repair/tanto/slicer/internal/dialect"
)

// Script is the text between a <script> tag and its end tag.
type Script struct {
	Start, Stop int
	Dialect     dialect.Dialect
	// Module is set for HTML's type="module", whose declarations no other script can see.
	Module bool
}

// Page is a scanned file.
type Page struct {
	Dialect dialect.Dialect // Vue, Svelte or HTML
	// Scripts are those in JavaScript or TypeScript, in source order.
	Scripts []Script

	// Names lists the names in the markup's code. It errs towards too many: an object's
	// key and the variable of a template's loop count too.
	Names func() map[string]Use

	expressions []string // the code in the markup
}

type scanner struct {
	*Page
	text string
	at   int

	templates int // Vue's open <template> elements
	// Within Vue's v-pre, braces are text. These are its element's name, and how many of that name are open.
	verbatim      string
	verbatimDepth int
	// unbalanced is set once a brace has no partner, so that no later one searches to the end again.
	unbalanced bool
}

// Scan reads a file, however broken. A block without an end tag runs to the end of the file.
func Scan(d dialect.Dialect, source []byte) *Page {
	s := scanner{Page: &Page{Dialect: d}, text: string(source)}
	s.Names = sync.OnceValue(s.Page.findNames)
	for {
		next := strings.IndexAny(s.rest(), "<{")
		if next < 0 {
			return s.Page
		}
		s.at += next
		switch rest := s.rest(); {
		case strings.HasPrefix(rest, "<!--"):
			s.at += len("<!") // <!--> is a whole comment
			s.readUntil("-->")
		case strings.HasPrefix(rest, "</") && startsWithLetter(rest[2:]):
			s.at += len("</")
			s.closeElement(s.readWord("/>"))
		case rest[0] == '<' && startsWithLetter(rest[1:]):
			s.openElement(s.readTag())
		case rest[0] == '{' && d == dialect.Svelte:
			s.addCode(s.readBraces())
		case strings.HasPrefix(rest, "{{") && s.templates > 0 && s.verbatim == "":
			s.readInterpolation()
		case strings.HasPrefix(rest, "{{") && d == dialect.HTML:
			// A library may evaluate this, but to a browser it is text, which ends at the next tag.
			s.at += len("{{")
			s.addCode(s.readWhile(func(b byte) bool { return b != '<' && b != '}' }))
		default:
			s.at++
		}
	}
}

func (s *scanner) readInterpolation() {
	if s.unbalanced = s.unbalanced || !strings.Contains(s.rest(), "}}"); s.unbalanced {
		s.at++
		return
	}
	s.addCode(s.readUntil("}}"))
}

// textElements hold text that may look like tags.
var textElements = strings.Fields("style textarea title xmp iframe noembed noframes noscript")

func (s *scanner) openElement(t tag) {
	s.noteTag(t)
	// In Vue and Svelte, <Title> and <Script> are components.
	if s.Dialect == dialect.HTML {
		t.name = strings.ToLower(t.name)
	}
	isVueBlock := s.Dialect == dialect.Vue && s.templates == 0
	switch lang := t.value("lang"); {
	case t.name == "script" && (!t.selfClosing || s.Dialect == dialect.HTML):
		s.readScript(t)
	case t.selfClosing:
	case isVueBlock && t.name == "template" && lang != "" && lang != "html":
		s.noteWords(s.readText(t.name))
	case s.Dialect == dialect.Vue && t.name == "template":
		s.templates++
	case isVueBlock && t.name == "style":
		s.noteStyle(s.readText(t.name))
	case isVueBlock, s.Dialect == dialect.HTML && slices.Contains(textElements, t.name), t.name == "style":
		s.readText(t.name)
	case t.name == s.verbatim:
		s.verbatimDepth++
	case s.verbatim == "" && t.has("v-pre"):
		s.verbatim, s.verbatimDepth = t.name, 1
	}
}

func (s *scanner) closeElement(name string) {
	if name == "template" && s.templates > 0 {
		s.templates--
	}
	if name == s.verbatim {
		if s.verbatimDepth--; s.verbatimDepth == 0 {
			s.verbatim = ""
		}
	}
}

// dialects lists the values of lang, and of type without "text/" or "application/", that can be read.
var dialects = map[string]dialect.Dialect{
	"": dialect.JavaScript, "js": dialect.JavaScript, "jsx": dialect.JavaScript, "module": dialect.JavaScript, "babel": dialect.JavaScript,
	"javascript": dialect.JavaScript, "x-javascript": dialect.JavaScript, "ecmascript": dialect.JavaScript, "jscript": dialect.JavaScript,
	"ts": dialect.TypeScript, "typescript": dialect.TypeScript, "tsx": dialect.TSX,
}

func (s *scanner) readScript(t tag) {
	kind, _, _ := strings.Cut(t.value("type"), ";")
	kind = strings.TrimPrefix(strings.TrimPrefix(strings.TrimSpace(kind), "text/"), "application/")
	byType, knownType := dialects[kind]
	byLang, knownLang := dialects[t.value("lang")]
	start := s.at
	text := s.readText("script")
	switch {
	case !knownType || !knownLang:
		s.noteWords(text) // a template, or another language
	case t.has("src") && s.Dialect != dialect.Svelte, s.templates > 0: // never run
	default:
		s.Scripts = append(s.Scripts, Script{start, s.at, max(byType, byLang), kind == "module" && s.Dialect == dialect.HTML})
	}
}
