package data

import (
	"cmp"
	"maps"
	"os"
	"slices"

	"github.com/klauspost/compress/gzip"

	"github.com/tanto-repair/tanto/data/internal/fileutil"
	"github.com/tanto-repair/tanto/data/internal/lines"
	"github.com/tanto-repair/tanto/data/internal/pairfile"
	"github.com/tanto-repair/tanto/data/internal/table"
)

// pairsComment marks, in their gzip header, the pairs files that Prepare may replace.
const pairsComment = "held out by tanto prepare"

func graphFile(s split) string   { return splitNames[s] + ".arrow" }
func changesFile(s split) string { return splitNames[s] + changesSuffix }
func pairsFile(s split) string   { return splitNames[s] + ".jsonl.gz" }

// staging writes a data set to unnamed files until all are complete, so that not even a kill leaves any behind.
// A split gets its files with its first graph or pair.
type staging struct {
	options *PrepareOptions
	files   map[string]*os.File // by the names that they will get
	graphs  [len(splitNames)]*graphWriter
	changes [len(splitNames)]*table.Writer
	pairs   [len(splitNames)]*gzip.Writer
}

func newStaging(options *PrepareOptions) *staging {
	return &staging{options: options, files: map[string]*os.File{}}
}

func (s *staging) create(name string) (*os.File, error) {
	file, err := fileutil.CreateUnnamed(s.options.Folder)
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

func (s *staging) writeChange(split split, pair Pair, slice lines.Runs) error {
	if s.changes[split] == nil {
		file, err := s.create(changesFile(split))
		if err != nil {
			return err
		}
		if s.changes[split], err = newChangeWriter(file, bytesPerRecord); err != nil {
			return err
		}
	}
	return cmp.Or(writeChange(s.changes[split], pair, slice), s.writePair(split, pair))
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
		if s.graphs[split] != nil {
			err = cmp.Or(err, s.graphs[split].Close())
		}
		if s.changes[split] != nil {
			err = cmp.Or(err, s.changes[split].Close())
		}
		if s.pairs[split] != nil {
			err = cmp.Or(err, s.pairs[split].Close())
		}
	}
	for _, file := range s.files {
		err = cmp.Or(err, file.Sync())
	}
	if err != nil {
		return nil, err
	}
	return slices.Sorted(maps.Keys(s.files)), replaceDataset(s.options, s.files)
}

// discard frees the files, which deletes those that were not published.
func (s *staging) discard() {
	for _, file := range s.files {
		_ = file.Close() // a published file is already synced
	}
}
