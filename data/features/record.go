package features

import (
	"errors"
	"strings"

	"github.com/tanto-repair/tanto/data"
	"github.com/tanto-repair/tanto/data/internal/hunks"
	"github.com/tanto-repair/tanto/data/internal/table"
	"github.com/tanto-repair/tanto/slicer"
)

// record is a source to learn from, with its fix if it has one.
type record struct {
	id       string
	project  string // its repository, where that is known
	language slicer.Language
	text     string
	fix      data.Patch // the zero Patch for none
	line     int        // of the fix, or 0 where it is not known
	origin   origin
	// oneEdit is false where the fix is known not to be one edit.
	oneEdit bool
	// tree is the fixed source's, encoded and compressed, or empty if it must be parsed.
	tree []byte
}

// ErrJava refuses the language that this package does not featurise.
var ErrJava = errors.New("the tanto model is for JavaScript and TypeScript; for Java, train seq2seq, edits or a context model")

// recordOf keeps only the bytes in which a pair's sources differ. A pair without a fixed source has no fix.
func recordOf(pair data.Pair) (*record, error) {
	language, err := pair.SourceLanguage()
	if language == slicer.Java {
		return nil, ErrJava
	}
	r := &record{id: pair.ID, project: pair.Repo, language: language, text: pair.Buggy, line: pair.Line}
	if pair.Filter != "" && pair.Filter != "paper" {
		r.origin = anyChange
	}
	if pair.Fixed != "" && pair.Fixed != pair.Buggy {
		prefix, suffix := hunks.CommonEnds(pair.Buggy, pair.Fixed)
		r.fix = data.Patch{Start: prefix, End: len(pair.Buggy) - suffix, Text: pair.Fixed[prefix : len(pair.Fixed)-suffix]}
		r.oneEdit = pair.Op != data.None.String()
	}
	return r, err
}

func (r *record) removesLines() bool {
	return strings.Count(r.text[r.fix.Start:r.fix.End], "\n") > strings.Count(r.fix.Text, "\n")
}

// fixedSource returns nil for one that is past the parser's limits.
func (r *record) fixedSource() *data.Source {
	encoded, _ := table.Decompress(r.tree) // the file's checksums have passed
	tree, err := r.language.Decode(r.fix.Apply([]byte(r.text)), encoded)
	if err != nil {
		return nil
	}
	return &data.Source{Tree: tree} // which can do all but judge a patch's syntax
}

// featurise returns the example of a record's fix and its context, or nil if the fix is not one edit.
// inVocabulary says that the vocabulary was learned from this record too.
func (r *record) featurise(fixed *data.Source, vocabulary *Vocabulary, settings Settings, inVocabulary bool) (*Example, *Context) {
	if fixed == nil {
		return nil, nil
	}
	buggy, err := fixed.Reparse([]byte(r.text))
	if err != nil {
		return nil, nil
	}
	truth, line := buggy.EditTo(fixed, r.line)
	if truth.Op == data.None {
		return nil, nil
	}
	f := NewFile(buggy, vocabulary, settings)
	if inVocabulary {
		f.ownChanges = r.changes()
	}
	c, err := f.Context(line)
	if err != nil {
		return nil, nil
	}
	return c.label(truth, r.origin), c
}
