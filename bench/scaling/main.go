// Scaling measures how training grows with ranks, and with the size of its data.
//
//	go run ./bench/scaling ranks            # one and two one-core ranks, at batch 512
//	go run ./bench/scaling data [FLAGS]     # 100,000 and a million graphs; the flags go to `tanto train`
package main

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"strconv"
	"syscall"

	"github.com/tanto-repair/tanto/data"
)

var (
	tanto  = flag.String("tanto", "bin/tanto", "the binary")
	nodes  = flag.Int("nodes", 200, "nodes in each generated graph")
	rounds = flag.Int("rounds", 3, "times to measure each")
)

func main() {
	flag.Parse()
	measure := map[string]func() error{"ranks": compareRanks, "data": compareData}[flag.Arg(0)]
	if measure == nil {
		log.Fatal("usage: scaling [flags] ranks|data")
	} else if err := measure(); err != nil {
		log.Fatal(err)
	}
}

type speed struct {
	Rate float64 `json:"graphs_per_second"`
}

func compareRanks() error {
	for range *rounds {
		var speeds [2]speed
		for i := range speeds {
			job := exec.Command("mpirun", "-n", strconv.Itoa(i+1), "--bind-to", "core",
				*tanto, "bench", "--device", "cpu", "--threads", "1", "--batch", "512", "--nodes", strconv.Itoa(*nodes), "--json")
			job.Stderr = os.Stderr
			output, err := job.Output()
			if err == nil {
				err = json.Unmarshal(output, &speeds[i])
			}
			if err != nil {
				return err
			}
		}
		fmt.Printf("one rank %.0f graphs/s, two %.0f: %.2f times\n", speeds[0].Rate, speeds[1].Rate, speeds[1].Rate/speeds[0].Rate)
	}
	return nil
}

const shardGraphs, distinctShards = 10_000, 10

func compareData() error {
	scratch, err := os.MkdirTemp("", "tanto-scaling")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	sizes := []int{distinctShards, 10 * distinctShards}
	folder := func(shards int) string { return filepath.Join(scratch, strconv.Itoa(shards)) }
	for _, shards := range sizes {
		if err := writeShards(folder(shards), shards, folder(distinctShards)); err != nil {
			return err
		}
	}
	// A child's peak memory starts at its parent's, so that must be forgotten.
	debug.FreeOSMemory()
	if err := os.WriteFile("/proc/self/clear_refs", []byte("5"), 0); err != nil {
		return err
	}
	for range *rounds {
		for _, shards := range sizes {
			if err := train(folder(shards), shards*shardGraphs); err != nil {
				return err
			}
		}
	}
	return nil
}

// writeShards links the later shards to the first ten, which spares the disk and tells the reader nothing.
func writeShards(folder string, shards int, first string) error {
	name := func(shard int) string { return fmt.Sprintf("train-%04d.arrow", shard) }
	err := os.Mkdir(folder, 0o777)
	for shard := 0; shard < shards && err == nil; shard++ {
		if path := filepath.Join(folder, name(shard)); folder == first {
			err = data.WriteGraphs(path, data.Single, data.Generate(shardGraphs, *nodes, uint64(shard)))
		} else {
			err = os.Link(filepath.Join(first, name(shard%distinctShards)), path)
		}
	}
	return err
}

// train takes its speed from the second half of the log, by when the shuffle's window is full.
func train(folder string, graphs int) error {
	run := filepath.Join(folder, "run")
	process := exec.Command(*tanto, append([]string{"train", folder, "-o", run, "--overwrite", "--model", "katana", "--batch", "64", "--steps", "1000"}, flag.Args()[1:]...)...)
	if output, err := process.CombinedOutput(); err != nil {
		return fmt.Errorf("%w: %s", err, output)
	}
	text, err := os.ReadFile(filepath.Join(run, "metrics.jsonl"))
	if err != nil {
		return err
	}
	lines, seconds := bytes.Fields(text), 0.0
	lines = lines[len(lines)/2:]
	for _, line := range lines {
		var s speed
		if err := json.Unmarshal(line, &s); err != nil {
			return err
		}
		seconds += 1 / s.Rate
	}
	peak := process.ProcessState.SysUsage().(*syscall.Rusage).Maxrss
	fmt.Printf("%7d graphs: %.0f graphs/s, peak memory %d MB\n", graphs, float64(len(lines))/seconds, peak<<10/1e6)
	return nil
}
