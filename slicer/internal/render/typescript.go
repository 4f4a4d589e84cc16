package render

import "github.com/tanto-repair/tanto/slicer/internal/syntax"

// unendedTypeScript is unendedAt for one node of a kind that only TypeScript has.
func (p *printer) unendedTypeScript(n int) string {
	switch kind := p.Kind(n); {
	case p.Kind(p.Parent(n)) == syntax.ClassBody && (kind == syntax.MethodSignature || kind == syntax.IndexSignature):
		return syntax.FieldDefinition // the class owns their semicolons too
	case kind == syntax.TypeAlias, kind == syntax.FunctionSignature, kind == syntax.ImportAlias,
		syntax.IsNamespace(kind) && p.Child(n, "body") == syntax.None:
		return kind
	}
	return ""
}
