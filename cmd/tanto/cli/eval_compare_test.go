package cli

import (
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/tanto-repair/tanto/data"
)

func comparedPairs(t *testing.T) string {
	return writePairs(t,
		data.Pair{ID: "return", Buggy: unseenBug, Fixed: withReturn(unseenBug), Kind: "lost return", Filter: "paper"},
		data.Pair{ID: "typo", Buggy: brokenBasket, Fixed: basket, Kind: "typo", Path: "a.ts"},
		data.Pair{ID: "rewrite", Buggy: unseenBug, Fixed: "rewritten()", Line: 2, Filter: "paper"},
	)
}

func TestSeveralModelsAreComparedAsTheirStoredRanksAre(t *testing.T) {
	pairs, model := comparedPairs(t), tinyModel(t)
	first, second := filepath.Join(t.TempDir(), "first.jsonl"), filepath.Join(t.TempDir(), "second.jsonl")
	compare := func(flags ...string) comparedModels {
		return decodeLines[comparedModels](t, succeed(t, append([]string{"eval", pairs, "--json"}, flags...)...))[0]
	}
	run := compare("--model", model, "--model", "builtin", "--ranks", first, "--ranks", second, "--threads", "3")
	alone := decodeLines[map[string]any](t, succeed(t, "eval", pairs, "--json", "--threads", "1"))[0]
	var printed strings.Builder
	must(t, printJSON(&printed, run.Entrants[1].Scores))
	if !reflect.DeepEqual(decodeLines[map[string]any](t, printed.String())[0], alone) {
		t.Errorf("on three threads and beside another, the built-in model scores %s, and alone %v", &printed, alone)
	}
	if typo := run.ByKind["typo"]; run.Samples != 3 || run.Models[0].Strict != run.Entrants[0].Scores.Strict ||
		typo.Models[1].Difference.Top1 != 1 || run.ByLanguage["typescript"].Samples != 1 {
		t.Errorf("the comparison is %+v", run.Comparison)
	}
	for _, flags := range [][]string{{"--stored", first, "--stored", second}, {"--stored", first, "--model", "builtin"}} {
		if got := compare(flags...); !reflect.DeepEqual(got.Comparison, run.Comparison) || !got.Entrants[0].Stored {
			t.Errorf("%v gives %+v, want %+v", flags, got.Comparison, run.Comparison)
		}
	}
	if got := compare("--stored", first, "--stored", second, "--filter", "paper"); got.Samples != 2 || len(got.ByKind) != 1 {
		t.Errorf("with a filter, the comparison is %+v", got.Comparison)
	}
	if text := succeed(t, "eval", pairs, "--stored", first, "--stored", second); !strings.Contains(text, "+100.0 (+100.0 to +100.0)") || !strings.Contains(text, "kind lost return") {
		t.Errorf("the table is\n%s", text)
	}
}

func TestStoredRanksMustBeThoseOfThePairs(t *testing.T) {
	pairs := comparedPairs(t)
	const first, second, third = `{"id":"return","row":1,"rank":1}` + "\n", `{"id":"typo","row":2,"rank":4}` + "\n", `{"id":"rewrite","row":3,"rank":0}` + "\n"
	for name, text := range map[string]string{
		"in another order":        third + first + second,
		"as Windows saves it":     "\uFEFF" + strings.ReplaceAll(first+second+"\n"+third, "\n", "\r\n"),
		"as the release wrote it": strings.NewReplacer(`"row":1,`, "", `"row":2,`, "", `"row":3,`, "").Replace(first + second + third),
	} {
		got := decodeLines[comparedModels](t, succeed(t, "eval", pairs, "--stored", writeFile(t, "ranks.jsonl", text), "--json"))[0]
		if strict := got.Models[0].Strict; strict.Top3 != 1.0/3 || strict.Top5 != 2.0/3 || got.ByKind["typo"].Models[0].Strict.Top5 != 1 {
			t.Errorf("%s, it scores %+v", name, strict)
		}
	}
	for text, cause := range map[string]string{
		first + third: `no rank for pair 2, "typo"`, first + second + third + first: "line 4",
		first + strings.Replace(second, "typo", "other", 1) + third: "written for other pairs", readFile(t, pairs): "a file that --ranks wrote",
	} {
		refuse(t, 1, cause, "eval", pairs, "--stored", writeFile(t, "ranks.jsonl", text))
	}
	stored := writeFile(t, "ranks.jsonl", first+second+third)
	refuse(t, 2, "an input of this command", "eval", pairs, "--stored", stored, "--model", "builtin", "--ranks", stored)
	refuse(t, 2, "one --ranks for each model", "eval", pairs, "--model", "a", "--model", "b", "--ranks", stored)
	refuse(t, 2, "given twice", "eval", pairs, "--model", "a", "--model", "b", "--ranks", stored, "--ranks", stored)
}

func TestMergedModelsOfferEachOthersPatches(t *testing.T) {
	pairs, model, ranks := comparedPairs(t), tinyModel(t), filepath.Join(t.TempDir(), "ranks.jsonl")
	succeed(t, "eval", pairs, "--model", model, "--ranks", ranks)
	merge := []string{"--model", model, "--model", "builtin", "--merge", "--json"}
	got := decodeLines[comparedModels](t, succeed(t, append([]string{"eval", pairs, "--stored", ranks}, merge...)...))[0]
	if len(got.Models) != 2 || got.Entrants[1].Name != model+" + builtin" || got.Models[0].Strict.Top5 != 1.0/3 || got.Models[1].Strict.Top5 != 2.0/3 {
		t.Errorf("the comparison is %+v", got.Comparison)
	}
	fix := []string{"fix", writeFile(t, "a.js", unseenBug) + ":2"}
	alone, merged := patchesOf(t, succeed(t, append(fix, "--model", model, "--json")...))[0], patchesOf(t, succeed(t, append(fix, merge...)...))[0]
	if merged.Patch != alone.Patch || merged.Score >= alone.Score || merged.Score < alone.Score/2 {
		t.Errorf("one model gives %+v, and the ensemble %+v", alone, merged)
	}
	refuse(t, 2, "two or more", append(fix, "--merge")...)
	refuse(t, 2, "--line", append([]string{"fix", t.TempDir()}, merge...)...)
	refuse(t, 1, "no such file", append(fix, "--model", model, "--model", "missing", "--merge")...)
}
