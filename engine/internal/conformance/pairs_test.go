package conformance

import (
	"math"
	"slices"
	"testing"

	"github.com/tanto-repair/tanto/engine/internal/program"
)

type pairsCase struct {
	name           string
	queries, keys  []int // of each segment
	padding, width int
}

var pairsCases = []pairsCase{
	{"one query and one key", []int{1}, []int{1}, 0, 4},
	{"segments do not see each other", []int{3, 2}, []int{2, 4}, 0, 6},
	{"a query without keys, a key without queries, and padding", []int{2, 0, 1}, []int{0, 3, 2}, 2, 8},
	{"whole tiles and a tail", []int{13, 17}, []int{35, 144}, 1, 37},
	{"more keys and columns than a slab", []int{3}, []int{261}, 0, 260},
	{"more queries than a slab", []int{259}, []int{2}, 0, 16},
}

// layOut returns the rows of queries and of keys, and each pair's query and key.
func (c pairsCase) layOut() (queryRows, keyRows int, pairs [][2]int) {
	for s := range c.queries {
		for i := range c.queries[s] * c.keys[s] {
			pairs = append(pairs, [2]int{queryRows + i/c.keys[s], keyRows + i%c.keys[s]})
		}
		queryRows, keyRows = queryRows+c.queries[s], keyRows+c.keys[s]
	}
	return queryRows + c.padding, keyRows + c.padding, pairs
}

func (c pairsCase) declare(p *program.Program) program.Pairs {
	queryRows, keyRows, pairs := c.layOut()
	segments := func(sizes []int, members int) program.Segments {
		s := p.Segments(program.Fixed(len(sizes)), program.Fixed(members))
		s.Feed(offsetsOf(sizes))
		return s
	}
	byQuery := make([]int, queryRows)
	for _, pair := range pairs {
		byQuery[pair[0]]++
	}
	return program.Pairs{Queries: segments(c.queries, queryRows), Keys: segments(c.keys, keyRows), ByQuery: segments(byQuery, len(pairs)+c.padding)}
}

func (c pairsCase) row(x []float64, row int) []float64 { return x[row*c.width:][:c.width] }

func TestPairDots(t *testing.T) {
	for _, c := range pairsCases {
		t.Run(c.name, func(t *testing.T) {
			random := seeded()
			queryRows, keyRows, pairs := c.layOut()
			opCase{[]matrix{normal(random, queryRows, c.width, 1), normal(random, keyRows, c.width, 1)}, func(p *program.Program, in []tensor) tensor {
				return p.PairDots(in[0], in[1], c.declare(p))
			}, func(in [][]float64) []float64 {
				out := make([]float64, len(pairs)+c.padding)
				for i, pair := range pairs {
					out[i] = dot(c.row(in[0], pair[0]), c.row(in[1], pair[1]))
				}
				return out
			}}.check(t)
		})
	}
}

func TestPairSums(t *testing.T) {
	for _, c := range pairsCases {
		t.Run(c.name, func(t *testing.T) {
			random := seeded()
			queryRows, keyRows, pairs := c.layOut()
			opCase{[]matrix{normal(random, len(pairs)+c.padding, 1, 1), normal(random, keyRows, c.width, 1)}, func(p *program.Program, in []tensor) tensor {
				return p.PairSums(in[0], in[1], c.declare(p))
			}, func(in [][]float64) []float64 {
				out := make([]float64, queryRows*c.width)
				for i, pair := range pairs {
					for column, value := range c.row(in[1], pair[1]) {
						c.row(out, pair[0])[column] += in[0][i] * value
					}
				}
				return out
			}}.check(t)
		})
	}
}

func TestAdditiveScores(t *testing.T) {
	for _, c := range pairsCases {
		t.Run(c.name, func(t *testing.T) {
			random := seeded()
			queryRows, keyRows, pairs := c.layOut()
			inputs := []matrix{normal(random, queryRows, c.width, 1), normal(random, keyRows, c.width, 1), normal(random, 1, c.width, 1)}
			opCase{inputs, func(p *program.Program, in []tensor) tensor {
				return p.AdditiveScores(in[0], in[1], in[2], c.declare(p))
			}, func(in [][]float64) []float64 {
				out := make([]float64, len(pairs)+c.padding)
				for i, pair := range pairs {
					for column, factor := range in[2] {
						out[i] += factor * math.Tanh(c.row(in[0], pair[0])[column]+c.row(in[1], pair[1])[column])
					}
				}
				return out
			}}.check(t)
		})
	}
}

func TestLogSumExp(t *testing.T) {
	sizes, padding := []int{3, 0, 37, 1}, 2
	offsets := offsetsOf(sizes)
	for name, classes := range map[string]int{"a row without scores gives 0": 0, "dense and ragged scores share a sum": 21} {
		t.Run(name, func(t *testing.T) {
			random := seeded()
			inputs := []matrix{normal(random, int(slices.Max(offsets))+padding, 1, 3)}
			if classes > 0 {
				inputs = append(inputs, normal(random, len(sizes), classes, 3))
			}
			opCase{inputs, func(p *program.Program, in []tensor) tensor {
				scores := program.Scores{Ragged: in[0], Segments: p.Segments(program.Fixed(len(sizes)), in[0].Rows())}
				scores.Segments.Feed(offsets)
				if classes > 0 {
					scores.Dense = in[1]
				}
				return p.LogSumExp(scores)
			}, func(in [][]float64) []float64 {
				out := make([]float64, len(sizes))
				for row := range out {
					sum := 0.0
					for _, score := range slices.Concat(in[0][offsets[row]:offsets[row+1]], in[len(in)-1][row*classes:][:classes]) {
						sum += math.Exp(score)
					}
					if sum > 0 {
						out[row] = math.Log(sum)
					}
				}
				return out
			}}.check(t)
		})
	}
}
