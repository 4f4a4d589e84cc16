package recovery

import (
	"github.com/tanto-repair/tanto/slicer/internal/concrete"
	"github.com/tanto-repair/tanto/slicer/internal/dialect"
)

// A broken object literal can pass for an annotation or two.
const minFlowTypes = 3

// asFlow reads JavaScript by the TSX grammar, which knows most of Flow's types.
// It returns nil unless the source has types, and the tree is the better for it.
// esbuild knows no Flow, so errors that remain are left to the grammar.
func asFlow(source []byte, plain *parser) *parser {
	nodes, hasErrors := concrete.Parse(dialect.TSX, source)
	types := 0
	for i := range nodes {
		switch nodes[i].Kind() {
		case "type_annotation", "type_arguments", "type_parameters", "interface_declaration", "type":
			types++
		case "import_statement":
			if i+2 < len(nodes) && nodes[i+2].Kind() == "typeof" {
				types++
			}
		}
	}
	if types == 0 {
		return nil
	}
	flow := newParser(dialect.TSX, source, nodes, hasErrors)
	if flow.hasErrors && (types < minFlowTypes || errorCost(flow.Nodes) >= errorCost(plain.Nodes)) {
		return nil
	}
	flow.respellNearErrors()
	flow.restoreTypeKeywords(source)
	return flow
}
