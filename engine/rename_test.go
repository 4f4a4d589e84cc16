package engine

import (
	"iter"
	"slices"
	"strings"
	"testing"

	"github.com/tanto-repair/tanto/data"
	"github.com/tanto-repair/tanto/slicer"
)

func TestTheUsesOfACorrectedImportFollowIt(t *testing.T) {
	const imported = "import { prise } from './money';\n"
	for text, want := range map[string]string{
		imported + "show(prise(1), a.prise, (prise) => prise, prise);\n": "import { price } from './money';\nshow(price(1), a.prise, (prise) => prise, price);\n",
		"show(prise);\n" + imported:                                      "show(price);\nimport { price } from './money';\n",
		"const { prise } = require('./money');\nshow(prise);\n":          "const { price } = require('./money');\nshow(price);\n",
		"import { prise as p } from './money';\nshow(p);\n":              "import { price as p } from './money';\nshow(p);\n",
		imported + "show({ prise });\n":                                  "",
		imported + "export { prise };\n":                                 "",
		imported + "show((price) => prise(price));\n":                    "",
	} {
		source, err := data.ParseSource(slicer.JavaScript, []byte(text))
		must(t, err)
		source.Exports = map[string][]string{"./money": {"price"}}
		start := strings.Index(text, "{ prise") + len("{ ")
		ask := func(searchOptions) (iter.Seq[prediction], error) {
			return slices.Values([]prediction{{Patch: data.Patch{Start: start, End: start + len("prise"), Text: "price"}, Probability: 0.1}}), nil
		}
		best, err := ranking{source: source, line: source.Tree.Line(start), search: Search{Top: 1}}.best(t.Context(), ask)
		must(t, err)
		got := ""
		if len(best) > 0 {
			got = string(best[0].Patch.Apply([]byte(text)))
		}
		if got != want {
			t.Errorf("%q became %q, want %q", text, got, want)
		}
	}
}
