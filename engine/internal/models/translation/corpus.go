package translation

import (
	"context"

	"github.com/tanto-repair/tanto/data/linefeatures"
	"github.com/tanto-repair/tanto/engine/internal/corpus"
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
	return corpus.OpenLines(a.name(), folders, a.window > 0)
}
