// Package report draws the logs of training runs, as a page and for TensorBoard.
package report

import (
	"bytes"
	"encoding/json"
	"fmt"
	"path/filepath"

	"github.com/tanto-repair/tanto/data"
)

// measure is a field of metrics.jsonl.
type measure struct {
	field, title, tag string
	percent           bool
}

var measures = []measure{
	{"loss", "Training loss", "loss/train", false},
	{"valid_loss", "Validation loss", "loss/valid", false},
	{"valid_piece_accuracy", "Choices right, %", "accuracy/choices", true},
	{"valid_line_accuracy", "Whole fixes right, %", "accuracy/fixes", true},
	{"valid_top5", "Fixes among the top 5, %", "accuracy/top5", true},
	{"graphs_per_second", "Samples a second", "throughput/graphs_per_second", false},
	{"nodes_per_second", "Nodes a second", "throughput/nodes_per_second", false},
	{"lr", "Learning rate, as scheduled", "optimiser/lr", false},
	{"gradient_norm", "Gradient norm", "optimiser/gradient_norm", false},
}

type run struct {
	name, folder string
	lines        []map[string]float64
	// settings is nil if they cannot be read, and problem then says why.
	settings map[string]string
	problem  string
}

// Report is the logs of some runs.
type Report struct{ runs []run }

// Read takes the paths of runs' logs, and names each run after its folder. A run may be in progress.
func Read(logs []string) (*Report, error) {
	r, uses := &Report{}, map[string]int{}
	for _, path := range logs {
		lines, err := readLog(path)
		if err != nil {
			return nil, err
		}
		folder, err := filepath.Abs(filepath.Dir(path))
		if err != nil {
			return nil, err
		}
		name := filepath.Base(folder)
		for stem, copy := name, 2; uses[name] > 0; copy++ {
			name = fmt.Sprintf("%s (%d)", stem, copy)
		}
		uses[name]++
		run := run{name: name, folder: folder, lines: lines}
		if run.settings, err = readSettings(folder); err != nil {
			run.problem = err.Error() // the curves are still worth drawing
		} else if ranks, has := lines[len(lines)-1]["ranks"]; has {
			run.settings["ranks"] = fmt.Sprint(ranks)
		}
		r.runs = append(r.runs, run)
	}
	return r, nil
}

// maxLogBytes holds about a million lines.
const maxLogBytes = 256 << 20

func readLog(path string) (lines []map[string]float64, err error) {
	content, err := data.ReadFile(path, maxLogBytes)
	if err != nil {
		return nil, fmt.Errorf("%w; give the folder of a run", err)
	}
	number := 0
	for line := range bytes.Lines(bytes.TrimPrefix(content, []byte("\uFEFF"))) {
		var fields map[string]any
		if number++; len(bytes.TrimSpace(line)) == 0 {
			continue
		} else if err := json.Unmarshal(line, &fields); err != nil && !bytes.HasSuffix(line, []byte("\n")) {
			break // it is being written
		} else if _, has := fields["step"].(float64); !has {
			return nil, fmt.Errorf(`%s: line %d is not a JSON object with a "step"`, path, number)
		}
		numbers := map[string]float64{}
		for name, value := range fields {
			if value, is := value.(float64); is {
				numbers[name] = value
			}
		}
		lines = append(lines, numbers)
	}
	if len(lines) == 0 {
		return nil, fmt.Errorf("%s has no steps yet", path)
	}
	return lines, nil
}
