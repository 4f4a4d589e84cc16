package tanto

import (
	"context"

	"github.com/tanto-repair/tanto/data/features"
	"github.com/tanto-repair/tanto/engine/model"
)

// Open takes prepared folders, pairs files, and trees of sources, which are taken to be right and give mutants alone.
func (architecture) Open(paths []string) (model.Corpus, error) {
	c, err := features.Open(paths)
	if err != nil {
		return nil, err
	}
	return c, nil
}

// Prepare stores the examples that a model with the default vocabulary size and rows trains on.
func (a architecture) Prepare(ctx context.Context, folder string) error {
	o := a.Defaults()
	return features.Prepare(ctx, folder, o.Values, configOf(o).Settings())
}
