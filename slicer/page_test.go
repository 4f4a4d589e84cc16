package slicer_test

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/tanto-repair/tanto/slicer"
)

const component = `<template>
  <p v-if="shown">It's {{ label }}</p>
</template>
<script lang="ts">
const base: number = <number>2 // no line end follows</script><script setup lang="ts">
(setUp)()
const label = "total"
const total = base + 1
function f(shown) {}
</script>
`

func parsePage(t *testing.T, language slicer.Language, source string) *slicer.Tree {
	t.Helper()
	tree, err := language.Parse([]byte(source))
	if err != nil {
		t.Fatal(err)
	}
	return tree
}

func TestAPageIsTheStatementsOfItsBlocks(t *testing.T) {
	tree := parsePage(t, slicer.Vue, component)
	if err := tree.Check(); err != nil || len(tree.SyntaxErrors()) > 0 || len(tree.Children(0)) != 5 || tree.ScriptLanguage() != slicer.TypeScript {
		t.Fatalf("%d statements of %s, with errors at %v (%v)", len(tree.Children(0)), tree.ScriptLanguage(), tree.SyntaxErrors(), err)
	}
	slice, err := tree.Slice(8)
	if err != nil {
		t.Fatal(err)
	}
	if source, lines := slice.Print(); source != "const base: number = <number>2\nconst total = base + 1\n" || !slices.Equal(lines, []int{5, 8}) {
		t.Errorf("the slice has lines %v:\n%s", lines, source)
	}
	for _, line := range []int{2, 4, 10} {
		if _, err := tree.Slice(line); err == nil || !strings.Contains(err.Error(), "not in a <script> block") {
			t.Errorf("line %d gives %v", line, err)
		}
	}
	var used []string
	for n, node := range tree.Nodes {
		if tree.UsedInMarkup(n) {
			used = append(used, node.Value)
		}
	}
	if !slices.Equal(used, []string{"label"}) {
		t.Errorf("the template uses %v", used)
	}
}

func TestASyntaxErrorEndsWithItsBlock(t *testing.T) {
	tree := parsePage(t, slicer.HTML, "<p>\n<script>\nlet a = (;\n/* unclosed\n</script>\n<script>\nlet b = 1;\nf(b);\n</script>\n")
	if err := tree.Check(); err == nil || !strings.Contains(err.Error(), "line 3") || tree.Line(tree.SyntaxErrors()[0]) != 3 {
		t.Errorf("the errors are at %v (%v)", tree.SyntaxErrors(), err)
	}
	if slice, err := tree.Slice(8); err != nil {
		t.Error(err)
	} else if source, _ := slice.Print(); source != "let b = 1;\nf(b);\n" {
		t.Errorf("the slice is %q", source)
	}
}

func TestAModuleScriptHasItsOwnScope(t *testing.T) {
	tree := parsePage(t, slicer.HTML, `<script>const shared = 1</script>
<script type="module">const own = 2</script>
<script type="module">const own = 3
f(own, shared)</script>`)
	if slice, err := tree.Slice(4); err != nil || tree.Check() != nil {
		t.Error(err, tree.Check())
	} else if _, lines := slice.Print(); !slices.Equal(lines, []int{1, 3, 4}) {
		t.Errorf("the slice has lines %v", lines)
	}
}

func TestReparseOfAPageEqualsParse(t *testing.T) {
	tree := parsePage(t, slicer.Vue, component)
	for _, change := range [][2]string{{"base + 1", "base"}, {"It's", "It is"}, {` lang="ts"`, ""}, {"<template>", "<script>g()</script><template>"}, {"</script>", ""}} {
		source := strings.Replace(component, change[0], change[1], 1)
		if got, err := tree.Reparse([]byte(source)); err != nil || !reflect.DeepEqual(got.Nodes, parsePage(t, slicer.Vue, source).Nodes) {
			t.Errorf("after %q the trees differ (%v)", change, err)
		}
	}
}

func TestTooManyBlocksAreRefused(t *testing.T) {
	if _, err := slicer.HTML.Parse([]byte(strings.Repeat("<script></script>", 1001))); err == nil || !strings.Contains(err.Error(), "limit of 1000") {
		t.Errorf("got %v", err)
	}
}
