package main

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"
)

const (
	gpuBatch = 2048
	// processLimit, on top of the time to measure, ends a process that hangs.
	processLimit = 15 * time.Minute

	katana = "katana"

	generatedSet, realSet = "generated", "real"
	// leanMode is eager with the C library's own allocation thresholds.
	leanMode = "lean"
	// packedMode is eager with packed sequences for the LSTMs, as on a GPU.
	packedMode = "packed"
)

var (
	allModes    = []string{"eager", "compile", leanMode, packedMode, "graphs", "compile-graphs"}
	deviceModes = map[string][]string{"cpu": allModes[:4], "cuda": {"eager", "compile", "graphs", "compile-graphs"}}
)

// driver runs the processes of one comparison.
type driver struct {
	*config
	results
	ctx     context.Context
	scratch string // holds a case for each data set, and the baseline's binary
	sets    []string
}

func compare(ctx context.Context, c *config) error {
	scratch, err := os.MkdirTemp("", "tanto-bench-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	d := &driver{config: c, ctx: ctx, scratch: scratch, sets: []string{generatedSet}}
	tasks := []string{training, inference}
	if c.model != katana {
		d.sets, tasks = []string{realSet}, tasks[:1]
	} else if c.data != "" {
		d.sets = append(d.sets, realSet)
	}
	d.Began = time.Now()
	devices, err := d.prepare()
	if err != nil {
		return err
	}
	for _, device := range devices {
		for _, python := range d.pythons {
			if err := d.check(python, device); err != nil {
				return err
			}
		}
	}
	for _, device := range devices {
		for _, precision := range c.precisions {
			for _, task := range tasks {
				for _, set := range d.sets {
					emulated := device == "cpu" && precision == "bf16" && d.EmulatesBF16
					if err := d.measureAll(workload{Device: device, Precision: precision, Emulated: emulated, Task: task, Data: set}); err != nil {
						return err
					}
				}
			}
		}
	}
	d.progress("wrote %s", filepath.Join(c.out, "results.{md,json,svg}"))
	_, err = fmt.Print(d.table())
	return err
}

func (d *driver) progress(format string, arguments ...any) {
	log.Printf("[%3.0fs] %s", time.Since(d.Began).Seconds(), fmt.Sprintf(format, arguments...))
}

func (d *driver) execute(environment []string, command ...string) (outcome, error) {
	return execute(d.ctx, processLimit+time.Duration(len(d.batches)+1)*d.duration, environment, command...)
}

// prepare finds the devices, writes the cases and builds the baseline.
func (d *driver) prepare() (devices []string, err error) {
	cpuinfo, _ := os.ReadFile("/proc/cpuinfo") // where it is missing, bf16 counts as emulated
	d.CPU, d.EmulatesBF16 = describeCPU(string(cpuinfo))
	d.Threads = runtime.GOMAXPROCS(0)
	o, err := d.execute(nil, d.tanto, "devices", "--json")
	if err != nil {
		return nil, err
	}
	var choice struct{ Selected, Name string }
	if len(o.values) != 1 || json.Unmarshal(o.values[0], &choice) != nil {
		return nil, fmt.Errorf("%s devices --json did not print one JSON object", d.tanto)
	}
	d.Devices, devices = o.values[0], []string{"cpu"}
	batches := d.batches
	if choice.Selected == "cuda" {
		d.GPU, devices = choice.Name, append(devices, "cuda")
		if d.model == katana {
			batches = withBatch(batches, gpuBatch)
		}
	}

	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	for _, set := range d.sets {
		d.progress("writing the case of %s graphs", set)
		command := []string{self, "-model", d.model, "-write-case", filepath.Join(d.scratch, set), "-batches", strings.Join(decimals(batches), ",")}
		if set == realSet {
			command = append(command, "-data", d.data, "-node-budget", strconv.Itoa(d.nodeBudget))
		}
		if _, err := d.execute(nil, command...); err != nil {
			return nil, err
		}
	}
	if d.gorgonia {
		d.progress("building the gorgonia baseline")
		_, err = d.execute(nil, "go", "build", "-o", filepath.Join(d.scratch, "gorgonia"), "github.com/tanto-repair/tanto/bench/gorgonia")
	}
	return devices, err
}

func decimals(numbers []int) (texts []string) {
	for _, number := range numbers {
		texts = append(texts, strconv.Itoa(number))
	}
	return texts
}

func (d *driver) modesOn(device string) []string {
	hasLSTM := d.model == "tufano" || d.model == "sequencer"
	return slices.DeleteFunc(slices.Clone(deviceModes[device]), func(mode string) bool {
		return !slices.Contains(d.modes, mode) || mode == packedMode && !hasLSTM
	})
}

func (d *driver) peerCommand(python, device string, arguments ...string) []string {
	return append([]string{python, d.peer, "--device", device, "--threads", strconv.Itoa(d.Threads)}, arguments...)
}

// scriptMode is the mode as the peer's script knows it: lean differs only in its environment, and packed in its form.
func scriptMode(mode string) string {
	if mode == leanMode || mode == packedMode {
		return "eager"
	}
	return mode
}

// check holds every mode of the PyTorch peer to the cases, which also fills torch.compile's cache.
func (d *driver) check(python, device string) error {
	var modes []string
	for _, mode := range d.modesOn(device) {
		if !slices.Contains(modes, scriptMode(mode)) {
			modes = append(modes, scriptMode(mode))
		}
	}
	if modes == nil {
		return nil
	}
	d.progress("checking PyTorch against Tanto on %s: %s", device, strings.Join(modes, ", "))
	command := d.peerCommand(python, device, "check")
	for _, set := range d.sets {
		command = append(command, filepath.Join(d.scratch, set))
	}
	if slices.Contains(d.modesOn(device), packedMode) {
		command = append(command, "--forms", "cpu", "bag")
	}
	// Only fp32 is exact enough to show that the model is the same, so it is always checked.
	command = append(command, "--precisions", "fp32")
	if slices.Contains(d.precisions, "bf16") {
		command = append(command, "bf16")
	}
	o, err := d.execute(peerEnvironment("eager"), slices.Concat(command, []string{"--modes"}, modes)...)
	d.Checks = append(d.Checks, o.values...)
	return err
}

// measureAll measures every contender on a workload, at each batch size.
func (d *driver) measureAll(w workload) error {
	batches, folder, duration := d.batches, filepath.Join(d.scratch, w.Data), d.duration.String()
	if w.Emulated {
		batches = batches[:1]
	} else if w.Device == "cuda" && d.model == katana {
		batches = withBatch(batches, gpuBatch)
	}
	common := []string{"--precision", w.Precision}
	if w.Task == inference {
		common = append(common, "--inference")
	}
	var graphs []string
	if w.Data == realSet {
		graphs = []string{"--data", d.data, "--node-budget", strconv.Itoa(d.options().NodeBudget)}
	}
	for _, size := range batches {
		command := []string{d.tanto, "bench", "--model", d.model, "--device", w.Device, "--batch", strconv.Itoa(size), "--time", duration, "--json"}
		if err := d.measure(measurement{workload: w, Engine: tanto}, []int{size}, nil, slices.Concat(command, common, graphs)); err != nil {
			return err
		}
	}
	for _, mode := range d.modesOn(w.Device) {
		if w.Emulated && mode == leanMode {
			continue // slow to run, and it saves memory only on large batches
		}
		arguments := []string{"time", folder, "--mode", scriptMode(mode), "--seconds", fmt.Sprint(d.duration.Seconds())}
		if mode == packedMode {
			arguments = append(arguments, "--form", "bag")
		}
		for _, python := range d.pythons {
			m := measurement{workload: w, Engine: pytorch, Mode: mode}
			if len(d.pythons) > 1 {
				m.Build = filepath.Base(filepath.Dir(filepath.Dir(python))) // ENV of ENV/bin/python
			}
			command := slices.Concat(d.peerCommand(python, w.Device, arguments...), common, []string{"--batches"}, decimals(batches))
			if err := d.measure(m, batches, peerEnvironment(mode), command); err != nil {
				return err
			}
		}
	}
	if !d.gorgonia || w.Device != "cpu" || w.Precision != "fp32" || w.Task != training {
		return nil
	}
	command := []string{filepath.Join(d.scratch, "gorgonia"), "-batch", strconv.Itoa(batches[0]), "-time", duration, folder}
	return d.measure(measurement{workload: w, Engine: gorgonia}, batches[:1], nil, command)
}

// measure runs a process that prints a result for each batch size, and saves the results so far.
func (d *driver) measure(m measurement, batches []int, environment, command []string) error {
	o, err := d.execute(environment, command...)
	if err != nil {
		return err
	}
	if len(o.values) != len(batches) {
		return fmt.Errorf("%s printed %d results for %d batch sizes", m.contender(), len(o.values), len(batches))
	}
	for i, size := range batches {
		m.Batch, m.Output, m.figures = size, o.values[i], figures{}
		if err := json.Unmarshal(m.Output, &m.figures); err != nil || m.NodesPerSecond <= 0 {
			return fmt.Errorf("%s printed no speed: %s", m.contender(), m.Output)
		}
		// For the sizes before its last, a process has read this same counter itself.
		if i == len(batches)-1 {
			m.PeakBytes = o.peakBytes
		}
		d.Measurements = append(d.Measurements, m)
		d.progress("%s, %s, batch %d, %s: %s nodes/s, %s MiB", m.title(), m.Data, size, m.contender(), grouped(m.NodesPerSecond), mebibytes(m.memory()))
	}
	return d.save(d.out)
}
