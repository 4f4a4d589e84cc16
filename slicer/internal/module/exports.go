package module

import "github.com/tanto-repair/tanto/slicer/internal/syntax"

// Exports is what the export statements of a file offer.
type Exports struct {
	// Nodes holds, by exported name, the declaring leaves, specifiers or default values.
	Nodes map[string][]int
	// Stars holds the specifier of each export * statement, by its node.
	Stars map[int]string
}

// Exports reads the export statements. A CommonJS file has none.
func (m Module) Exports() Exports {
	e := Exports{map[string][]int{}, map[int]string{}}
	add := func(name string, n int) { e.Nodes[name] = append(e.Nodes[name], n) }
	for statement := range m.Children(0) {
		if m.Kind(statement) != syntax.Export {
			continue
		}
		declaration := m.Child(statement, "declaration")
		if m.Kind(declaration) == syntax.Ambient {
			declaration = m.Last(declaration)
		}
		switch {
		case m.isStar(statement):
			e.Stars[statement] = m.text(m.Child(statement, "source"))
		case m.HasKeyword(statement, "default"):
			add("default", m.Last(statement))
		case syntax.IsDeclaration(m.Kind(declaration)):
			for declarator := range m.Children(declaration) {
				for leaf := range m.Targets(m.First(declarator)) {
					add(m.text(leaf), leaf)
				}
			}
		case declaration != syntax.None:
			if leaf := m.NamespaceName(declaration); leaf != syntax.None {
				add(m.text(leaf), leaf)
			}
		default:
			m.addClause(statement, add)
		}
	}
	return e
}

func (m Module) addClause(statement int, add func(name string, n int)) {
	for clause := range m.Children(statement) {
		switch m.Kind(clause) {
		case syntax.NamespaceExport:
			add(m.text(m.Last(clause)), clause)
			return
		case syntax.ExportClause:
			for specifier := range m.Children(clause) {
				add(m.text(m.Last(specifier)), specifier)
			}
			return
		}
	}
	add(Whole, m.Last(statement)) // TypeScript's export =
}
