package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/google/renameio/v2"
)

const (
	tanto, pytorch, gorgonia = "Tanto", "PyTorch", "gorgonia"
	training, inference      = "training", "inference"
)

// workload is what the contenders in one row of the table all do.
type workload struct {
	Device    string `json:"device"`
	Precision string `json:"precision"`
	Emulated  bool   `json:"emulated"` // the processor has no instructions for the precision
	Task      string `json:"task"`
	Data      string `json:"data"`
	Batch     int    `json:"batch"`
}

func (w workload) title() string {
	title := fmt.Sprintf("%s %s in %s", strings.ToUpper(w.Device), w.Task, w.Precision)
	if w.Emulated {
		title += " (emulated)"
	}
	return title
}

// figures have the same names in every contender's output.
type figures struct {
	GraphsPerSecond float64 `json:"graphs_per_second"`
	NodesPerSecond  float64 `json:"nodes_per_second"`
	PeakBytes       int64   `json:"peak_bytes"`
	DeviceBytes     int64   `json:"device_bytes"`
}

type measurement struct {
	workload
	Engine string `json:"engine"`
	Mode   string `json:"mode,omitempty"`
	// Build names the Python environment, if there are several.
	Build string `json:"build,omitempty"`
	figures
	Output json.RawMessage `json:"output"` // as the process printed it
}

func (m *measurement) contender() string {
	return strings.TrimSpace(m.Engine + " " + m.Mode + " " + m.Build)
}

func (m *measurement) memory() int64 {
	if m.Device == "cuda" {
		return m.DeviceBytes
	}
	return m.PeakBytes
}

// results is the content of results.json.
type results struct {
	Began        time.Time         `json:"began"`
	CPU          string            `json:"cpu"`
	Threads      int               `json:"threads"`
	EmulatesBF16 bool              `json:"emulates_bf16"`
	GPU          string            `json:"gpu,omitempty"`
	Devices      json.RawMessage   `json:"devices"`
	Checks       []json.RawMessage `json:"checks"`
	Measurements []measurement     `json:"measurements"`
	Comparisons  []comparison      `json:"comparisons"`
}

func (r *results) hardware(device string) string {
	if device == "cuda" {
		return r.GPU
	}
	return fmt.Sprintf("%s, %d threads", r.CPU, r.Threads)
}

// row sets Tanto against its peers on one workload. A peer not yet measured is nil.
type row struct {
	*measurement
	fastest, leanest, baseline *measurement
}

// speedup goes by nodes, since real batches differ in size and a faster side gets through more of them.
func (r row) speedup() float64 { return r.NodesPerSecond / r.fastest.NodesPerSecond }

func (r row) memoryShare() float64 { return float64(r.memory()) / float64(r.leanest.memory()) }

// sections groups the rows by their title, in the order measured.
func (r *results) sections() (sections [][]row) {
	for i := range r.Measurements {
		own := row{measurement: &r.Measurements[i]}
		if own.Engine != tanto {
			continue
		}
		var modes []*measurement
		for j := range r.Measurements {
			if m := &r.Measurements[j]; m.workload == own.workload && m.Engine == pytorch {
				modes = append(modes, m)
			} else if m.workload == own.workload && m.Engine == gorgonia {
				own.baseline = m
			}
		}
		if modes != nil {
			own.fastest = slices.MaxFunc(modes, func(a, b *measurement) int { return cmp.Compare(a.NodesPerSecond, b.NodesPerSecond) })
			own.leanest = slices.MinFunc(modes, func(a, b *measurement) int { return cmp.Compare(a.memory(), b.memory()) })
		}
		if len(sections) == 0 || sections[len(sections)-1][0].title() != own.title() {
			sections = append(sections, nil)
		}
		sections[len(sections)-1] = append(sections[len(sections)-1], own)
	}
	return sections
}

// comparison is a row as results.json has it, so that its readers need not pick the peers again.
type comparison struct {
	workload
	Tanto    figures `json:"tanto"`
	Fastest  string  `json:"fastest"`
	PyTorch  float64 `json:"pytorch_nodes_per_second"`
	Least    int64   `json:"pytorch_least_bytes"`
	Gorgonia float64 `json:"gorgonia_nodes_per_second"`
}

func (r *results) comparisons() (all []comparison) {
	for _, row := range slices.Concat(r.sections()...) {
		if row.fastest == nil {
			continue
		}
		c := comparison{row.workload, row.figures, strings.TrimSpace(row.fastest.Mode + " " + row.fastest.Build), row.fastest.NodesPerSecond, row.leanest.memory(), 0}
		if row.baseline != nil {
			c.Gorgonia = row.baseline.NodesPerSecond
		}
		all = append(all, c)
	}
	return all
}

// save replaces each file in one step, so that an interrupted run leaves whole ones.
func (r *results) save(folder string) error {
	r.Comparisons = r.comparisons()
	text, err := json.MarshalIndent(r, "", "  ")
	if err := errors.Join(err, os.MkdirAll(folder, 0o777)); err != nil {
		return err
	}
	write := func(name, content string) error {
		return renameio.WriteFile(filepath.Join(folder, name), []byte(content), 0o666)
	}
	return errors.Join(write("results.json", string(text)+"\n"), write("results.md", r.table()), write("results.svg", r.chart()))
}
