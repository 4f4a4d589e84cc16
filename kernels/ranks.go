package kernels

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"os"
	"regexp"
	"slices"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/tanto-repair/tanto/kernels/internal/mpi"
)

// Ranks is the processes that a launcher such as mpirun or srun has started together. All
// of them must make the same calls in the same order, each from one goroutine at a time.
type Ranks struct {
	// Rank is this process's number, from 0.
	Rank, Count int
	// local is its number among the ranks on its machine. sharers counts the ranks that are bound to the same cores.
	local, sharers int

	patience time.Duration
	watchdog *time.Timer
	waits    atomic.Int32
}

var alone = &Ranks{Count: 1, sharers: 1}

// libraryVariable names Open MPI's library, where that is not on the library path.
const libraryVariable = "TANTO_MPI_LIBRARY"

// LaunchedRanks is the number of copies that the environment says were started together.
func LaunchedRanks() int {
	names := []string{"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"}
	if os.Getenv("RANK") != "" {
		names = append(names, "WORLD_SIZE") // torchrun's
	}
	// A Slurm batch script also sets SLURM_NTASKS, though it runs only one process, with number 0.
	if number, _ := strconv.Atoi(os.Getenv("SLURM_PROCID")); number > 0 {
		names = append(names, "SLURM_NTASKS")
	}
	for _, name := range names {
		if count, err := strconv.Atoi(os.Getenv(name)); err == nil && count > 0 {
			return count
		}
	}
	return 1
}

// JoinRanks starts MPI if a launcher started several copies of this process; a single one does not need MPI. If a wait for
// the other ranks ever lasts longer than patience, giveUp is called. It must end the process, because MPI cannot cancel a
// wait.
func JoinRanks(patience time.Duration, giveUp func()) (*Ranks, error) {
	launched := LaunchedRanks()
	if launched == 1 {
		return alone, nil
	}
	r := &Ranks{patience: patience, watchdog: time.AfterFunc(patience, giveUp)}
	defer r.watchdog.Stop()
	var err error
	if r.Rank, r.Count, err = mpi.Start(cmp.Or(os.Getenv(libraryVariable), "libmpi.so.40")); err != nil {
		return nil, fmt.Errorf("started as one of %d ranks, which need Open MPI: %w; install Open MPI, or name its library in %s%s", launched, err, libraryVariable, launcherHint())
	} else if r.Count != launched {
		return nil, fmt.Errorf("started as one of %d ranks, but MPI connects %d; launch them with Open MPI's mpirun, or srun --mpi=pmix%s", launched, r.Count, launcherHint())
	}
	return r, r.findNeighbours()
}

// launcherHint names the cause if the ranks were started by Hydra, the launcher of MPICH and of its derivatives.
func launcherHint() string {
	if os.Getenv("MPI_LOCALNRANKS") == "" {
		return ""
	}
	return " (this launcher is that of MPICH, Intel MPI or MVAPICH, which Tanto does not support)"
}

func (r *Ranks) findNeighbours() error {
	host, _ := os.Hostname()
	status, _ := os.ReadFile("/proc/self/status") // without it, a machine's ranks share all its cores
	hosts, err := r.gather(host)
	if err != nil {
		return err
	}
	cores, err := r.gather(host + string(regexp.MustCompile(`Cpus_allowed:.*`).Find(status)))
	for rank := range r.Count {
		if hosts[rank] == hosts[r.Rank] && rank < r.Rank {
			r.local++
		}
		if cores[rank] == cores[r.Rank] {
			r.sharers++
		}
	}
	return err
}

// gather returns a hash of each rank's text.
func (r *Ranks) gather(text string) ([]float64, error) {
	hashes := make([]float64, r.Count)
	hashes[r.Rank] = float64(crc32.ChecksumIEEE([]byte(text)))
	return hashes, r.Sum(hashes)
}

// Agree says whether all ranks give the same text. It returns once all have.
func (r *Ranks) Agree(text string) (bool, error) {
	hashes, err := r.gather(text)
	return slices.Min(hashes) == slices.Max(hashes), err
}

// Sum replaces each value by its sum over the ranks.
func (r *Ranks) Sum(values []float64) error {
	return r.wait(func() error { return mpi.Sum(values) })
}

// Leave waits until all ranks have called it, and must be called by the goroutine that called JoinRanks. A rank that has
// failed should exit without it, so that the launcher ends the others.
func (r *Ranks) Leave() error { return r.wait(mpi.Stop) }

func (r *Ranks) wait(forOthers func() error) error {
	if r.Count == 1 {
		return nil
	}
	r.startWaiting()
	defer r.stopWaiting()
	return forOthers()
}

func (r *Ranks) startWaiting() {
	if r.watchdog != nil && r.waits.Add(1) == 1 {
		r.watchdog.Reset(r.patience)
	}
}

func (r *Ranks) stopWaiting() {
	if r.watchdog != nil && r.waits.Add(-1) == 0 {
		r.watchdog.Stop()
	}
}

// peers adapts Ranks to the interface that back ends use.
type peers struct{ *Ranks }

func (p peers) Place() (rank, count int) { return p.Rank, p.Count }

func (p peers) SumFloats(values []float32) error {
	return p.wait(func() error { return mpi.Sum(values) })
}

func (p peers) Broadcast(content []byte) error {
	return p.wait(func() error { return mpi.Broadcast(content) })
}
