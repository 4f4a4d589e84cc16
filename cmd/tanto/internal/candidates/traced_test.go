package candidates

import (
	"slices"
	"testing"

	"github.com/tanto-repair/tanto/cmd/tanto/internal/templates"
	"github.com/tanto-repair/tanto/cmd/tanto/internal/trace"
)

// tallyOf takes a word for each test, in which each letter is the value of one condition: T, F, or X for a throw.
func tallyOf(tests ...string) trace.Tally {
	conditions := len(tests[0])
	tally := trace.Tally{Reached: len(tests), Tests: make([]int, 4*conditions), Throws: make([]int, conditions)}
	for _, test := range tests {
		for condition, letter := range test {
			if letter != 'F' {
				tally.Tests[trace.Case(condition, true, true)]++
			}
			if letter != 'T' {
				tally.Tests[trace.Case(condition, true, false)]++
			}
			if letter == 'X' {
				tally.Throws[condition]++
			}
		}
	}
	tally.Times = tally.Tests
	return tally
}

func TestTheBestConditionTellsTheFailingTestsFromThePassingOnes(t *testing.T) {
	// By column: it misses a failing test, never varies, throws in a failing test, holds in a passing one, and parts the two exactly.
	failing := tallyOf("TTXTF", "FTTTF")
	passing := tallyOf("FTFTT", "FTFFT")
	var got []choice
	for _, c := range choose([]float64{0.2, 0.2, 0.2, 0.3, 0.1}, templates.Form{When: true, Weight: 1}, failing, passing) {
		got = append(got, choice{condition: c.condition, value: c.value})
	}
	if want := []choice{{condition: 4, value: false}, {condition: 3, value: true}}; !slices.Equal(got, want) {
		t.Errorf("the choices are %+v, want %+v", got, want)
	}
}
