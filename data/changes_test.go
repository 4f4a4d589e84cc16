package data

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow/go/v16/arrow"

	"github.com/tanto-repair/tanto/data/internal/table"
)

func allChanges(folder, split string) (pairs []Pair, _ error) {
	for pair, err := range ReadChanges(folder, split) {
		if err != nil {
			return pairs, err
		}
		pairs = append(pairs, pair)
	}
	return pairs, nil
}

func TestChangesComeBackAsTheyWent(t *testing.T) {
	want := []Pair{
		{ID: "mined", Buggy: "f(a)", Fixed: "f(b)", Repo: "o/n", Commit: "c", Path: "a.js", Filter: "paper", Op: "REP_VAL", Line: 1},
		{ID: "shares a first byte", Buggy: "\uFEFFg()\r\nf('é')", Fixed: "\uFEFFg()\r\nf('è')", Op: "REP_VAL", Line: 2},
		{ID: "shares a last byte", Buggy: "f('é')", Fixed: "f('ũ')", Op: "REP_VAL", Line: 1},
		{ID: "repeats itself", Buggy: "f(a, a)", Fixed: "f(a, a, a)", Op: "ADD_NODE", Line: 1},
		{ID: "beyond one node", Buggy: "g()\nif (a) b()", Fixed: "g()\nif (!a) b(1)", Op: "NONE", Line: 2},
		{ID: "two lines", Buggy: "h()\nf(a)\ng(a)", Fixed: "h()\nf(b)\ng(b)", Op: "NONE", Line: 2, ImportedExports: "./a\tb c\n"},
		{ID: "a guard", Buggy: "function f(a) {\n  g(a)\n}", Fixed: "function f(a) {\n  if (!a) {\n    return\n  }\n  g(a)\n}", Op: "NONE", Line: 2},
		{ID: "over the node limit", Buggy: "f(1, 2, 3, 4, 5, 6, 7, 8)", Fixed: "f(1, 2, 3, 4, 5, 6, 7)", Op: "DEL_NODE", Line: 1},
	}
	given := []Pair{{Buggy: "f(a)\n\n\n\n\ng(a)", Fixed: "f(b)\n\n\n\n\ng(b)"}}
	for i, pair := range want {
		want[i].Language, pair.Op, pair.Line = "javascript", "", 0
		given = append(given, pair)
	}
	for _, noGraphs := range []bool{false, true} {
		_, folder := prepare(t, PrepareOptions{Train: writePairs(t, given...), NoGraphs: noGraphs, MaxNodes: 14})
		if got, err := allChanges(folder, "train"); err != nil || !slices.Equal(got, want) {
			t.Errorf("got %+v, %v", got, err)
		}
		if _, err := allChanges(folder, "valid"); !errors.Is(err, os.ErrNotExist) {
			t.Errorf("a split without changes: %v", err)
		}
		if _, err := ReadDataset(folder); noGraphs {
			wantError(t, err, "--no-graphs")
		}
	}
}

func TestOnlyNoGraphsTrustsARecordedOp(t *testing.T) {
	pairs := writePairs(t, Pair{Buggy: "f(a)", Fixed: "f(b)", Op: "ADD_NODE", Line: 1}, Pair{Buggy: "g(a)", Fixed: "g(b)", Op: "REP_VAL", Line: 2})
	for noGraphs, op := range map[bool]string{false: "REP_VAL", true: "ADD_NODE"} {
		if report, _ := prepare(t, PrepareOptions{Train: pairs, NoGraphs: noGraphs}); report.Ops[op] != 1 || report.Skipped[skipBadLine] != 1 {
			t.Errorf("got %+v", report)
		}
	}
}

func TestChangesStreamAcrossRecordBatches(t *testing.T) {
	padding := strings.Repeat("// padding\n", bytesPerRecord/100)
	pairs := fixes(12, func(_ int, pair *Pair) {
		pair.Buggy, pair.Fixed, pair.Op, pair.Line, pair.Language = pair.Buggy+padding, pair.Fixed+padding, "REP_VAL", 1, "javascript"
	})
	_, folder := prepare(t, PrepareOptions{Train: writePairs(t, pairs...), NoGraphs: true})
	if got, err := allChanges(folder, "train"); err != nil || !slices.Equal(got, pairs) {
		t.Errorf("got %d pairs, %v", len(got), err)
	}
	defer func() {
		if cause := recover(); cause != "the caller's" {
			t.Errorf("the caller's panic became %v", cause)
		}
	}()
	for range ReadChanges(folder, "train") {
		panic("the caller's")
	}
}

func TestReadChangesChecksEveryRow(t *testing.T) {
	const row = `{"op": "NONE", "line": 1, "buggy": "é\n", "start": 0, "end": 2, "text": "e"}`
	read := func(columns []arrow.Field, version, second string) error {
		folder := t.TempDir()
		file, err := os.Create(filepath.Join(folder, "test.changes.arrow"))
		must(t, err)
		w, err := table.NewWriter(file, columns, 1, map[string]string{versionKey: version})
		must(t, err)
		for _, text := range []string{row, second} {
			must(t, w.UnmarshalJSON([]byte(text)))
			must(t, w.EndRow(1))
		}
		must(t, errors.Join(w.Close(), file.Close()))
		_, err = allChanges(folder, "test")
		return err
	}
	must(t, read(changeColumns, "1", row))
	wantError(t, read(changeColumns, "2", row), "upgrade tanto")
	wantError(t, read(changeColumns[:len(changeColumns)-2], "1", row), `"text" is missing`)
	must(t, read(changeColumns[:len(changeColumns)-1], "1", row))
	for _, tc := range [][3]string{
		{`"NONE"`, `"SWAP"`, "op is"},
		{`"line": 1`, `"line": 0`, "line 0"},
		{`"line": 1`, `"line": 2`, "line 2"},
		{`"start": 0`, `"start": -1`, "from -1"},
		{`"start": 0`, `"start": null`, "from -1"},
		{`"start": 0`, `"start": 3`, "from 3 to 2"},
		{`"end": 2`, `"end": 4`, "to 4"},
		{`"end": 2`, `"end": 1`, "cuts a character"},
	} {
		wantError(t, read(changeColumns, "1", strings.Replace(row, tc[0], tc[1], 1)), "test.changes.arrow: row 1", tc[2])
	}
}
