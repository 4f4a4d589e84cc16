package train

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"time"
)

// logEvery is the number of steps between lines of metrics.jsonl.
const logEvery = 10

type metricsLine struct {
	Step            int      `json:"step"`
	Loss            float64  `json:"loss"` // the mean of the steps since the line before
	Ranks           int      `json:"ranks"`
	Epoch           int      `json:"epoch"`
	Rate            float64  `json:"lr"`
	GradientNorm    float64  `json:"gradient_norm"`
	GraphsPerSecond float64  `json:"graphs_per_second"`
	NodesPerSecond  float64  `json:"nodes_per_second"`
	Time            float64  `json:"time"`                       // in seconds since 1970
	TooLong         int      `json:"too_long,omitempty"`         // in the first line
	StartLoss       *float64 `json:"start_valid_loss,omitempty"` // likewise
	*Validation
}

// logPosition is the log's length, and the steps that its next line will cover.
type logPosition struct {
	Bytes   int64   `json:"bytes"`
	Steps   int     `json:"steps"`
	LossSum float64 `json:"loss_sum"`
}

type metricsLog struct {
	file  *os.File
	ranks int
	logPosition
	graphs, nodes int
	busy          time.Duration
}

// openMetrics drops the lines of steps that came after the checkpoint, as they will be taken again.
func openMetrics(path string, at logPosition, ranks int) (*metricsLog, error) {
	file, err := os.OpenFile(path, os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o666)
	if err != nil {
		return nil, err
	}
	info, err := file.Stat()
	if err == nil {
		at.Bytes = min(at.Bytes, info.Size())
		err = file.Truncate(at.Bytes)
	}
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return &metricsLog{file: file, ranks: ranks, logPosition: at}, nil
}

// add counts a step, and writes a line if one is due.
func (m *metricsLog) add(step Step, took time.Duration, validation *Validation, startLoss *float64) error {
	m.Steps++
	m.LossSum += step.Loss
	m.graphs += step.Graphs
	m.nodes += step.Nodes
	m.busy += took
	if step.Number != 1 && step.Number != step.Total && step.Number%logEvery != 0 && validation == nil {
		return nil
	}
	seconds := max(m.busy, time.Nanosecond).Seconds()
	if step.Number > 1 {
		step.TooLong, startLoss = 0, nil
	}
	line, err := json.Marshal(metricsLine{
		Step: step.Number, Loss: m.LossSum / float64(m.Steps), Ranks: m.ranks, Epoch: step.Epoch,
		Rate: step.Rate, GradientNorm: step.GradientNorm, Validation: validation, Time: float64(time.Now().UnixMilli()) / 1000, TooLong: step.TooLong, StartLoss: startLoss,
		GraphsPerSecond: float64(m.graphs) / seconds, NodesPerSecond: float64(m.nodes) / seconds,
	})
	if err != nil {
		return err
	}
	written, err := m.file.Write(append(line, '\n'))
	*m = metricsLog{file: m.file, ranks: m.ranks, logPosition: logPosition{Bytes: m.Bytes + int64(written)}}
	return err
}

// LogOf is the path of a run's log.
func LogOf(folder string) string { return filepath.Join(folder, metricsFile) }

// LastValidLoss returns the validation loss of a run's last logged step, or nil if it has none.
func LastValidLoss(folder string) (*float64, error) {
	log, err := os.ReadFile(LogOf(folder))
	if err != nil {
		return nil, err
	}
	log = bytes.TrimSpace(log)
	var last metricsLine
	err = json.Unmarshal(log[bytes.LastIndexByte(log, '\n')+1:], &last)
	if last.Validation == nil {
		return nil, err
	}
	return &last.Validation.Loss, err
}
