package main

import (
	"strings"
	"testing"

	"github.com/tanto-repair/tanto/data"
	"github.com/tanto-repair/tanto/engine"
)

func TestCountsAlarmsInFixedSourcesAndHitsInBuggyOnes(t *testing.T) {
	const sound = "function sum(prices) {\n  let subtotal = 0;\n  for (const price of prices) {\n    subtotal += price;\n  }\n  return subtotal;\n}\n"
	broken := strings.Replace(sound, "return subtotal", "return subtotl", 1)
	for want, pair := range map[string]data.Pair{"0.010 0 0.00 1": {Buggy: broken, Fixed: sound}, "0.010 1 142.86 0": {Buggy: sound, Fixed: broken}} {
		var out strings.Builder
		if err := measure(engine.BuiltIn, []data.Pair{pair}, &out); err != nil || !strings.Contains(strings.Join(strings.Fields(out.String()), " "), want) {
			t.Errorf("want %s, got %v\n%s", want, err, &out)
		}
	}
}
