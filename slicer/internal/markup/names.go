package markup

import (
	"html"
	"regexp"
	"strings"

	"github.com/tanto-repair/tanto/slicer/internal/dialect"
)

// Use is what the markup does with a name.
type Use uint8

// Assigned includes a two-way binding, such as v-model or bind:value.
const (
	Unused Use = iota
	Read
	Assigned
)

func (p *Page) findNames() map[string]Use {
	names := map[string]Use{}
	for _, code := range p.expressions {
		for start, stop := 0, 0; start < len(code); start = stop {
			stop = pastToken(code, start)
			name, before := code[start:stop], code[:start]
			if name[0] == '`' { // the ${} within hold code
				stop = start + 1
			}
			if !isNameByte(name[0]) || isProperty(before) {
				continue
			}
			use := Read
			if assignment.MatchString(code[stop:]) || strings.HasSuffix(before, "++") || strings.HasSuffix(before, "--") {
				use = Assigned
			}
			names[name] = max(names[name], use)
			if store, isStore := strings.CutPrefix(name, "$"); isStore && p.Dialect == dialect.Svelte {
				names[store] = max(names[store], Read)
			}
		}
	}
	return names
}

var assignment = regexp.MustCompile(`^\s*(\+\+|--|([-+*/%&|^]|\*\*|<<|>>>?|&&|\|\||\?\?)?=[^=>])`)

// isProperty goes by the code before a name. The properties of the global object and of a component count as names.
func isProperty(before string) bool {
	for _, owner := range []string{"...", "this.", "window.", "$props."} {
		if strings.HasSuffix(before, owner) {
			return false
		}
	}
	return strings.HasSuffix(before, ".")
}

func isNameByte(b byte) bool {
	return b >= 0x80 || b == '_' || b == '$' || '0' <= b && b <= '9' || 'a' <= b|0x20 && b|0x20 <= 'z'
}

// pastToken is the end of the name, string, comment or other character at an offset.
func pastToken(code string, at int) int {
	first, stop := code[at], at+1
	switch {
	case isNameByte(first):
		for stop < len(code) && isNameByte(code[stop]) {
			stop++
		}
	case first == '\\':
		stop++
	case first == '"' || first == '\'' || first == '`':
		// A quote without a partner is in a regular expression.
		for end := stop; end < len(code) && (code[end] != '\n' || first == '`'); end++ {
			if code[end] == first {
				return end + 1
			} else if code[end] == '\\' {
				end++
			}
		}
	case strings.HasPrefix(code[at:], "/*"):
		_, rest, _ := strings.Cut(code[at+2:], "*/")
		stop = len(code) - len(rest)
	case strings.HasPrefix(code[at:], "//") && (at == 0 || isSpace(code[at-1]) || code[at-1] == '{'): // not in a URL
		_, rest, _ := strings.Cut(code[at:], "\n")
		stop = len(code) - len(rest)
	}
	return min(stop, len(code))
}

func (s *scanner) addCode(code ...string) { s.expressions = append(s.expressions, code...) }

// addAssignment notes a two-way binding as the assignment that it makes.
func (s *scanner) addAssignment(target string) {
	s.addCode(target)
	if found := boundName.FindStringSubmatch(target); found != nil {
		s.addCode(found[1] + " = 0")
	}
}

// boundName matches a name alone, or with a cast. Binding a property assigns to no variable.
var boundName = regexp.MustCompile(`^[\s{]*((?:this\.)?[\pL\d_$]+)!?(?:\s+as\s.*|[\s}]*)$`)

func (s *scanner) noteTag(t tag) {
	component, _, _ := strings.Cut(t.name, ".")
	// A tag in lower case is an element's, unless it has a hyphen or a dot.
	if component != strings.ToLower(t.name) || strings.Contains(component, "-") {
		s.noteComponent(component)
	} else if s.Dialect == dialect.Vue {
		s.addCode(capitalised(component))
	}
	for _, a := range t.attributes {
		if s.Dialect == dialect.Svelte {
			s.noteSvelteDirective(a)
		} else {
			s.noteAttribute(a.name, html.UnescapeString(a.value))
		}
	}
}

// noteComponent adds the names under which a script may hold <my-button>.
func (s *scanner) noteComponent(tag string) {
	name := camelCase(tag)
	s.addCode(name, capitalised(name))
}

func (s *scanner) noteSvelteDirective(a attribute) {
	directive, name, _ := strings.Cut(a.name, ":")
	name, _, _ = strings.Cut(name, "|")
	switch {
	case directive == "bind" && a.value == "":
		s.addAssignment(name)
	case directive == "bind":
		s.addAssignment(a.value)
	case directive == "use", directive == "transition", directive == "in", directive == "out", directive == "animate",
		(directive == "class" || directive == "style") && a.value == "":
		s.addCode(name)
	}
}

// codeAttribute matches event handlers, and the directives of Vue, Alpine and AngularJS.
var codeAttribute = regexp.MustCompile(`^(?i:on|[:@#.]|v-|x-|ng-)`)

func (s *scanner) noteAttribute(name, value string) {
	directive, argument, _ := strings.Cut(name, ":")
	directive, _, _ = strings.Cut(directive, ".")
	switch {
	case directive == "v-model":
		s.addAssignment(value)
	case codeAttribute.MatchString(name), name == "ref" && s.Dialect == dialect.Vue, name == "generic":
		s.addCode(value)
	case strings.HasPrefix(strings.TrimSpace(value), "javascript:"):
		s.addCode(value)
	}
	if strings.HasPrefix(directive, "v-") {
		s.addCode(camelCase(directive), camelCase(directive[len("v-"):]))
	}
	if _, dynamic, found := strings.Cut(name, "["); found { // :[key]="value"
		s.addCode(dynamic)
	} else if value == "" && (directive == "" || directive == "v-bind") { // :id is short for :id="id"
		s.addCode(camelCase(argument))
	}
}

// noteStyle adds the v-bind(name) and v-bind('code') of a Vue style.
func (s *scanner) noteStyle(css string) {
	for _, call := range strings.Split(css, "v-bind(")[1:] {
		code, _, _ := strings.Cut(call, ")")
		s.addCode(strings.Trim(code, spaces+`"'`))
	}
}

// noteWords takes each word for a name, in a language that is not parsed.
func (s *scanner) noteWords(text string) {
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return r < 0x80 && r != '-' && !isNameByte(byte(r)) }) {
		s.addCode(word)
		s.noteComponent(word)
	}
}

func camelCase(hyphenated string) string {
	words := strings.Split(hyphenated, "-")
	for i := 1; i < len(words); i++ {
		words[i] = capitalised(words[i])
	}
	return strings.Join(words, "")
}

func capitalised(word string) string {
	if !startsWithLetter(word) {
		return word
	}
	return strings.ToUpper(word[:1]) + word[1:]
}
