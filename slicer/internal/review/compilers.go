package review

import (
	"math"
	"slices"
	"strings"

	"github.com/tanto-repair/tanto/slicer/internal/dialect"
	"github.com/tanto-repair/tanto/slicer/internal/syntax"
)

// runeArguments has the fewest and the most arguments of Svelte's runes.
var runeArguments = map[string][2]int{
	"$state": {0, 1}, "$state.raw": {0, 1}, "$state.snapshot": {1, 1}, "$derived": {1, 1}, "$derived.by": {1, 1},
	"$effect": {1, 1}, "$effect.pre": {1, 1}, "$effect.root": {1, 1}, "$effect.tracking": {0, 0},
	"$props": {0, 0}, "$bindable": {0, 1}, "$inspect": {1, math.MaxInt},
}

// checkCompilerRules finds the commonest kinds of valid JavaScript that Vue's or Svelte's compiler refuses.
func (f *File) checkCompilerRules() {
	isSvelte := f.Page.Dialect == dialect.Svelte
	for n, v := range f.variables {
		switch {
		case f.Kind(n) == syntax.Call:
			callee, count := f.First(n), len(slices.Collect(f.Children(f.Child(n, "arguments"))))
			if kind := f.Kind(callee); kind != syntax.Identifier && (kind != syntax.Member || f.Kind(f.First(callee)) != syntax.Identifier) {
				continue
			}
			called := f.text(callee)
			if allowed, isRune := runeArguments[called]; isSvelte && isRune && (count < allowed[0] || count > allowed[1]) {
				f.report("gives a rune the wrong number of arguments", called, n, n)
			}
			if (called == "defineProps" || called == "defineEmits") && count > 0 && f.Child(n, "type_arguments") != syntax.None {
				f.report("gives a Vue macro both a type and an argument", called, n, n)
			}
		case isSvelte && f.Kind(n) == syntax.Export && f.HasKeyword(n, "default"):
			f.report("gives a Svelte component a default export", "default", n, n)
		case isSvelte && v != nil && v.Scope == 0 && strings.HasPrefix(v.Name, "$") && slices.Contains(v.Declarations, n):
			f.report("declares a name that Svelte reserves", v.Name, n, n)
		}
	}
}
