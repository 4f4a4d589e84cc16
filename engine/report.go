package engine

import (
	"github.com/tanto-repair/tanto/engine/internal/report"
	"github.com/tanto-repair/tanto/engine/internal/train"
)

// Report is the logs of some runs. WriteHTML(w) draws them side by side on one page, and
// WriteEvents(folder) writes them for TensorBoard.
type Report = report.Report

// ReadReport reads the logs in the folders of runs, finished or not.
func ReadReport(folders ...string) (*Report, error) {
	logs := make([]string, len(folders))
	for i, folder := range folders {
		logs[i] = train.LogOf(folder)
	}
	return report.Read(logs)
}
