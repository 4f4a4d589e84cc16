package cli

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/tanto-repair/tanto/cmd/tanto/internal/outfile"
	"github.com/tanto-repair/tanto/engine"
)

// fileKind is what an output flag writes, and so all that it may replace.
type fileKind struct {
	name string
	// matches is given the start of a file that is not empty.
	matches func(path string, start []byte) bool
}

// sniffedBytes holds a model's header, with its vocabulary.
const sniffedBytes = 16 << 20

// checkOutput refuses a path where writing would cost one of the command's inputs, or a file of another kind.
func checkOutput(flag, path string, kind fileKind, inputs ...string) error {
	if err := checkNotAnInput(flag, path, inputs...); err != nil {
		return err
	}
	if info, err := os.Stat(path); err != nil || info.Size() == 0 || outfile.IsStream(path) {
		return nil
	}
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	start, err := io.ReadAll(io.LimitReader(file, sniffedBytes))
	if err != nil || kind.matches(path, start) {
		return err
	}
	return fmt.Errorf("%s would replace %s, which is not %s; choose another name, or remove it first", flag, path, kind.name)
}

// checkNotAnInput knows a file by any of its names and links.
func checkNotAnInput(flag, path string, inputs ...string) error {
	output, err := os.Stat(path)
	if err != nil {
		return nil // there is nothing to lose, and writing reports any other problem
	}
	if output.IsDir() {
		return fmt.Errorf("%s is a folder, not a plain file; give %s a file's name", path, flag)
	}
	if output.Mode().IsRegular() && slices.ContainsFunc(inputs, func(input string) bool {
		info, err := os.Stat(input)
		return err == nil && os.SameFile(info, output)
	}) {
		return usagef("%s would replace %s, which is an input of this command", flag, path)
	}
	return nil
}

// modelFiles lists the files that a MODEL argument may stand for.
func modelFiles(model string) []string {
	if model == engine.BuiltIn {
		return nil
	}
	files := []string{model}
	for _, name := range []string{"model.safetensors", "best.safetensors", "checkpoint.safetensors", "run.json", "metrics.jsonl"} {
		files = append(files, filepath.Join(model, name))
	}
	return files
}

func startingWith(name, pattern string) fileKind {
	return fileKind{name, func(_ string, start []byte) bool { return regexp.MustCompile("^" + pattern).Match(start) }}
}

const pageStart = `<!doctype html>\s+<html lang="en">\s+(<meta .*>\s+)+<title>`

var (
	ranksFile    = startingWith("a file of ranks", `\{"id":".*",("row":\d+,)?"rank":\d+\}\r?\n`)
	analysisPage = startingWith("a page of 'tanto analyze'", pageStart+"Analysis of ")
	reportPage   = startingWith("a page of 'tanto report'", pageStart+"Training runs<")
	exportFile   = fileKind{"a model that 'tanto export' writes", isExport}
)

// isExport refuses the models of other programs, and checkpoints, which hold more than an export does.
// A file that is neither format can only be a damaged export if it is named like one.
func isExport(path string, start []byte) bool {
	const lengthBytes = 8
	var header struct {
		Metadata map[string]string `json:"__metadata__"`
	}
	switch {
	case len(start) > lengthBytes && start[lengthBytes] == '{' && binary.LittleEndian.Uint32(start[4:]) == 0:
		err := json.NewDecoder(bytes.NewReader(start[lengthBytes:])).Decode(&header)
		return err == nil && header.Metadata["tanto_version"] != "" && header.Metadata["training"] == ""
	case len(start) > 2 && start[0] == 0x08: // ONNX starts with its version, and then its producer's name
		return bytes.HasPrefix(start[2:], []byte("\x12\x05tanto"))
	}
	return filepath.Ext(path) == ".safetensors" || filepath.Ext(path) == ".onnx"
}
