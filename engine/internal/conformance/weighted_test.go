package conformance

import (
	"math"
	"slices"
	"testing"

	"github.com/tanto-repair/tanto/engine/internal/program"
	"github.com/tanto-repair/tanto/engine/ml"
)

// weightedLinks declares and feeds a matrix, and brings weights of fixed rows to the rows of its links.
func weightedLinks(p *program.Program, rows [][]int32, sources int, weights tensor, build func(program.Sparse, tensor) tensor) tensor {
	var links, same ml.CSR
	links.Reset()
	same.Reset()
	for _, row := range rows {
		links.AddRow(row...)
	}
	for link := range links.Sources {
		same.AddRow(int32(link))
	}
	links.Finish(sources)
	same.Finish(len(links.Sources))
	r := p.Sparse(program.Fixed(len(rows)), program.Fixed(sources))
	toLinks := p.Sparse(r.Links(), weights.Rows())
	r.Feed((*program.CSR)(&links))
	toLinks.Feed((*program.CSR)(&same))
	return build(r, p.Gather(weights, toLinks))
}

func TestGatherWeighted(t *testing.T) {
	for _, tc := range []struct {
		name                  string
		degrees               []int
		sources, width, heads int
	}{
		{"empty rows first, between and last", []int{0, 3, 0, 0, 2, 0}, 4, 16, 1},
		{"one column", []int{5, 1}, 3, 1, 1},
		{"heads narrower than a vector", []int{2, 7, 1}, 5, 9, 3},
		{"heads that end within a second vector", []int{2, 7}, 5, 2 * 43, 2},
		{"hub", []int{1, 700}, 50, 64, 8},
		{"rows for several tasks and blocks", slices.Repeat([]int{1, 2, 0}, 60), 90, 64, 2},
	} {
		random, rows, links := seeded(), make([][]int32, len(tc.degrees)), 0
		for r, degree := range tc.degrees {
			for range degree {
				rows[r] = append(rows[r], random.Int32N(int32(tc.sources)))
			}
			links += degree
		}
		for direction, transposed := range map[string]bool{"forward": false, "transposed": true} {
			t.Run(tc.name+", "+direction, func(t *testing.T) {
				random, from, to := seeded(), tc.sources, len(rows)
				if transposed {
					from, to = to, from
				}
				opCase{[]matrix{normal(random, from, tc.width, 1), normal(random, links, tc.heads, 1)}, func(p *program.Program, in []tensor) tensor {
					return weightedLinks(p, rows, tc.sources, in[1], func(r program.Sparse, weights tensor) tensor {
						if transposed {
							r = r.Transposed()
						}
						// Two uses, so that one gradient adds onto the other.
						return p.Add(p.GatherWeighted(in[0], r, weights), p.GatherWeighted(in[0], r, weights))
					})
				}, func(in [][]float64) []float64 {
					out, link := make([]float64, to*tc.width), 0
					for r, sources := range rows {
						for _, s := range sources {
							target, source := r, int(s)
							if transposed {
								target, source = source, target
							}
							for c := range tc.width {
								out[target*tc.width+c] += 2 * in[1][link*tc.heads+c/(tc.width/tc.heads)] * in[0][source*tc.width+c]
							}
							link++
						}
					}
					return out
				}}.check(t)
			})
		}
	}
}

func TestSegmentSoftmax(t *testing.T) {
	for _, tc := range []struct {
		name  string
		sizes []int
		width int
		shift float64
	}{
		{"empty and single segments", []int{3, 0, 1, 2}, 1, 0},
		{"one column over whole vectors and a tail, with scores that overflow exp", []int{37, 0, 16, 5}, 1, 100},
		{"more segments than rows", []int{0, 0, 0, 0, 0, 2, 0, 0}, 3, 0},
		{"width leaves a vector's tail", []int{4, 300}, 19, 0},
		{"scores that overflow exp", []int{2, 3}, 8, 100},
		{"scores that underflow exp", []int{2, 3}, 8, -120},
		{"segments for several tasks and blocks", slices.Repeat([]int{2, 3}, 200), 8, 0},
	} {
		t.Run(tc.name, func(t *testing.T) {
			random := seeded()
			rows, total := runs(tc.sizes)
			total += 2 // padding
			opCase{[]matrix{filled(total, tc.width, func() float64 { return tc.shift + random.NormFloat64() })}, func(p *program.Program, in []tensor) tensor {
				return p.SegmentSoftmax(in[0], relate(p, rows, total).Segments())
			}, func(in [][]float64) []float64 {
				out := make([]float64, len(in[0]))
				for _, members := range rows {
					for c := range tc.width {
						var scores []float64
						for _, member := range members {
							scores = append(scores, in[0][int(member)*tc.width+c])
						}
						logSum := logSumExp(scores)
						for i, member := range members {
							out[int(member)*tc.width+c] = math.Exp(scores[i] - logSum)
						}
					}
				}
				return out
			}}.check(t)
		})
	}
}

func TestAddBias(t *testing.T) {
	for _, tc := range []struct {
		name        string
		rows, width int
		activation  program.Activation
	}{
		{"no rows", 0, 8, program.Identity},
		{"width rules out 16-byte loads", 5, 7, program.Tanh},
		{"rows for several partial sums", 700, 40, program.ELU},
	} {
		t.Run(tc.name, func(t *testing.T) {
			random := seeded()
			opCase{[]matrix{normal(random, tc.rows, tc.width, 1), normal(random, 1, tc.width, 1)}, func(p *program.Program, in []tensor) tensor {
				return p.AddBias(p.Scale(in[0], 1), in[1], tc.activation)
			}, func(in [][]float64) (out []float64) {
				for i, x := range in[0] {
					out = append(out, activated(x+in[1][i%tc.width], tc.activation))
				}
				return out
			}}.check(t)
		})
	}
}

func TestLeakyReLU(t *testing.T) {
	for _, width := range []int{7, 16} {
		opCase{[]matrix{normal(seeded(), 9, width, 1)}, func(p *program.Program, in []tensor) tensor {
			return p.LeakyReLU(in[0], 0.2)
		}, func(in [][]float64) (out []float64) {
			for _, x := range in[0] {
				out = append(out, max(x, 0.2*x))
			}
			return out
		}}.check(t)
	}
}

func TestHeadDots(t *testing.T) {
	for _, size := range []struct{ width, heads int }{{7, 1}, {15, 3}, {64, 8}} {
		random := seeded()
		opCase{[]matrix{normal(random, 40, size.width, 1), normal(random, 1, size.width, 1)}, func(p *program.Program, in []tensor) tensor {
			return p.HeadDots(in[0], in[1], size.heads)
		}, func(in [][]float64) []float64 {
			out := make([]float64, 40*size.heads)
			for i, x := range in[0] {
				out[i/(size.width/size.heads)] += x * in[1][i%size.width]
			}
			return out
		}}.check(t)
	}
}
