package cli

import (
	"math"
	"testing"

	"github.com/tanto-repair/tanto/bench"
)

func TestBenchTimesPrepackedBatchesToo(t *testing.T) {
	args := []string{"bench", "--device", "cpu", "--batch", "2", "--nodes", "30", "--time", "0", "--json"}
	got := decodeLines[bench.Result](t, succeed(t, append(args, "--prepacked", "2")...))[0]
	p := got.Prepacked
	if p == nil || math.Abs(p.NodesPerSecond/p.GraphsPerSecond-30) > 1e-9 || math.Abs(p.GraphsPerSecond*p.MillisecondsPerStep-2000) > 1e-6 {
		t.Errorf("the prepacked timing is %+v", p)
	}
	if got.LaunchesPerStep < len(got.Ops) || math.Abs(got.GraphsPerSecond*got.MillisecondsPerStep-2000) > 1e-6 {
		t.Errorf("the result is %+v", got)
	}
	refuse(t, 2, "--prepacked", "bench", "--prepacked", "-1")
	refuse(t, 2, "--node-budget", "bench", "--node-budget", "100")
}
