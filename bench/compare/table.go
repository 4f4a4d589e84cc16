package main

import (
	"fmt"
	"strconv"
	"strings"
)

const tableHead = `| Graphs | Batch | Engine | Graphs/s | Nodes/s | Peak MiB | Tanto's speed | Tanto's memory |
|---|--:|---|--:|--:|--:|--:|--:|
`

const tableNote = `Speed is compared by nodes a second with PyTorch's fastest mode, and memory with its leanest.
Memory is the process's resident peak on a CPU, and the device's on a GPU.
`

// table writes Markdown, with a table for each device, precision and task.
func (r *results) table() string {
	var text strings.Builder
	for _, rows := range r.sections() {
		fmt.Fprintf(&text, "### %s: %s\n\n%s", rows[0].title(), r.hardware(rows[0].Device), tableHead)
		for _, row := range rows {
			line := func(lead string, m *measurement, name, speed, memory string) {
				fmt.Fprintf(&text, "| %s | %s | %s | %s | %s | %s | %s |\n",
					lead, name, grouped(m.GraphsPerSecond), grouped(m.NodesPerSecond), mebibytes(m.memory()), speed, memory)
			}
			line(fmt.Sprintf("%s | %d", row.Data, row.Batch), row.measurement, tanto, "", "")
			if row.fastest != nil {
				speed, memory := fmt.Sprintf("**%.2f×**", row.speedup()), fmt.Sprintf("**%.2f×**", row.memoryShare())
				if row.fastest == row.leanest {
					line("|", row.fastest, row.fastest.contender(), speed, memory)
				} else {
					line("|", row.fastest, row.fastest.contender()+" (fastest)", speed, "")
					line("|", row.leanest, row.leanest.contender()+" (leanest)", "", memory)
				}
			}
			if row.baseline != nil {
				line("|", row.baseline, gorgonia, fmt.Sprintf("%.1f×", row.NodesPerSecond/row.baseline.NodesPerSecond), "")
			}
		}
		text.WriteString("\n")
	}
	return text.String() + tableNote
}

// grouped writes a number with commas between its thousands, and a small one with a decimal.
func grouped(x float64) string {
	if x < 10 {
		return strconv.FormatFloat(x, 'f', 1, 64)
	}
	digits := strconv.FormatFloat(x, 'f', 0, 64)
	for at := len(digits) - 3; at > 0; at -= 3 {
		digits = digits[:at] + "," + digits[at:]
	}
	return digits
}

func mebibytes(bytes int64) string { return grouped(float64(bytes) / (1 << 20)) }
