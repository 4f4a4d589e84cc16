package engine

import (
	"io"

	"github.com/tanto-repair/tanto/engine/internal/report"
	"github.com/tanto-repair/tanto/engine/internal/train"
)

// Report is the logs of some runs.
type Report struct{ logs report.Report }

// WriteHTML draws the runs side by side on one page.
func (r *Report) WriteHTML(w io.Writer) error { return r.logs.WriteHTML(w) }

// WriteEvents writes the runs for TensorBoard.
func (r *Report) WriteEvents(folder string) error { return r.logs.WriteEvents(folder) }

// ReadReport reads the logs in the folders of runs, finished or not.
func ReadReport(folders ...string) (*Report, error) {
	logs := make([]string, len(folders))
	for i, folder := range folders {
		logs[i] = train.LogOf(folder)
	}
	read, err := report.Read(logs)
	if err != nil {
		return nil, err
	}
	return &Report{*read}, nil
}
