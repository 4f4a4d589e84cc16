package review

import (
	_ "embed"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/tanto-repair/tanto/slicer/internal/dialect"
	"github.com/tanto-repair/tanto/slicer/internal/syntax"
)

// name is a variable's or a type's. TypeScript keeps the two apart.
type name struct {
	text   string
	isType bool
}

func (f *File) nameAt(leaf int) name {
	return name{f.Value(leaf), f.Kind(leaf) == syntax.TypeName || f.Kind(f.Parent(leaf)) == syntax.QualifiedType}
}

func words(list string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(list) {
		set[word] = true
	}
	return set
}

//go:embed globals.txt
var globalsFile string

// globals are the names that the language, browsers and Node define.
var globals = sync.OnceValue(func() map[name]bool {
	names := make(map[name]bool, strings.Count(globalsFile, " "))
	for line := range strings.Lines(globalsFile) {
		meaning, list, _ := strings.Cut(line, " ")
		for text := range strings.FieldsSeq(list) {
			if isHandler := strings.HasPrefix(text, "on"); meaning != "#" && !isHandler && !windowMembers[text] {
				names[name{text, meaning == "type"}] = true
			}
		}
	}
	return names
})

var (
	// These are globals in a browser, but code that names one nearly always means a variable of its own.
	windowMembers = words(`blur close closed event external focus frames gc length menubar moveBy moveTo name open opener orientation
		origin parent print resizeBy resizeTo screen screenX screenY scroll scrollX scrollY self status stop toString toolbar top`)
	// An ES module lacks these.
	commonJS = words("require module exports __dirname __filename")
	// A file that uses one of these without declaring it runs where the others are defined too.
	testGlobals = words("describe xdescribe it xit beforeEach afterEach")

	globalComment = regexp.MustCompile(`/\*\s*globals?\s([^*]*)\*/`)
	commentName   = regexp.MustCompile(`[\w$]+`)
)

func (f *File) checkUndeclared(use int) {
	name := f.nameAt(use)
	f.undeclared[name] = append(f.undeclared[name], use)
	if !f.isAssigned(use) {
		return
	}
	if name.text == "undefined" || name.text == "NaN" || name.text == "Infinity" {
		f.report(assignsConstant, name.text, use, use)
	} else if !globals()[name] && f.Page == nil && f.isStrict(use) && !f.listedGlobals()[name.text] {
		f.report("assigns to an undeclared name in strict code", name.text, use, use)
	}
}

func (f *File) importsOrExports() bool {
	for statement := range f.Children(0) {
		if kind := f.Kind(statement); kind == syntax.Import || kind == syntax.Export {
			return true
		}
	}
	return false
}

// isStrict reports whether node n is in a module, in a class, or after a "use strict".
func (f *File) isStrict(n int) bool {
	for around := f.Parent(n); around != syntax.None; around = f.Parent(around) {
		if syntax.IsClass(f.Kind(around)) {
			return true
		} else if around != 0 && !syntax.IsFunction(f.Kind(f.Parent(around))) {
			continue
		}
		for directive := range f.Directives(around) {
			if directive < n && f.Value(f.First(directive)) == `"use strict"` {
				return true
			}
		}
	}
	return f.isModule
}

// listedGlobals reads the names in a linter's /* global a, b */ comments.
func listedGlobals(source []byte) map[string]bool {
	listed := map[string]bool{}
	for _, comment := range globalComment.FindAllSubmatch(source, -1) {
		for _, text := range commentName.FindAll(comment[1], -1) {
			listed[string(text)] = true
		}
	}
	return listed
}

// resolvedUses counts the uses of a name that reach a declaration, and reports whether the file has any declaration of it.
func (f *File) resolvedUses(wanted name) (uses int, declared bool) {
	for n, v := range f.variables {
		if v != nil && v.Name == wanted.text && !v.Global() {
			if declared = true; !slices.Contains(v.Declarations, n) && f.nameAt(n) == wanted {
				uses++
			}
		}
	}
	return uses, declared
}

// addedNames lists the names that have more uses without a declaration than before, in source order.
func (c change) addedNames() (added []name) {
	for name, uses := range c.new.undeclared {
		if len(uses) > len(c.old.undeclared[name]) {
			added = append(added, name)
		}
	}
	slices.SortFunc(added, func(a, b name) int { return c.new.undeclared[a][0] - c.new.undeclared[b][0] })
	return added
}

// unresolvedName finds a name that has lost its declaration, or that nothing is likely to define.
func (c change) unresolvedName() error {
	for _, name := range c.addedNames() {
		before, declared := c.old.resolvedUses(name)
		if after, _ := c.new.resolvedUses(name); after < before {
			return harm(removesBinding, name.text)
		}
		// If the file declares it somewhere, then that variable is meant, whatever global shares its name.
		outOfScope := declared && c.old.undeclared[name] == nil && name.text != "undefined"
		if outOfScope || !c.old.knowsGlobal(name) && !c.mayBeDefinedElsewhere(name) {
			return harm("brings in a name that is neither in scope nor a known global", name.text)
		}
	}
	return c.unboundMarkup()
}

const removesBinding = "removes a binding that is still used"

// assumesName reports whether a harmless patch counts on a name that the file gives no proof of.
func (c change) assumesName() bool {
	return slices.ContainsFunc(c.addedNames(), func(n name) bool { return !c.old.knowsGlobal(n) })
}

// mayBeDefinedElsewhere reports whether there is a sign that other code defines a name which is no known global.
func (c change) mayBeDefinedElsewhere(n name) bool {
	f := c.old
	if uses := f.undeclared[n]; len(uses) > 0 {
		// A script takes globals from other scripts. In a module, a name that is used only once is likelier a typo.
		return len(uses) > 1 || f.isScript()
	}
	// The scopes around an excerpt are unknown, so a name from there may be the wrong one, or misspelt.
	return f.isExcerpt() && c.replacesOneNode() && f.globalName(c.first) != ""
}

// isExcerpt reports whether the source is one function expression that nothing calls or keeps, and so was cut out of a file.
func (f *File) isExcerpt() bool {
	statement := f.First(0)
	return f.Kind(statement) == syntax.ExpressionStatement && statement == f.Last(0) && syntax.IsFunction(f.Kind(f.Unwrap(f.First(statement))))
}

// knowsGlobal reports whether the file's environment defines a name.
func (f *File) knowsGlobal(n name) bool {
	isUsed := f.undeclared[n] != nil
	if commonJS[n.text] {
		return isUsed || !f.isModule
	} else if isUsed && windowMembers[n.text] {
		return true
	}
	for text := range testGlobals {
		if testGlobals[n.text] && f.undeclared[name{text: text}] != nil {
			return true
		}
	}
	return globals()[n] || f.listedGlobals()[n.text]
}

// isScript reports whether the file is JavaScript that neither imports nor exports, in either module system.
func (f *File) isScript() bool {
	uses := func(text string) bool { return f.undeclared[name{text: text}] != nil }
	return f.Dialect == dialect.JavaScript && !f.isModule && !uses("require") && !uses("module") && !uses("exports")
}

// IsGlobal reports whether the language, browsers or Node define a value, or a type, of that name.
func IsGlobal(text string, isType bool) bool { return globals()[name{text, isType}] }
