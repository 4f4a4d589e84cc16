package review

import (
	"slices"

	"github.com/tanto-repair/tanto/slicer/internal/dialect"
	"github.com/tanto-repair/tanto/slicer/internal/markup"
	"github.com/tanto-repair/tanto/slicer/internal/scope"
	"github.com/tanto-repair/tanto/slicer/internal/syntax"
)

// holder climbs out of the patterns, parentheses and casts around a leaf that may be assigned or
// declared. It returns the first other node, such as a declarator, and its child that holds the leaf.
func (f *File) holder(leaf int) (holder, child int) {
	for child = leaf; ; child = holder {
		holder = f.Parent(child)
		switch f.Kind(holder) {
		case syntax.DefaultPattern, syntax.ShorthandDefault:
			if child != f.First(holder) {
				return holder, child
			}
		case syntax.PairPattern:
			if f.Nodes[child].Field != "value" {
				return holder, child
			}
		case syntax.ObjectPattern, syntax.ArrayPattern, syntax.RestPattern, syntax.TypedParameter, syntax.ModifiedParameter,
			syntax.Parenthesized, syntax.As, syntax.Satisfies, syntax.NonNull, syntax.Assertion:
		default:
			return holder, child
		}
	}
}

// isAssigned reports whether expression n is the target of an assignment, an update or a loop.
func (f *File) isAssigned(n int) bool {
	switch holder, child := f.holder(n); f.Kind(holder) {
	case syntax.Assignment, syntax.ForIn, syntax.ForOf:
		return f.Nodes[child].Field == "left"
	case syntax.Update:
		return true
	}
	return false
}

// isRead reports whether the value of leaf n is needed when the program runs.
func (f *File) isRead(n int) bool {
	if f.isAssigned(n) {
		holder, _ := f.holder(n)
		return f.Operator(holder) != "=" && f.Operator(holder) != ""
	}
	return !f.inType(n) && f.Kind(f.Parent(n)) != syntax.ExportSpecifier
}

// inType reports whether a name is part of a type, as in `typeof a.b` or `ns.T`.
func (f *File) inType(n int) bool {
	return f.HasTypes() && (f.Kind(n) == syntax.TypeName || f.ancestor(n, typeContexts...) != syntax.None)
}

var typeContexts = []string{
	syntax.TypeAnnotation, syntax.TypeAlias, syntax.Interface, syntax.QualifiedType, syntax.ObjectType, syntax.Implements,
	syntax.Ambient, "type_query", "type_predicate_annotation", "asserts_annotation",
}

// keyword is the kind of what declares a leaf: Var, Let, Const or Using for a declarator, Import for any
// import, and else the kind of the holder, such as Parameters or ClassDeclaration.
func (f *File) keyword(declaration int) string {
	switch holder, _ := f.holder(declaration); f.Kind(holder) {
	case syntax.Declarator:
		return f.Kind(f.Parent(holder))
	case syntax.ImportClause, syntax.NamespaceImport, syntax.ImportSpecifier, syntax.ImportRequire, syntax.ImportAlias:
		return syntax.Import
	default:
		return f.Kind(holder)
	}
}

// markupUse is what the template of a Vue, Svelte or HTML file does with a variable.
func (f *File) markupUse(v *scope.Variable) markup.Use {
	if f.Page == nil || v.Scope != 0 {
		return markup.Unused
	}
	return f.Page.Names()[v.Name]
}

// isExported reports whether a declaring leaf is in an export statement, or only describes what is defined elsewhere.
func (f *File) isExported(declaration int) bool {
	holder, _ := f.holder(declaration)
	return f.Kind(f.Parent(f.Parent(holder))) == syntax.Export || f.HasTypes() && f.ancestor(holder, syntax.Ambient) != syntax.None
}

func (f *File) checkVariable(v *scope.Variable, order callOrder) {
	keyword := f.keyword(v.Declarations[0])
	switch keyword {
	case syntax.Const, syntax.Using, syntax.Enum, syntax.Function, syntax.Class:
		f.checkConstant(v)
	case syntax.Import:
		f.checkConstant(v)
		f.checkImport(v)
	case syntax.FunctionDeclaration, syntax.ClassDeclaration:
		if f.HasTypes() { // JavaScript lets these be replaced
			f.checkConstant(v)
		}
	case syntax.Var, syntax.Let:
		f.checkEverAssigned(v)
	}
	f.checkRedeclared(v, keyword)
	order.checkInitialised(v, keyword)
}

const assignsConstant = "assigns to a constant or an import"

func (f *File) checkConstant(v *scope.Variable) {
	declaration := v.Declarations[0]
	for _, use := range v.Uses {
		if f.isAssigned(use) {
			f.report(assignsConstant, v.Name, use, declaration)
		}
	}
	// Vue's templates assign to the value of a constant ref by its name, so there only a literal is sure to fail.
	if f.markupUse(v) == markup.Assigned && (f.Page.Dialect != dialect.Vue || isLiteral(f.Kind(f.initialiser(v)))) {
		f.report(assignsConstant, v.Name, declaration, declaration)
	}
}

// initialiser is the value in a variable's only declaration, `name = value`, or None.
func (f *File) initialiser(v *scope.Variable) int {
	if len(v.Declarations) != 1 || f.Kind(f.Parent(v.Declarations[0])) != syntax.Declarator {
		return syntax.None
	}
	return f.Unwrap(f.Child(f.Parent(v.Declarations[0]), "value"))
}

// startsWithValue reports whether a declaring leaf gives its variable a value.
func (f *File) startsWithValue(declaration int) bool {
	holder, _ := f.holder(declaration)
	return f.Kind(holder) != syntax.Declarator || f.Child(holder, "value") != syntax.None || f.Nodes[f.Parent(holder)].Field == "left"
}

// checkEverAssigned finds the reads of a variable that nothing gives a value.
func (f *File) checkEverAssigned(v *scope.Variable) {
	declaration := v.Declarations[0]
	if slices.ContainsFunc(v.Declarations, f.startsWithValue) || slices.ContainsFunc(v.Uses, f.isAssigned) ||
		f.isExported(declaration) || f.markupUse(v) == markup.Assigned {
		return
	}
	for _, use := range v.Uses {
		if f.isRead(use) {
			f.report("reads a variable that never gets a value", v.Name, use, declaration)
		}
	}
}

func (f *File) checkImport(v *scope.Variable) {
	declaration := v.Declarations[0]
	specifier := f.Parent(declaration)
	onlyType := f.HasTypes() && (f.HasKeyword(specifier, "type") || f.HasKeyword(f.ancestor(declaration, syntax.Import), "type"))
	for _, use := range v.Uses {
		parent := f.Parent(use)
		if onlyType && f.isRead(use) && f.Kind(parent) != syntax.Export {
			f.report("uses a type as a value", v.Name, use, declaration)
		}
		if f.Kind(specifier) != syntax.NamespaceImport {
			continue
		}
		if f.Nodes[use].Field == "object" && f.isAssigned(parent) {
			f.report(assignsConstant, v.Name, use, declaration)
		} else if f.Kind(use) == syntax.TypeName {
			f.report("uses a namespace as a type", v.Name, use, declaration)
		}
	}
}

// checkRedeclared finds the repeats that esbuild lets pass: those that a sloppy script may have, and TypeScript's imports.
func (f *File) checkRedeclared(v *scope.Variable, keyword string) {
	if keyword != syntax.Parameters && keyword != syntax.FunctionDeclaration && keyword != syntax.Import {
		return
	}
	for _, other := range v.Declarations[1:] {
		if f.keyword(other) == keyword {
			f.report("declares a name twice", v.Name, other, v.Declarations[0])
		}
	}
}

// lexicalBlock is the node within which the names of a declaration would be usable if it were a let.
// A switch is one scope, but a case cannot count on another having run.
func (f *File) lexicalBlock(declaration int) int {
	return f.ancestor(declaration, syntax.Program, syntax.Block, syntax.Case, syntax.Default, syntax.For, syntax.ForIn, syntax.ForOf)
}

// declaredBy lists the leaves that a var, let or const declares.
func (f *File) declaredBy(declaration int) (leaves []int) {
	for declarator := range f.Children(declaration) {
		for leaf := range f.Targets(f.First(declarator)) {
			if f.variables[leaf] != nil {
				leaves = append(leaves, leaf)
			}
		}
	}
	return leaves
}

// usedOutsideBlock reports whether a var's value can be seen outside the block of one of its declaring leaves.
// A use is safe that follows another declaration with a value in that one's block, as with two loops over `var i`.
func (f *File) usedOutsideBlock(declaration int) bool {
	v, block := f.variables[declaration], f.lexicalBlock(declaration)
	if block != 0 && f.markupUse(v) != markup.Unused {
		return true
	}
	return slices.ContainsFunc(v.Uses, func(use int) bool {
		return !f.Contains(block, use) && !slices.ContainsFunc(v.Declarations, func(other int) bool {
			otherBlock := f.lexicalBlock(other)
			// A loop within a loop over the same var clobbers the counter, which a let repairs.
			overridden := f.Contains(otherBlock, block) && !(syntax.IsLoop(f.Kind(block)) && syntax.IsLoop(f.Kind(otherBlock)))
			return other < use && f.Contains(otherBlock, use) && f.startsWithValue(other) && !overridden
		})
	})
}

// narrowedVar is needed beside unresolvedName, since the uses that a let leaves behind can fall to another variable of that name.
func (c change) narrowedVar() error {
	if c.first == min(c.oldEnd, c.newEnd) || c.old.Kind(c.first) != syntax.Var || c.new.Kind(c.first) != syntax.Let && c.new.Kind(c.first) != syntax.Const {
		return nil
	}
	for _, leaf := range c.old.declaredBy(c.first) {
		if len(c.new.Nodes) > leaf && c.new.Value(leaf) == c.old.Value(leaf) && c.old.usedOutsideBlock(leaf) {
			return harm("narrows a var that is used outside its block", c.old.Value(leaf))
		}
	}
	return nil
}
