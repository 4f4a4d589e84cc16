// Package call holds what the back ends share: the list of kernels and their arguments.
package call

/*
#include "fused.h"

typedef struct { const char *name; int slots, needs; } signature;

// `needs` is a Level.
static signature signature_of(int kernel) {
#define SIGNATURE(name, args, needs) {#name, sizeof(args##_args) / sizeof(uint64_t), needs},
#define PLAIN(name) SIGNATURE(name, name, 0)
#define FUSED(name, args) SIGNATURE(name, args, 1)
#define TENSOR_CORES(name, args) SIGNATURE(name, args, 2)
	static const signature all[] = {EACH_KERNEL(PLAIN) EACH_FUSED_KERNEL(FUSED) EACH_TENSOR_CORE_KERNEL(TENSOR_CORES) {0}};
	return all[kernel];
}
*/
import "C"

import (
	"errors"
	"fmt"
)

// ErrOutOfMemory is wrapped by the error of an allocation that does not fit.
var ErrOutOfMemory = errors.New("out of memory")

// Ranks is what a device needs of the processes that it works with.
type Ranks interface {
	Place() (rank, count int)
	SumFloats(values []float32) error
	// Broadcast gives every rank the bytes of rank 0.
	Broadcast(content []byte) error
}

// Call is one kernel and its arguments.
type Call struct {
	Kernel string
	Args   []uint64
}

// Level says which kernels a device offers. Each level includes those before it.
type Level int

const (
	Plain       Level = iota // those of arguments.h
	Fused                    // those of fused.h that need no tensor cores
	TensorCores              // all
)

type signature struct {
	number, slots int
	needs         Level
}

var signatures = func() map[string]signature {
	byName := map[string]signature{}
	for number := 0; ; number++ {
		kernel := C.signature_of(C.int(number))
		if kernel.name == nil {
			return byName
		}
		byName[C.GoString(kernel.name)] = signature{number, int(kernel.slots), Level(kernel.needs)}
	}
}()

// Offers says whether a device of this level has a kernel.
func (l Level) Offers(kernel string) bool {
	found, known := signatures[kernel]
	return known && found.needs <= l
}

func noSuchKernel(c Call) error {
	return fmt.Errorf("no kernel %s with %d arguments", c.Kernel, len(c.Args))
}

// Number checks that a call has the right number of arguments, and returns its kernel's position in EACH_KERNEL.
func Number(c Call) (int, error) {
	kernel := signatures[c.Kernel]
	if !Plain.Offers(c.Kernel) || len(c.Args) != kernel.slots {
		return 0, noSuchKernel(c)
	}
	return kernel.number, nil
}

// Slots returns the number of arguments that a call's kernel takes. A call may hold several jobs, so it checks that the call
// has a multiple of that.
func (l Level) Slots(c Call) (int, error) {
	slots := signatures[c.Kernel].slots
	if !l.Offers(c.Kernel) || len(c.Args) == 0 || len(c.Args)%slots != 0 {
		return 0, noSuchKernel(c)
	}
	return slots, nil
}

// Precision is the number format of a dense product's operands. Sums stay fp32.
type Precision string

const (
	FP32 Precision = "fp32"
	TF32 Precision = "tf32" // on a GPU; the CPU takes it as FP32
	BF16 Precision = "bf16"
)
