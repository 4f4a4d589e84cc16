package slicer

import (
	"strings"
	"testing"
)

// These need no Node.js, unlike the sweep against TypeScript's parser.
func TestKeywordAsANameGivesTheTreeOfAnyName(t *testing.T) {
	const source = `function f(K: string[], pair: [K: string, b?: unknown]): keyof T {
  for (let i = 0; i < K.length; i++) if (i < K[0] - 1 || i < (K)) g(i < K, K);
  K.sort();
  return pair as unknown as never;
}
`
	want := outline(parseAs(t, TypeScript, source))
	for _, word := range contextualKeywords {
		if word == "await" || word == "yield" {
			continue
		}
		for _, language := range []Language{TypeScript, TSX} {
			tree := parseAs(t, language, strings.ReplaceAll(source, "K", word))
			if got := outline(tree); got != strings.ReplaceAll(want, `"K"`, `"`+word+`"`) || len(tree.SyntaxErrors()) > 0 {
				t.Errorf("%s in %v: errors at %v in %s", word, language, tree.SyntaxErrors(), got)
			}
		}
	}
}

func TestKeywordNamesParseThroughoutALargeBrokenFile(t *testing.T) {
	source := "const x = ;\n" + strings.Repeat("for (let i = 0; i < unique.length; i++) f(i < unknown[0], i < infer - 1 as never);\n\n\n\n\n\n", 300)
	tree := parseAs(t, TypeScript, source)
	if errors := tree.SyntaxErrors(); len(errors) != 1 || tree.Line(errors[0]) != 1 {
		t.Errorf("%d errors, want one on line 1", len(errors))
	}
}

func TestAccessorFieldsHaveOneTreeInAllLanguages(t *testing.T) {
	const source = "class A { accessor a = 1; static accessor #b; @c accessor [d] = 2; accessor; accessor() {} }"
	script, typed := parse(t, source), parseAs(t, TypeScript, source)
	if outline(script) != outline(typed) || len(script.SyntaxErrors()) > 0 || strings.Count(outline(script), `keyword"accessor"`) != 3 {
		t.Errorf("got  %s\nwant %s", outline(script), outline(typed))
	}
}

// The import makes the grammar fail, and recovery then hides every second modifier from it.
func TestRecoveryElsewhereKeepsAParametersModifiers(t *testing.T) {
	tree := parseAs(t, TypeScript, "import type = require('a');\nclass A { constructor(private readonly b: B, public override readonly c = 1) {} }")
	if got := outline(tree); strings.Count(got, `keyword"readonly"`) != 2 || !strings.Contains(got, `keyword"override"`) {
		t.Errorf("modifiers are missing from %s", got)
	}
}

func TestQualifiedTypeOfACastIsWhole(t *testing.T) {
	_, want, _ := strings.Cut(outline(parseAs(t, TypeScript, "let a: B.C.D.E")), "type:nested_type_identifier")
	if got := outline(parseAs(t, TypeScript, "a as B.C.D.E")); want == "" || !strings.HasSuffix(got, want) {
		t.Errorf("got %s, want it to end in %s", got, want)
	}
}
