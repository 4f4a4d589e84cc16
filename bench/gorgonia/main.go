//go:build !cuda

// Gorgonia is the pure-Go baseline: Katana's training step, written with gorgonia.
// It checks itself against a case folder, then times that case's batches and prints JSON.
//
//	gorgonia [-batch 10] [-time 2s] CASE
//
// The tag `cuda` would switch on gorgonia's own CUDA code, so it leaves this command out.
package main

import (
	"encoding/json"
	"flag"
	"fmt"
	"log"
	"math"
	"os"
	"path/filepath"
	"time"

	"github.com/tanto-repair/tanto/bench/internal/peercase"
	"github.com/tanto-repair/tanto/data"
)

// Relative errors, as for the PyTorch peer.
const (
	firstLossTolerance = 1e-5
	lossTolerance      = 1e-4
	gradientTolerance  = 1e-4
)

// After one step, Adam's mean is this share of the clipped gradient.
const firstMeanShare = 0.1

type baseline struct {
	*peercase.Case
	*model
	folder string
	graphs []data.Graph
}

func load(folder string) (*baseline, error) {
	c, err := peercase.Read(folder)
	if err != nil {
		return nil, err
	}
	set, err := data.ReadDataset(folder)
	if err != nil {
		return nil, err
	}
	m, err := readModel(filepath.Join(folder, peercase.StartRun, "model.safetensors"), c.Options)
	return &baseline{c, m, folder, set.Train}, err
}

func (b *baseline) batch(rows []int) (graphs []*data.Graph) {
	for _, row := range rows {
		graphs = append(graphs, &b.graphs[row])
	}
	return graphs
}

// check compares the first loss and gradient with Tanto's, and then the second loss, which shows the update.
func (b *baseline) check() error {
	saved, _, err := readMatrices(filepath.Join(b.folder, peercase.FirstRun, "checkpoint.safetensors"))
	if err != nil {
		return err
	}
	first, err := b.differentiate(b.batch(b.Batches[0]), 0)
	if err != nil {
		return err
	}
	var off, size float64
	for name, gradient := range first.clipped {
		for i, mean := range floats(saved["adam.mean."+name]) {
			want := float64(mean) / firstMeanShare
			difference := float64(gradient[i]) - want
			off, size = off+difference*difference, size+want*want
		}
	}
	if err := b.update(first); err != nil {
		return err
	}
	second, err := b.differentiate(b.batch(b.Batches[1]), 0)
	if err != nil {
		return err
	}
	for _, rule := range []struct {
		what       string
		off, limit float64
	}{
		{"first loss", first.loss/b.Losses[0] - 1, firstLossTolerance},
		{"gradient norm", first.norm/b.GradientNorm - 1, gradientTolerance},
		{"gradient", math.Sqrt(off / size), gradientTolerance},
		{"second loss", second.loss/b.Losses[1] - 1, lossTolerance},
	} {
		if !(math.Abs(rule.off) <= rule.limit) {
			return fmt.Errorf("gorgonia disagrees with Tanto on %s: the %s is off by %.2g, over %g", b.folder, rule.what, rule.off, rule.limit)
		}
	}
	return nil
}

func (b *baseline) measure(size int, duration time.Duration) (map[string]float64, error) {
	batches := b.Timed[size]
	if len(batches) == 0 {
		return nil, fmt.Errorf("%s has no batches of %d", b.folder, size)
	}
	var (
		took                 time.Duration
		steps, graphs, nodes int
	)
	for ; steps == 0 || took < duration; steps++ {
		batch := b.batch(batches[steps%len(batches)])
		p, err := b.differentiate(batch, b.Options.Dropout)
		if err != nil {
			return nil, err
		} else if math.IsNaN(p.norm) || math.IsInf(p.norm, 0) {
			return nil, fmt.Errorf("the gradient of step %d is not finite", steps+1)
		}
		began := time.Now()
		if err := b.update(p); err != nil {
			return nil, err
		}
		took += p.took + time.Since(began)
		for _, g := range batch {
			graphs, nodes = graphs+1, nodes+len(g.Types)
		}
	}
	seconds := took.Seconds()
	return map[string]float64{
		"batch": float64(size), "steps": float64(steps), "seconds": seconds,
		"graphs_per_second": float64(graphs) / seconds, "nodes_per_second": float64(nodes) / seconds,
	}, nil
}

func run(folder string, size int, duration time.Duration) error {
	b, err := load(folder)
	if err != nil {
		return err
	}
	if err := b.check(); err != nil {
		return err
	}
	speed, err := b.measure(size, duration)
	if err != nil {
		return err
	}
	return json.NewEncoder(os.Stdout).Encode(speed)
}

func main() {
	log.SetFlags(0)
	size := flag.Int("batch", 10, "graphs in a step")
	duration := flag.Duration("time", 2*time.Second, "how long to measure")
	if flag.Parse(); flag.NArg() != 1 {
		log.Print("usage: gorgonia [-batch N] [-time T] CASE")
		os.Exit(2)
	}
	if err := run(flag.Arg(0), *size, *duration); err != nil {
		log.Fatal(err)
	}
}
