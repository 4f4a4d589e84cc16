//go:build cuda

// Package driver lets a binary that links gorgonia.org/cu start without a GPU.
//
// cu links libcuda and exits if it cannot start it. This package supplies
// those symbols itself, and opens the real driver only when asked.
package driver

/*
#cgo LDFLAGS: -ldl
#include <dlfcn.h>
static void *open_driver(void) { return dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL); }
int bind_driver(void *library, const char **why);
*/
import "C"

import (
	"errors"
	"fmt"
	"sync"
)

// Load opens and starts the driver, once. No function of cu works before it.
var Load = sync.OnceValue(func() error {
	library := C.open_driver()
	if library == nil {
		return errors.New("no NVIDIA driver: libcuda.so.1 cannot be loaded")
	}
	var why *C.char
	if status := C.bind_driver(library, &why); status != 0 {
		return fmt.Errorf("the NVIDIA driver did not start: %s (CUDA error %d)", C.GoString(why), status)
	}
	return nil
})
