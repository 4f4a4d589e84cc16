package cli

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tanto-repair/tanto/data"
	"github.com/tanto-repair/tanto/engine"
)

func writePairs(t *testing.T, pairs ...data.Pair) string {
	var lines strings.Builder
	for _, pair := range pairs {
		must(t, printJSON(&lines, pair))
	}
	return writeFile(t, "pairs.jsonl", lines.String())
}

func evaluate(t *testing.T, pairs, model string) engine.Evaluation {
	return decodeLines[engine.Evaluation](t, succeed(t, "eval", pairs, "--model", model, "--json"))[0]
}

func everyRank(share float64) engine.Accuracy {
	return engine.Accuracy{Top1: share, Top3: share, Top5: share}
}

func TestEveryPairCountsInTheScores(t *testing.T) {
	model := tinyModel(t)
	third := patchesOf(t, succeed(t, "fix", writeFile(t, "a.js", unseenBug), "--line", "2", "--model", model, "--json"))[2]
	pairs := writePairs(t,
		data.Pair{Buggy: unseenBug, Fixed: "// Spacing and comments do not count.\n" + strings.ReplaceAll(withReturn(unseenBug), "  ", "\t")},
		data.Pair{Buggy: unseenBug, Fixed: string(third.Apply([]byte(unseenBug))), Line: 2},
		data.Pair{Buggy: unseenBug, Fixed: "rewritten()", Line: 2},
		data.Pair{Buggy: unseenBug, Fixed: withReturn(unseenBug), Line: 99},
	)
	got := evaluate(t, pairs, model)
	if got.Samples != 4 || got.Strict != (engine.Accuracy{Top1: 0.25, Top3: 0.5, Top5: 0.5}) || got.Unusable != 1 ||
		got.OneNode.Samples != 3 || got.OneNode.Location.Top3 != 2.0/3 || got.ByEdit["NONE"].Samples != 1 || got.ByEdit["REP_TYPE"].Strict.Top1 == 0 {
		t.Errorf("scores are %+v", got)
	}
	if table := succeed(t, "eval", pairs, "--model", model); !strings.Contains(table, "4    25.0  50.0  50.0") || !strings.Contains(table, "REP_TYPE") {
		t.Errorf("the table is\n%s", table)
	}
}

func TestUnknownIsALenientHitButNoPatch(t *testing.T) {
	renamed := func(from, to string) data.Pair {
		return data.Pair{Buggy: "load('" + from + "');", Fixed: "load('" + to + "');"}
	}
	var training []data.Pair
	for i := range 10 {
		training = append(training, renamed(fmt.Sprint("old", i), fmt.Sprint("new", i)))
	}
	graphs, model := filepath.Join(t.TempDir(), "graphs"), t.TempDir()
	succeed(t, "prepare", "--train", writePairs(t, training...), "-o", graphs, "--context", "single")
	succeed(t, trainTiny(graphs, model, "--steps", "60")...)

	got := evaluate(t, writePairs(t, renamed("a", "never seen")), model)
	if got.Strict != everyRank(0) || got.Lenient != everyRank(1) || got.UnknownShare != everyRank(1) {
		t.Errorf("a value out of reach scores %+v", got.Scores)
	}
	// UNKNOWN is a wrong answer where the vocabulary has the value.
	if got := evaluate(t, writePairs(t, renamed("a", "old3")), model); got.Lenient.Top1 != 0 || got.UnknownShare != everyRank(0) {
		t.Errorf("a value within reach scores %+v", got.Scores)
	}
}

func TestEvalRefusesBadInput(t *testing.T) {
	refuse(t, 1, "no pairs", "eval", writeFile(t, "empty.jsonl", "\n"), "--model", "unused")
	refuse(t, 1, "line 1", "eval", writeFile(t, "broken.jsonl", "{\n"), "--model", "unused")
}
