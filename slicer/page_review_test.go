package slicer_test

import (
	"strings"
	"testing"

	"github.com/tanto-repair/tanto/slicer"
)

func TestReviewKnowsTheMarkupAndItsCompiler(t *testing.T) {
	const vue, svelte, html = slicer.Vue, slicer.Svelte, slicer.HTML
	for _, tc := range []struct {
		language                 slicer.Language
		script, markup, old, new string
		harmful                  bool
	}{
		{vue, "import MyCard from 'a'", "<template><my-card /></template>", "MyCard", "Card", true},
		{vue, "const tint = 1", "<style>a { color: v-bind(tint) }</style>", "tint", "hue", true},
		{vue, "defineProps(['a', 'b'])", "<template>{{ a }}</template>", "'a', ", "", true},
		{vue, "defineProps(['a', 'b'])", "<template>{{ a }}</template>", ", 'b'", "", false},
		{vue, "interface P { a: 1; b: 2 }; defineProps<P>()", "<template>{{ a }}</template>", "a: 1; ", "", true},
		{vue, "export default { props: ['a'] }", "<template>{{ a }}</template>", "'a'", "'b'", true},
		{vue, "export default { computed: { ...mapState(['a']) } }", "<template>{{ a }}</template>", "'a'", "'b'", true},
		{vue, "export default { data: () => ({ a: 1 }), watch: { a() {} } }", "<template>{{ a }}</template>", "a: 1", "b: 1", true},
		{vue, "export default { data: () => ({ a: 1 }), watch: { a() {} } }", "<template>{{ a }}</template>", "a() {}", "", false},
		{vue, "export default { props: { b: { type: Object }, type: String } }", "<template>{{ type }}</template>", "type: Object", "", false},
		{svelte, "let n = 1; $: double = n * 2", "{double}", "$: double = n * 2", "", true},
		{svelte, "let n = 1; $: double = n * 2", "{double}", "* 2", "* 3", false},
		{svelte, "import { a, b } from 'c'", "{$a}", "a, ", "", true},
		{svelte, "import { a, b } from 'c'; f($a)", "", "a, ", "", true},
		{svelte, "import { a, b } from 'c'", "{$a}", ", b", "", false},
		{svelte, "let a = ''", "<input bind:value={a}>", "let", "const", true},
		{vue, "defineProps<{ a: 1 }>()", "", "()", "({})", true},
		{vue, "defineEmits()", "", "()", "([])", false},
		{svelte, "let a = $state(1)", "", "1", "1, 2", true},
		{svelte, "let a = $state(1)", "", "1", "", false},
		{svelte, "export function a() {}", "", "export", "export default", true},
		{svelte, "import { a } from 'b'", "", "a", "a, $", true},
		{html, "function save() {}", `<a onclick="save()">`, "save", "store", true},
		{html, "window.save = () => {}", `<a onclick="save()">`, "save", "store", true},
		{html, "save = () => {}", `<a onclick="save()">`, "save", "var save", false},
		{html, "function sav() {}", `<a onclick="save()">`, "sav", "save", false},
	} {
		page := func(script string) *slicer.Tree {
			return parsePage(t, tc.language, `<script lang="ts">`+script+"</script>"+tc.markup)
		}
		if harm := page(tc.script).Review(page(strings.Replace(tc.script, tc.old, tc.new, 1))).Harm; (harm != nil) != tc.harmful {
			t.Errorf("%s with %s: changing %q to %q gives %v", tc.script, tc.markup, tc.old, tc.new, harm)
		}
	}
}
