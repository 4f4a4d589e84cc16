//go:build !sanitize

package ml

// Launch queues every op, on the inputs last staged.
func (e *Executable) Launch() error { return e.device.Run(e.calls) }
