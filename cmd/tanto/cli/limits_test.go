package cli

import (
	"bytes"
	"compress/gzip"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/tanto-repair/tanto/data"
)

// enlarge makes a file 8 GiB long, with a hole that takes no room on the disk.
func enlarge(t *testing.T, path ...string) string {
	t.Helper()
	must(t, os.Truncate(filepath.Join(path...), 8<<30))
	return filepath.Join(path...)
}

// allocatedBy counts the bytes, kept or not.
func allocatedBy(do func()) int {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	do()
	runtime.ReadMemStats(&after)
	return int(after.TotalAlloc - before.TotalAlloc)
}

// gzippedLine is a line of so many MiB. A gzip file may be several joined, so one is compressed only once.
func gzippedLine(t *testing.T, mebibytes int, after string) string {
	zip := func(text string) string {
		var zipped bytes.Buffer
		zipper := gzip.NewWriter(&zipped)
		_, err := io.WriteString(zipper, text)
		must(t, err)
		must(t, zipper.Close())
		return zipped.String()
	}
	return writeFile(t, "long.jsonl.gz", zip(`{"buggy": "`)+strings.Repeat(zip(strings.Repeat("a", 1<<20)), mebibytes)+zip("\"}\n"+after))
}

func TestHugeInputIsRefusedUnread(t *testing.T) {
	folder := writeTree(t, map[string]string{
		"src/huge.js": "f()", "src/main.js": "import { f } from './huge.js';\nf();\n", "pairs/a_buggy.js": "f()", "pairs/a_fixed.js": "g()",
		"rep/Tasks/1.txt": "a", "rep/Solutions/1.txt": "1", "run/run.json": "{", "run/metrics.jsonl": "{",
	})
	t.Chdir(folder)
	huge, long := enlarge(t, "src/huge.js"), gzippedLine(t, 2048, "")
	for _, path := range []string{"pairs/a_buggy.js", "rep/Tasks/1.txt", "run/run.json", "run/metrics.jsonl"} {
		enlarge(t, path)
	}
	const longLine = "line 1 cannot be read: it is longer than the limit of 64 MiB"
	for _, tc := range [][2]string{
		{"fix " + huge + ":1", "limit of 8 MiB"}, {"fix " + huge, "limit of 8 MiB"}, {"fix /dev/zero", "limit of 8 MiB"}, {"fix src", "limit of 8 MiB"},
		{"slice --line 1 " + huge, "limit of 8 MiB"}, {"slice src/main.js --line 2 --project src", "limit of 8 MiB"},
		{"diff src/main.js " + huge, "limit of 8 MiB"}, {"diff " + huge + " src/main.js", "limit of 8 MiB"},
		{"eval " + long, longLine}, {"analyze " + long, longLine}, {"prepare -o out " + long, longLine}, {"eval " + huge, longLine},
		{"eval pairs", "limit of 64 MiB"}, {"analyze rep", "limit of 64 MiB"}, {"mine -o out.jsonl " + huge, "limit of 64 MiB"},
		{"mine . -o out.jsonl --threads 1000000000", "the limit is 1024"}, {"prepare -o out pairs --threads 1000000000", "the limit is 1024"},
		{"fix src/main.js:2 --model " + huge, "not a whole safetensors file"}, {"relay " + huge, "not a whole ONNX file"},
		{"train -o out --from run", "limit of 8 MiB"}, {"report run", "limit of 256 MiB"}, {"serve --token-file " + huge, "limit of 1 MiB"},
	} {
		var got result
		if allocated := allocatedBy(func() { got = tanto(strings.Fields(tc[0])...) }); allocated > 1<<30 || !strings.Contains(got.stderr, tc[1]) {
			t.Errorf("tanto %s allocates %d MiB and gives %+v, want %q", tc[0], allocated>>20, got, tc[1])
		}
	}
}

type endlessText struct{}

func (endlessText) Read(into []byte) (int, error) {
	return copy(into, bytes.Repeat([]byte("a"), min(len(into), 1<<16))), nil
}

func TestEndlessStandardInputIsRefused(t *testing.T) {
	export := filepath.Join(t.TempDir(), "model.onnx")
	succeed(t, "export", "builtin", "--format", "onnx", "-o", export)
	for _, tc := range [][3]string{
		{"fix - --line 1", "", "limit of 8 MiB"},
		{"lsp", "Content-Length: 4000000000\r\n\r\n{\"method\": \"", "limit of 64 MiB"},
		{"relay " + export, `{"source": "`, "limit of 64 MiB"},
	} {
		var stderr strings.Builder
		status := run(strings.Fields(tc[0]), io.MultiReader(strings.NewReader(tc[1]), endlessText{}), io.Discard, &stderr)
		if status != 1 || !strings.Contains(stderr.String(), tc[2]) {
			t.Errorf("tanto %s: status %d: %s", tc[0], status, &stderr)
		}
	}
}

func TestBatchGoesOnAfterALineOverTheLimit(t *testing.T) {
	got := decodeLines[batchAnswer](t, succeed(t, "fix", "--batch", gzippedLine(t, 200, `{"id": 2, "buggy": "f(a.lenght)", "line": 1}`)))
	if len(got) != 2 || !strings.Contains(got[0].Error, "limit of 64 MiB") || string(got[1].ID) != "2" || len(got[1].Patches) == 0 {
		t.Errorf("got %+v", got)
	}
}

func TestPrepareCountsASourceOverTheLimit(t *testing.T) {
	large := strings.Repeat("f(1);\n", 1_500_000)
	pairs := writePairs(t, data.Pair{ID: "large", Buggy: large + "a()", Fixed: large + "b()"}, data.Pair{ID: "small", Buggy: "a()", Fixed: "b()"})
	if got := succeed(t, "prepare", "--train", pairs, "-o", filepath.Join(t.TempDir(), "data"), "--json"); !strings.Contains(got, `"over the size limit":1`) {
		t.Errorf("got %s", got)
	}
}

func TestTrainingBeyondAMemoryCapIsRefused(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("memory limits are read from /proc")
	}
	binary, err := os.Executable()
	must(t, err)
	t.Chdir(filepath.Dir(writeFile(t, "a.js", "const a = 1;\nf(a);\n")))
	const large = " --width 2048 --layers 32"
	for _, tc := range [][3]string{
		{"-v", "train unread -o run" + large, "lower --width"},
		{"-d", "train unread -o run --model seq2seq" + large, "lower --width"},
		{"-d", "train unread -o run --model katana --width 2048 --layers 16", "lower --width"},
		{"-v", "bench --batch 80000 --nodes 200", "lower --batch"},
		{"-v", "train . -o run --batch 1000000 --pretrain 1", "lower --batch"},
	} {
		capped := exec.Command("sh", "-c", "ulimit "+tc[0]+` 4000000 && exec "$0" `+tc[1]+" --device cpu --threads 1", binary)
		capped.Env = append(os.Environ(), "TANTO_TEST_MAIN=1")
		output, _ := capped.CombinedOutput()
		if capped.ProcessState.ExitCode() != 1 || !strings.Contains(string(output), "but the limit is") || !strings.Contains(string(output), tc[2]) {
			t.Errorf("tanto %s under ulimit %s: %.500s", tc[1], tc[0], output)
		}
	}
}
