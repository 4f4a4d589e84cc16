package cli

import (
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/tanto-repair/tanto/data"
)

// outputCommands gives, for each flag that names one file, a command line that lacks only that name.
func outputCommands(t *testing.T) (lines map[string][]string, pairs, run, list string) {
	pairs, run, list = tinyPairs(t, "h"), t.TempDir(), writeFile(t, "list.txt", historyOfFixes(t, 3)+"\n")
	succeed(t, trainTiny(tinyData(t), run, "--steps", "2")...)
	return map[string][]string{
		"ranks":       {"eval", pairs, "--model", run, "--ranks"},
		"analysis":    {"analyze", pairs, "--html"},
		"report":      {"report", run, "-o"},
		"safetensors": {"export", run, "--overwrite", "-o"},
		"onnx":        {"export", run, "--overwrite", "--format", "onnx", "-o"},
		"pairs":       {"mine", list, "--overwrite", "-o"},
	}, pairs, run, list
}

func TestAnOutputReplacesOnlyItsOwnKind(t *testing.T) {
	lines, pairs, run, list := outputCommands(t)
	// One name for all, so that only the content tells them apart.
	files := map[string]string{
		"page":       writeFile(t, "a.html", "<!doctype html>\n<title>My site</title>\n"),
		"checkpoint": writeFile(t, "a.html", readFile(t, run, "checkpoint.safetensors")),
		"weights":    writeFile(t, "a.html", "\x20\x00\x00\x00\x00\x00\x00\x00"+`{"__metadata__":{"format":"pt"}}`),
	}
	for kind, line := range lines {
		files[kind] = writeFile(t, "a.html", "")
		succeed(t, append(line, files[kind])...)
		succeed(t, append(line, files[kind])...)
	}
	models := []string{"safetensors", "onnx"}
	for kind, line := range lines {
		for other, path := range files {
			if other == kind || slices.Contains(models, kind) && slices.Contains(models, other) {
				continue
			}
			before := readFile(t, path)
			if refuse(t, 1, "remove it first", append(line, path)...); readFile(t, path) != before {
				t.Errorf("%s replaced %s", kind, other)
			}
		}
	}
	succeed(t, append(lines["ranks"], writeFile(t, "released", `{"id":"a","rank":0}`+"\n"))...)

	model := filepath.Join(run, "model.safetensors")
	for kind, inputs := range map[string][]string{"ranks": {pairs, model}, "analysis": {pairs}, "safetensors": {model}, "pairs": {list}} {
		for _, input := range inputs {
			symbolic, hard := filepath.Join(t.TempDir(), "link"), filepath.Join(t.TempDir(), "link")
			must(t, os.Symlink(input, symbolic))
			must(t, os.Link(input, hard))
			for _, name := range []string{input, symbolic, hard} {
				refuse(t, 2, "an input", append(lines[kind], name)...)
			}
		}
	}
}

func TestOutputsGoThroughPipesAndLinks(t *testing.T) {
	lines, _, _, _ := outputCommands(t)
	for kind, line := range lines {
		folder := t.TempDir()
		pipe, link := filepath.Join(folder, "pipe"), filepath.Join(folder, "link.html")
		must(t, os.Symlink("target", link))
		succeed(t, append(line, link)...)

		must(t, syscall.Mkfifo(pipe, 0o600))
		piped := make(chan []byte)
		go func() {
			reader, _ := os.Open(pipe)
			defer reader.Close()
			content, _ := io.ReadAll(reader)
			piped <- content
		}()
		succeed(t, append(line, pipe)...)
		if info, err := os.Lstat(pipe); err != nil || info.Mode().IsRegular() {
			t.Fatalf("%s replaced the pipe", kind)
		}
		// The tensors of a safetensors file come in any order.
		if got, want := <-piped, readFile(t, folder, "target"); len(got) != len(want) || len(got) == 0 {
			t.Errorf("%s: the pipe got %d bytes, and the link's target %d", kind, len(got), len(want))
		}
	}

	log, err := os.OpenFile(writeFile(t, "log", `{"id":"earlier"}`+"\n"), os.O_WRONLY|os.O_APPEND, 0)
	must(t, err)
	defer log.Close()
	process := subprocess(append(lines["pairs"], "/dev/stdout")...)
	process.Stdout = log
	must(t, process.Run())
	if got := decodeLines[data.Pair](t, readFile(t, log.Name())); len(got) != 3 || got[0].ID != "earlier" {
		t.Errorf("appending to standard output gives %+v", got)
	}
}

func TestOverwriteSparesAnotherProgramsFilesInAFolder(t *testing.T) {
	graphs, pairs := tinyData(t), tinyPairs(t, "h")
	for _, name := range []string{"model.safetensors", "run.json", "metrics.jsonl", "train.arrow"} {
		path := writeFile(t, name, `{"mine": true}`)
		line := trainTiny(graphs, filepath.Dir(path), "--steps", "1", "--overwrite")
		if strings.HasSuffix(name, ".arrow") {
			line = []string{"prepare", pairs, "-o", filepath.Dir(path), "--overwrite"}
		}
		if refuse(t, 1, "not written by", line...); readFile(t, path) != `{"mine": true}` {
			t.Errorf("%s was replaced", name)
		}
	}
}

func TestWriteKeepsTheOwnerAndReportsACutHardLink(t *testing.T) {
	file, other := writeFile(t, "basket.js", brokenBasket), filepath.Join(t.TempDir(), "other.js")
	must(t, os.Link(file, other))
	uid, gid := os.Geteuid(), os.Getegid()
	if uid == 0 {
		uid, gid = 1234, 5678
	}
	must(t, os.Chown(file, uid, gid))
	must(t, os.Chmod(file, 0o766))
	got := tanto("fix", file, "--line", "13", "--write")
	if !strings.Contains(got.stderr, "2 hard links") || readFile(t, file) != basket || readFile(t, other) != brokenBasket {
		t.Errorf("got %+v", got)
	}
	info, err := os.Stat(file)
	must(t, err)
	if owner := info.Sys().(*syscall.Stat_t); int(owner.Uid) != uid || int(owner.Gid) != gid || info.Mode() != 0o766 {
		t.Errorf("the file is %v, of %d:%d", info.Mode(), owner.Uid, owner.Gid)
	}
	if got := tanto("fix", other, "--line", "13", "--write"); strings.Contains(got.stderr, "hard link") {
		t.Errorf("a file with one name gives %+v", got)
	}
}
