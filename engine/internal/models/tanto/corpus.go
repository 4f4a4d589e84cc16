package tanto

import (
	"errors"
	"fmt"

	"github.com/tanto-repair/tanto/data"
	"github.com/tanto-repair/tanto/data/features"
	"github.com/tanto-repair/tanto/engine/internal/corpus"
	"github.com/tanto-repair/tanto/engine/model"
)

type sourceCorpus struct{ train, valid []features.Material }

// Open takes prepared folders, and trees of sources, which are taken to be right and give mutants alone.
func (architecture) Open(folders []string) (model.Corpus, error) {
	c := &sourceCorpus{}
	for _, folder := range folders {
		before := len(c.train)
		err := corpus.ReadChanges(folder, name, c.add)
		if errors.Is(err, corpus.ErrNotPrepared) {
			if err = c.add(data.ReadSources(folder), false); err == nil && len(c.train) == before {
				err = fmt.Errorf("%s has neither prepared data nor JavaScript or TypeScript files", folder)
			}
		}
		if err != nil {
			return nil, err
		}
	}
	return c, nil
}

func (c *sourceCorpus) add(pairs corpus.Pairs, heldOut bool) error {
	material, err := collect(pairs)
	if !heldOut {
		c.train = append(c.train, material...)
		return err
	}
	c.valid = append(c.valid, material...)
	if errors.Is(err, features.ErrJava) {
		return nil
	}
	return err
}

// enoughSources is where changes that give mutants alone stop being worth their memory.
const enoughSources = 20_000

func collect(pairs corpus.Pairs) (material []features.Material, err error) {
	var (
		onlyJava error
		watch    corpus.MemoryWatch
	)
	for pair, err := range pairs {
		if err != nil {
			return nil, err
		}
		m, err := features.MaterialOf(pair)
		if errors.Is(err, features.ErrJava) {
			onlyJava = err
			continue
		} else if err != nil {
			return nil, fmt.Errorf("pair %s: %w", pair.ID, err)
		}
		if m.Fix != (data.Patch{}) && !m.Learnable && len(material) >= enoughSources {
			continue
		}
		// The hunks of one commit share their file.
		if last := len(material) - 1; last >= 0 && material[last].Text == m.Text {
			m.Text = material[last].Text
		} else if err := watch.Add(len(m.Text)); err != nil {
			return nil, err
		}
		material = append(material, m)
	}
	if len(material) == 0 {
		return nil, onlyJava
	}
	return material, nil
}

func (c *sourceCorpus) Len() (train, valid int) { return len(c.train), len(c.valid) }

func (c *sourceCorpus) Hash() string {
	h := corpus.NewHasher()
	for _, m := range c.train {
		h.Words(m.Text, m.Fix.Text)
		h.Numbers(int(m.Language), m.Fix.Start, m.Fix.End, m.Line, int(m.Origin))
		h.EndSample()
	}
	return h.Hash()
}
