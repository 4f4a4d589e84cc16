package slicer

import (
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"
)

// Each of these runs the statement ACTION once, if the variable on is set.
var effectContexts = []string{
	"if (on) { ACTION }",
	"function act() { ACTION }\nif (on) act();",
	"[on].forEach((set) => { if (set) { ACTION } });",
	"class Once { static { if (on) { ACTION } } }",
	"class Maker { made = (() => { ACTION })(); }\nif (on) new Maker();",
}

// effectCase is a file of testdata/effects.txt.
type effectCase struct{ setup, changes, reads, probes []string }

func parseEffectCase(text string) (c effectCase) {
	for line := range strings.SplitSeq(strings.TrimSpace(text), "\n") {
		switch label, code, _ := strings.Cut(line, ": "); label {
		case "changes":
			c.changes = append(c.changes, code)
		case "reads":
			c.reads = append(c.reads, code)
		case "probe":
			c.probes = append(c.probes, code)
		default:
			c.setup = append(c.setup, line)
		}
	}
	return c
}

// program has the switch on its first line, and the probe on its last.
func (c effectCase) program(on, context, action, probe string) string {
	return strings.Join(slices.Concat([]string{"const on = " + on + ";"}, c.setup,
		[]string{strings.ReplaceAll(context, "ACTION", action), `probe("p", ` + probe + ");"}), "\n")
}

// Node.js shows that each action changes the probe's value. The slice must then give the same value,
// and the forward slice from the switch must reach the probe.
func TestSlicesKeepIndirectEffects(t *testing.T) {
	execute := startNode(t)
	data, err := os.ReadFile("testdata/effects.txt")
	if err != nil {
		t.Fatal(err)
	}
	for _, file := range txtar.Parse(data).Files {
		c := parseEffectCase(string(file.Data))
		t.Run(file.Name, func(t *testing.T) {
			if strings.Contains(string(file.Data), ".toArray()") && exec.Command("node", "-e", "Iterator").Run() != nil {
				t.Skip("skipped: the methods of iterators need Node.js 22")
			}
			for _, probe := range c.probes {
				for _, action := range c.changes {
					for _, context := range effectContexts {
						if !checkEffectIsKept(t, execute, c.program("true", context, action, probe), c.program("false", context, action, probe)) {
							break
						}
					}
				}
				for _, action := range c.reads {
					source := c.program("true", "ACTION", action, probe)
					tree, last := parse(t, source), strings.Count(source, "\n")+1
					slice, lines := sliceAt(t, tree, last).Print()
					if slices.Contains(lines, last-1) || !execute(source).agrees(execute(slice), "p") {
						t.Errorf("%s must be dropped, and change nothing, in the slice\n%s", action, slice)
					}
				}
			}
		})
	}
}

func checkEffectIsKept(t *testing.T, execute func(string) outcome, source, without string) bool {
	t.Helper()
	tree, want, last := parse(t, source), execute(source), strings.Count(source, "\n")+1
	slice, _ := sliceAt(t, tree, last).Print()
	forward, err := tree.Forward(1)
	if err != nil {
		t.Fatal(err)
	}
	switch _, reached := forward.Print(); {
	case want.Stopped != "" || want.agrees(execute(without), "p"):
		t.Errorf("this has no effect to keep (%s):\n%s", want.Stopped, source)
	case !want.agrees(execute(slice), "p"):
		t.Errorf("%s\nhas the wrong slice\n%s", source, slice)
	case !slices.Contains(reached, last):
		t.Errorf("the forward slice from line 1 misses the last line of\n%s", source)
	default:
		return true
	}
	return false
}
