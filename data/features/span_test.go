package features

import (
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/tanto-repair/tanto/data"
	"github.com/tanto-repair/tanto/slicer"
)

var spanSettings = Settings{Rows: 48, Spans: MaxSpans}

func parseAs(t *testing.T, language slicer.Language, text string) *data.Source {
	t.Helper()
	source, err := data.ParseSource(language, []byte(text))
	must(t, err)
	return source
}

// follow makes the choices that training labels for a change, and returns where they end.
func follow(f Featuriser, buggy, fixed *data.Source, line int) (*Example, *spanEdit) {
	r, _ := recordOf(data.Pair{Buggy: string(buggy.Tree.Source), Fixed: string(fixed.Tree.Source)})
	c := f.newTable(buggy).newSpanFile(buggy).compare(r.fix.Start, r.fix.End, fixed.Tree, r.fix.Start, r.fix.Start+len(r.fix.Text))
	context, err := c.context(line)
	if err != nil {
		return nil, nil
	}
	return context.label(&labeller{c.differences(line, f.Settings.Spans), c.fixed}, realFix, 0)
}

// Each change is written {{old|new}}. The patch must give the fixed text exactly, layout included.
func TestTheLabelledSpansMakeTheFix(t *testing.T) {
	f := Featuriser{vocabularyOfText(t, cart+"// length discount"), spanSettings}
	for _, tc := range []struct {
		name, text string
		choices    int
	}{
		{"an operator", "if (a {{<=|<}} b) f();", 5},
		{"await", "async function f() { const a = {{|await }}g(); }", 5},
		{"a negation", "if ({{|!}}a) f();", 5},
		{"a negation removed", "return {{!|}}a;", 4},
		{"a call", "const a = b.c{{|()}};", 6},
		{"this", "class A { m() { return {{|this.}}b; } }", 6},
		{"minus one", "a[a.length{{| - 1}}];", 6},
		{"a sign", "a.indexOf(b) > {{0|-1}};", 6},
		{"arguments swapped", "f({{a.b, c|c, a.b}});", 7},
		{"an expression wrapped", "x = {{a.b(c)|f(a.b(c))}}; f();", 8},
		{"an expression unwrapped", "x = {{f(a.b(c))|a.b(c)}};", 5},
		{"a long expression wrapped", "x = {{|!(}}a ? 1 : 2{{|)}};", 8},
		{"a guard", "if ({{|a.b && }}a.b.c) f();", 6},
		{"optional chaining", "a{{.|?.}}b;", 5},
		{"three spans", "f({{a|b}}, 1, 2, {{a|b}}, 3, 4, {{a|b}}, b);", 13},
		{"a span on a later line", "f({{a|b}},\n  1, 2, {{a|b}}, b);", 9},
		{"a statement inserted", "function f(a) {\n{{|  if (!a) return;\n}}  if (a.b) g();\n}", 11},
		{"a statement without semicolons", "function f(a) {\n  g()\n{{|  return a\n}}}\n", 7},
		{"a break", "switch (a) {\n  case 1:\n    f();\n{{|    break;\n}}  case 2:\n    g();\n}", 6},
		{"a statement removed", "f();\n{{  g(1);\n|}}h();\n", 4},
		{"a block removed", "f();\n{{if (a) {\n  g(1);\n}\n|}}h();\n", 4},
		{"the last element removed", "x = [\n  a,\n{{  b,\n|}}];\n", 4},
		{"an element appended", "x = [\n  a{{|,\n  x}}\n];\n", 6},
		{"a call appended without semicolons", "x = a{{|.length}}\ny = b\n", 6},
		{"a string respelt", `f("up the {{cart|total}}", total);`, 9},
		{"a new string takes the file's quotes", "f('a'{{|, 'discount'}});", 8},
		{"a template", "f({{'a ${b}'|`a ${b}`}}, b);", 5},
		{"a substitution's dollar sign", "f(`a {{|$}}{b.c} d`);", 5},
		{"an attribute's quotes", `x = <a b={{"c.d"|{c.d}}} />;`, 5},
		{"an attribute that is a keyword", `x = <label {{for|htmlFor}}="a" />;`, 5},
		{"a standard name that is confused", "a.{{getDate|getDay}}();", 5},
		{"an opposite name", "a.{{removeClass|addClass}}(b);", 5},
		{"a global that the file lacks", "f({{a|JSON.stringify(a)}});", 10},
		{"within a template", "f(`a\n ${{{b|c}}}`, c);", 5},
		{"an attribute", "x = <a{{| b={c}}}>d</a>;", 9},
		{"elements swapped", "x = a ? {{<b c={d} /> : <e />|<e /> : <b c={d} />}};", 0},
		{"an element's text", "x = <a>the {{cart|total}} {total}</a>;", 9},
		{"a ternary", "x = a{{| ? b : c}};", 8},
		{"a type argument", "function f(): {{T|Promise<T>}} { return Promise.x; }", 8},
		{"an optional member", "interface A {\n  b{{|?}}: string\n}", 5},
		{"a comment stays", "f({{a /* one */ + b|c /* one */ }}, c);", 5},
	} {
		t.Run(tc.name, func(t *testing.T) {
			buggy, fixed, line := sidesOf(tc.text)
			example, end := follow(f, parseAs(t, slicer.TSX, buggy), parseAs(t, slicer.TSX, fixed), line)
			result, valid := end.Result()
			if got := string(result.Patch.Apply([]byte(buggy))); !valid || got != fixed || tc.choices > 0 && len(example.labels) != tc.choices {
				t.Errorf("%d choices give %q (valid: %v); want %d that give %q", len(example.labels), got, valid, tc.choices, fixed)
			}
		})
	}
}

func TestAPatchKeepsStatementsApartWithoutSemicolons(t *testing.T) {
	const text = "f()\ng()\ndebugger;\n[1].map(f)\n"
	source := parse(t, text)
	file := Featuriser{vocabularyOfText(t, text), spanSettings}.newTable(source).newSpanFile(source)
	start := file.firstOn(3)
	statement := []written{{value: file.sequence[start], mark: file.markAt(start), source: -1}, {value: file.sequence[start+1], mark: semicolon, source: -1}}
	for _, tc := range []struct {
		span
		want string
	}{
		{span{start: start, end: start + 1}, "f()\ng()\n;[1].map(f)\n"},
		{span{start: start, end: start + 2}, "f()\ng()\n;[1].map(f)\n"},
		{span{start + 2, start + 2, statement}, "f()\ng()\ndebugger;\ndebugger;\n[1].map(f)\n"},
	} {
		if got := string(file.render([]span{tc.span}).Apply([]byte(text))); got != tc.want {
			t.Errorf("%+v gives %q, want %q", tc.span, got, tc.want)
		}
	}
}

// Stored weights have these sizes, beside those of their vocabulary. A new feature goes in the room that span_features.go keeps.
func TestSpanWeightsKeepTheirShapes(t *testing.T) {
	f := Featuriser{&Vocabulary{}, spanSettings}
	if features, words := f.Sizes(); features != 2234 || words != 768 || f.Pieces() != 387 {
		t.Errorf("there are %d features, %d words and %d pieces", features, words, f.Pieces())
	}
}

func TestAnImportsExportsAreOffered(t *testing.T) {
	const buggy = "import { formatCost } from './money';\n"
	f := Featuriser{vocabularyOfText(t, buggy), spanSettings}
	choices := func(exports map[string][]string) int {
		source := parse(t, buggy)
		source.Exports = exports
		example, _ := follow(f, source, parse(t, strings.Replace(buggy, "Cost", "Price", 1)), 1)
		return len(example.labels)
	}
	if copied, spelt := choices(map[string][]string{"./money": {"formatPrice", "round"}}), choices(nil); copied != 5 || spelt <= copied {
		t.Errorf("the fix takes %d choices with the exports, and %d without", copied, spelt)
	}
}

func TestAMutantsExampleHasItsVerdictAndAFix(t *testing.T) {
	f, mutants := Featuriser{vocabularyOfText(t, cart), spanSettings}, 0
	for seed := range uint64(10) {
		for i, e := range f.spanGroup(parse(t, cart), 2, 6, rand.New(rand.NewPCG(seed, 0))) {
			if verdict := int(e.labels[0]) - f.Pieces(); i < 2 && (verdict != Sound || len(e.labels) > 1) || i >= 2 && (verdict != Slipped || len(e.labels) < 4) {
				t.Fatalf("seed %d: example %d has the labels %v", seed, i, e.labels)
			} else if i >= 2 {
				mutants++
			}
		}
	}
	if mutants < 50 {
		t.Errorf("only %d of 60 mutants were made", mutants)
	}
}

func sidesOf(text string) (buggy, fixed string, line int) {
	for {
		start := strings.Index(text, "{{")
		if start < 0 {
			return buggy + text, fixed + text, line
		}
		for text[start+2] == '{' {
			start++
		}
		old, rest, _ := strings.Cut(text[start+2:], "|")
		stop := strings.Index(rest, "}}")
		if strings.Count(rest[:stop], "{") > strings.Count(rest[:stop], "}") {
			stop++
		}
		if line == 0 {
			line = 1 + strings.Count(text[:start], "\n")
			if strings.HasPrefix(rest, ",\n") {
				line++
			}
		}
		buggy, fixed, text = buggy+text[:start]+old, fixed+text[:start]+rest[:stop], rest[stop+2:]
	}
}

func TestRandomSpansEndAndStayWithinTheTables(t *testing.T) {
	f, random := Featuriser{vocabularyOfText(t, cart), spanSettings}, rand.New(rand.NewPCG(1, 2))
	text := cart + scoped + "x = [" + strings.Repeat("f(a, 'b c'), ", 200) + "];\n`a\nb${c}`; <a b='c'>d\ne</a>\n;\nbroken(;\nlast"
	file := f.NewFile(parse(t, text))
	for walk := range 1500 {
		line := 1 + walk%(1+strings.Count(text, "\n"))
		c, err := file.Context(line)
		if err != nil {
			if file.CanJudge(line) {
				t.Fatal(err)
			}
			continue
		}
		featureRows, wordRows := f.Sizes()
		sizes := [Tables]int{featureRows, wordRows, wordRows, c.Rows.Len()}
		within := func(ids []ID) {
			for _, id := range ids {
				if int(id.Index()) >= sizes[id.Table()] {
					t.Fatalf("line %d: row %d of table %d, which has %d", line, id.Index(), id.Table(), sizes[id.Table()])
				}
			}
		}
		within(c.Rows.ids)
		edit := c.Start
		for ends := false; !ends; {
			from := edit.Candidates()
			within(from.Options.ids)
			within(edit.Input())
			class := f.Pieces() + random.IntN(max(from.Options.Len(), 1))
			if from.IsOpen() && (from.Options.Len() == 0 || random.IntN(3) == 0) {
				class = from.EndPiece - 1 - random.IntN(min(from.EndPiece-from.FirstPiece, len(marks)+20))
			} else if len(from.actions) > 1 && from.actions[0].kind == finishFix && random.IntN(2) == 0 {
				class = f.Pieces() + random.IntN(2)
			}
			ends, edit = edit.Ends(from, class), edit.Choose(from, class)
		}
		if result, valid := edit.Result(); valid && (result.Patch.Start > result.Patch.End || result.Patch.End > len(text)) {
			t.Fatalf("line %d gets the patch %+v", line, result.Patch)
		}
	}
}

func TestEveryFeatureFitsInAnID(t *testing.T) {
	largest := &Vocabulary{vocabularyLists: vocabularyLists{types: make([]string, maxTypes)}}
	if features, _ := (Featuriser{largest, spanSettings}).Sizes(); features > 1<<indexBits || fixedFeatures > firstSpanFeature {
		t.Errorf("there can be %d features, and the shared ones end at %d", features, fixedFeatures)
	}
}

func TestAFilesStyleChangesNothingThatSpansSee(t *testing.T) {
	f := Featuriser{vocabularyOfText(t, cart), spanSettings}
	savedAs := func(save func(string) string) *Example {
		r := newRecord(t, save(cart), save(strings.Replace(cart, "up the", "up a", 1)))
		return f.featurise(r, r.fixedSource(), false)
	}
	want := savedAs(strings.Clone)
	for name, save := range map[string]func(string) string{
		"CRLF":            strings.NewReplacer("\n", "\r\n").Replace,
		"tabs":            strings.NewReplacer("  ", "\t").Replace,
		"double quotes":   strings.NewReplacer("'", `"`).Replace,
		"byte order mark": func(text string) string { return "\uFEFF" + text },
	} {
		if !reflect.DeepEqual(savedAs(save), want) || len(want.labels) == 0 {
			t.Errorf("the example differs with %s", name)
		}
	}
}

func TestTheSliceAndItsDefinitionsGetRows(t *testing.T) {
	text := "let a = 1;\nif (c) a = 3;\n" + strings.Repeat("other(b, 2);\n", 40) + "f(a, 4);\n"
	for _, noSlice := range []bool{false, true} {
		settings := spanSettings
		settings.NoSlice = noSlice
		source := parse(t, text)
		c, err := Featuriser{vocabularyOfText(t, text), settings}.newTable(source).newSpanFile(source).context(43)
		must(t, err)
		use, _ := c.rowOf(c.first + 2)
		var defined []int32
		for row, kind := range c.AppendKinds(nil)[use*len(c.shown):][:len(c.shown)] {
			if kind == defines {
				defined = append(defined, c.tokens[c.shown[row].position].line)
			}
		}
		if want := map[bool][]int32{false: {1, 2}, true: {1}}[noSlice]; !slices.Equal(defined, want) {
			t.Errorf("without the slice (%v), a is defined on lines %v, want %v", noSlice, defined, want)
		}
	}
}

func TestNovelty(t *testing.T) {
	for fix, want := range map[string]Novelty{
		"log('one two three', total, 1)":       Guessable,
		"log('one two three', totalSum, 1)":    Guessable,
		"log('one two three', sum.toFixed())":  Guessable,
		"log('one two three', sumOwed)":        PartlyNovel,
		"log('one two three', quarterlyGizmo)": Unguessable,
		"log('one other three', sum)":          Unguessable,
	} {
		const above = "let total, totalSum, sum;\n"
		if got := newRecord(t, above+"log('one two three', sum)", above+fix).novelty(); got != want {
			t.Errorf("%s has novelty %d, want %d", fix, got, want)
		}
	}
}
