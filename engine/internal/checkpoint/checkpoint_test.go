package checkpoint

import (
	"bytes"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/nlpodyssey/safetensors"

	"github.com/tanto-repair/tanto/data"
	"github.com/tanto-repair/tanto/engine/internal/bridge"
	"github.com/tanto-repair/tanto/engine/internal/models/katana"
	"github.com/tanto-repair/tanto/engine/internal/optim"
)

func small() *Checkpoint {
	graphs := data.Generate(4, 6, 1)
	graphs[0].FixedValues = []string{`"naïve <b>"`, `"naïve <b>"`, `"naïve <b>"`}
	model := katana.New(katana.Config{Width: 3, Layers: 1}, data.NewVocabulary(graphs, 2), data.File)
	all := bridge.Parameters(model)
	return &Checkpoint{"katana", model, all.Initial(1),
		&optim.State{Mean: all.Initial(2)[:all.TrainedFloats()], Square: all.Initial(3)[:all.TrainedFloats()]}, []byte(`{"step":3}`)}
}

func written(t *testing.T, c *Checkpoint) (path string, content []byte) {
	path = filepath.Join(t.TempDir(), "c.safetensors")
	err := c.Write(path)
	if err == nil {
		content, err = os.ReadFile(path)
	}
	if err != nil {
		t.Fatal(err)
	}
	return path, content
}

func parts(c *Checkpoint) []any {
	header, err := c.Model.Header()
	return []any{c.Name, header, err, c.Weights, c.Optimizer, c.Training}
}

func TestEverythingSurvivesTheFile(t *testing.T) {
	want := small()
	path, _ := written(t, want)
	got, err := Read(path)
	if err != nil {
		t.Fatal(err)
	}
	if !reflect.DeepEqual(parts(got), parts(want)) {
		t.Errorf("read %v, wrote %v", parts(got), parts(want))
	}
}

// unchecked turns a file into one of version 1, which has no checksum to hide the other checks.
func unchecked(content []byte) []byte {
	return []byte(strings.NewReplacer(`"tanto_version":"2"`, `"tanto_version":"1"`, `"sha256"`, `"unused"`).Replace(string(content)))
}

func TestAnyAlteredBitIsRefusedOrHarmless(t *testing.T) {
	want := small()
	_, content := written(t, want)
	for at := 0; at < len(content); at += 23 {
		altered := bytes.Clone(content)
		altered[at] ^= 1 << (at % 8)
		if got, err := decode(altered); err == nil && !reflect.DeepEqual(parts(got), parts(want)) {
			t.Fatalf("a change of byte %d went unnoticed", at)
		}
	}
}

func TestAWrongFileIsRefusedByItsCause(t *testing.T) {
	_, content := written(t, small())
	changed := func(from, to string) []byte { return bytes.Replace(unchecked(content), []byte(from), []byte(to), 1) }
	spoiled := small()
	spoiled.Weights[0] = float32(math.NaN())
	_, notFinite := written(t, spoiled)
	for cause, file := range map[string][]byte{
		"not a whole safetensors file": content[:len(content)-1],
		"not written by Tanto":         changed("tanto_version", "other_version"),
		"format version 3":             changed(`"tanto_version":"1"`, `"tanto_version":"3"`),
		`holds model "sabre2"`:         changed(`"katana"`, `"sabre2"`),
		"the width is 0":               changed(`width\":3`, `width\":0`),
		"call for F32":                 changed(`width\":3`, `width\":4`),
		"is missing":                   changed(`layers\":1`, `layers\":2`),
		"broken vocabulary":            changed(`"vocabulary":"{`, `"vocabulary":"[`),
		"not finite":                   notFinite,
	} {
		if _, err := decode(file); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("got %v, want an error with %q", err, cause)
		}
	}
}

func TestAnAlteredHeaderGivesAnErrorOrAWholeModel(t *testing.T) {
	_, content := written(t, small())
	random, header := rand.New(rand.NewPCG(1, 2)), bytes.Index(content, []byte("]}}"))
	for range 300 {
		altered := unchecked(content)
		altered[random.IntN(header)] = `0129-",:[]{}x`[random.IntN(13)]
		if c, err := decode(altered); err == nil && len(c.Weights) != bridge.Parameters(c.Model).Floats() {
			t.Fatalf("%d weights for a model of %d", len(c.Weights), bridge.Parameters(c.Model).Floats())
		}
	}
}

func TestPythonOpensTheFile(t *testing.T) {
	python := os.Getenv("TANTO_PYTHON")
	if python == "" {
		t.Skip("skipped: set TANTO_PYTHON to a Python with safetensors and numpy")
	}
	path, _ := written(t, small())
	output, err := exec.Command(python, "-c", `
import hashlib, json, sys, safetensors
with safetensors.safe_open(sys.argv[1], "numpy") as f:
    header = "".join(key + value for key, value in sorted(f.metadata().items()) if key != "sha256").encode()
    tensors = b"".join(name.encode() + f.get_tensor(name).tobytes() for name in sorted(f.keys()))
    assert hashlib.sha256(header + tensors).hexdigest() == f.metadata()["sha256"]
    print(f.get_tensor("encoder.layers.0.message.weight").shape, f.get_tensor("encoder.norm.running_var"),
          ascii(json.loads(f.metadata()["vocabulary"])["values"][0]))`, path).CombinedOutput()
	if want := `(6, 3, 3) [1. 1. 1.] '"na\xefve <b>"'` + "\n"; err != nil || string(output) != want {
		t.Errorf("Python printed %s (%v), want %s", output, err, want)
	}
}

func decode(content []byte) (*Checkpoint, error) {
	file, err := Parse("content", content)
	if err != nil {
		return nil, err
	}
	return file.Decode()
}

func TestBF16RoundsToTheNearestEven(t *testing.T) {
	values := []float32{1, 1 + 0x1p-8, 1 + 0x3p-8, 1 + 0x1p-8 + 0x1p-20, -0x1p-130}
	decodeFloats(values, encodeFloats(values, safetensors.BF16), safetensors.BF16)
	if want := []float32{1, 1, 1 + 0x1p-6, 1 + 0x1p-7, -0x1p-130}; !slices.Equal(values, want) {
		t.Errorf("got %v, want %v", values, want)
	}
}

func TestDecodingFindsAValueThatIsNotFiniteAnywhere(t *testing.T) {
	const large = 0x1.fep127
	for _, precision := range []safetensors.DType{safetensors.F32, safetensors.BF16} {
		for _, value := range []float64{math.Inf(1), math.Inf(-1), math.NaN(), large, -large} {
			for place := range 11 {
				values := slices.Repeat([]float32{-1}, 11)
				values[place] = float32(value)
				if got, want := decodeFloats(make([]float32, 11), encodeFloats(values, precision), precision), math.Abs(value) == large; got != want {
					t.Errorf("%v: %g at %d counts as finite: %v", precision, value, place, got)
				}
			}
		}
	}
}
