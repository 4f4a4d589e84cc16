package cli

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestTheONNXExamplesRepairAFile(t *testing.T) {
	repository, file := t.TempDir(), writeFile(t, "basket.js", "// größe 🎉\r\n"+brokenBasket)
	must(t, os.CopyFS(repository, os.DirFS("../../../docs/examples/triton")))
	model := filepath.Join(repository, "network", "1", "model.onnx")
	succeed(t, "export", "builtin", "--format", "onnx", "-o", model)
	if got := python(t, "../../../docs/examples/onnx_fix.py", model, file, "14"); got != "// größe 🎉\r\n"+basket {
		t.Errorf("the example prints %q", got)
	}
	got := python(t, "-c", `
import json, sys, numpy as np, onnxruntime
sys.path += ["testdata", sys.argv[1] + "/tanto/1"]
import model, triton_python_backend_utils as triton
triton.models["network"] = onnxruntime.InferenceSession(sys.argv[2])
source = triton.Tensor("source", np.array([open(sys.argv[3], "rb").read()], dtype=object))
server = model.TritonPythonModel()
server.initialize({})
bad, good = server.execute([triton.InferenceRequest("tanto", [source, triton.Tensor("line", np.array([n]))], []) for n in (99, 14)])
server.finalize()
print(bad.error(), json.loads(good.output_tensors()[0].as_numpy()[0])[0]["text"])`, repository, model, file)
	if !strings.Contains(got, "out of range") || !strings.HasSuffix(got, " subtotal\n") {
		t.Errorf("the Triton model gives %q", got)
	}
}

func TestEachFormatIsRefusedWhereTheOtherBelongs(t *testing.T) {
	model, exported := tinyModel(t), filepath.Join(t.TempDir(), "katana.onnx")
	succeed(t, "export", model, "-o", exported)
	refuse(t, 1, "is an ONNX export", "fix", writeFile(t, "a.js", unseenBug)+":2", "--model", exported)
	refuse(t, 1, "ONNX file", "relay", filepath.Join(model, "model.safetensors"))
	refuse(t, 2, "fp32", "export", model, "-o", exported, "--precision", "bf16", "--overwrite")

	request := asJSON(map[string]any{"source": unseenBug, "line": 2})
	got := tantoReading(request+`{"outputs": [{"name": "location_scores", "data": [1]}]}`+request+`{}`, "relay", exported)
	if !strings.Contains(got.stdout, "has 1 values, but") || !strings.Contains(got.stdout, "is missing") {
		t.Errorf("given wrong outputs, the relay says %+v", got)
	}
}

func TestWeightsThatWereChangedOnPurposeLoad(t *testing.T) {
	original, pruned := filepath.Join(tinyModel(t), "model.safetensors"), filepath.Join(t.TempDir(), "pruned.safetensors")
	python(t, "../../../docs/examples/change_weights.py", original, pruned)
	fix := []string{"fix", writeFile(t, "a.js", unseenBug) + ":2", "--json", "--model"}
	before, after := patchesOf(t, succeed(t, append(fix, original)...))[0], patchesOf(t, succeed(t, append(fix, pruned)...))[0]
	if after.Patch != before.Patch || after.Score == before.Score {
		t.Errorf("the best patch goes from %+v to %+v", before, after)
	}
	// An export has a checksum again, and without the mark the change is refused.
	damaged := []byte(opensAs(t, pruned))
	damaged[len(damaged)-2] ^= 1
	refuse(t, 1, `set "sha256" to "none"`, append(fix, writeFile(t, "damaged.safetensors", string(damaged)))...)
}
