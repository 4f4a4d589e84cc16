package features

import (
	"fmt"
	"math/rand/v2"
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

func material(t *testing.T, project, buggy, fixed string) Material {
	t.Helper()
	m, err := MaterialOf(data.Pair{Repo: project, Buggy: buggy, Fixed: fixed})
	must(t, err)
	return m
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
func replay(s *Scene, e *Example) Draft {
	d, _ := Start(RealFix)
	for _, class := range e.Targets {
		d, _ = s.Follow(d, s.Ask(d), int(class))
	}
	return d
}

func TestTheTaughtChoicesMakeTheFix(t *testing.T) {
	vocabulary := Learn([]Material{material(t, "", cart+"// discount receive", "")}, 100)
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
			s, err := NewFile(buggy, vocabulary, settings).Scene(line)
			must(t, err)
			example := s.Teach(truth, RealFix)
			d := replay(s, example)
			if !d.Done() || len(example.Targets) != tc.choices {
				t.Fatalf("%d choices give %+v; want %d that give %+v", len(example.Targets), d, tc.choices, truth)
			}
			if _, patched, err := buggy.Apply(d.Edit); err != nil || patched.Fingerprint() != fixed.Fingerprint() {
				t.Errorf("the choices give %+v, which is not the fix (%v)", d.Edit, err)
			}
		})
	}
}

func TestRandomChoicesEndAndStayWithinTheTables(t *testing.T) {
	vocabulary, random := Learn([]Material{material(t, "", cart, "")}, 100), rand.New(rand.NewPCG(1, 2))
	long := "x = [" + strings.Repeat("f(a, 'b c'), ", 200) + "];\n"
	file := NewFile(parse(t, cart+long+"`a\nb${c}`; <a b='c'>d e</a>; broken(;\n"), vocabulary, settings)
	for walk := range 300 {
		s, err := file.Scene(1 + walk%11)
		must(t, err)
		sizes := [Roles]int{vocabulary.FeatureRows(), vocabulary.WordRows(), vocabulary.WordRows(), s.Rows.Len()}
		within := func(slots *Slots) {
			for _, id := range slots.ids {
				if int(id.Index()) >= sizes[id.Role()] {
					t.Fatalf("line %d: row %d of table %d, which has %d", s.line, id.Index(), id.Role(), sizes[id.Role()])
				}
			}
		}
		within(&s.Rows)
		d, _ := Start(Mutant)
		for choices := 0; !d.Done(); choices++ {
			q := s.Ask(d)
			if q.Options.Len() == 0 {
				break // a lone bracket has no moves
			} else if choices > 6+maxPieces {
				t.Fatalf("line %d: %+v does not end", s.line, d)
			}
			class := vocabulary.Pieces() + random.IntN(q.Options.Len())
			if d.stage == verdictStage || d.stage == valueStage && walk%2 == 0 {
				class = vocabulary.Pieces() + map[stage]int{verdictStage: Broken}[d.stage]
			} else if q.Open && random.IntN(2) == 0 {
				class = random.IntN(vocabulary.Pieces())
			}
			var input []ID
			d, input = s.Follow(d, q, class)
			within(&q.Options)
			within(&Slots{ids: input})
		}
	}
}

func TestAMutantsChoicesRestoreItsSource(t *testing.T) {
	m := material(t, "", cart, "")
	mutator, random, ops := m.Mutator(Learn([]Material{m}, 100), settings), rand.New(rand.NewPCG(3, 4)), map[data.Op]int{}
	for range 200 {
		buggy, cure, line := mutator.mutate(random)
		if buggy == nil {
			continue
		}
		s, err := buggy.Scene(line)
		must(t, err)
		d := replay(s, s.Teach(cure, Mutant))
		if _, patched, err := buggy.Apply(d.Edit); err != nil || patched.Fingerprint() != mutator.file.Fingerprint() {
			t.Fatalf("%+v does not repair line %d (%v) of\n%s", d.Edit, line, err, buggy.Tree.Source)
		}
		ops[cure.Op]++
	}
	if len(ops) != 4 || ops[data.RepVal] < 100 {
		t.Errorf("the mutants' cures are %v", ops)
	}
}

func TestTheVocabularyHoldsOnlyShortPiecesOfThreeProjects(t *testing.T) {
	var all []Material
	for i := range 12 {
		project, long := fmt.Sprint(i%4), strings.Repeat("x", longestPiece+1)
		text := "colour('" + long + "');"
		if i%4 < 2 {
			text += "secret();"
		}
		all = append(all, material(t, project, text, strings.Replace(text, "colour", "color", 1)))
		if i%4 < 2 {
			all = append(all, material(t, project, text, strings.Replace(text, "secret", "hunter", 1)))
		}
	}
	v := Learn(all, 100)
	if !slices.Equal(v.Words, []string{"colour"}) || !slices.Equal(v.Replacements, []Replacement{{"colour", "color", 4}}) {
		t.Errorf("words %q and replacements %v", v.Words, v.Replacements)
	}
}

func TestAFixIsNotOfferedOnItsOwnEvidence(t *testing.T) {
	var all []Material
	for i := range fewestProjects {
		all = append(all, material(t, fmt.Sprint(i), "a.substr(1);", "a.slice(1);"))
	}
	v := Learn(all, 100)
	if copied, spelt := all[0].Lesson(v, settings, false), all[0].Lesson(v, settings, true); len(copied.Targets) != 3 || len(spelt.Targets) <= 3 {
		t.Errorf("held out it takes %d choices, and in training %d", len(copied.Targets), len(spelt.Targets))
	}
}

func TestHowAFileIsSavedChangesNothingThatTheModelSees(t *testing.T) {
	vocabulary := Learn([]Material{material(t, "", cart, "")}, 100)
	lesson := func(save func(string) string) *Example {
		return material(t, "", save(cart), save(strings.Replace(cart, "up the", "up a", 1))).Lesson(vocabulary, settings, false)
	}
	want := lesson(strings.Clone)
	for name, save := range map[string]func(string) string{
		"CRLF":            strings.NewReplacer("\n", "\r\n").Replace,
		"tabs":            strings.NewReplacer("  ", "\t").Replace,
		"double quotes":   strings.NewReplacer("'", `"`).Replace,
		"byte order mark": func(text string) string { return "\uFEFF" + text },
	} {
		if !reflect.DeepEqual(lesson(save), want) {
			t.Errorf("the example differs with %s", name)
		}
	}
}
