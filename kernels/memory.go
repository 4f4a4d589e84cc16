package kernels

import "github.com/tanto-repair/tanto/kernels/internal/hostmem"

// CheckHostMemory returns nil if this process can take so many more bytes. Otherwise its error
// wraps [ErrOutOfMemory], and names the limit: the machine's memory, a cgroup's, or a ulimit.
func CheckHostMemory(bytes int) error { return hostmem.Check(bytes) }
