package gpucheck

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// In this bundle a conformance test fails, Tanto cannot time katana, and the compiled peer with embedding_bag crashes.
var mockBundle = map[string]string{
	"tanto": `#!/bin/sh
case "$*" in
devices*) echo '{"name":"Mock"}' ;;
bench-case*) ;;
*katana*) echo 'out of memory' >&2; exit 1 ;;
*) echo '{"ms_per_step":2,"graphs_per_second":16000,"launches_per_step":99,"prepacked":{"ms_per_step":1,"graphs_per_second":32000}}' ;;
esac`,
	"conformance.test": "#!/bin/sh\necho '--- PASS: TestA'; echo '--- FAIL: TestB'; exit 1",
	"pytorch/peer.py":  `print('{"mismatches": []}')`,
	"pytorch/worker.py": `import json, sys
jobs = json.loads(sys.argv[4])
if jobs[0]["form"] == "bag":
    sys.exit("no compiler")
print('{"ready": true}', flush=True)
input()
for job in jobs:
    for mode in job["modes"]:
        ms = 3 if mode == "compile-graphs" else 5
        print(json.dumps(job | {"mode": mode, "ms_per_step": ms, "graphs_per_second": 32000 / ms}))`,
}

func TestOneFailureLosesNothingElse(t *testing.T) {
	python := os.Getenv("TANTO_PYTHON")
	if python == "" {
		t.Skip("skipped: set TANTO_PYTHON to Python 3.11 or later")
	}
	bundle, out := t.TempDir(), t.TempDir()
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	must(os.CopyFS(filepath.Join(bundle, "gpucheck"), os.DirFS(".")))
	must(os.Mkdir(filepath.Join(bundle, "pytorch"), 0o777))
	for name, text := range mockBundle {
		must(os.WriteFile(filepath.Join(bundle, name), []byte(text+"\n"), 0o777))
	}
	// The second run adds to the first's results.
	for _, stages := range []string{"conformance speed", "peers"} {
		args := []string{filepath.Join(bundle, "gpucheck", "gpu_check.py"), "--out", out, "--models", "katana,tanto", "--batches", "small", "--precisions", "bf16"}
		cmd := exec.Command(python, append(args, strings.Fields(stages)...)...)
		if output, _ := cmd.CombinedOutput(); cmd.ProcessState.ExitCode() != 1 {
			t.Fatalf("%s ended with %v:\n%s", stages, cmd.ProcessState, output)
		}
	}
	summary, err := os.ReadFile(filepath.Join(out, "summary.txt"))
	must(err)
	for _, want := range []string{
		"katana 10 bf16 - - - 3.000 - - compile-graphs, scatter (2 not timed)",
		"tanto 32 bf16 99 1.000 2.000 3.000 3.00x 1.50x compile-graphs, scatter (2 not timed)",
		"PROBLEM conformance tests: failed: TestB",
		"PROBLEM speed katana 10 bf16: status 1: out of memory",
		"PROBLEM peer tanto 32 bf16 compile bag: status 1: no compiler",
	} {
		if !strings.Contains(strings.Join(strings.Fields(string(summary)), " "), want) {
			t.Errorf("the summary lacks %q:\n%s", want, summary)
		}
	}
}
