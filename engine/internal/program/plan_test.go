package program

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func currentRows(d *Dim) int { return d.rows }

func TestAChainReusesTwoSpans(t *testing.T) {
	p := New()
	x := p.Input(Fixed(64), 1)
	for range 20 {
		x = p.Add(x, x)
	}
	if got := p.plan(currentRows).bytes; got != 3*256 {
		t.Errorf("the plan takes %d bytes, want the input and two spans of 256", got)
	}
}

func TestTensorsThatAreAliveTogetherNeverOverlap(t *testing.T) {
	for seed := range uint64(50) {
		random, p := rand.New(rand.NewPCG(seed, 0)), New()
		tensors := list(p.Input(Fixed(10), 3))
		for range 40 {
			out := matrix(Fixed(random.IntN(400)), 1)
			out.kept = random.IntN(10) == 0
			p.emit("op", list(out), list(tensors[random.IntN(len(tensors))], nil, tensors[random.IntN(len(tensors))]))
			tensors = append(tensors, out)
		}
		spans := p.plan(currentRows).spans
		for i, o := range p.ops {
			written := spans[o.outputs[0]]
			for _, earlier := range tensors[:i+1] {
				alive := earlier.kept || earlier.input || slices.ContainsFunc(p.ops[i:], func(o *op) bool { return slices.Contains(o.inputs, earlier) })
				if alive && written.start < spans[earlier].start+earlier.bytes() && spans[earlier].start < written.start+o.outputs[0].bytes() {
					t.Fatalf("seed %d: op %d writes over a live tensor", seed, i)
				}
			}
		}
	}
}

func TestASumReusesAnInputThatIsNotReadAgain(t *testing.T) {
	p := New()
	kept := p.Scale(p.Input(Fixed(64), 1), 2)
	p.Keep(kept)
	first := p.Scale(kept, 2)
	second := p.Add(first, kept)
	if spans := p.plan(currentRows).spans; spans[first] == spans[kept] || spans[second] != spans[first] {
		t.Errorf("the spans are %v, %v and %v", spans[kept], spans[first], spans[second])
	}
}

func TestPruningKeepsOnlyWhatIsRead(t *testing.T) {
	p := New()
	x := p.Input(Fixed(1), 1)
	p.Scale(p.Scale(x, 2), 3)
	p.Keep(p.Add(p.Scale(x, 4), x))
	if p.prune(); len(p.ops) != 2 {
		t.Errorf("%d ops are left, want 2", len(p.ops))
	}
}
