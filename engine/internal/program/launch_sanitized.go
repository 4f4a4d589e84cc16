//go:build sanitize

package program

/*
#cgo LDFLAGS: -fsanitize=address
#include <stddef.h>
#include <stdint.h>
void __asan_poison_memory_region(uintptr_t address, size_t bytes);
void __asan_unpoison_memory_region(uintptr_t address, size_t bytes);
*/
import "C"

// Launch runs the ops one at a time, and poisons all of the arena but the current op's tensors. Otherwise AddressSanitizer
// would see the arena as one object, and miss overruns within it.
func (e *Executable) Launch() error {
	arena, bytes := C.uintptr_t(e.arena), C.size_t(e.layout.bytes)
	defer C.__asan_unpoison_memory_region(arena, bytes)
	C.__asan_poison_memory_region(arena, bytes)
	for i, o := range e.program.ops {
		for _, t := range o.tensors() {
			if t != nil {
				C.__asan_unpoison_memory_region(C.uintptr_t(e.address(t)), C.size_t(t.bytes()))
			}
		}
		if err := e.device.Run(e.calls[i : i+1]); err != nil {
			return err
		}
		for _, t := range o.tensors() {
			if t != nil && t.place == nil {
				C.__asan_poison_memory_region(C.uintptr_t(e.address(t)), C.size_t(t.bytes()))
			}
		}
	}
	return nil
}
