package engine

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/tanto-repair/tanto/engine/internal/checkpoint"
	"github.com/tanto-repair/tanto/kernels"
	"github.com/tanto-repair/tanto/slicer"
)

// The seeds of version 1 have no checksum, so a changed configuration or vocabulary gets as far as a search.
func FuzzModelFiles(f *testing.F) {
	seeds, err := filepath.Glob("../cmd/tanto/cli/testdata/formats/run-*/checkpoint.safetensors")
	if err != nil || len(seeds) == 0 {
		f.Fatal("no seeds", err)
	}
	originals := make([][]byte, len(seeds))
	for i, path := range seeds {
		if originals[i], err = os.ReadFile(path); err != nil {
			f.Fatal(err)
		}
		f.Add(uint8(i), uint16(0), []byte{}, uint16(0))
		f.Add(uint8(i), uint16(90), []byte("9"), uint16(0))
		f.Add(uint8(i), uint16(0), []byte{}, uint16(1))
	}
	device, err := kernels.Open(kernels.Options{Device: "cpu", Threads: 1})
	if err != nil {
		f.Fatal(err)
	}
	defer device.Close()
	f.Fuzz(func(t *testing.T, seed uint8, at uint16, change []byte, cut uint16) {
		original := originals[int(seed)%len(originals)]
		content := append([]byte{}, original[:max(0, len(original)-int(cut))]...)
		copy(content[min(int(at), len(content)):], change)
		file, err := checkpoint.Parse("the file", content)
		if err != nil {
			return
		} else if cut > 0 {
			t.Fatal("a truncated file was accepted")
		}
		if model, err := upload(device, file, newModel); err == nil {
			defer model.Close()
			_, _ = model.Fix(slicer.JavaScript, []byte("function f(a) {\n  a.go('on', 1);\n}\n"), 2, Search{Top: 1, Beam: 2})
		}
	})
}
