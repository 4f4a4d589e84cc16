package data

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"

	"github.com/tanto-repair/tanto/data/internal/fileutil"
)

// Dataset holds the graphs of a prepared folder in memory.
type Dataset struct {
	Context      Context
	Train, Valid []Graph
}

// GraphSplits is the graphs of prepared folders, left in their files.
type GraphSplits struct {
	Context      Context
	Train, Valid *GraphDataset
}

// graphFileName matches a split's file, or one of its numbered shards.
var graphFileName = regexp.MustCompile(`^(train|valid|test)(-[0-9]+(-of-[0-9]+)?)?\.arrow$`)

// ReadDataset loads what [OpenDataset] opens.
func ReadDataset(folder string) (*Dataset, error) {
	set := &Dataset{}
	splits, err := OpenDataset([]string{folder}, func(g *Graph, heldOut bool) {
		if heldOut {
			set.Valid = append(set.Valid, *g)
		} else {
			set.Train = append(set.Train, *g)
		}
	})
	if err != nil {
		return nil, err
	}
	set.Context = splits.Context
	return set, nil
}

// OpenDataset joins each folder's train.arrow and, if it is there, valid.arrow. A split may also come
// in shards, such as train-0001.arrow, which are read in name order. Files that name no context are taken as [Single].
//
// It checks every index of every graph, and shows the graph to visit. If visit is nil and a split is one
// file that [Prepare] wrote, only that file's checksums are verified, which is much quicker.
func OpenDataset(folders []string, visit func(g *Graph, heldOut bool)) (*GraphSplits, error) {
	set, contextFile := &GraphSplits{Train: &GraphDataset{}, Valid: &GraphDataset{}}, ""
	for _, folder := range folders {
		files, err := graphFiles(folder)
		if err != nil {
			return nil, err
		}
		before := set.Train.Len()
		for _, split := range []string{"train", "valid"} {
			for _, path := range files[split] {
				dataset := map[string]*GraphDataset{"train": set.Train, "valid": set.Valid}[split]
				alone := len(folders) == 1 && len(files[split]) == 1
				context, err := dataset.addFile(path, alone && visit == nil, func(g *Graph) {
					if visit != nil {
						visit(g, split == "valid")
					}
				})
				if err != nil {
					return nil, err
				} else if set.Context == "" {
					set.Context, contextFile = context, path
				} else if context != "" && context != set.Context {
					return nil, fmt.Errorf("%s has context %s, but %s has %s; prepare them with the same one", path, context, contextFile, set.Context)
				}
			}
		}
		if set.Train.Len() == before {
			return nil, fmt.Errorf("data set %s is empty: it has no training graphs", folder)
		}
	}
	set.Train.finish()
	set.Valid.finish()
	set.Context = cmp.Or(set.Context, Single)
	return set, nil
}

// graphFiles lists a folder's files by split.
func graphFiles(folder string) (map[string][]string, error) {
	if info, err := os.Stat(folder); err == nil && !info.IsDir() {
		return nil, fmt.Errorf("%s is a file, but a data set is a folder with train.arrow in it; 'tanto prepare' makes one from pairs", folder)
	}
	entries, err := os.ReadDir(folder)
	if err != nil {
		return nil, fmt.Errorf("read data set: %w", err)
	}
	files := map[string][]string{}
	for _, entry := range entries {
		if name := graphFileName.FindStringSubmatch(entry.Name()); name != nil {
			files[name[1]] = append(files[name[1]], filepath.Join(folder, entry.Name()))
		}
	}
	switch {
	case len(files["train"]) > 0:
		return files, nil
	case fileutil.Exists(filepath.Join(folder, changesFile(trainSplit))):
		return nil, fmt.Errorf("%s has changes but no graphs; katana needs one-node fixes of JavaScript or TypeScript, prepared without --no-graphs", folder)
	}
	return nil, fmt.Errorf("%s has no train.arrow; make a data set with 'tanto prepare'", folder)
}
