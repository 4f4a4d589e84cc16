package features

import (
	"regexp"
	"strings"

	"github.com/tanto-repair/tanto/slicer"
)

// This file finds code that was written as text, as in '${name}'. Spelling it anew would take more choices than a search can follow.

const propertyPath = `[A-Za-z_$][\w$]*(?:\.[A-Za-z_$][\w$]*)*`

var (
	// A substitution without its dollar sign, or in another language's form.
	falseSubstitution = regexp.MustCompile(`#?\{(` + propertyPath + `)\}|\$\((` + propertyPath + `)\)`)
	quotedExpression  = regexp.MustCompile(`^(?:\{(.+)\}|(` + propertyPath + `\.[A-Za-z_$][\w$]*))$`)
)

// mostUnquoted bounds the bytes of a text that is read as code.
const mostUnquoted = 200

// asCode returns the tokens that a string, or a template's text, may have been meant as. Most have none.
func (f *spanFile) asCode(position int) []token {
	tokens, known := f.unquoted[position]
	if !known {
		if before, code, after := f.codeIn(position); code != "" {
			tree, err := slicer.TSX.Parse([]byte(before + code + after))
			if err == nil && len(tree.SyntaxErrors()) == 0 {
				tokens = f.tokenise(tree, len(before), len(before)+len(code))
			}
		}
		f.unquoted[position] = tokens
	}
	return tokens
}

// codeIn returns that code, or "", with what must stand around it for it to parse.
func (f *spanFile) codeIn(position int) (before, code, after string) {
	own, text := &f.tokens[position], f.valueAt(position).text
	switch kind := f.tree.Nodes[own.owner].Kind; {
	case len(text) > mostUnquoted || strings.ContainsAny(text, "`\n"):
	case kind == "string" && strings.Contains(text, "${"):
		return "f(", "`" + unquoted(text) + "`", ")"
	case kind == "template_text" && falseSubstitution.MatchString(text):
		return "`", falseSubstitution.ReplaceAllString(text, "$${$1$2}"), "`"
	case kind == "jsx_string" && quotedExpression.MatchString(unquoted(text)):
		return "<a b=", quotedExpression.ReplaceAllString(unquoted(text), "{$1$2}"), "/>"
	}
	return "", "", ""
}

// listAsCode offers to write the token at the cursor as code.
func (e *spanEdit) listAsCode(out *Candidates) {
	if e.cursor == e.end || e.tokens[e.cursor].form != stringForm && e.tokens[e.cursor].form != textForm || e.asCode(e.cursor) == nil {
		return
	}
	out.Options.add(e.pointTo(e.cursor), readsAsCode.when(e.tokens[e.cursor].form == textForm))
	out.offer(action{kind: copyPhrase, asCode: true, start: int32(e.cursor)})
}
