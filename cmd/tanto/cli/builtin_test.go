package cli

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tanto-repair/tanto/data"
	"github.com/tanto-repair/tanto/engine"
)

// basket was written for these tests, so the built-in model has not seen it.
const basket = `const { formatPrice } = require('./money');

function describeBasket(items, currency) {
  const lines = [];
  let subtotal = 0;
  for (let i = 0; i < items.length; i++) {
    subtotal += items[i].price;
    lines.push(formatPrice(items[i].price, currency));
  }
  if (items.length === 0) {
    throw new Error('The basket must contain something');
  }
  lines.push(formatPrice(subtotal, currency));
  return lines.join('\n');
}

module.exports = { describeBasket };
`

// brokenBasket has a misspelt name on line 13.
var brokenBasket = strings.Replace(basket, "(subtotal,", "(subtotl,", 1)

func TestTheBuiltInModelCopiesAndSpells(t *testing.T) {
	for _, bug := range []struct{ right, wrong, line, top string }{
		{"(subtotal,", "(subtotl,", "13", "3"},
		{"i < items.length", "i < items.lenght", "6", "3"},
		{"i < items", "i <= items", "6", "3"},
		{"something", "somthing", "11", "3"},
		{"(subtotal, currency)", "(subtotal)", "13", "5"},
	} {
		source := strings.Replace(basket, bug.right, bug.wrong, 1)
		patches := patchesOf(t, succeed(t, "fix", writeFile(t, "basket.js", source), "--line", bug.line, "--json", "--top", bug.top))
		if !slices.ContainsFunc(patches, func(p engine.Patch) bool { return string(p.Apply([]byte(source))) == basket }) {
			t.Errorf("%s: patches are %+v", bug.wrong, patches)
		}
	}
}

func TestTheBuiltInModelTakesANameFromAnImportedFile(t *testing.T) {
	const source = "import * as money from './money.js';\n\nexport const show = (cents) => money.formatAmount(cents);\n"
	for _, name := range []string{"formatPrice", "formatEuros"} {
		root := writeTree(t, map[string]string{"show.js": source, "money.js": "export function " + name + "(cents) {\n  return cents / 100;\n}\n"})
		patches := patchesOf(t, succeed(t, "fix", filepath.Join(root, "show.js"), "--line", "3", "--json", "--top", "3"))
		if !slices.ContainsFunc(patches, func(p engine.Patch) bool { return p.Text == name }) {
			t.Errorf("%s: patches are %+v", name, patches)
		}
	}
}

func TestAScanFindsUndefinedNames(t *testing.T) {
	const source = "export function total(items, rate) {\n  let subtotal = 0;\n  for (let i = 0; i < item.length; i++) {\n    subtotal += items[i].price;\n  }\n  const tax = subtotl * rate;\n  return { subtotal, tax };\n}\n"
	var got []string
	for _, p := range patchesOf(t, succeed(t, "fix", writeFile(t, "a.js", source), "--json", "--threshold", "0.2")) {
		got = append(got, p.Text)
	}
	if slices.Sort(got); !slices.Equal(got, []string{"items", "subtotal"}) {
		t.Errorf("the scan writes %q", got)
	}
}

func TestAWrongImportIsFixedWithOrWithoutItsLine(t *testing.T) {
	const source = "import { formatCost, TAX } from './money';\n\nexport const show = (cents) => formatCost(cents * TAX);\n"
	root := writeTree(t, map[string]string{"show.js": source, "money.js": "export const TAX = 1.2;\nexport const formatPrice = (cents) => cents / 100;\n"})
	for _, place := range []string{"show.js:1", "show.js"} {
		patches := patchesOf(t, succeed(t, "fix", filepath.Join(root, place), "--json"))
		if len(patches) == 0 || string(patches[0].Apply([]byte(source))) != strings.ReplaceAll(source, "formatCost", "formatPrice") {
			t.Errorf("%s: patches are %+v", place, patches)
		}
	}
}

func TestTheBuiltInModelAnswersAlikeHoweverAFileIsSaved(t *testing.T) {
	answers := func(save func(string) string) (texts []string, scores []float64) {
		source := save(brokenBasket)
		patches := patchesOf(t, succeed(t, "fix", writeFile(t, "my basket.js", source), "--line", "13", "--json"))
		if got := string(patches[0].Apply([]byte(source))); got != save(basket) {
			t.Errorf("the patched file is %q", got)
		}
		for _, p := range patches {
			texts, scores = append(texts, strings.TrimSpace(p.Text)), append(scores, p.Score)
		}
		return texts, scores
	}
	wantTexts, wantScores := answers(strings.Clone)
	for name, save := range map[string]func(string) string{
		"CRLF":            strings.NewReplacer("\n", "\r\n").Replace,
		"tabs":            strings.NewReplacer("  ", "\t").Replace,
		"non-ASCII":       strings.NewReplacer("[];", "[]; // größe 🎉").Replace,
		"byte order mark": func(text string) string { return "\uFEFF" + text },
	} {
		if texts, scores := answers(save); !slices.Equal(texts, wantTexts) || !slices.Equal(scores, wantScores) {
			t.Errorf("%s: %q scored %v, want %q scored %v", name, texts, scores, wantTexts, wantScores)
		}
	}
}

// writeTree makes a folder of files, by their paths in it.
func writeTree(t *testing.T, files map[string]string) string {
	t.Helper()
	root := filepath.Join(t.TempDir(), "my project")
	for name, content := range files {
		must(t, os.MkdirAll(filepath.Dir(filepath.Join(root, name)), 0o755))
		must(t, os.WriteFile(filepath.Join(root, name), []byte(content), 0o644))
	}
	return root
}

func TestFixWithoutALineFindsTheBugAndLeavesSoundCodeAlone(t *testing.T) {
	root := writeTree(t, map[string]string{
		"src/broken.js": brokenBasket, "src/sound.js": basket, "src/binary.js": "\x00\x01", "src/empty.ts": "", "notes.txt": brokenBasket,
		"node_modules/x/index.js": brokenBasket, ".cache/a.js": brokenBasket, "src/app.min.js": brokenBasket,
	})
	broken := filepath.Join(root, "src", "broken.js")
	got := tanto("fix", root, "--json")
	type found struct {
		data.Patch
		Path string
		Line int
	}
	at := strings.Index(brokenBasket, "subtotl")
	want := []found{{data.Patch{Start: at, End: at + len("subtotl"), Text: "subtotal"}, broken, 13}}
	if got.status != 0 || !strings.Contains(got.stderr, "binary.js") || !slices.Equal(decodeLines[struct{ Patches []found }](t, got.stdout)[0].Patches, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
	succeed(t, "fix", broken, "--write")
	if got := tanto("fix", broken, "--json"); readFile(t, broken) != basket || got.stdout != "{\"patches\":[]}\n" || !strings.Contains(got.stderr, "Nothing to fix") {
		t.Errorf("after --write, another look gives %+v", got)
	}
	if all := patchesOf(t, succeed(t, "fix", broken, "--json", "--threshold", "0", "--top", "7")); len(all) != 7 {
		t.Errorf("without a threshold there are %d patches", len(all))
	}
	template := writeFile(t, "query.js", "const query = `\n  one\n  two\n`;\nif (query) {\n}\n")
	for _, finding := range decodeLines[struct{ Patches []found }](t, succeed(t, "fix", template, "--json", "--threshold", "0"))[0].Patches {
		if finding.Line != 1 && finding.Line != 5 {
			t.Errorf("line %d starts no name or literal, but has the finding %+v", finding.Line, finding)
		}
	}
	refuse(t, 1, "no JavaScript", "fix", t.TempDir())
	refuse(t, 2, "--threshold", "fix", broken, "--threshold", "NaN")
}

func TestTheBuiltInModelExportsWithinItsSize(t *testing.T) {
	file, source := filepath.Join(t.TempDir(), "model.safetensors"), writeFile(t, "a.js", brokenBasket)
	succeed(t, "export", "builtin", "-o", file, "--precision", "bf16")
	if size := len(readFile(t, file)); size > 12e6 {
		t.Errorf("the weights take %d bytes", size)
	}
	refuse(t, 1, "--overwrite", "export", "builtin", "-o", file)
	for _, precision := range []string{"bf16", "fp32"} {
		succeed(t, "export", "builtin", "-o", file, "--precision", precision, "--overwrite")
		if got, want := succeed(t, "fix", source, "--line", "13", "--json", "--model", file), succeed(t, "fix", source, "--line", "13", "--json"); got != want {
			t.Errorf("%s: the export answers %s, and the built-in model %s", precision, got, want)
		}
	}
}

func TestATemperatureMakesAnExportLessSure(t *testing.T) {
	file, source := filepath.Join(t.TempDir(), "model.safetensors"), writeFile(t, "a.js", brokenBasket)
	succeed(t, "export", "builtin", "-o", file, "--temperature", "1.5")
	sure, unsure := patchesOf(t, succeed(t, "fix", source, "--line", "13", "--json"))[0], patchesOf(t, succeed(t, "fix", source, "--line", "13", "--json", "--model", file))[0]
	if unsure.Patch != sure.Patch || unsure.Score >= sure.Score {
		t.Errorf("%+v became %+v", sure, unsure)
	}
	refuse(t, 2, "--temperature", "export", "builtin", "-o", file, "--temperature", "0")
	refuse(t, 1, "is for the tanto model", "export", tinyModel(t), "-o", file, "--temperature", "2", "--overwrite")
}
