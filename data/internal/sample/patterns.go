package sample

import (
	"strconv"

	"github.com/tanto-repair/tanto/data/internal/edit"
)

// ExamplePattern is the bug of the file to repair: common, and plain from the tree's shape.
const ExamplePattern = "for-in-over-values"

// An injector returns the fault to make at node n, with the op None if there is none.
type injector func(m module, n int) edit.Edit

// patterns favour what a model can learn without reading names: those are
// injected at every place, and the others at a share of the places.
var patterns = []struct {
	name   string
	share  float64
	inject injector
}{
	{"missing-return", 1, retype("return_statement", "expression_statement")},
	{"missing-new", 1, retype("new_expression", "call_expression")},
	{"reassigned-const", 1, retype("let_declaration", "const_declaration")},
	{"var-for-let", 1, retype("let_declaration", "var_declaration")},
	{"var-for-const", 1, retype("const_declaration", "var_declaration")},
	{ExamplePattern, 1, retype("for_of_statement", "for_in_statement")},
	{"for-of-over-keys", 1, retype("for_in_statement", "for_of_statement")},
	{"loop-bound", 1, loopBound},
	{"wrong-operator", 1, swap("operator", map[string]string{"===": "==", "!==": "!=", "+=": "=", "&&": "||", "||": "&&"})},
	{"flipped-boolean", 1, swap("boolean", map[string]string{"true": "false", "false": "true"})},
	{"missing-initial-value", 1, missingInitialValue},
	{"missing-result", 1, missingResult},
	{"missing-argument", 1, missingArgument},
	{"extra-argument", 0.5, extraArgument},
	{"wrong-number", 0.7, wrongNumber},
	{"wrong-string", 0.4, wrongString},
	{"wrong-variable", 0.15, wrongVariable},
}

func retype(from, to string) injector {
	return func(m module, n int) edit.Edit {
		if m.Nodes[n].Kind != from {
			return edit.Edit{}
		}
		return edit.Edit{Op: edit.RepType, Node: n, Type: to}
	}
}

func replace(n int, value string) edit.Edit { return edit.Edit{Op: edit.RepVal, Node: n, Value: value} }

func swap(kind string, wrong map[string]string) injector {
	return func(m module, n int) edit.Edit {
		if value, ok := wrong[m.Value(n)]; ok && m.Nodes[n].Kind == kind {
			return replace(n, value)
		}
		return edit.Edit{}
	}
}

func loopBound(m module, n int) edit.Edit {
	condition := m.Nodes[m.Nodes[n].Parent]
	if m.Value(n) != "<" || condition.Field != "condition" || m.Nodes[condition.Parent].Kind != "for_statement" {
		return edit.Edit{}
	}
	return replace(n, "<=")
}

func (m module) isLastArgument(n int) bool {
	return m.Nodes[n].Field == "argument" && m.Nodes[m.Nodes[n].Parent].Kind == "arguments" && m.Next(m.Nodes[n].Parent, n) < 0
}

func missingArgument(m module, n int) edit.Edit {
	if !m.isLastArgument(n) {
		return edit.Edit{}
	}
	return m.dropToken(n)
}

func missingInitialValue(m module, n int) edit.Edit {
	if m.Nodes[n].Field != "value" || m.Nodes[m.Nodes[n].Parent].Kind != "variable_declarator" {
		return edit.Edit{}
	}
	return m.dropToken(n)
}

func missingResult(m module, n int) edit.Edit {
	if m.Nodes[m.Nodes[n].Parent].Kind != "return_statement" {
		return edit.Edit{}
	}
	return m.dropToken(n)
}

// dropToken removes only what AddNode can put back.
func (m module) dropToken(n int) edit.Edit {
	if m.Value(n) == "" {
		return edit.Edit{}
	}
	return edit.Edit{Op: edit.DelNode, Node: n}
}

// extraArgument repeats a last argument that is one token, and else appends null.
func extraArgument(m module, n int) edit.Edit {
	if !m.isLastArgument(n) {
		return edit.Edit{}
	}
	fault := edit.Edit{Op: edit.AddNode, Node: m.Nodes[n].Parent, Sibling: n, Type: m.Type(n), Value: m.Value(n)}
	if fault.Value == "" {
		fault.Value = "null"
	}
	return fault
}

func wrongNumber(m module, n int) edit.Edit {
	number, err := strconv.Atoi(m.Value(n))
	if m.Nodes[n].Kind != "number" || err != nil {
		return edit.Edit{}
	}
	return replace(n, strconv.Itoa(number+1))
}

func wrongString(m module, n int) edit.Edit {
	if m.Nodes[n].Kind != "string" {
		return edit.Edit{}
	}
	return replace(n, `" `+m.Value(n)[1:])
}

// wrongVariable uses one of the nearest earlier declarations in place of a variable.
func wrongVariable(m module, n int) edit.Edit {
	if m.Nodes[n].Kind != "identifier" || m.declares(n) {
		return edit.Edit{}
	}
	statement := n
	for m.Nodes[statement].Parent > 0 {
		statement = m.Nodes[statement].Parent
	}
	var others []string
	isLocal := false
	for d := n - 1; d > statement; d-- {
		if m.declares(d) && m.Value(d) == m.Value(n) {
			isLocal = true
		} else if m.declares(d) && len(others) < 3 {
			others = append(others, m.Value(d))
		}
	}
	if !isLocal || len(others) == 0 {
		return edit.Edit{}
	}
	return replace(n, others[m.random.IntN(len(others))])
}

func (m module) declares(n int) bool {
	node := &m.Nodes[n]
	return node.Kind == "identifier" &&
		(node.Field == "parameter" || node.Field == "name" && m.Nodes[node.Parent].Kind == "variable_declarator")
}
