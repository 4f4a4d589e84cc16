package features

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/tanto-repair/tanto/data"
	"github.com/tanto-repair/tanto/slicer"
)

const cart = `import { formatPrice } from './money';
const MAX_ITEM_COUNT = 250;
export function total(items, taxRate) {
  let sum = 0;
  for (const item of items) sum += item.unitPrice * item.count;
  log('Adding up the café cart', formatPrice(sum), items.length <= MAX_ITEM_COUNT);
  return new Money(sum * taxRate, 2);
}
`

var settings = Settings{Rows: 40}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newRecord(t *testing.T, buggy, fixed string) *record {
	t.Helper()
	r, err := recordOf(data.Pair{Buggy: buggy, Fixed: fixed})
	must(t, err)
	return r
}

func writePairs(t *testing.T, pairs ...data.Pair) string {
	t.Helper()
	var lines bytes.Buffer
	for _, pair := range pairs {
		must(t, json.NewEncoder(&lines).Encode(pair))
	}
	path := filepath.Join(t.TempDir(), "pairs.jsonl")
	must(t, os.WriteFile(path, lines.Bytes(), 0o666))
	return path
}

func open(t *testing.T, paths ...string) *Corpus {
	t.Helper()
	c, err := Open(paths)
	must(t, err)
	t.Cleanup(func() { must(t, c.Close()) })
	return c
}

const testWords = 100

func vocabularyOf(t *testing.T, pairs ...data.Pair) *Vocabulary {
	t.Helper()
	v, err := open(t, writePairs(t, pairs...)).Vocabulary(testWords)
	must(t, err)
	return v
}

func vocabularyOfText(t *testing.T, text string) *Vocabulary {
	return vocabularyOf(t, data.Pair{Buggy: text, Fixed: text})
}

func exampleOf(r *record, vocabulary *Vocabulary, inVocabulary bool) *Example {
	return Featuriser{vocabulary, settings}.featurise(r, r.fixedSource(), inVocabulary)
}

func parse(t *testing.T, text string) *data.Source {
	t.Helper()
	source, err := data.ParseSource(slicer.JavaScript, []byte(text))
	must(t, err)
	return source
}

func TestSplit(t *testing.T) {
	for text, want := range map[string]string{
		"parseHTTPUrl_2": "parse HTTP Url _ 2", `"../a-b"`: `" . . / a - b "`, "MAX_X": "MAX _ X", "caféAuLait": "café Au Lait", "xA": "x A",
	} {
		if got := strings.Join(split(text), " "); got != want {
			t.Errorf("%s splits into %s, want %s", text, got, want)
		}
	}
}

func TestDistance(t *testing.T) {
	for pair, want := range map[[2]string]int{
		{"length", "Length"}: 0, {"length", "lenght"}: 1, {"length", "lengt"}: 1, {"", "a"}: 1,
		{"receive", "recieved"}: 2, {"width", "wodtj"}: 2, {"width", "height"}: far, {"abc", "abcdef"}: far,
	} {
		a, b := spellingOf(pair[0]), spellingOf(pair[1])
		if a.distance(b) != want || b.distance(a) != want {
			t.Errorf("%q are %d and %d apart, want %d", pair, a.distance(b), b.distance(a), want)
		}
	}
}

// replay makes an example's choices as a search would.
func replay(s *nodeContext, e *Example) nodeEdit {
	d, _ := startNodeEdit()
	for _, class := range e.labels {
		d, _ = s.Choose(d, s.Candidates(d), int(class))
	}
	return d
}

func TestTheLabelledChoicesMakeTheFix(t *testing.T) {
	vocabulary := vocabularyOfText(t, cart+"// discount receive")
	for _, tc := range []struct {
		name, buggy, fixed string
		choices            int
	}{
		{"a name from the file", "sum * taxRate", "sum * items", 3},
		{"an operator", "<=", "<", 3},
		{"a name in quotes", "taxRate, 2", "'taxRate', 2", 3},
		{"an argument added", "(sum)", "(sum, taxRate)", 3},
		{"an argument removed", ", 2)", ")", 2},
		{"a keyword", "new ", "", 2},
		{"a statement added", "  let sum", "  'use strict';\n  let sum", 3},
		{"a word from nearby takes the name's casing", "unitPrice", "unitCount", 7},
		{"a word of the vocabulary", "unitPrice", "unitDiscount", 7},
		{"a word in capitals", "<= MAX_ITEM", "<= MAX_SUM", 7},
		{"a word removed", "up the", "the", 6},
		{"another casing", "'./money", "'./Money", 8},
		{"a number's neighbour", "250", "251", 7},
		{"bytes beyond ASCII", "café", "cafés", 7},
		{"an unknown word", ".count", ".qty", 9},
	} {
		t.Run(tc.name, func(t *testing.T) {
			buggy, fixed := parse(t, cart), parse(t, strings.Replace(cart, tc.buggy, tc.fixed, 1))
			truth, line := buggy.EditTo(fixed, 0)
			s, err := newNodeFile(buggy, vocabulary, settings).context(line)
			must(t, err)
			example := s.label(truth, realFix)
			d := replay(s, example)
			if d.stage != done || len(example.labels) != tc.choices {
				t.Fatalf("%d choices give %+v; want %d that give %+v", len(example.labels), d, tc.choices, truth)
			}
			if _, patched, err := buggy.Apply(d.edit); err != nil || patched.Fingerprint() != fixed.Fingerprint() {
				t.Errorf("the choices give %+v, which is not the fix (%v)", d.edit, err)
			}
		})
	}
}

func TestRandomChoicesEndAndStayWithinTheTables(t *testing.T) {
	vocabulary, random := vocabularyOfText(t, cart), rand.New(rand.NewPCG(1, 2))
	long := "x = [" + strings.Repeat("f(a, 'b c'), ", 200) + "];\n"
	file := newNodeFile(parse(t, cart+long+"`a\nb${c}`; <a b='c'>d e</a>; broken(;\n"), vocabulary, settings)
	for walk := range 300 {
		s, err := file.context(1 + walk%11)
		must(t, err)
		featureRows, wordRows := Featuriser{vocabulary, settings}.Sizes()
		sizes := [Tables]int{featureRows, wordRows, wordRows, s.Rows.Len()}
		within := func(bags *Bags) {
			for _, id := range bags.ids {
				if int(id.Index()) >= sizes[id.Table()] {
					t.Fatalf("line %d: row %d of table %d, which has %d", s.line, id.Index(), id.Table(), sizes[id.Table()])
				}
			}
		}
		within(&s.Rows)
		d, _ := startNodeEdit()
		for choices := 0; d.stage != done; choices++ {
			q := s.Candidates(d)
			if q.Options.Len() == 0 {
				break // a lone bracket has no moves
			} else if choices > 6+maxPieces {
				t.Fatalf("line %d: %+v does not end", s.line, d)
			}
			class := vocabulary.spellingPieces() + random.IntN(q.Options.Len())
			if d.stage == verdictStage || d.stage == valueStage && walk%2 == 0 {
				class = vocabulary.spellingPieces() + map[stage]int{verdictStage: Broken}[d.stage]
			} else if q.IsOpen() && random.IntN(2) == 0 {
				class = random.IntN(vocabulary.spellingPieces())
			}
			var input []ID
			d, input = s.Choose(d, q, class)
			within(&q.Options)
			within(&Bags{ids: input})
		}
	}
}

func TestAMutantsChoicesRestoreItsSource(t *testing.T) {
	mutator, random, ops := newNodeMutator(newRecord(t, cart, ""), vocabularyOfText(t, cart), settings), rand.New(rand.NewPCG(3, 4)), map[data.Op]int{}
	for range 200 {
		mutant, fix, line := mutator.mutate(random, (*nodeFile).injectByParsing)
		if mutant == nil {
			continue
		}
		c, err := mutant.context(line)
		must(t, err)
		edit := replay(c, c.label(fix, mutantFix)).edit
		if _, patched, err := mutant.source.Apply(edit); err != nil || patched.Fingerprint() != mutator.file.source.Fingerprint() {
			t.Fatalf("%+v does not repair line %d (%v) of\n%s", edit, line, err, mutant.tree.Source)
		}
		ops[fix.Op]++
	}
	if len(ops) != 4 || ops[data.RepVal] < 100 {
		t.Errorf("the mutants' fixes are %v", ops)
	}
}

// scoped has names that hide each other, and words that are keywords in some places.
const scoped = `import item, { count as total } from 'items';
var get = require('get'), { items, size = 1 } = get;
function list(item, limit = total) {
  outer: for (let index = 0; index < limit; index++) {
    switch (item.default) { case 1: let total = index; continue outer; }
    try { var last = { item, total, get: items[index] }; } catch (limit) { log(limit, 'no item'); }
  }
  if (last !== true) { function size() { return arguments; } }
  return <List size={size}>{items.map(last => last + 1)}</List>;
}
class List { #size = 0; get size() { return this.#size; } static of(list) { return new List(list); } }
export { list as items, size };
`

func TestAMutantIsTheSameWithoutParsing(t *testing.T) {
	typed := scoped + "type item<T> = { size: T };\nconst first = <T,>(total: item<T>): typeof list => total.size as List;\n"
	for language, text := range map[slicer.Language]string{slicer.JavaScript: scoped, slicer.TSX: typed} {
		m, unparsed := newNodeMutator(&record{language: language, text: text}, vocabularyOfText(t, text), settings), 0
		for seed := range uint64(1000) {
			got, gotFix, gotLine := m.mutate(rand.New(rand.NewPCG(seed, 0)), (*nodeFile).inject)
			if got == nil || got.tree != m.file.tree {
				continue
			}
			unparsed++
			want, fix, line := m.mutate(rand.New(rand.NewPCG(seed, 0)), (*nodeFile).injectByParsing)
			if !reflect.DeepEqual(m.example(got, gotFix, gotLine), m.example(want, fix, line)) {
				t.Fatalf("the examples differ for %+v on line %d of\n%s", fix, line, want.tree.Source)
			}
		}
		if unparsed < 500 {
			t.Errorf("only %d of 1000 mutants in %v shared their file's tree", unparsed, language)
		}
	}
}

func TestTheVocabularyHoldsOnlyShortPiecesOfThreeProjects(t *testing.T) {
	var all []data.Pair
	for i := range 12 {
		project, long := fmt.Sprint(i%4), strings.Repeat("x", longestPiece+1)
		text := "colour('" + long + "');"
		if i%4 < 2 {
			text += "secret();"
		}
		all = append(all, data.Pair{Repo: project, Buggy: text, Fixed: strings.Replace(text, "colour", "color", 1)})
		if i%4 < 2 {
			all = append(all, data.Pair{Repo: project, Buggy: text, Fixed: strings.Replace(text, "secret", "hunter", 1)})
		}
	}
	v := vocabularyOf(t, all...)
	if !slices.Equal(v.words, []string{"colour"}) || !slices.Equal(v.replacements, []replacement{{change{"colour", "color"}, 4}}) {
		t.Errorf("words %q and replacements %v", v.words, v.replacements)
	}
}

func TestAFixIsNotOfferedOnItsOwnEvidence(t *testing.T) {
	var all []data.Pair
	for i := range fewestProjects {
		all = append(all, data.Pair{Repo: fmt.Sprint(i), Buggy: "a.substr(1);", Fixed: "a.slice(1);"})
	}
	v, r := vocabularyOf(t, all...), newRecord(t, all[0].Buggy, all[0].Fixed)
	if copied, spelt := exampleOf(r, v, false), exampleOf(r, v, true); len(copied.labels) != 3 || len(spelt.labels) <= 3 {
		t.Errorf("held out it takes %d choices, and in training %d", len(copied.labels), len(spelt.labels))
	}
}

func TestHowAFileIsSavedChangesNothingThatTheModelSees(t *testing.T) {
	vocabulary := vocabularyOfText(t, cart)
	savedAs := func(save func(string) string) *Example {
		return exampleOf(newRecord(t, save(cart), save(strings.Replace(cart, "up the", "up a", 1))), vocabulary, false)
	}
	want := savedAs(strings.Clone)
	for name, save := range map[string]func(string) string{
		"CRLF":            strings.NewReplacer("\n", "\r\n").Replace,
		"tabs":            strings.NewReplacer("  ", "\t").Replace,
		"double quotes":   strings.NewReplacer("'", `"`).Replace,
		"byte order mark": func(text string) string { return "\uFEFF" + text },
	} {
		if !reflect.DeepEqual(savedAs(save), want) {
			t.Errorf("the example differs with %s", name)
		}
	}
}
