package features

import (
	"cmp"
	"errors"
	"slices"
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
	mined    minedBy
	exports  string // as in [data.Pair.ImportedExports]
	// surplus marks a record that a model without spans passes over. See enoughSources.
	surplus bool
	// oneEdit is false where the fix is known not to be one edit.
	oneEdit bool
	// tree is the fixed source's, encoded and compressed, or empty if it must be parsed.
	tree []byte
}

// minedBy has a bit for each way in which a change falls short of being a whole fix. It is 0 for one that is.
type minedBy uint8

const (
	minedAsHunk minedBy = 1 << iota
	minedWithoutKeyword
)

// ErrJava refuses the language that this package does not featurise.
var ErrJava = errors.New("the tanto model is for JavaScript and TypeScript; for Java, train seq2seq, edits or a context model")

// recordOf keeps only the bytes in which a pair's sources differ. A pair without a fixed source has no fix.
func recordOf(pair data.Pair) (*record, error) {
	language, err := pair.SourceLanguage()
	if language == slicer.Java {
		return nil, ErrJava
	}
	r := &record{id: pair.ID, project: pair.Repo, language: language, text: pair.Buggy, line: pair.Line, exports: pair.ImportedExports}
	if strings.Contains(pair.Filter, "hunks") {
		r.mined |= minedAsHunk
	}
	if strings.Contains(pair.Filter, "any-message") {
		r.mined |= minedWithoutKeyword
	}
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

func (r *record) hasAny(texts ...string) bool {
	return slices.ContainsFunc(texts, func(text string) bool { return strings.Contains(r.text, text) })
}

func (r *record) removesLines() bool {
	return strings.Count(r.text[r.fix.Start:r.fix.End], "\n") > strings.Count(r.fix.Text, "\n")
}

func (r *record) isMultiline() bool { return strings.Contains(r.fix.Text, "\n") && !r.removesLines() }

// fixedSource returns nil for one that is past the parser's limits.
func (r *record) fixedSource() *data.Source {
	encoded, _ := table.Decompress(r.tree) // the file's checksums have passed
	tree, err := r.language.Decode(r.fix.Apply([]byte(r.text)), encoded)
	if err != nil {
		return nil
	}
	return &data.Source{Tree: tree, Exports: data.Pair{ImportedExports: r.exports}.Exports()} // which can do all but judge a patch's syntax
}

// featurise returns the example of a record's fix. It has no rows if the model cannot make the fix.
// The vocabulary was learned from the records of training.
func (f Featuriser) featurise(r *record, fixed *data.Source, inTraining bool) *Example {
	var example *Example
	if fixed != nil && r.fix != (data.Patch{}) && (r.oneEdit || f.Settings.Spans > 0) {
		if buggy, err := fixed.Reparse([]byte(r.text)); err == nil && f.Settings.Spans > 0 {
			example = f.labelSpans(r, buggy, fixed, inTraining)
		} else if err == nil {
			example = f.labelNode(r, buggy, fixed, inTraining)
		}
	}
	if example == nil {
		example = &Example{}
	}
	example.ID = r.id
	return example
}

func (f Featuriser) labelNode(r *record, buggy, fixed *data.Source, inTraining bool) *Example {
	truth, line := buggy.EditTo(fixed, r.line)
	if truth.Op == data.None {
		return nil
	}
	file := newNodeFile(buggy, f.Vocabulary, f.Settings)
	if inTraining {
		file.ownChanges = r.changes()
	}
	c, err := file.context(line)
	if err != nil {
		return nil
	}
	return c.label(truth, r.origin)
}

// labelSpans passes over a change that leaves a syntax error, which a miner that does not parse lets through.
func (f Featuriser) labelSpans(r *record, buggy, fixed *data.Source, inTraining bool) *Example {
	if len(fixed.Tree.SyntaxErrors()) > 0 {
		return nil
	}
	file := f.newTable(buggy).newSpanFile(buggy)
	if inTraining {
		file.ownChanges, file.isSliced = r.changes(), file.isSliced && len(r.text)%slicedInTraining == 0
	}
	line := cmp.Or(r.line, buggy.Tree.Line(r.fix.Start))
	return file.compare(r.fix.Start, r.fix.End, fixed.Tree, r.fix.Start, r.fix.Start+len(r.fix.Text)).label(line, realFix, r.mined)
}
