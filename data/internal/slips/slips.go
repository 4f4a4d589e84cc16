// Package slips puts the mistakes that people make into working code.
package slips

import (
	"math/rand/v2"

	"github.com/tanto-repair/tanto/data/internal/infer"
	"github.com/tanto-repair/tanto/slicer"
)

// Slip is a bug: Text replaces the source's bytes from Start up to End.
type Slip struct {
	Start, End int
	Text       string
	Kind       string
}

// Injector draws slips for one tree. One goroutine may use it at a time.
type Injector struct{}

// New indexes a tree.
func New(tree *slicer.Tree, types *infer.File) *Injector { return &Injector{} }

// Draw returns a random slip, or false if it finds none.
func (in *Injector) Draw(random *rand.Rand) (Slip, bool) { return Slip{}, false }
