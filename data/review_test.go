package data

import (
	"strings"
	"testing"

	"github.com/tanto-repair/tanto/slicer"
)

func TestReviewKnowsWhatModulesExport(t *testing.T) {
	const harm, repair, other = "harm", "repair", "other"
	for _, c := range []struct {
		source, old, new, want string
		missing                int
	}{
		{"import { prise } from './money';", "prise", "price", repair, 1},
		{"import { prise as p } from './money';", "prise", "price", repair, 1},
		{"export { prise } from './money';", "prise", "price", repair, 1},
		{"const { prise, tax } = require('./money');", "prise", "price", repair, 1},
		{"import { readFileSynk } from 'node:fs';", "Synk", "Sync", repair, 1},
		{"import { prise } from './money';", "prise", "prize", harm, 1},
		{"import { price } from './money';", "price", "price, cost", harm, 0},
		{"import { prise, tax } from './money';", "prise, ", "", other, 1},
		{"import { prise } from './money';", "money", "cash", other, 1},
		{"import { prise, tax } from './money';", "tax", "price", other, 1},
		{"import { price } from './money';", "price", "price, default as money", other, 0},
		{"import { prise } from './cash';", "prise", "prize", other, 0},
		{"import { PathLike } from 'node:fs';", "PathLike", "NoParamCallback", other, 0},
	} {
		source, err := ParseSource(slicer.JavaScript, []byte(c.source+"\nrun();\n"))
		if err != nil {
			t.Fatal(err)
		}
		source.Exports = map[string][]string{"./money": {"price", "tax"}}
		patched, err := source.Reparse([]byte(strings.Replace(string(source.Tree.Source), c.old, c.new, 1)))
		if err != nil {
			t.Fatal(err)
		}
		got, verdict := other, source.Review(patched)
		if verdict.Harm != nil {
			got = harm
		} else if verdict.Repairs {
			got = repair
		}
		if got != c.want {
			t.Errorf("%s with %q for %q: got %+v, want %s", c.source, c.new, c.old, verdict, c.want)
		}
		if first, second := source.MissingImports(1), source.MissingImports(2); len(first) != c.missing || len(second) != 0 {
			t.Errorf("%s: its lines miss the imports %v and %v", c.source, first, second)
		}
	}
}
