package cli

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
)

func TestTheReportDrawsRunsSideBySide(t *testing.T) {
	graphs, first, second := tinyData(t), filepath.Join(t.TempDir(), markup), filepath.Join(t.TempDir(), markup)
	succeed(t, trainTiny(graphs, first, "--steps", "20")...)
	succeed(t, trainTiny(graphs, second, "--steps", "1")...)
	page := filepath.Join(t.TempDir(), "report.html")
	succeed(t, "report", first, second, "-o", page)
	b := startBrowser(t)
	b.open("file://" + page)
	b.want(`[document.title, all("img, script").length, [...one("table").rows].slice(1).map((row) => [row.cells[0].textContent.trim(), row.cells[1].textContent])]`,
		[]any{"Training runs", 0, [][]string{{markup, "20"}, {markup + " (2)", "1"}}})
	b.want(`all("figure").slice(0, 5).map((f) => [f.firstElementChild.textContent, ...[...f.querySelectorAll("polyline")].map((p) => p.points.length)])`,
		[][]any{{"Training loss", 5, 1}, {"Validation loss", 4, 1}, {"Choices right, %", 4, 1}, {"Whole fixes right, %", 4, 1}, {"Samples a second", 5, 1}})
}

func TestTheReportTellsRunsApart(t *testing.T) {
	var log strings.Builder
	for step := 1; step <= 401; step++ {
		fmt.Fprintf(&log, `{"step": %d, "loss": %d, "lr": %g, "ranks": 2}`+"\n", step, 1000-step, 0.01/float64(step))
	}
	const record = `{"tanto_version": 1, "options": {"width": 4, "lr": %s, "seed": %s}, "data": [%s]}`
	root := writeTree(t, map[string]string{
		"a/run/metrics.jsonl": log.String(), "a/run/run.json": fmt.Sprintf(record, "0.01", `9007199254740993, "slice": false`, `"x"`),
		"b/run/metrics.jsonl": log.String(), "b/run/run.json": "\uFEFF" + fmt.Sprintf(record, "0.02", "9007199254740992", asJSON(markup)+`, "y"`),
		"copy/metrics.jsonl": `{"step": 1, "loss": 999.96}`, "copy/run.json": "{",
	})
	first, second, third, page := filepath.Join(root, "a/run"), filepath.Join(root, "b/run"), filepath.Join(root, "copy"), filepath.Join(root, "report.html")
	succeed(t, "report", first, second, third, "-o", page)
	b := startBrowser(t)
	b.open("file://" + page)
	b.want(`all("table").map((table) => [...table.rows].map((row) => [...row.cells].map((cell) => cell.textContent.trim())))`, [][][]string{
		{{"Run", "Steps", "Training loss", "Learning rate, as set"}, {"run", "401", "599", "0.01"}, {"run (2)", "401", "599", "0.02"}, {"copy", "1", "1000", "–"}},
		{
			{"Run", "Path", "data", "lr", "seed"}, {"run", first, "x", "0.01", "9007199254740993"},
			{"run (2)", second, markup + ", y", "0.02", "9007199254740992"}, {"copy", third, "–", "–", "–"},
		},
	})
	b.want(`texts("details li")`, []string{"ranks 2", "width 4"})
	b.wantText("body", "The settings of copy are unknown: run.json is not a JSON object")
}
