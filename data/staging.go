package data

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/klauspost/compress/gzip"

	"github.com/tanto-repair/tanto/data/internal/pairfile"
	"github.com/tanto-repair/tanto/data/internal/table"
)

// pairsComment marks, in their gzip header, the pairs files that Prepare may replace.
const pairsComment = "held out by tanto prepare"

func graphFile(s split) string   { return splitNames[s] + ".arrow" }
func changesFile(s split) string { return splitNames[s] + changesSuffix }
func pairsFile(s split) string   { return splitNames[s] + ".jsonl.gz" }

// existingDataset lists the files of the data set in the output folder. It
// fails if writing there would cost a file that is not part of one.
func existingDataset(options *PrepareOptions) ([]string, error) {
	entries, err := os.ReadDir(options.Folder)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, fmt.Errorf("the data set needs a folder: %w", err)
	}
	var paths []string
	for _, entry := range entries {
		name, path := entry.Name(), filepath.Join(options.Folder, entry.Name())
		graphs := graphFileName.FindStringSubmatch(name)
		isPairs := name == pairsFile(validSplit) || name == pairsFile(testSplit)
		stem, hasSuffix := strings.CutSuffix(name, changesSuffix)
		isTable := graphs != nil || hasSuffix && slices.Contains(splitNames[:], stem)
		switch {
		case !isTable && !isPairs:
		case graphs != nil && graphs[2] != "":
			return nil, fmt.Errorf("%s would be read as part of the new data set; choose another folder", path)
		case isRegular(path) && !isInput(path, options) && (isTable && isTableFile(path) || isHeldOutFile(path)):
			paths = append(paths, path)
		case isTable || len(options.Pairs) > 0:
			return nil, fmt.Errorf("%s is in the way, and is an input or was not written by 'tanto prepare'; choose another folder", path)
		}
	}
	return paths, nil
}

func checkDestination(options *PrepareOptions) error {
	existing, err := existingDataset(options)
	if len(existing) > 0 && !options.Overwrite {
		return fmt.Errorf("%s already holds a data set; choose another folder, or replace it with --overwrite", options.Folder)
	}
	return err
}

func isInput(path string, options *PrepareOptions) bool {
	info, err := os.Stat(path)
	return err == nil && slices.ContainsFunc(options.inputs(), func(input string) bool {
		other, err := os.Stat(input)
		return err == nil && os.SameFile(info, other)
	})
}

func isRegular(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

// isTableFile tells graphs and changes from another program's train.arrow. One that is empty has nothing to lose.
func isTableFile(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	schema, _, err := table.Index(file)
	if err != nil {
		info, err := file.Stat()
		return err == nil && info.Size() == 0
	}
	return checkSchema(schema, "", requiredColumns) == nil || checkSchema(schema, "", requiredChangeColumns) == nil
}

func isHeldOutFile(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	unzipped, err := gzip.NewReader(file)
	return err == nil && unzipped.Comment == pairsComment
}

// staging collects a data set's files in a hidden folder until all are whole.
// A split gets its files with its first graph or pair.
type staging struct {
	options         *PrepareOptions
	folder          string
	madeOutput      bool
	files           map[string]*os.File
	graphs, changes [len(splitNames)]*table.Writer
	pairs           [len(splitNames)]*gzip.Writer
}

func newStaging(options *PrepareOptions) (*staging, error) {
	_, missing := os.Stat(options.Folder)
	if err := os.MkdirAll(options.Folder, 0o777); err != nil {
		return nil, err
	}
	folder, err := os.MkdirTemp(options.Folder, ".prepare-")
	if err != nil {
		return nil, err
	}
	return &staging{options: options, folder: folder, madeOutput: missing != nil, files: map[string]*os.File{}}, nil
}

func (s *staging) create(name string) (*os.File, error) {
	file, err := os.Create(filepath.Join(s.folder, name))
	if err == nil {
		s.files[name] = file
	}
	return file, err
}

func (s *staging) writeGraph(split split, g *Graph) error {
	if s.graphs[split] == nil {
		file, err := s.create(graphFile(split))
		if err != nil {
			return err
		}
		if s.graphs[split], err = newGraphWriter(file, s.options.Context); err != nil {
			return err
		}
	}
	return writeGraph(s.graphs[split], g)
}

func (s *staging) writeChange(split split, pair Pair) error {
	if s.changes[split] == nil {
		file, err := s.create(changesFile(split))
		if err != nil {
			return err
		}
		if s.changes[split], err = newChangeWriter(file); err != nil {
			return err
		}
	}
	return cmp.Or(writeChange(s.changes[split], pair), s.writePair(split, pair))
}

// writePair keeps a held-out pair, unless the user made the split and so has it already.
func (s *staging) writePair(split split, pair Pair) error {
	if split == trainSplit || len(s.options.Pairs) == 0 {
		return nil
	}
	if s.pairs[split] == nil {
		file, err := s.create(pairsFile(split))
		if err != nil {
			return err
		}
		s.pairs[split] = pairfile.NewGzipWriter(file)
		s.pairs[split].Comment = pairsComment
	}
	return pairfile.WriteLine(s.pairs[split], pair)
}

// publish moves the files into the output folder, and returns their names.
func (s *staging) publish() ([]string, error) {
	var err error
	for split := range splitNames {
		for _, writer := range []*table.Writer{s.graphs[split], s.changes[split]} {
			if writer != nil {
				err = cmp.Or(err, writer.Close())
			}
		}
		if s.pairs[split] != nil {
			err = cmp.Or(err, s.pairs[split].Close())
		}
	}
	for _, file := range s.files {
		err = cmp.Or(err, file.Sync(), file.Close())
	}
	// The folder may have changed during a long run.
	if err := cmp.Or(err, checkDestination(s.options)); err != nil {
		return nil, err
	}
	old, err := existingDataset(s.options)
	if err != nil {
		return nil, err
	}
	// The training files go first and arrive last. No data set opens without
	// them, so a crash in between cannot pass for a whole one.
	trainingFirst := func(a, b string) int {
		rank := func(path string) int { return strings.Index(filepath.Base(path), splitNames[trainSplit]) }
		return rank(b) - rank(a)
	}
	for _, path := range slices.SortedFunc(slices.Values(old), trainingFirst) {
		if err := os.Remove(path); err != nil {
			return nil, err
		}
	}
	names := slices.Sorted(maps.Keys(s.files))
	for _, name := range slices.Backward(slices.SortedFunc(slices.Values(names), trainingFirst)) {
		if err := os.Rename(filepath.Join(s.folder, name), filepath.Join(s.options.Folder, name)); err != nil {
			return nil, err
		}
	}
	return names, nil
}

// discard removes whatever was not published. It runs after the outcome is
// known, so its own failures have nothing to add.
func (s *staging) discard() {
	for _, file := range s.files {
		_ = file.Close()
	}
	_ = os.RemoveAll(s.folder)
	if s.madeOutput {
		_ = os.Remove(s.options.Folder) // succeeds only if it is empty
	}
}
