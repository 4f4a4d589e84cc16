package cli

import (
	"path/filepath"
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
	b.want(`[document.title, all("img, script").length, all("tr").slice(1).map((row) => [row.cells[0].textContent.trim(), row.cells[1].textContent])]`,
		[]any{"Training runs", 0, [][]string{{markup, "20"}, {markup + " (2)", "1"}}})
	b.want(`all("figure").slice(0, 5).map((f) => [f.firstElementChild.textContent, ...[...f.querySelectorAll("polyline")].map((p) => p.points.length)])`,
		[][]any{{"Training loss", 5, 1}, {"Validation loss", 4, 1}, {"Choices right, %", 4, 1}, {"Whole fixes right, %", 4, 1}, {"Samples a second", 5, 1}})
}
