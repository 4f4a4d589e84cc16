package cli

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// python runs a script with this binary on its PATH as tanto, and returns what it prints.
func python(t *testing.T, args ...string) string {
	t.Helper()
	interpreter, bin := os.Getenv("TANTO_PYTHON"), t.TempDir()
	if interpreter == "" {
		t.Skip("skipped: 'make tools' installs the Python that TANTO_PYTHON names")
	}
	self, err := os.Executable()
	must(t, err)
	must(t, os.Symlink(self, filepath.Join(bin, "tanto")))
	var messages strings.Builder
	process := exec.Command(interpreter, append([]string{"-B"}, args...)...)
	process.Env, process.Stderr = append(os.Environ(), "TANTO_TEST_MAIN=1", "PATH="+bin), &messages
	output, err := process.Output()
	if err != nil {
		t.Fatalf("%v: %s", err, &messages)
	}
	return string(output)
}

func TestTensorBoardReadsTheEvents(t *testing.T) {
	const log = "\uFEFF" + `{"step":1,"loss":4.5,"time":1700000000.5}` + "\r\n\r\n" + `{"step":300,"loss":0.25,"valid_loss":2,"time":1700000009}` + "\n" + `{"step":310,"lo`
	run, events := filepath.Dir(writeFile(t, "metrics.jsonl", log)), t.TempDir()
	for range 2 {
		succeed(t, "report", run, "--tensorboard", events)
	}
	got := python(t, "-c", `
import sys
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator
events = EventAccumulator(sys.argv[1]).Reload()
print([(tag, e.step, e.value, e.wall_time) for tag in events.Tags()["scalars"] for e in events.Scalars(tag)])`, filepath.Join(events, filepath.Base(run)))
	if want := "[('loss/train', 1, 4.5, 1700000000.5), ('loss/train', 300, 0.25, 1700000009.0), ('loss/valid', 300, 2.0, 1700000009.0)]\n"; got != want {
		t.Errorf("TensorBoard reads %s", got)
	}
}

func TestReportRefusesBadInput(t *testing.T) {
	broken := writeFile(t, "metrics.jsonl", "{\"step\": 1}\nstep,loss\n")
	refuse(t, 1, "give the folder of a run", "report", t.TempDir())
	refuse(t, 1, "line 2 is not", "report", filepath.Dir(broken))
	refuse(t, 1, "no steps yet", "report", filepath.Dir(writeFile(t, "metrics.jsonl", "")))
	refuse(t, 2, "must end in .html", "report", filepath.Dir(broken), "-o", broken)
}
