package data

import (
	"fmt"
	"io/fs"
	"iter"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"github.com/tanto-repair/tanto/data/internal/fileutil"
	"github.com/tanto-repair/tanto/slicer"
)

// codRepSets finds the folders with Tasks and Solutions: the given one, or those up to two levels under it.
func codRepSets(folder string) (sets []string) {
	for _, pattern := range []string{"Tasks", "*/Tasks", "*/*/Tasks"} {
		found, _ := fs.Glob(os.DirFS(folder), pattern) // fails only for a bad pattern
		for _, tasks := range found {
			if set := filepath.Join(folder, path.Dir(tasks)); fileutil.Exists(filepath.Join(set, "Solutions")) {
				sets = append(sets, set)
			}
		}
	}
	return sets
}

func readCodRep(sets []string) iter.Seq2[Pair, error] {
	return func(yield func(Pair, error) bool) {
		for _, set := range sets {
			tasks, err := os.ReadDir(filepath.Join(set, "Tasks"))
			if err != nil {
				yield(Pair{}, err)
				return
			}
			for _, task := range tasks {
				if name := task.Name(); filepath.Ext(name) == ".txt" && name[0] != '.' {
					if pair, err := readCodRepTask(set, name); !yield(pair, err) || err != nil {
						return
					}
				}
			}
		}
	}
}

// CodRep names no projects. The start of a file's package, such as org.apache, keeps copies of a change in one split.
var javaOrganisation = regexp.MustCompile(`(?m)^\s*package\s+((?:(?:com|org|net|edu|[a-z]{2})\.)?\w+)[\w.]*\s*;`)

// A task is a new line, an empty line and a source. Its solution is the number of the line to replace.
func readCodRepTask(set, name string) (Pair, error) {
	taskPath, solutionPath := filepath.Join(set, "Tasks", name), filepath.Join(set, "Solutions", name)
	task, err := ReadFile(taskPath, MaxRecordBytes)
	if err != nil {
		return Pair{}, err
	}
	solution, err := ReadFile(solutionPath, MaxRecordBytes)
	if err != nil {
		return Pair{}, err
	}
	text := func(content []byte) string { return strings.TrimPrefix(asUnicode(string(content)), "\uFEFF") }
	lines := strings.SplitAfter(text(task), "\n")
	if len(lines) < 3 || strings.TrimSpace(lines[1]) != "" {
		return Pair{}, fmt.Errorf("%s is no CodRep task: it needs the new line, an empty line and the source", taskPath)
	}
	newLine, lines := strings.TrimSpace(lines[0]), lines[2:]
	line, err := strconv.Atoi(strings.TrimSpace(text(solution)))
	if err != nil || line < 1 || line > len(lines) {
		return Pair{}, fmt.Errorf("%s must hold a line number from 1 to %d", solutionPath, len(lines))
	}
	id := asUnicode(filepath.Base(set) + "/" + strings.TrimSuffix(name, ".txt"))
	pair := Pair{ID: id, Buggy: strings.Join(lines, ""), Line: line, Language: slicer.Java.String()}
	if found := javaOrganisation.FindStringSubmatch(pair.Buggy); found != nil {
		pair.Repo = strings.Clone(found[1])
	}
	lines[line-1] = strings.Replace(lines[line-1], strings.TrimSpace(lines[line-1]), newLine, 1)
	pair.Fixed = strings.Join(lines, "")
	return pair, nil
}
