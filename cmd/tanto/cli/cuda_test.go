//go:build cuda

package cli

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// emulatorWith is the environment of a process that sees the named libraries of the emulator, and the given kind of GPU.
func emulatorWith(t *testing.T, gpu string, libraries []string) []string {
	emulator := os.Getenv("TANTO_EMULATOR")
	if emulator == "" {
		t.Skip("skipped: run make test-cuda")
	}
	folder := t.TempDir()
	for _, library := range libraries {
		if err := os.Symlink(filepath.Join(emulator, library), filepath.Join(folder, library)); err != nil {
			t.Fatal(err)
		}
	}
	return []string{"LD_LIBRARY_PATH=" + folder, "TANTO_EMULATOR_GPU=" + gpu}
}

// emulated runs the command in a process of its own, as the driver is loaded once.
func emulated(t *testing.T, gpu string, libraries []string, args ...string) result {
	t.Helper()
	process := subprocess(args...)
	process.Env = append(process.Env, emulatorWith(t, gpu, libraries)...)
	var stdout, stderr strings.Builder
	process.Stdout, process.Stderr = &stdout, &stderr
	if err := process.Run(); process.ProcessState == nil {
		t.Fatal(err)
	}
	return result{process.ProcessState.ExitCode(), stdout.String(), stderr.String()}
}

var bothLibraries = []string{"libcuda.so.1", "libcublas.so.13"}

func installed(library string) bool {
	listing, _ := exec.Command("/sbin/ldconfig", "-p").Output()
	return strings.Contains(string(listing), library)
}

func TestCUDAIsChosenOrTheCauseIsGiven(t *testing.T) {
	for _, tc := range []struct {
		name, gpu        string
		libraries        []string
		absent           string // a library that the host must not have
		selected, reason string
	}{
		{"a GPU", "", bothLibraries, "", "cuda", "available"},
		{"no driver", "", nil, "libcuda.so", "cpu", "no NVIDIA driver"},
		{"no device", "none", bothLibraries, "", "cpu", "no CUDA-capable device"},
		{"an old GPU", "old", bothLibraries, "", "cpu", "compute capability 7.0"},
		{"no cuBLAS", "", bothLibraries[:1], "libcublas.so", "cpu", "cuBLAS is not installed"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			if tc.absent != "" && installed(tc.absent) {
				t.Skipf("skipped: this host has %s", tc.absent)
			}
			var got struct{ Selected, Reason string }
			auto := emulated(t, tc.gpu, tc.libraries, "devices", "--json")
			if json.Unmarshal([]byte(auto.stdout), &got) != nil || got.Selected != tc.selected || !strings.Contains(got.Reason, tc.reason) {
				t.Errorf("devices = %+v, want %s because of %q", auto, tc.selected, tc.reason)
			}
			forced := emulated(t, tc.gpu, tc.libraries, "devices", "--device", "cuda")
			if tc.selected == "cpu" && (forced.status != 1 || !strings.Contains(forced.stderr, tc.reason)) {
				t.Errorf("--device cuda = %+v, want a failure because of %q", forced, tc.reason)
			}
		})
	}
}

func TestCUDARunResumesAndFixesOnEitherDevice(t *testing.T) {
	graphs, run := tinyData(t), filepath.Join(t.TempDir(), "run")
	if got := emulated(t, "", bothLibraries, trainTiny(graphs, run, "--device", "cuda", "--steps", "3")...); got.status != 0 {
		t.Fatalf("train = %+v", got)
	}
	succeed(t, "train", "-o", run, "--resume", "--steps", "5", "--device", "cpu")

	fix := []string{"fix", writeFile(t, "a.js", unseenBug), "--line", "2", "--model", run, "--json", "--device"}
	want := patchesOf(t, succeed(t, append(fix, "cpu")...))
	got := patchesOf(t, emulated(t, "", bothLibraries, append(fix, "cuda")...).stdout)
	if len(got) != len(want) || got[0].Patch != want[0].Patch {
		t.Errorf("the GPU gives %+v, and the CPU %+v", got, want)
	}
}

func TestCUDAStepIsOneGraphAndOneWait(t *testing.T) {
	trace := filepath.Join(t.TempDir(), "trace")
	t.Setenv("TANTO_EMULATOR_TRACE", trace)
	graphs := filepath.Join(t.TempDir(), "graphs")
	succeed(t, "prepare", "--train", tinyPairs(t, "f"), "-o", graphs)
	if got := emulated(t, "", bothLibraries, trainTiny(graphs, t.TempDir(), "--device", "cuda", "--steps", "20")...); got.status != 0 {
		t.Fatalf("train = %+v", got)
	}
	// The next batch crosses the bus behind the launch, and the host waits only for the loss.
	const step = "graph\nupload\ndependency\ncopy\ndownload\nwait\n"
	if calls := readFile(t, trace+"0"); !strings.Contains(calls, strings.Repeat(step, 8)) {
		t.Errorf("no eight steady steps among the last calls:\n%s", calls[max(0, len(calls)-600):])
	}
}

func TestCUDAOutOfMemoryIsAMessage(t *testing.T) {
	graphs := tinyData(t)
	for flag, args := range map[string][]string{
		"--width": trainTiny(graphs, t.TempDir(), "--width", "512"),
		"--batch": trainTiny(graphs, t.TempDir(), "--width", "32", "--layers", "32", "--batch", "24"),
	} {
		got := emulated(t, "small", bothLibraries, append(args, "--device", "cuda", "--steps", "1")...)
		if got.status != 1 || !strings.Contains(got.stderr, "GPU: out of memory; lower "+flag) {
			t.Errorf("train = %+v, want a failure that names %s", got, flag)
		}
	}
}

func emulatedRanks(t *testing.T, gpu string, libraries []string, ranks int, args ...string) *exec.Cmd {
	job := mpirun(t, ranks, "", append(args, "--device", "cuda")...)
	job.Env = append(job.Env, emulatorWith(t, gpu, libraries)...)
	return job
}

var withNCCL = append([]string{"libnccl.so.2"}, bothLibraries...)

func TestCUDARanksFollowTheLossOfOneCPU(t *testing.T) {
	graphs := tinyData(t)
	for _, name := range []string{"katana", "katana in parts", "tanto", "sequencer"} {
		alone, run := t.TempDir(), t.TempDir()
		succeed(t, rankedRun(graphs, alone, name, "--device", "cpu", "--steps", "4", "--validate-every", "4")...)
		args := rankedRun(graphs, run, name, "--steps", "4", "--validate-every", "4")
		outputOf(t, emulatedRanks(t, "four", withNCCL, 2, args...))
		wantSameLosses(t, run, alone)
	}
}

func TestCUDARanksReplayTheWorkBetweenTheirSums(t *testing.T) {
	trace := filepath.Join(t.TempDir(), "trace")
	job := emulatedRanks(t, "four", withNCCL, 2, trainTiny(tinyData(t), t.TempDir(), "--precision", "bf16", "--steps", "12")...)
	job.Env = append(job.Env, "TANTO_EMULATOR_TRACE="+trace)
	outputOf(t, job)
	if calls := readFile(t, trace+"0"); !strings.Contains(calls, strings.Repeat("graph\ndependency\nsum\ndependency\n", 3)) {
		t.Errorf("no three graphs between batch norms' sums among the last calls:\n%s", calls[max(0, len(calls)-2000):])
	}
}

func TestCUDARanksNeedNCCLAndAGPUEach(t *testing.T) {
	args := trainTiny(tinyData(t), t.TempDir())
	wantFailure(t, emulatedRanks(t, "", withNCCL, 2, args...), "each rank needs a GPU of its own")
	if !installed("libnccl.so") {
		wantFailure(t, emulatedRanks(t, "four", bothLibraries, 2, args...), "several GPUs need NCCL")
	}
}

func TestCUDAGradientsAreSummedBesideTheBackwardPass(t *testing.T) {
	graphs, alone, run, trace := tinyData(t), t.TempDir(), t.TempDir(), filepath.Join(t.TempDir(), "trace")
	flags := []string{"--width", "128", "--layers", "2", "--batch", "2", "--steps", "1", "--rows", "8", "--model", "tanto"}
	succeed(t, trainTiny(graphs, alone, append(flags, "--device", "cpu")...)...)
	job := emulatedRanks(t, "four", withNCCL, 2, trainTiny(graphs, run, flags...)...)
	job.Env = append(job.Env, "TANTO_EMULATOR_TRACE="+trace)
	outputOf(t, job)
	wantSameLosses(t, run, alone)
	// Work that follows a sum with no dependency between them may run beside it.
	besideASum := regexp.MustCompile(`sum\n(product|kernel)`)
	if calls := readFile(t, trace+"1"); len(besideASum.FindAllString(calls, -1)) < 2 || strings.Count(calls, "sum\ndependency\nkernel norm") != 1 {
		t.Errorf("the calls are %s", strings.Fields(calls))
	}
}
