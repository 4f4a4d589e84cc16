package server

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"
)

func TestEveryRouteCountsWhatMakesItCostly(t *testing.T) {
	type object = map[string]any
	s := &Server{Options: Options{Threshold: 0.01}}
	short, long := strings.Repeat("f(a, b);\n", 100), strings.Repeat("f(a, b);\n", 100_000)
	batch := func(source string, count int) object {
		return object{"inputs": []object{
			{"name": "source", "data": slices.Repeat([]string{source}, count)}, {"name": "line", "data": slices.Repeat([]int{1}, count)},
		}}
	}
	for _, c := range []struct {
		name          string
		read          jobReader
		cheap, costly object
	}{
		{"fix", s.fix, object{"source": short, "line": 1}, object{"source": long, "line": 1}},
		{"top", s.fix, object{"source": long[:20_000], "line": 1}, object{"source": long[:20_000], "line": 1, "top": 100}},
		{"slice", s.slice, object{"source": short, "line": 1}, object{"source": long, "line": 1}},
		{"check", s.check, object{"source": short}, object{"source": long}},
		{"scan", s.scan, object{"source": short}, object{"source": long[:20_000]}},
		{"threshold", s.scan, object{"source": short}, object{"source": strings.Repeat(short, 2), "threshold": 0}},
		{"batch", s.infer, batch(short, 8), batch(long[:5000], 64)},
	} {
		cost := func(request object) int {
			body, _ := json.Marshal(request)
			job, err := c.read(nil, body)
			if err != nil {
				t.Fatal(err)
			}
			return job.cost
		}
		if cheap, costly := cost(c.cheap), cost(c.costly); cheap > smallCost || costly <= mediumCost {
			t.Errorf("%s: the costs are %d and %d", c.name, cheap, costly)
		}
	}
}
