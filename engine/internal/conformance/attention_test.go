package conformance

import (
	"math"
	"slices"
	"testing"

	"github.com/tanto-repair/tanto/engine/internal/program"
)

type attentionCase struct {
	name                         string
	queries, keys                []int // of each segment
	padding, width, heads, kinds int
	causal                       bool
	spread                       float64
}

func offsetsOf(sizes []int) []int32 {
	offsets := []int32{0}
	for _, size := range sizes {
		offsets = append(offsets, offsets[len(offsets)-1]+int32(size))
	}
	return offsets
}

func TestAttention(t *testing.T) {
	for _, tc := range []attentionCase{
		{"one query and one key", []int{1}, []int{1}, 0, 4, 1, 0, false, 1},
		{"segments do not see each other", []int{3, 2}, []int{2, 4}, 0, 6, 2, 0, false, 1},
		{"a query without keys, and a key without queries", []int{2, 0, 1}, []int{0, 3, 2}, 2, 8, 2, 3, false, 1},
		{"causal", []int{4, 1, 9}, []int{4, 1, 9}, 1, 10, 2, 0, true, 1},
		{"causal after earlier keys, or with too few", []int{2, 5}, []int{7, 3}, 0, 8, 1, 2, true, 1},
		{"biased heads of the usual width", []int{37, 18}, []int{37, 18}, 3, 96, 3, 32, false, 1},
		{"two kinds over whole vectors and a tail", []int{3}, []int{35}, 0, 8, 2, 2, false, 1},
		{"kinds that take a third AVX2 vector", []int{3}, []int{35}, 0, 4, 1, 21, false, 1},
		{"more kinds than the vectors hold", []int{2}, []int{33}, 0, 4, 1, 40, false, 1},
		{"several blocks each way", []int{101}, []int{261}, 0, 20, 1, 5, true, 1},
		{"the widest head", []int{13}, []int{130}, 0, 128, 2, 0, false, 1},
		{"several tiles each way, with a bias", []int{131, 5, 270}, []int{259, 7, 133}, 2, 16, 2, 7, false, 1},
		{"several causal tiles", []int{3, 290}, []int{3, 290}, 0, 40, 1, 3, true, 1},
		{"large scores in a tiled head", []int{5}, []int{140}, 0, 8, 1, 0, false, 3},
		{"large scores do not overflow", []int{5}, []int{140}, 0, 4, 1, 0, false, 5},
	} {
		t.Run(tc.name, tc.check)
	}
}

func (c attentionCase) check(t *testing.T) {
	random, queries, keys := seeded(), offsetsOf(c.queries), offsetsOf(c.keys)
	queryRows, keyRows := int(slices.Max(queries))+c.padding, int(slices.Max(keys))+c.padding
	inputs := []matrix{normal(random, queryRows, c.width, c.spread), normal(random, keyRows, c.width, c.spread), normal(random, keyRows, c.width, 1)}
	var (
		kinds       []byte
		kindOffsets []int32
	)
	if c.kinds > 0 {
		inputs = append(inputs, normal(random, queryRows, c.heads*c.kinds, 1))
		for s := range c.queries {
			kindOffsets = append(kindOffsets, int32(len(kinds)))
			for range c.queries[s] * c.keys[s] {
				kinds = append(kinds, byte(random.IntN(c.kinds)))
			}
		}
	}
	opCase{inputs, func(p *program.Program, in []tensor) tensor {
		count := program.Fixed(len(c.queries))
		mask := program.AttentionMask{Queries: p.Segments(count, in[0].Rows()), Keys: p.Segments(count, in[1].Rows()), Causal: c.causal}
		mask.Queries.Feed(queries)
		mask.Keys.Feed(keys)
		var bias tensor
		if c.kinds > 0 {
			bias, mask.Kinds = in[3], p.PairKinds(c.kinds)
			mask.Kinds.Feed(append(kinds, make([]byte, -len(kinds)&3)...), kindOffsets)
		}
		return p.Attention(in[0], in[1], in[2], bias, c.heads, mask)
	}, func(in [][]float64) []float64 {
		out, width := make([]float64, queryRows*c.width), c.width/c.heads
		part := func(x []float64, row, head int) []float64 { return x[row*c.width+head*width:][:width] }
		for s := range c.queries {
			for i := range c.queries[s] * c.heads {
				i, head := i/c.heads, i%c.heads
				query, weights, total := int(queries[s])+i, []float64{}, 0.0
				for j := 0; j < c.keys[s] && (!c.causal || j <= i+c.keys[s]-c.queries[s]); j++ {
					score := dot(part(in[0], query, head), part(in[1], int(keys[s])+j, head)) / math.Sqrt(float64(width))
					if c.kinds > 0 {
						score += in[3][(query*c.heads+head)*c.kinds+int(kinds[int(kindOffsets[s])+i*c.keys[s]+j])]
					}
					weights, total = append(weights, math.Exp(score)), total+math.Exp(score)
				}
				for j, weight := range weights {
					for k, v := range part(in[2], int(keys[s])+j, head) {
						part(out, query, head)[k] += weight / total * v
					}
				}
			}
		}
		return out
	}}.check(t)
}
