package markup

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/tanto-repair/tanto/slicer/internal/dialect"
)

const vue, svelte, plain = dialect.Vue, dialect.Svelte, dialect.HTML

func TestScanFindsTheScripts(t *testing.T) {
	for _, tc := range []struct {
		name         string
		dialect      dialect.Dialect
		source, want string
	}{
		{"two blocks", vue, `<script>a</script><script setup lang='ts'>b</script>`, "js:a ts:b"},
		{"a > in an attribute", vue, `<script generic="T extends A<B>" lang=tsx>a</script>`, "tsx:a"},
		{"a comment", vue, `<!-- <script>a</script> --><!--><script>b</script>`, "js:b"},
		{"within nested templates", vue, `<template><template #a></template><script>a</script></template><script>b</script>`, "js:b"},
		{"tags in an interpolation", vue, `<template>{{ a <b ? '<template>' : "" }}</template><script>a</script>`, "js:a"},
		{"braces under v-pre", vue, `<template><p v-pre><p></p>{{</p></template><script>a={b:{}}</script>`, "js:a={b:{}}"},
		{"a custom block", vue, `<docs><script>a</script></docs><script>b</script>`, "js:b"},
		{"another language", vue, `<template lang="pug">p <template></template><script lang="coffee">a</script><script>b</script>`, "js:b"},
		{"self-closing", vue, `<script src="a.js" /><template><textarea /></template><script setup>b</script>`, "js:b"},
		{"in an expression", svelte, "{@html `<script>a</script>`}<script lang=\"ts\">b</script>", "ts:b"},
		{"arrows and quotes in attributes", svelte, `<a on:click={() => a > "'"} title="{b ? "<script>" : '}'}" />it's<script>b</script>`, "js:b"},
		{"a component called Script", svelte, `<Script>a</Script><script context="module">b</script>`, "js:b"},
		{"an unclosed brace", svelte, `<p>{a</p><script>b</script>`, "js:b"},
		{"upper case", plain, "<SCRIPT TYPE='Text/JavaScript; charset=utf-8'>a</Script\n>", "js:a"},
		{"types", plain, `<script type=importmap>a</script><script type="application/ld+json">b</script><script type="text/babel">c</script>` +
			`<script type=module>d</script><script type="text/typescript">e</script><script src=x.js>f</script>`, "js:c js:d ts:e"},
		{"text elements", plain, `<textarea><script>a</script></textarea><p title="<script>">{{</p><script>b</script>}}`, "js:b"},
		{"a longer tag", plain, `<script>"</scripts>"</script>`, `js:"</scripts>"`},
		{"an escaped script", plain, `<script><!-- "<script></script>" --></script>`, `js:<!-- "<script></script>" -->`},
		{"no end tag", plain, `<script>a`, "js:a"},
	} {
		var got []string
		for _, script := range Scan(tc.dialect, []byte(tc.source)).Scripts {
			got = append(got, fmt.Sprint([]string{"js", "ts", "tsx"}[script.Dialect], ":", tc.source[script.Start:script.Stop]))
		}
		if strings.Join(got, " ") != tc.want {
			t.Errorf("%s: got %q, want %s", tc.name, got, tc.want)
		}
	}
}

func TestNamesOfTheMarkup(t *testing.T) {
	for _, tc := range []struct {
		dialect                dialect.Dialect
		source                 string
		read, assigned, unused string
	}{
		{vue, `<template><my-card v-if="a.b &amp;&amp; c == 'd'" :user-id :[e]="{...f}" v-focus ref="g" class="h">i {{ j(` + "`${k}`" + `) }}</my-card></template>`,
			"MyCard myCard a c userId e f vFocus g j k", "", "b d h i"},
		{vue, `<template><Form.Item v-model.trim="a" v-model:x="b.c" @click="d++; e = f => g; h >= 1" /><!-- {{ i }} --></template><style>p { color: v-bind('j.k') }</style>`,
			"Form b f g h j", "a d e", "c i k"},
		{vue, "<template lang=\"pug\">\nmy-card(:a=\"b\") {{ c }}\n</template>", "MyCard b c", "", "d"},
		{svelte, `<Card {a} {...b} use:c transition:d|local class:e bind:f bind:value={g} title="h {i}" on:click={() => j += $k}/>{#each l as m}n{/each}`,
			"Card a b c d e i k l", "f g j", "h n value"},
		{svelte, `<a bind:this={a as B} bind:x={c!} bind:y={(d as E).f} />`, "B d E", "a c", "f"},
		{plain, `<body onLoad="a(); b = window.c"><a href="javascript:d()" id="e">f {{ g }}</a>`, "a c d g", "b", "e f"},
	} {
		names := Scan(tc.dialect, []byte(tc.source)).Names()
		for want, list := range []string{Unused: tc.unused, Read: tc.read, Assigned: tc.assigned} {
			for _, name := range strings.Fields(list) {
				if names[name] != Use(want) {
					t.Errorf("%s: the use of %s is %d, want %d", tc.source, name, names[name], want)
				}
			}
		}
	}
}

func TestScanGivesOrderedSpansForAnyText(t *testing.T) {
	parts := strings.Fields("<script> </script> <script <template> </template> <a <!-- --> > /> / = { } {{ }} \" ' ` \\ /* // v-pre :b bind:c x <style> v-bind( < </")
	random := rand.New(rand.NewPCG(1, 1))
	for range 20_000 {
		source := ""
		for range random.IntN(12) {
			source += parts[random.IntN(len(parts))] + " "[:random.IntN(2)]
		}
		page, at := Scan(vue+dialect.Dialect(random.IntN(3)), []byte(source)), 0
		for _, script := range page.Scripts {
			if script.Start <= at || script.Stop < script.Start || script.Stop > len(source) {
				t.Fatalf("%q has the scripts %v", source, page.Scripts)
			}
			at = script.Stop
		}
		page.Names()
	}
}
