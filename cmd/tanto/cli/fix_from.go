package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/tanto-repair/tanto/cmd/tanto/internal/frames"
	"github.com/tanto-repair/tanto/cmd/tanto/internal/localize"
	"github.com/tanto-repair/tanto/engine"
	"github.com/tanto-repair/tanto/slicer"
)

const (
	maxLogBytes = 64 << 20
	// maxLoggedLines is the most lines that one run patches, and maxFrames the most of one stack.
	maxLoggedLines, maxFrames = 100, 3
	// callerShare scales the scores of a frame once for each frame above it.
	callerShare = 0.25
)

// loggedLine is a line that a log points at.
type loggedLine struct {
	path   string
	line   int
	weight float64
}

// suggestFromLog patches the lines of the project in a folder that the --from file points at.
func (f *fixFlags) suggestFromLog(cmd *cobra.Command, folder string) (suggestions []suggestion, emptyMessage string, err error) {
	if !isFolder(folder) {
		return nil, "", usagef("--from takes the project's folder, and %s is not a folder", folder)
	}
	log, err := readLog(cmd.InOrStdin(), f.from)
	if err != nil {
		return nil, "", err
	}
	lines, err := loggedLines(log, folder)
	if err != nil {
		return nil, "", err
	}
	if f.format == "diff" {
		// The diff is applied whole, and the callers of a faulty line are mostly sound.
		lines = slices.DeleteFunc(lines, func(l loggedLine) bool { return l.weight < 1 })
	}
	if len(lines) > maxLoggedLines {
		fmt.Fprintf(cmd.ErrOrStderr(), "tanto: warning: taking the first %d of %d lines\n", maxLoggedLines, len(lines))
		lines = lines[:maxLoggedLines]
	}
	suggestions = []suggestion{}
	err = f.use(func(model *engine.Model) error {
		var failures []error
		for _, l := range lines {
			found, err := f.suggestAtLoggedLine(cmd, model, l)
			if err != nil {
				failures = append(failures, fmt.Errorf("%s: %w", l.path, err))
			}
			suggestions = append(suggestions, found...)
		}
		if len(failures) == len(lines) {
			return failures[0]
		}
		for _, err := range failures {
			fmt.Fprintf(cmd.ErrOrStderr(), "Skipped %v\n", err)
		}
		return nil
	})
	slices.SortStableFunc(suggestions, func(a, b suggestion) int { return cmp.Compare(b.Score, a.Score) })
	return suggestions, "The model has no patch for the lines that --from names.", err
}

func (f *fixFlags) suggestAtLoggedLine(cmd *cobra.Command, model *engine.Model, l loggedLine) (suggestions []suggestion, err error) {
	text, path, err := f.read(cmd, l.path)
	if err != nil {
		return nil, err
	}
	source, err := f.parse(path, text)
	if err != nil {
		return nil, err
	}
	found, err := model.SuggestSource(cmd.Context(), source, l.line, f.search)
	for _, patch := range found.Patches {
		patch.Score *= l.weight
		suggestions = append(suggestions, suggestion{Finding: engine.Finding{Patch: patch, Line: l.line}, Path: path, Source: text})
	}
	return suggestions, err
}

// readLog also takes UTF-16, which Windows PowerShell writes for a redirection.
func readLog(input io.Reader, path string) (string, error) {
	if path != "-" {
		file, err := os.Open(path)
		if err != nil {
			return "", err
		}
		defer file.Close()
		input = file
	}
	log, err := io.ReadAll(io.LimitReader(transform.NewReader(input, unicode.BOMOverride(transform.Nop)), maxLogBytes+1))
	if len(log) > maxLogBytes {
		return "", fmt.Errorf("the --from file is larger than the limit of %d MiB", maxLogBytes>>20)
	}
	return string(log), err
}

// loggedLines lists each line once, in the log's order. It leaves out the frames in tests, since a failed assertion is no reason to change it.
func loggedLines(log, folder string) (lines []loggedLine, err error) {
	root, err := filepath.Abs(folder)
	if err != nil {
		return nil, err
	}
	type place struct {
		path string
		line int
	}
	places, framesInTests, framesAbove := map[place]int{}, 0, 0
	for _, location := range frames.Parse(log, root) {
		if location.Depth == 0 {
			framesAbove = 0
		}
		if framesAbove == maxFrames {
			continue
		}
		if location.Kind == frames.StackFrame {
			location = location.Original(root)
		}
		name, err := filepath.Rel(root, location.Path)
		if _, isCode := slicer.LanguageOf(name); err != nil || !isCode {
			continue
		}
		if location.Kind == frames.StackFrame && !localize.IsSource(name) {
			framesInTests++
			continue
		}
		weight := 1.0
		for range framesAbove {
			weight *= callerShare
		}
		framesAbove++
		if i, seen := places[place{name, location.Line}]; seen {
			lines[i].weight = max(lines[i].weight, weight)
			continue
		}
		places[place{name, location.Line}] = len(lines)
		lines = append(lines, loggedLine{filepath.Join(folder, name), location.Line, weight})
	}
	switch {
	case len(lines) > 0:
		return lines, nil
	case framesInTests > 0:
		return nil, errors.New("the stack has frames only in tests; to find the faulty line from a failing test, use tanto repair --test COMMAND")
	}
	return nil, fmt.Errorf("the --from file has no stack frame, or message of tsc or ESLint, that names a source under %s", root)
}
