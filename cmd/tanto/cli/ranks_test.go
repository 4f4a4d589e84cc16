package cli

import (
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"
)

// mpirun launches this binary as tanto, on ranks that talk by shared memory. Each notes its process in pids, if given.
func mpirun(t *testing.T, ranks int, pids string, args ...string) *exec.Cmd {
	job := exec.Command(program(t, "mpirun"), "--allow-run-as-root", "--oversubscribe", "--bind-to", "none", "-n", strconv.Itoa(ranks),
		"--mca", "pml", "ob1", "--mca", "btl", "self,vader", "--mca", "mpi_yield_when_idle", "1", "--mca", "odls_base_sigkill_timeout", "0",
		"sh", "-c", `[ -z "$0" ] || echo $$ >"$0/$OMPI_COMM_WORLD_RANK"; exec "$@"`, pids, os.Args[0])
	job.Args, job.Env = append(job.Args, args...), append(os.Environ(), "TANTO_TEST_MAIN=1")
	return job
}

func outputOf(t *testing.T, job *exec.Cmd) string {
	t.Helper()
	output, err := job.CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	return string(output)
}

func wantFailure(t *testing.T, job *exec.Cmd, cause string) {
	t.Helper()
	if output, err := job.CombinedOutput(); err == nil || !strings.Contains(string(output), cause) {
		t.Errorf("got %v, want a failure with %q: %s", err, cause, output)
	}
}

func wantSameLosses(t *testing.T, got, want string) {
	t.Helper()
	ours, theirs := logOf(t, got), logOf(t, want)
	near := func(a, b float64) bool { return math.Abs(a-b) <= 2e-4*b }
	for i := range theirs {
		if len(ours) != len(theirs) || !near(ours[i].Loss, theirs[i].Loss) || !near(ours[i].ValidLoss, theirs[i].ValidLoss) || !near(ours[i].GradientNorm, theirs[i].GradientNorm) {
			t.Fatalf("the log is %+v, want %+v", ours, theirs)
		}
	}
}

// An epoch of tinyData ends in a batch of 3, which leaves one of four ranks without a sample.
var rankedRuns = map[string]string{
	"katana":          "--model katana --width 16 --layers 2 --batch 7",
	"katana in parts": "--model katana --width 16 --layers 2 --batch 7 --accumulate 2",
	"tanto":           "--model tanto --width 16 --layers 1 --batch 13",
	"muon":            "--model tanto --width 16 --layers 1 --batch 13 --optimizer muon --average 0.9",
	"edits-context":   "--model edits-context --width 16 --layers 1 --values 300 --rows 60 --batch 7",
	"tufano":          "--model tufano --width 16 --batch 7",
	"sequencer":       "--model sequencer --width 16 --batch 7",
	"coconut":         "--model coconut --width 16 --layers 1 --batch 7",
}

func rankedRun(graphs, run, name string, more ...string) []string {
	return append(append([]string{"train", graphs, "-o", run, "--dropout", "0.2", "--steps", "6", "--validate-every", "1", "--warmup", "0", "--schedule", "constant"},
		strings.Fields(rankedRuns[name])...), more...)
}

func TestAnyNumberOfRanksFollowsOneLoss(t *testing.T) {
	graphs := tinyData(t)
	for name := range rankedRuns {
		t.Run(name, func(t *testing.T) {
			alone := t.TempDir()
			succeed(t, rankedRun(graphs, alone, name)...)
			for _, ranks := range []int{2, 4} {
				run := t.TempDir()
				output := outputOf(t, mpirun(t, ranks, "", rankedRun(graphs, run, name)...))
				if wantSameLosses(t, run, alone); logOf(t, run)[0].Ranks != ranks || strings.Count(output, "is trained for") != 1 {
					t.Errorf("%d ranks logged %+v, and printed %s", ranks, logOf(t, run)[0], output)
				}
			}
		})
	}
}

func TestARunResumesWithOtherRanks(t *testing.T) {
	graphs, alone, run := tinyData(t), t.TempDir(), t.TempDir()
	succeed(t, rankedRun(graphs, alone, "katana")...)
	outputOf(t, mpirun(t, 2, "", rankedRun(graphs, run, "katana", "--steps", "2")...))
	succeed(t, "train", "-o", run, "--resume", "--steps", "3")
	outputOf(t, mpirun(t, 3, "", "train", "-o", run, "--resume", "--steps", "6"))
	wantSameLosses(t, run, alone)
}

func TestPartsOfABatchAddUpToIt(t *testing.T) {
	graphs := tinyData(t)
	for _, name := range []string{"tanto", "edits-context"} {
		whole, parts := t.TempDir(), t.TempDir()
		succeed(t, rankedRun(graphs, whole, name)...)
		succeed(t, rankedRun(graphs, parts, name, "--accumulate", "3")...)
		wantSameLosses(t, parts, whole)
	}
}

func awaitFile(path ...string) {
	for deadline := time.Now().Add(2 * time.Minute); time.Now().Before(deadline); time.Sleep(200 * time.Microsecond) {
		if _, err := os.Stat(filepath.Join(path...)); err == nil {
			return
		}
	}
}

func TestAJobThatLosesARankEndsAndResumes(t *testing.T) {
	graphs := tinyData(t)
	for signal, cause := range map[syscall.Signal]string{
		syscall.SIGKILL: "signal 9", syscall.SIGSTOP: "have not answered for 5s", syscall.SIGTERM: "stopped and saved",
	} {
		t.Run(signal.String(), func(t *testing.T) {
			t.Parallel()
			run, whole, pids := t.TempDir(), t.TempDir(), t.TempDir()
			go func() {
				awaitFile(run, "checkpoint.safetensors")
				text, _ := os.ReadFile(filepath.Join(pids, "1"))
				if pid, err := strconv.Atoi(strings.TrimSpace(string(text))); err != nil || syscall.Kill(pid, signal) != nil {
					t.Errorf("rank 1 is not process %q", text)
				}
			}()
			endless := trainTiny(graphs, run, "--steps", "1000000", "--checkpoint-every", "3")
			if signal == syscall.SIGSTOP {
				endless = append(endless, "--rank-timeout", "5s")
			}
			wantFailure(t, mpirun(t, 2, pids, endless...), cause)
			log := logOf(t, run)
			steps := strconv.Itoa(log[len(log)-1].Step + 20)
			outputOf(t, mpirun(t, 2, "", "train", "-o", run, "--resume", "--steps", steps))
			outputOf(t, mpirun(t, 2, "", trainTiny(graphs, whole, "--steps", steps)...))
			wantSameModel(t, run, whole)
		})
	}
}

func TestRanksThatCannotWorkTogetherWriteNothing(t *testing.T) {
	graphs, run := tinyData(t), filepath.Join(t.TempDir(), "run")
	for _, launcher := range []string{"OMPI_COMM_WORLD_SIZE=2", "PMI_SIZE=2", "SLURM_STEP_NUM_TASKS=2", "SLURM_NTASKS=2 SLURM_PROCID=1", "RANK=0 WORLD_SIZE=2"} {
		job := subprocess(trainTiny(graphs, run)...)
		job.Env = append(append(job.Env, "TANTO_MPI_LIBRARY=libabsent.so"), strings.Fields(launcher)...)
		wantFailure(t, job, "one of 2 ranks, which need Open MPI")
	}
	if _, err := os.Stat(run); err == nil {
		t.Error("a refused rank made the run's folder")
	}
	lone := subprocess(trainTiny(graphs, t.TempDir(), "--steps", "1")...)
	lone.Env = append(lone.Env, "TANTO_MPI_LIBRARY=libabsent.so", "SLURM_NTASKS=2", "SLURM_PROCID=0")
	outputOf(t, lone)

	unequal := mpirun(t, 1, "", trainTiny(graphs, run)...)
	unequal.Args = append(append(unequal.Args, ":", "-n", "1", os.Args[0]), trainTiny(graphs, run, "--seed", "2")...)
	wantFailure(t, unequal, "the ranks have different flags")
	foreign := subprocess(trainTiny(graphs, run)...)
	foreign.Env = append(foreign.Env, "PMI_SIZE=2", "OMPI_MCA_ess_singleton_isolated=1", "OMPI_MCA_pml=ob1", "OMPI_MCA_btl=self")
	wantFailure(t, foreign, "but MPI connects 1")

	// Like MPICH's, this library has the standard's functions and none of Open MPI's handles.
	library, source := filepath.Join(t.TempDir(), "libmpi.so.12"), writeFile(t, "mpi.c", "int MPI_Init_thread(void) { return 0; }")
	outputOf(t, exec.Command(program(t, "cc"), "-shared", "-fPIC", "-o", library, source))
	for setting, cause := range map[string]string{"TANTO_MPI_LIBRARY=" + library: "libmpi.so.12 is another MPI", "MPI_LOCALNRANKS=2": "launcher is that of MPICH"} {
		job := subprocess(trainTiny(graphs, run)...)
		job.Env = append(foreign.Env, setting)
		wantFailure(t, job, cause)
	}
	if files, _ := filepath.Glob(filepath.Join(run, "[a-z]*")); len(files) > 0 {
		t.Errorf("refused ranks wrote %v", files)
	}
}

func TestBenchCountsTheGraphsOfAllRanks(t *testing.T) {
	output := outputOf(t, mpirun(t, 2, "", "bench", "--batch", "6", "--nodes", "10", "--time", "50ms", "--json"))
	got := decodeLines[struct {
		Ranks, Steps int
		Seconds      float64
		Rate         float64 `json:"graphs_per_second"`
	}](t, output)
	if len(got) != 1 || got[0].Ranks != 2 || fmt.Sprintf("%.3f", got[0].Rate*got[0].Seconds/float64(got[0].Steps)) != "6.000" {
		t.Errorf("bench prints %s", output)
	}
}
