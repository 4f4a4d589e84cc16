//go:build cuda

package cuda

import (
	_ "embed"
	"errors"
	"fmt"
	"os"
	"runtime"
	"unsafe"

	"gorgonia.org/cu"

	"github.com/tanto-repair/tanto/kernels/internal/call"
	"github.com/tanto-repair/tanto/kernels/internal/cublas"
	"github.com/tanto-repair/tanto/kernels/internal/driver"
)

//go:embed module.fatbin
var image string

// imageVariable names a fatbin to load in place of the built-in one, so that
// kernels can be changed on a host that has nvcc but no Go.
const imageVariable = "TANTO_CUDA_MODULE"

// referenceVariable, set to "cublas", keeps bf16 off our tensor-core kernels: tensors stay fp32, and cuBLAS
// rounds the operands of products.
const referenceVariable = "TANTO_CUDA_PRODUCTS"

// Device is one GPU, with one stream for its work and one for uploads.
type Device struct {
	name    string
	warning string
	context cu.CUContext
	launcher
	uploads uploader
	replays replayer
	peers   peers
	sizes   map[uint64]int // of the allocations
	undo    []func() error // what Close releases, in reverse order
}

// Open starts a GPU, or says why it cannot be used. The ranks on a machine are assigned to its GPUs round-robin.
func Open(localRank int, precision call.Precision) (*Device, error) {
	if err := driver.Load(); err != nil {
		return nil, err
	}
	var gpu cu.Device
	count, err := cu.NumDevices()
	if err == nil {
		gpu, err = cu.GetDevice(localRank % max(count, 1))
	}
	if err != nil {
		return nil, fmt.Errorf("the NVIDIA driver found no GPU: %w", err)
	}
	d := &Device{sizes: map[uint64]int{}}
	if d.name, err = gpu.Name(); err != nil {
		return nil, fmt.Errorf("query the GPU: %w", err)
	}
	major, minor, err := gpu.ComputeCapability()
	if err != nil {
		return nil, fmt.Errorf("query %s: %w", d.name, err)
	} else if major < 8 {
		return nil, fmt.Errorf("%s has compute capability %d.%d, and the kernels need 8.0", d.name, major, minor)
	}
	multiprocessors, err := gpu.Attribute(cu.MultiprocessorCount)
	if err != nil {
		return nil, fmt.Errorf("query %s: %w", d.name, err)
	}
	d.level, d.overlaps, d.multiprocessors = call.Fused, major >= 9, size(multiprocessors)
	if d.context, err = gpu.RetainPrimaryCtx(); err != nil {
		return nil, fmt.Errorf("start %s: %w", d.name, err)
	}
	d.undo = append(d.undo, gpu.ReleasePrimaryCtx)
	err = d.inContext("start "+d.name, func() error { return d.load(precision) })
	if err == nil && precision == call.BF16 {
		err = d.useTensorCores()
	}
	if err != nil {
		return nil, errors.Join(err, d.Close())
	}
	return d, nil
}

func (d *Device) useTensorCores() error {
	if choice := os.Getenv(referenceVariable); choice == "cublas" {
		return nil
	} else if choice != "" {
		return fmt.Errorf("%s is %q; it must be cublas, or unset", referenceVariable, choice)
	}
	d.level = call.TensorCores
	wrong, err := d.selfTest()
	if wrong != "" {
		d.level = call.Fused
		d.warning = fmt.Sprintf("its tensor cores gave a wrong %s in a test, so it uses cuBLAS and the plain kernels", wrong)
	}
	return err
}

func (d *Device) load(precision call.Precision) (err error) {
	if path := os.Getenv(imageVariable); path != "" {
		d.module, err = cu.Load(path)
	} else {
		d.module, err = cu.LoadData(image)
	}
	if err != nil {
		return fmt.Errorf("the driver refused the kernels (is it older than the toolkit that built them?): %w", err)
	}
	d.functions = map[string]*driver.Function{}
	d.undo = append(d.undo, d.module.Unload)
	if d.stream, err = cu.MakeStream(cu.NonBlocking); err != nil {
		return err
	}
	d.undo = append(d.undo, d.stream.Destroy)
	workspace, err := cu.MemAlloc(cublas.WorkspaceBytes)
	if err != nil {
		return err
	}
	d.undo = append(d.undo, func() error { return cu.MemFree(workspace) })
	if d.blas, err = cublas.Open(unsafe.Pointer(d.stream.C()), uint64(workspace), precision); err != nil {
		return err
	}
	d.undo = append(d.undo, d.blas.Close, d.uploads.close, d.replays.forget, d.stream.Synchronize)
	return d.uploads.open(d.stream)
}

// inContext locks the goroutine to its thread, because each thread has its own current CUDA context.
func (d *Device) inContext(what string, do func() error) error {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	err := cu.SetCurrentContext(d.context)
	if err == nil {
		err = do()
	}
	if err != nil {
		return fmt.Errorf("%s: %w", what, err)
	}
	return nil
}

func (d *Device) Name() string { return d.name }

// Warning says why the GPU runs slower kernels than it was asked to, if it does.
func (d *Device) Warning() string { return d.warning }

func (d *Device) Level() call.Level { return d.level }

func (d *Device) Replays() bool { return true }

func (d *Device) Launches() int { return d.launches }

func (d *Device) Alloc(bytes int) (address uint64, err error) {
	err = d.inContext(fmt.Sprintf("allocate %d MB on the GPU", bytes>>20), func() error {
		memory, err := cu.MemAlloc(int64(max(bytes, 1)))
		if address = uint64(memory); err == cu.OutOfMemory {
			return call.ErrOutOfMemory
		} else if err == nil {
			d.sizes[address] = max(bytes, 1)
		}
		return err
	})
	return address, err
}

// Free waits first, as queued kernels may still use the memory. It also drops the CUDA graphs that refer to it.
func (d *Device) Free(address uint64) error {
	return d.inContext("free GPU memory", func() error {
		end := address + uint64(d.sizes[address])
		delete(d.sizes, address)
		return errors.Join(d.stream.Synchronize(), d.replays.forgetUsersOf(address, end), cu.MemFree(cu.DevicePtr(address)))
	})
}

func (d *Device) Upload(address uint64, from []byte) error {
	return d.Fill(address, len(from), func(to []byte) { copy(to, from) })
}

func (d *Device) Fill(address uint64, bytes int, write func([]byte)) error {
	return d.inContext("copy to the GPU", func() error { return d.uploads.send(cu.DevicePtr(address), bytes, write) })
}

func (d *Device) Download(to []byte, address uint64) error {
	return d.inContext("copy from the GPU", func() error {
		if len(to) > 0 {
			// The driver keeps the pointer until the copy has run.
			var pinner runtime.Pinner
			pinner.Pin(&to[0])
			defer pinner.Unpin()
			if err := cu.MemcpyDtoHAsync(unsafe.Pointer(&to[0]), cu.DevicePtr(address), int64(len(to)), d.stream); err != nil {
				return err
			}
		}
		return d.stream.Synchronize()
	})
}

func (d *Device) Run(calls []call.Call) error {
	return d.inContext("run on the GPU", func() error { return d.replays.run(&d.launcher, calls) })
}

func (d *Device) Close() error {
	if len(d.undo) == 0 {
		return nil
	}
	return d.inContext("release the GPU", func() (err error) {
		for ; len(d.undo) > 0; d.undo = d.undo[:len(d.undo)-1] {
			err = errors.Join(err, d.undo[len(d.undo)-1]())
		}
		return err
	})
}
