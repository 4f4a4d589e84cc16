package data

import (
	"cmp"
	"compress/gzip"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
)

// pairsComment marks, in their gzip header, the pairs files that Prepare may replace.
const pairsComment = "held out by tanto prepare"

func graphFile(s split) string { return splitNames[s] + ".arrow" }
func pairsFile(s split) string { return splitNames[s] + ".jsonl.gz" }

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
		switch {
		case graphs == nil && !isPairs:
		case graphs != nil && graphs[2] != "":
			return nil, fmt.Errorf("%s would be read as part of the new data set; choose another folder", path)
		case !entry.IsDir() && !isInput(path, options) && (graphs != nil || isHeldOutFile(path)):
			paths = append(paths, path)
		case graphs != nil || len(options.Pairs) > 0:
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
	options    *PrepareOptions
	folder     string
	madeOutput bool
	files      map[string]*os.File
	graphs     [len(splitNames)]*graphWriter
	pairs      [len(splitNames)]*gzip.Writer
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
	return s.graphs[split].write(g)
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
		s.pairs[split] = gzip.NewWriter(file)
		s.pairs[split].Comment = pairsComment
	}
	return encodeLine(s.pairs[split], pair)
}

// publish moves the files into the output folder, and returns their names.
func (s *staging) publish() ([]string, error) {
	var err error
	for split := range splitNames {
		if s.graphs[split] != nil {
			err = cmp.Or(err, s.graphs[split].close())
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
	// The training file goes first and arrives last. No data set opens without
	// it, so a crash in between cannot pass for a whole one.
	train := graphFile(trainSplit)
	for _, path := range append([]string{filepath.Join(s.options.Folder, train)}, old...) {
		if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
	}
	names := slices.Sorted(maps.Keys(s.files))
	others := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return name == train })
	for _, name := range append(others, train) {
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
