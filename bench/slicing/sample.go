package main

import (
	"io/fs"
	"math/rand"
	"os"
	"path/filepath"
	"slices"

	"github.com/tanto-repair/tanto/data"
	"github.com/tanto-repair/tanto/slicer"
)

// sample is one criterion, in a source that the second parser accepts.
type sample struct {
	name     string
	language slicer.Language
	source   []byte
	line     int
}

func draw(paths []string, count int, random *rand.Rand) ([]sample, error) {
	if info, err := os.Stat(paths[0]); err != nil {
		return nil, err
	} else if info.IsDir() {
		return drawLines(paths, count, random)
	}
	return drawPairs(paths, count, random)
}

func drawLines(folders []string, count int, random *rand.Rand) ([]sample, error) {
	var files, samples []sample
	for _, folder := range folders {
		err := filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
			language, isSource := slicer.LanguageOf(path)
			if err != nil || !isSource || language == slicer.Java || !entry.Type().IsRegular() {
				return err
			}
			source, err := os.ReadFile(path)
			if err == nil && language.Check(source) == nil {
				files = append(files, sample{name: path, language: language, source: source})
			}
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	random.Shuffle(len(files), func(i, j int) { files[i], files[j] = files[j], files[i] })
	for i, file := range files {
		tree, err := file.language.Parse(file.source)
		if err != nil {
			continue
		}
		left := len(files) - i
		wanted := len(samples) + (count-len(samples)+left-1)/left
		for _, line := range random.Perm(tree.Line(len(file.source))) {
			if file.line = line + 1; len(samples) < wanted && saysSomething(tree, file.line) {
				samples = append(samples, file)
			}
		}
	}
	return samples, nil
}

// saysSomething reports whether a line has more than brackets and keywords: a name, a literal or an operator.
func saysSomething(tree *slicer.Tree, line int) bool {
	nodes, _ := tree.NodesOn(line)
	return slices.ContainsFunc(nodes, func(n int) bool { return tree.Nodes[n].Value != "" })
}

// drawPairs keeps a reservoir of pairs, larger than count since many are not one-node fixes.
func drawPairs(paths []string, count int, random *rand.Rand) ([]sample, error) {
	var drawn []data.Pair
	seen := 0
	for _, path := range paths {
		for pair, err := range data.ReadPairs(path) {
			if err != nil {
				return nil, err
			}
			if seen++; len(drawn) < 4*count {
				drawn = append(drawn, pair)
			} else if slot := random.Intn(seen); slot < len(drawn) {
				drawn[slot] = pair
			}
		}
	}
	random.Shuffle(len(drawn), func(i, j int) { drawn[i], drawn[j] = drawn[j], drawn[i] })
	var samples []sample
	for _, pair := range drawn {
		if len(samples) == count {
			break
		}
		if s, ok := fixOf(pair); ok {
			samples = append(samples, s)
		}
	}
	return samples, nil
}

func fixOf(pair data.Pair) (sample, bool) {
	language, err := pair.SourceLanguage()
	if err != nil || language.Check([]byte(pair.Buggy)) != nil {
		return sample{}, false
	}
	change, err := data.Diff(language, []byte(pair.Buggy), []byte(pair.Fixed))
	if err != nil || change.Op == data.None {
		return sample{}, false
	}
	return sample{pair.ID, language, []byte(pair.Buggy), change.Line}, true
}
