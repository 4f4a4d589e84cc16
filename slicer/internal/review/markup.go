package review

import (
	"slices"
	"strings"

	"github.com/tanto-repair/tanto/slicer/internal/dialect"
	"github.com/tanto-repair/tanto/slicer/internal/markup"
	"github.com/tanto-repair/tanto/slicer/internal/syntax"
)

// unboundMarkup finds a name of a template that the scripts no longer define.
func (c change) unboundMarkup() error {
	if c.old.Page == nil {
		return nil
	}
	kept := c.new.markupBindings()
	for _, binding := range c.old.markupBindings() {
		// Declaring a global that was only assigned keeps it within the markup's reach.
		declared := markupBinding{binding.text, asVariable}
		if !slices.Contains(kept, binding) && !(binding.form == asGlobal && slices.Contains(kept, declared)) {
			return harm(removesBinding, binding.text)
		}
	}
	return nil
}

// markupBinding is a definition of a name that the markup uses. Its form is one of
// those below, or the option of a Vue component that lists the name.
type markupBinding struct{ text, form string }

const (
	asVariable = "variable"
	asGlobal   = "global" // only assigned, as by window.a = 1 or Svelte's $: a = 1
)

func (f *File) markupBindings() (bindings []markupBinding) {
	names := f.Page.Names()
	for n, v := range f.variables {
		text, form := strings.Trim(f.Value(n), `"`), ""
		switch isSvelte := f.Page.Dialect == dialect.Svelte; {
		case names[text] == markup.Unused && !(isSvelte && f.undeclared[name{text: "$" + text}] != nil): // $a reads the store a
		case v != nil && v.Scope == 0 && slices.Contains(v.Declarations, n):
			form = asVariable
		case f.assignsGlobal(n):
			form = asGlobal
		case !isSvelte:
			form = f.componentOption(n)
		}
		if form != "" {
			bindings = append(bindings, markupBinding{text, form})
		}
	}
	return bindings
}

func (f *File) assignsGlobal(n int) bool {
	if v := f.variables[n]; v != nil {
		return v.Global() && f.isAssigned(n)
	}
	member := f.Parent(n)
	return f.Kind(member) == syntax.Member && f.Value(f.First(member)) == "window" && f.isAssigned(member)
}

// exposedOptions are those whose entries a Vue template can name.
var exposedOptions = words("props data setup computed methods components directives filters inject")

// componentOption is the exposed option that has leaf n as a key or a listed string, or empty.
// It sees through functions and calls, as in data() { return { a } } and computed: { ...mapState(["a"]) }.
func (f *File) componentOption(n int) string {
	entry := f.Parent(n)
	if f.Kind(n) == syntax.Shorthand || f.Kind(n) == syntax.String && f.Kind(entry) == syntax.Array {
		entry = n
	} else if f.keyOf(entry) != n {
		return ""
	} else if f.Kind(entry) == "property_signature" && f.function(n) == 0 {
		return "props" // the type may be given to defineProps
	}
	for around := f.Parent(entry); around != syntax.None; around = f.Parent(around) {
		switch f.Kind(around) {
		case syntax.Call:
			if f.Value(f.First(around)) == "defineProps" {
				return "props"
			}
		case syntax.Pair, syntax.Method:
			if option := f.Value(f.keyOf(around)); exposedOptions[option] {
				return option
			}
			return ""
		}
	}
	return ""
}
