// Package call holds what the back ends share: the list of kernels and their arguments.
package call

/*
#include "arguments.h"

typedef struct { const char *name; int slots; } signature;

static signature signature_of(int kernel) {
#define SIGNATURE(name) {#name, sizeof(name##_args) / sizeof(uint64_t)},
	static const signature all[] = {EACH_KERNEL(SIGNATURE) {0}};
	return all[kernel];
}
*/
import "C"

import (
	"errors"
	"fmt"
)

// ErrOutOfMemory is in the error of an allocation that does not fit.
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

type signature struct{ number, slots int }

var signatures = func() map[string]signature {
	byName := map[string]signature{}
	for number := 0; ; number++ {
		kernel := C.signature_of(C.int(number))
		if kernel.name == nil {
			return byName
		}
		byName[C.GoString(kernel.name)] = signature{number, int(kernel.slots)}
	}
}()

// Number checks a call's form, and returns its kernel's position in EACH_KERNEL.
func Number(c Call) (int, error) {
	kernel, known := signatures[c.Kernel]
	if !known || len(c.Args) != kernel.slots {
		return 0, fmt.Errorf("no kernel %s with %d arguments", c.Kernel, len(c.Args))
	}
	return kernel.number, nil
}

// Precision is that of a dense product's operands. Sums and everything else stay fp32.
type Precision string

const (
	FP32 Precision = "fp32"
	TF32 Precision = "tf32" // on a GPU; the CPU takes it as FP32
	BF16 Precision = "bf16"
)
