// Package model says what training and checkpoints need of any network.
package model

import (
	"errors"
	"iter"
	"math"
	"math/bits"
	"slices"

	"github.com/tanto-repair/tanto/engine/internal/nn"
	"github.com/tanto-repair/tanto/engine/internal/program"
)

// Network is a model's structure. Its weights live in a buffer that Layout describes.
type Network interface {
	// Name is the model's name in commands and checkpoints.
	Name() string
	Layout() *nn.Parameters
	// Header returns what a checkpoint must store, as JSON, to build the network again.
	Header() (config, vocabulary any)
	// Objective adds the forward pass to b, with the true choices fed to the decoder.
	Objective(b *nn.Builder, dropout float64) Objective
}

// Exportable is a Network that other runtimes can run.
type Exportable interface {
	Portable(weights []float32) *program.Portable
}

// Objective is the loss of a batch, inside a program.
type Objective struct {
	// Loss is each sample's sum of cross-entropies, and Weight its share of the batch.
	Loss, Weight *program.Tensor
	// Choices are the softmaxes that it adds up.
	Choices []program.Choice
	// Feed makes a batch of the network's Course the input of the next run.
	Feed func(Batch)
}

// Course is a set of samples in one network's terms. It is safe for concurrent use.
type Course interface {
	// Epoch deals one pass, counted from 1, into batches of sample numbers.
	// It always gives the same answer, so that a resumed run gets the same batches.
	Epoch(number int) iter.Seq[[]int]
	// LeftOut counts the samples that are too large for any epoch.
	LeftOut() int
	// Sizes appends what each sample of a batch costs. One of size 0 must stay with the one before it.
	Sizes(sizes, samples []int) []int
	NewBatch() Batch
	// Pack fills a batch for a step. It needs no device, so it can run ahead of training.
	Pack(batch Batch, share Share) error
}

// Share is the samples of a step that one rank runs at once. It may be empty.
type Share struct {
	// Places are theirs among the Whole step's samples, whose number divides the loss.
	Samples, Places []int
	Whole, Step     int
}

// Weight is each sample's share of the step's loss.
func (s Share) Weight() float32 { return 1 / float32(s.Whole) }

// Room is the number of samples that a share of one in so many of a batch is padded to. Few shares have more.
func Room(batch, ways int) int {
	even := (batch + ways - 1) / ways
	return min(batch, even+even/4+1)
}

// Appraiser is a Course that a search can be scored on.
type Appraiser interface {
	Top5(device program.Device, weights *program.Buffer) (float64, error)
}

// Batch is packed samples. Its counts leave out padding.
type Batch interface {
	Graphs() int
	Nodes() int
	// FirstID names the first sample, for messages.
	FirstID() string
}

// Key mixes a number into a key, for dropout and other draws that must not depend on a batch's order.
func Key(key uint64, number int) uint64 {
	x := key + uint64(number) + 0x9e3779b97f4a7c15 // SplitMix64's step
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

// RoundUp keeps four significant bits, which adds at most an eighth, and rounds small sizes to 128.
// Batches that are padded so have few shapes, and a GPU can replay a step that it has captured.
func RoundUp(size int) int {
	unit := 1 << max(7, bits.Len(uint(size))-4)
	return (size + unit - 1) / unit * unit
}

// ErrNotFinite ends a search.
var ErrNotFinite = errors.New("the model's scores are not finite: its weights are damaged")

// LogSumExp is the logarithm of a softmax's denominator, or 0 without scores.
func LogSumExp(scores []float32) float64 {
	if len(scores) == 0 {
		return 0
	}
	top, sum := float64(slices.Max(scores)), 0.0
	for _, score := range scores {
		sum += math.Exp(float64(score) - top)
	}
	return top + math.Log(sum)
}
