package syntax

import (
	"fmt"
	"strings"

	"github.com/tanto-repair/tanto/slicer/internal/concrete"
	"github.com/tanto-repair/tanto/slicer/internal/dialect"
)

// JavaToken is the kind of every node of a Java tree but its root.
const JavaToken = "token"

// parseJava keeps only the tokens, which is all that the models of lines read.
func parseJava(source []byte) (*Tree, error) {
	raw, _, err := parseWithinLimits(dialect.Java, source)
	if err != nil {
		return nil, err
	}
	t := &Tree{Dialect: dialect.Java, Source: source, Nodes: []Node{{Kind: Program, Parent: None, Stop: len(source)}}, lineStarts: lineStarts(source)}
	for r, text := 0, string(source); r < len(raw); r++ {
		node := &raw[r]
		if node.Missing || node.Kind() == concrete.Error {
			t.Errors = append(t.Errors, int(node.Start))
		}
		isLeaf := int(node.End) == r+1 || node.Kind() == "string_literal"
		if r == 0 || !isLeaf || node.Start == node.Stop || strings.HasSuffix(node.Kind(), "comment") {
			continue
		}
		n := len(t.Nodes)
		t.Nodes = append(t.Nodes, Node{Kind: JavaToken, Value: text[node.Start:node.Stop], End: n + 1, Start: int(node.Start), Stop: int(node.Stop)})
		t.Tokens, r = append(t.Tokens, Token{int32(node.Start), int32(node.Stop), int32(n)}), int(node.End)-1
	}
	t.Nodes[0].End = len(t.Nodes)
	return t, nil
}

func (t *Tree) checkJava() error {
	if len(t.Errors) > 0 {
		return fmt.Errorf("line %d: not valid Java", t.Line(t.Errors[0]))
	}
	return nil
}
