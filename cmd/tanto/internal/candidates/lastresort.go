package candidates

import (
	"bytes"
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/tanto-repair/tanto/data"
	"github.com/tanto-repair/tanto/slicer"
)

// disguise matches an operation that does nothing or hides its operand, and a condition that is a constant.
var disguise = regexp.MustCompile(strings.Join([]string{
	`[\w)\]] *(?:[-+*/%]=? *0|(?:\*\*|[*/%])=? *1) *(?:[^\w.*/% ]|$)`, // n - 0, x * 1
	`[(\[=,] *(?:0 *[+*]|1 *\*) `,                                     // 0 + n
	`(?:% *\d+|\.length) *(?:>= *0|> *-1)\b|\.length *< *0\b`,         // a.length >= 0
	`(?:&& *(?:true|false)|\|\| *true)\b|\bif *\((?:true|false|\d+)\)`,
}, "|"))

func isDisguised(source []byte, p data.Patch) bool {
	const context = 12
	start, end := max(p.Start-context, 0), min(p.End+context, len(source))
	patched := string(source[start:p.Start]) + p.Text + string(source[p.End:end])
	if !strings.ContainsAny(patched, "01") && !strings.Contains(patched, "true") && !strings.Contains(patched, "false") {
		return false
	}
	return len(disguise.FindAllStringIndex(patched, -1)) > len(disguise.FindAllIndex(source[start:end], -1))
}

func deletesStatement(tree *slicer.Tree, p data.Patch) bool {
	if strings.Trim(p.Text, " \t\r\n;{}") != "" {
		return false
	}
	removed := tree.Source[p.Start:p.End]
	start := p.End - len(bytes.TrimLeft(removed, " \t\r\n"))
	n := firstNodeFrom(tree, start)
	if n == len(tree.Nodes) {
		return false
	}
	node := tree.Nodes[n]
	return node.Stop <= p.End && (strings.HasSuffix(node.Kind, "_statement") || strings.HasSuffix(node.Kind, "_declaration") || node.Kind == "else_clause")
}

// pureMethods only return a value.
var pureMethods = strings.Fields("at concat filter find get has includes indexOf join keys map slice some toString")

// disablesCall reports whether a patch deletes a statement in all but name, as list.concat(x) for list.push(x) does.
func disablesCall(tree *slicer.Tree, p data.Patch) bool {
	if !slices.Contains(pureMethods, p.Text) {
		return false
	}
	n := firstNodeFrom(tree, p.Start)
	if n == len(tree.Nodes) || tree.Nodes[n].Field != "property" {
		return false
	}
	member := tree.Nodes[tree.Nodes[n].Parent]
	return member.Field == "callee" && tree.Nodes[tree.Nodes[member.Parent].Parent].Kind == "expression_statement"
}

// firstNodeFrom is the outermost node, other than the root, of those that start first at or after an offset.
func firstNodeFrom(tree *slicer.Tree, offset int) int {
	n, _ := slices.BinarySearchFunc(tree.Nodes[1:], offset, func(node slicer.Node, offset int) int { return cmp.Compare(node.Start, offset) })
	return n + 1
}
