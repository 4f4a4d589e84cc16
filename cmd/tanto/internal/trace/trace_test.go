package trace

import (
	"os/exec"
	"strings"
	"testing"
)

func TestAnInstrumentedProgramReportsItsPointsAndKeepsItsResult(t *testing.T) {
	if _, err := exec.LookPath("node"); err != nil {
		t.Skip("node is not installed")
	}
	const source = "function f(a, b) {\n  return!a && b;\n}\nconsole.log(f(0, 'yes'), f(1, 'no'));\n"
	statement, condition := strings.Index(source, "return"), strings.Index(source, "!a")
	instrumented := string(Instrument([]byte(source), []Point{
		{Start: condition, End: condition + len("!a"), Expressions: []string{"b"}},
		{Start: condition, End: condition + len("!a && b"), Expressions: []string{"a", "a + 1"}},
		{Start: statement, End: statement, Expressions: []string{"a"}},
	}))
	if strings.Count(instrumented, "\n") != strings.Count(source, "\n") {
		t.Errorf("the lines have moved:\n%s", instrumented)
	}
	const recorder = "const __tantoTrace = (point, count, evaluate, own) => (console.log(point, own, evaluate(count - 1)), own);\n"
	got, err := exec.Command("node", "-e", recorder+instrumented).CombinedOutput()
	const want = "2 true 0\n0 true yes\n1 yes 1\n2 true 1\n0 false no\n1 false 2\nyes false\n"
	if err != nil || string(got) != want {
		t.Errorf("%s\nprints, with the error %v:\n%s", instrumented, err, got)
	}
}
