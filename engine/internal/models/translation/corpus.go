package translation

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/tanto-repair/tanto/data"
	"github.com/tanto-repair/tanto/data/linefeatures"
	"github.com/tanto-repair/tanto/engine/model"
)

// Prepare writes the files of all four models. They share them, so only the first does the work.
func (a architecture) Prepare(ctx context.Context, folder string) error {
	if a != (architecture{}) {
		return nil
	}
	return linefeatures.Prepare(ctx, folder)
}

func (a architecture) Open(folders []string) (model.Corpus, error) {
	for _, folder := range folders {
		if err := a.checkFolder(folder); err != nil {
			return nil, err
		}
	}
	corpus, err := linefeatures.Open(folders, a.window > 0)
	if err != nil {
		return nil, err
	}
	return corpus, nil
}

// checkFolder says why a path has no changes to train on.
func (a architecture) checkFolder(folder string) error {
	lacks := func(name string) bool {
		_, err := os.Stat(filepath.Join(folder, name))
		return os.IsNotExist(err)
	}
	switch info, err := os.Stat(folder); {
	case err != nil:
		return fmt.Errorf("read data set: %w", err)
	case !info.IsDir():
		return fmt.Errorf("%s is a file, but a data set is a folder; 'tanto prepare' makes one from pairs", folder)
	case data.HasChanges(folder, "train"):
		return nil
	case !lacks("train.arrow"):
		return fmt.Errorf("%s has graphs alone, and the %s model learns from sources; use --model katana, or prepare it from pairs", folder, a.name())
	}
	return fmt.Errorf("%s has no prepared data, and the %s model learns from fixes alone; see 'tanto prepare'", folder, a.name())
}
