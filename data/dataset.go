package data

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
)

// Dataset holds the graphs of a prepared folder.
type Dataset struct {
	Context      Context
	Train, Valid []Graph
}

// graphFileName matches a split's file, or one of its numbered shards.
var graphFileName = regexp.MustCompile(`^(train|valid|test)(-[0-9]+(-of-[0-9]+)?)?\.arrow$`)

// ReadDataset loads train.arrow and, if it is there, valid.arrow. A split may
// also come in shards, such as train-0001.arrow, which are read in name order.
// Every index in the result has been checked. Files that name no context are
// taken as [Single].
func ReadDataset(folder string) (*Dataset, error) {
	if info, err := os.Stat(folder); err == nil && !info.IsDir() {
		return nil, fmt.Errorf("%s is a file, but a data set is a folder with train.arrow in it; 'tanto prepare' makes one from pairs", folder)
	}
	entries, err := os.ReadDir(folder)
	if err != nil {
		return nil, fmt.Errorf("read data set: %w", err)
	}
	var (
		set          Dataset
		reader       graphReader
		contextFile  string
		hasTrainFile bool
	)
	splits := map[string]*[]Graph{"train": &set.Train, "valid": &set.Valid}
	for _, entry := range entries {
		name := graphFileName.FindStringSubmatch(entry.Name())
		if name == nil || splits[name[1]] == nil {
			continue
		}
		hasTrainFile = hasTrainFile || name[1] == "train"
		graphs, path := splits[name[1]], filepath.Join(folder, entry.Name())
		context, err := reader.read(path, func(g Graph) { *graphs = append(*graphs, g) })
		if err != nil {
			return nil, err
		}
		if set.Context == "" {
			set.Context, contextFile = context, path
		} else if context != "" && context != set.Context {
			return nil, fmt.Errorf("%s has context %s, but %s has %s; prepare them with the same one", path, context, contextFile, set.Context)
		}
	}
	if !hasTrainFile && exists(filepath.Join(folder, changesFile(trainSplit))) {
		return nil, fmt.Errorf("%s has changes but no graphs; katana needs one-node fixes of JavaScript or TypeScript, prepared without --no-graphs", folder)
	}
	if !hasTrainFile {
		return nil, fmt.Errorf("%s has no train.arrow; make a data set with 'tanto prepare'", folder)
	}
	if len(set.Train) == 0 {
		return nil, fmt.Errorf("data set %s is empty: it has no training graphs", folder)
	}
	set.Context = cmp.Or(set.Context, Single)
	return &set, nil
}
