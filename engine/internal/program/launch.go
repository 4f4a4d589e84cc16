//go:build !sanitize

package program

// Launch queues every op, on the inputs last staged.
func (e *Executable) Launch() error { return e.device.Run(e.calls) }
