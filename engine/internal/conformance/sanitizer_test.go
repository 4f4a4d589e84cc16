//go:build sanitize

package conformance

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/tanto-repair/tanto/engine/internal/program"
)

func TestTheSanitizerStopsAReadJustPastATensor(t *testing.T) {
	if os.Getenv("TANTO_TEST_OVERRUN") == "" {
		process := exec.Command(os.Args[0], "-test.run", t.Name())
		process.Env = append(os.Environ(), "TANTO_TEST_OVERRUN=1")
		if output, _ := process.CombinedOutput(); !strings.Contains(string(output), "AddressSanitizer: use-after-poison") {
			t.Errorf("the overrun gave %s", output)
		}
		return
	}
	p := program.New()
	x := p.Input(program.Variable(), 4)
	links := p.Sparse(program.Variable(), x.Rows())
	p.Keep(p.Gather(x, links))
	run := p.Compile(portable(t))
	program.Feed(x, make([]float32, 4))
	links.Feed(&program.CSR{Offsets: []int32{0, 1}, Sources: []int32{1}, BackOffsets: []int32{0, 0}, Rows: []int32{0}})
	must(t, run.Run())
}
