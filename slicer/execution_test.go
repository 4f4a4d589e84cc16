package slicer

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"math/rand"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tanto-repair/tanto/slicer/internal/generate"
)

var (
	programs     = flag.Int("programs", 150, "how many generated programs to run")
	firstProgram = flag.Int("first-program", 1, "the seed of the first generated program")
)

// outcome is what a run of a program showed.
type outcome struct {
	Values  map[string][]string // by probe
	Stopped string              // by an exception that nothing caught
	Runaway bool
}

// startNode returns a function that runs a program in Node.js.
func startNode(t *testing.T) func(source string) outcome {
	t.Helper()
	return startScript[string, outcome](t, "testdata/runner.cjs")
}

// startScript runs a Node.js script that answers each line of JSON with another.
func startScript[Request, Answer any](t *testing.T, script string) func(Request) Answer {
	t.Helper()
	if _, err := exec.LookPath("node"); err != nil {
		t.Skip("needs Node.js")
	}
	node := exec.CommandContext(t.Context(), "node", script)
	node.Stderr = os.Stderr
	in, inErr := node.StdinPipe()
	out, outErr := node.StdoutPipe()
	if err := errors.Join(inErr, outErr, node.Start()); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = node.Wait() }) // the end of the test kills it
	requests, answers := json.NewEncoder(in), json.NewDecoder(out)
	return func(request Request) (result Answer) {
		if err := errors.Join(requests.Encode(request), answers.Decode(&result)); err != nil {
			t.Fatal(err)
		}
		return result
	}
}

// agrees reports whether another run gave a probe the same values, as far as this run got.
func (o outcome) agrees(other outcome, probe string) bool {
	want, got := o.Values[probe], other.Values[probe]
	if o.Stopped != "" {
		got = got[:min(len(got), len(want))]
	}
	return slices.Equal(want, got)
}

var probeCall = regexp.MustCompile(`^probe\("(\w+)"`)

type program struct {
	seed   int
	source string
	tree   *Tree
	outcome
	probes map[int]string // by line
}

// eachProgram runs the generated programs that end in time.
func eachProgram(t *testing.T, check func(p program, execute func(string) outcome)) {
	t.Helper()
	execute, runaways := startNode(t), 0
	for seed := *firstProgram; seed < *firstProgram+*programs; seed++ {
		p := program{seed: seed, source: generate.Program(int64(seed)), probes: map[int]string{}}
		if p.outcome = execute(p.source); p.Runaway {
			runaways++
			continue
		}
		if strings.Contains(p.Stopped, "Error") {
			t.Errorf("program %d is faulty: %v\n%s", seed, p.Stopped, p.source)
			continue
		}
		p.tree = parse(t, p.source)
		for i, line := range strings.Split(p.source, "\n") {
			if match := probeCall.FindStringSubmatch(line); match != nil {
				p.probes[i+1] = match[1]
			}
		}
		check(p, execute)
	}
	if runaways > 1+*programs/10 {
		t.Errorf("%d programs did not end", runaways)
	}
}

func TestSlicesComputeTheSameValues(t *testing.T) {
	compared, kept, all := 0, 0, 0
	eachProgram(t, func(p program, execute func(string) outcome) {
		for line, probe := range p.probes {
			slice := sliceAt(t, p.tree, line)
			source, _ := slice.Print()
			if got := execute(source); !p.agrees(got, probe) {
				t.Errorf("program %d, %s: got %v (%v), want %v from the slice\n%s", p.seed, probe, got.Values[probe], got.Stopped, p.Values[probe], source)
				return
			}
			compared, kept, all = compared+len(p.Values[probe]), kept+len(slice.Nodes), all+len(p.tree.Nodes)
		}
	})
	t.Logf("%d values compared; the slices keep %d%% of the nodes", compared, 100*kept/all)
	if compared < *programs || kept > all/2 {
		t.Error("that is too few values, or too much kept, to show anything")
	}
}

var changeable = regexp.MustCompile(`\b\d\d\b`)

func TestChangesStayWithinForwardSlices(t *testing.T) {
	changed, unreached := 0, 0
	eachProgram(t, func(p program, execute func(string) outcome) {
		lines, random := strings.Split(p.source, "\n"), rand.New(rand.NewSource(int64(p.seed)))
		for range 30 {
			line := 1 + random.Intn(len(lines))
			mutant := slices.Clone(lines)
			mutant[line-1] = changeable.ReplaceAllStringFunc(lines[line-1], func(string) string { return fmt.Sprint(10 + random.Intn(80)) })
			if mutant[line-1] == lines[line-1] {
				continue
			}
			slice, err := p.tree.Forward(line)
			if err != nil {
				t.Fatal(err)
			}
			source, reached := slice.Print()
			if err := Check([]byte(source)); err != nil {
				t.Errorf("program %d, line %d: %v in\n%s", p.seed, line, err, source)
			}
			got := execute(strings.Join(mutant, "\n"))
			for at, probe := range p.probes {
				switch same := p.agrees(got, probe) || got.agrees(p.outcome, probe); {
				case slices.Contains(reached, at):
					if !same {
						changed++
					}
				case same:
					unreached++
				default:
					t.Errorf("program %d: line %d, %s, changes %s, outside its forward slice\n%s", p.seed, line, lines[line-1], probe, source)
					return
				}
			}
		}
	})
	t.Logf("%d probes changed within forward slices; %d outside them did not", changed, unreached)
	if changed < *programs || unreached < changed {
		t.Error("that is too few to show anything")
	}
}
