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
	for want, pair := range map[counts]data.Pair{
		{thresholds[0], 0, 1}: {Buggy: broken, Fixed: sound},
		{thresholds[0], 1, 0}: {Buggy: sound, Fixed: broken},
	} {
		got, err := measure(engine.BuiltIn, []data.Pair{pair})
		if err != nil || got.Bugs != 1 || got.Lines != 7 || got.Thresholds[0] != want {
			t.Errorf("want %+v, got %+v, %v", want, got, err)
		}
	}
}
