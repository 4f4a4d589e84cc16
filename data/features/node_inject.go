package features

import (
	"slices"
	"strings"

	"github.com/tanto-repair/tanto/data"
)

// An injector puts a bug into a file, near a line. It returns the mutant, or nil if the bug
// breaks the syntax or cannot be undone by one edit, and then that edit and its line.
type injector func(f *nodeFile, bug data.Edit, line int) (mutant *nodeFile, fix data.Edit, fixLine int)

// inject is an injector that parses nothing where the mutant would have the file's own tree, as most have.
func (f *nodeFile) inject(bug data.Edit, line int) (*nodeFile, data.Edit, int) {
	if bug.Op != data.RepVal || !f.keepsTree(bug.Node, bug.Value) {
		return f.injectByParsing(bug, line)
	}
	fix := bug
	fix.Value = f.source.Value(bug.Node)
	return f.withValue(bug.Node, bug.Value), fix, line
}

// injectByParsing is an injector that patches the text, and parses the statements around the patch again.
func (f *nodeFile) injectByParsing(bug data.Edit, line int) (*nodeFile, data.Edit, int) {
	_, buggy, err := f.source.Apply(bug)
	if err != nil || len(buggy.Tree.SyntaxErrors()) > len(f.tree.SyntaxErrors()) {
		return nil, data.Edit{}, 0
	}
	// Undoing a replacement needs no search, unless it regrouped the operands.
	fix := bug
	fix.Value = f.source.Value(bug.Node)
	if bug.Op != data.RepVal || len(buggy.Tree.Nodes) != len(f.tree.Nodes) || buggy.Value(bug.Node) != bug.Value {
		fix, line = buggy.EditTo(f.source, line)
	}
	if fix.Op == data.None {
		return nil, data.Edit{}, 0
	}
	return f.newFile(buggy), fix, line
}

// keepsTree reports whether giving a leaf another token is sure to change nothing in the tree but that value.
func (f *nodeFile) keepsTree(n int, token string) bool {
	node := &f.tree.Nodes[n]
	parent := f.tree.Nodes[node.Parent].Kind
	if f.tree.Language.IsMarkup() || len(f.tree.SyntaxErrors()) > 0 || f.tree.Line(node.Start) != f.tree.Line(node.Stop-1) {
		return false
	}
	switch node.Kind {
	case "identifier", "shorthand_property_identifier", "shorthand_property_identifier_pattern":
		// An element's two tags must agree.
		return isPlainName(node.Value) && isPlainName(token) && (node.Field != "name" || !strings.HasPrefix(parent, "jsx_"))
	case "property_identifier":
		return isPlainName(node.Value) && isPlainName(token) || parent == "member_expression" && isASCIIName(token)
	case "string":
		// A string that is a statement may be a directive, and one with escapes may not be in its canonical form.
		return parent != "expression_statement" && isString(token) &&
			!strings.ContainsFunc(unquoted(token), func(r rune) bool { return r < ' ' || r > '~' || r == '\\' || r == '"' })
	case "number":
		return strings.Trim(token, "0123456789") == ""
	}
	return slices.ContainsFunc(parsedAlike, func(group []string) bool { return slices.Contains(group, node.Value) && slices.Contains(group, token) }) &&
		(node.Kind == "boolean" || node.Kind == "operator")
}

// parsedAlike holds the constants of one kind and, for operators, of one precedence.
var parsedAlike = [][]string{{"true", "false"}, {"===", "!==", "==", "!="}, {"+", "-"}, {"++", "--"}}

// specialNames mean more than a name somewhere, in JavaScript or TypeScript.
var specialNames = numbered(strings.Fields(`abstract accessor any arguments as assert asserts async await boolean break case catch class const
	constructor continue debugger declare default delete do else enum export extends false finally for from function get global if implements import in
	infer instanceof interface is keyof let module namespace never new null number object of override private protected public readonly require return
	satisfies set static string super switch symbol this throw true try type typeof undefined unique unknown using var void while with yield`))

func isPlainName(token string) bool { return isASCIIName(token) && specialNames[token] == 0 }

func isASCIIName(token string) bool {
	return categoryOf(token) == name && !strings.ContainsFunc(token, func(r rune) bool {
		return r >= 0x80 || classOf(byte(r)) > digit && r != '_' && r != '$'
	})
}
