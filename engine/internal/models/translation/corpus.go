package translation

import (
	"strings"

	"github.com/tanto-repair/tanto/data"
	"github.com/tanto-repair/tanto/engine/internal/corpus"
	"github.com/tanto-repair/tanto/engine/model"
	"github.com/tanto-repair/tanto/slicer"
)

// change is a rewritten line to learn from.
type change struct {
	id       string
	language slicer.Language
	// source and line are for the context models.
	source string
	line   int
	// before and after are the line's words, each followed by a line end.
	before, after string
}

func joinWords(words []string) string { return strings.Join(append(words, ""), "\n") }

func wordsOf(joined string) []string { return strings.Split(joined, "\n") }

type lineCorpus struct{ train, valid []change }

func (a architecture) Open(folders []string) (model.Corpus, error) {
	c := &lineCorpus{}
	for _, folder := range folders {
		if err := corpus.ReadChanges(folder, a.name(), func(pairs corpus.Pairs, heldOut bool) error {
			if heldOut {
				return a.collect(&c.valid, pairs)
			}
			return a.collect(&c.train, pairs)
		}); err != nil {
			return nil, err
		}
	}
	return c, nil
}

// collect passes over the fixes that go beyond one line.
func (a architecture) collect(changes *[]change, pairs corpus.Pairs) error {
	var (
		watch  corpus.MemoryWatch
		source string // shared by the hunks of one commit
	)
	for found, err := range data.LineChanges(pairs) {
		if err != nil {
			return err
		} else if found.Line == 0 {
			continue
		}
		if a.window > 0 && found.Buggy != source {
			source = found.Buggy
			if err := watch.Add(len(source)); err != nil {
				return err
			}
		}
		language, _ := found.SourceLanguage() // a change with a line has one
		*changes = append(*changes, change{found.ID, language, source, found.Line, joinWords(found.Code.Words(found.Line)), joinWords(found.New)})
	}
	return nil
}

func (c *lineCorpus) Len() (train, valid int) { return len(c.train), len(c.valid) }

func (c *lineCorpus) Hash() string {
	h := corpus.NewHasher()
	for _, change := range c.train {
		h.Words(change.before, change.after, change.source)
		h.Numbers(int(change.language), change.line)
		h.EndSample()
	}
	return h.Hash()
}

// learnedFrom bounds the time that learning the pieces takes.
const learnedFrom = 100_000

// learnPieces learns from the lines of an even sample of the changes.
func learnPieces(changes []change, size int) *data.Pieces {
	return data.LearnPieces(func(yield func([]string) bool) {
		for i := 0; i < len(changes); i += 1 + len(changes)/learnedFrom {
			if !yield(wordsOf(changes[i].before)) || !yield(wordsOf(changes[i].after)) {
				return
			}
		}
	}, size)
}
