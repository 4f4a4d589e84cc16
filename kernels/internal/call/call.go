// Package call holds what the back ends share: the form of a kernel call.
package call

// Call is one kernel and its arguments.
type Call struct {
	Kernel string
	Args   []uint64
}
