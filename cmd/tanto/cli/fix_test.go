package cli

import (
	"compress/gzip"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tanto-repair/tanto/data"
	"github.com/tanto-repair/tanto/engine"
	"github.com/tanto-repair/tanto/slicer"
)

func tinyModel(t *testing.T) string {
	run := t.TempDir()
	succeed(t, trainTiny(tinyData(t), run, "--steps", "100")...)
	return run
}

func patchesOf(t *testing.T, output string) []engine.Patch {
	t.Helper()
	return decodeLines[struct{ Patches []engine.Patch }](t, output)[0].Patches
}

func withReturn(source string) string { return strings.Replace(source, "shape.", "return shape.", 1) }

func TestFixRepairsUnseenCodeHoweverItIsSaved(t *testing.T) {
	model := tinyModel(t)
	for name, source := range map[string]string{
		"clean":           unseenBug,
		"CRLF":            strings.ReplaceAll(unseenBug, "\n", "\r\n"),
		"byte order mark": "\uFEFF" + unseenBug,
		"tab and comment": strings.Replace(unseenBug, "{\n  ", "{ // größe 🎉\n\t", 1),
		"no last newline": strings.TrimSpace(unseenBug),
	} {
		patches := patchesOf(t, succeed(t, "fix", writeFile(t, "my file.js", source), "--line", "2", "--model", model, "--json"))
		if len(patches) != 5 || string(patches[0].Apply([]byte(source))) != withReturn(source) {
			t.Errorf("%s: patches are %+v", name, patches)
		}
	}
	diff := succeed(t, "fix", writeFile(t, "a.js", unseenBug), "--line", "2", "--model", model, "--top", "1")
	if !strings.Contains(diff, "@@\n function area(shape, unit) {\n-  shape.measure(unit);\n+  return shape.measure(unit);\n }\n") {
		t.Errorf("the diff is %q", diff)
	}
}

func TestPatchesAreValidDistinctAndOnTheLine(t *testing.T) {
	// Renaming b to a, or deleting the constant's value, would be an early error.
	const source = "const a = 1;\nconst b = f(a, a);\n"
	args := []string{"fix", writeFile(t, "a.js", source), "--line", "2", "--model", tinyModel(t), "--json", "--top", "20"}
	patches := patchesOf(t, succeed(t, args...))
	original, err := data.Fingerprint(slicer.JavaScript, []byte(source))
	must(t, err)
	seen := map[data.Digest]bool{original: true}
	offTheLine := func(p engine.Patch) bool { return p.End < strings.Index(source, "\n") }
	for i, patch := range patches {
		patched := patch.Apply([]byte(source))
		result, err := data.Fingerprint(slicer.JavaScript, patched)
		must(t, err)
		if slicer.Check(patched) != nil || seen[result] || offTheLine(patch) || i > 0 && patch.Score > patches[i-1].Score {
			t.Errorf("patch %d is invalid, repeated, misplaced or out of order: %q", i, patched)
		}
		seen[result] = true
	}
	if len(patches) != 20 {
		t.Errorf("got %d patches, want 20", len(patches))
	}
	if !slices.ContainsFunc(patchesOf(t, succeed(t, append(args, "--anywhere", "--top", "300")...)), offTheLine) {
		t.Error("--anywhere never left the line")
	}
}

func TestWriteKeepsLinksAndPermissions(t *testing.T) {
	model, target, link := tinyModel(t), writeFile(t, "a.js", unseenBug), filepath.Join(t.TempDir(), "link.js")
	must(t, os.Symlink(target, link))
	must(t, os.Chmod(target, 0o444))
	refuse(t, 1, "read-only", "fix", link, "--line", "2", "--model", model, "--write")
	must(t, os.Chmod(target, 0o770))
	succeed(t, "fix", link, "--line", "2", "--model", model, "--write")
	info, err := os.Stat(target)
	must(t, err)
	if got := readFile(t, target); got != withReturn(unseenBug) || info.Mode().Perm() != 0o770 {
		t.Errorf("the file is %q, with mode %v", got, info.Mode())
	}
}

func TestBatchAnswersEveryLineInOrder(t *testing.T) {
	const good = `"buggy": "function f(x) {\n  x.go(1);\n}", "line": 2}`
	requests := "\uFEFF{\"id\": 7, " + good + "\r\n\nnot JSON\n" + `{"id": "far", "buggy": "f()", "line": 9}` + "\n" +
		"{\"id\": 8, \"buggy\": \"f('caf\xe9', 1)\", \"line\": 1}\n" + `{"id": "last", ` + good
	model := tinyModel(t)
	printed := succeed(t, "fix", "--batch", writeFile(t, "in.jsonl", requests), "--model", model, "--top", "2")
	answers := decodeLines[batchAnswer](t, printed)
	for i, want := range []struct{ id, cause string }{{"7", ""}, {"null", "broken JSON"}, {`"far"`, "line 9"}, {"8", "not UTF-8"}, {`"last"`, ""}} {
		got := answers[i]
		if string(got.ID) != want.id || !strings.Contains(got.Error, want.cause) || (len(got.Patches) == 2) != (want.cause == "") {
			t.Errorf("answer %d is %+v, want %+v", i, got, want)
		}
	}
	var zipped strings.Builder
	zipper := gzip.NewWriter(&zipped)
	if _, err := zipper.Write([]byte(`{"id": 7, ` + good)); err != nil || zipper.Close() != nil {
		t.Fatal("cannot compress the request")
	}
	want, _, _ := strings.Cut(printed, "\n")
	if got := succeed(t, "fix", "--batch", writeFile(t, "zipped.jsonl", zipped.String()), "--model", model, "--top", "2"); got != want+"\n" {
		t.Errorf("a gzipped request gives %s, want %s", got, want)
	}
}

func TestBatchAcceptsWhatEvalDoesAndCountsFailures(t *testing.T) {
	const buggy, fixed = "f();\nlog(items.lenght);", "f();\nlog(items.length);"
	request := func(rest string) string { return `{"id": "a", "buggy": ` + asJSON(buggy) + rest + "}\n" }
	want := tantoReading(request(`, "line": 2`), "fix", "--batch", "-")
	if want.stderr != "" || !strings.Contains(want.stdout, `"text":"length"`) {
		t.Fatalf("a clean line gives %+v", want)
	}
	for _, rest := range []string{`, "line": "2"`, `, "line": 2.0, "language": null`, `, "fixed": ` + asJSON(fixed)} {
		if got := tantoReading(request(rest), "fix", "--batch", "-"); got != want {
			t.Errorf("%s gives %+v", rest, got)
		}
	}
	if got := tanto("fix", "--batch", writeTree(t, map[string]string{"a_buggy.js": buggy, "a_fixed.js": fixed})); got != want {
		t.Errorf("a folder of pairs gives %+v", got)
	}
	got := tantoReading(request(`, "line": 2`)+request("")+request(`, "line": [2]`), "fix", "--batch", "-")
	const count = `tanto: warning: 2 of 3 lines failed; the first is line 2 of standard input: field "line" is missing` + "\n"
	if got.status != 0 || got.stderr != count || !strings.Contains(got.stdout, "is [2], but lines count from 1") {
		t.Errorf("two bad lines give %+v", got)
	}
}

func TestAScanSaysWhatItSkipped(t *testing.T) {
	inRepository(t, ".", map[string]string{".gitignore": "/out", "out/a.js": brokenBasket, "src/a.js": basket, "src/a.min.js": brokenBasket})
	got := tanto("fix", ".", "--json")
	if got.stdout != "{\"patches\":[]}\n" || !strings.HasPrefix(got.stderr, "Skipped 1 (ignored by git): out/\nSkipped 1 (minified): src/a.min.js\n") {
		t.Errorf("got %+v", got)
	}
}

func TestFixRefusesBadInput(t *testing.T) {
	model, file := tinyModel(t), writeFile(t, "a.js", "f(1);\n\n// note\n")
	fix := func(status int, cause, path, line, model string) {
		t.Helper()
		refuse(t, status, cause, "fix", path, "--line", line, "--model", model)
	}
	fix(1, "no such file", "no-such.js", "1", model)
	fix(1, "binary", writeFile(t, "a.png", "\x89PNG\x00\x00\x01"), "1", model)
	fix(1, "out of range", file, "9", model)
	fix(1, "out of range", file, "0", model)
	fix(1, "no code", file, "2", model)
	fix(1, "no code", file, "3", model)
	fix(1, "the limit is 200000", writeFile(t, "long.js", "f(["+strings.Repeat("0,", 200_000)+"]);"), "1", model)
	fix(1, "no such file", file, "1", file+".missing")
	fix(1, "has no model.safetensors", file, "1", t.TempDir())
	fix(1, "not a whole safetensors file", file, "1", file)
	other := strings.Replace(readFile(t, model, "model.safetensors"), `"model":"katana"`, `"model":"sabre2"`, 1)
	fix(1, "does not match its sha256", file, "1", writeFile(t, "other.safetensors", other))
	refuse(t, 2, "--line", "fix", file, "--model", model)
	refuse(t, 2, "--top", "fix", file, "--line", "1", "--top", "0", "--model", model)
}
