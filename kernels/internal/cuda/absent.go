//go:build !cuda

package cuda

import (
	"errors"

	"github.com/tanto-repair/tanto/kernels/internal/call"
	"github.com/tanto-repair/tanto/kernels/internal/cpu"
)

// Device is never opened in a build without the CUDA back end.
type Device = cpu.Device

// Open says why there is no GPU to open.
func Open(int, call.Precision) (*Device, error) {
	return nil, errors.New("this binary was built without the CUDA back end; run make where nvcc is installed")
}
