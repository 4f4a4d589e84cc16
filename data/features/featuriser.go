package features

import (
	"iter"

	"github.com/tanto-repair/tanto/data"
)

// Settings say how much a model sees, and what it can change.
type Settings struct {
	// Rows is the usual number of rows in a [Context].
	Rows int
	// Spans is the most spans of tokens that a fix replaces, up to MaxSpans. With 0, a fix is one edit of one node.
	Spans int
	// These take features out, to measure what each is worth. The last two matter only with Spans.
	NoLineMark, NoSubwords, NoCopy, NoSpelling, NoSlice, NoClues bool
}

// Featuriser turns sources into the inputs of one model.
type Featuriser struct {
	Vocabulary *Vocabulary
	Settings   Settings
}

// Sizes returns the number of rows in the [Feature] table, and in the [Word] table.
func (f Featuriser) Sizes() (features, words int) {
	types := len(f.Vocabulary.types) + 1
	features = fixedFeatures + int(typeParts)*types
	if f.Settings.Spans > 0 {
		features = spanFeatures + int(tokenTypeParts)*types
	}
	return features, byteRows + unknownRows + len(f.Vocabulary.words)
}

// Pieces counts what the decoder can write unprompted. They are the first classes of every choice.
func (f Featuriser) Pieces() int {
	if f.Settings.Spans > 0 {
		return f.Vocabulary.spellingPieces() + len(marks) + int(forms)
	}
	return f.Vocabulary.spellingPieces()
}

// NewFile indexes a source.
func (f Featuriser) NewFile(source *data.Source) File {
	if f.Settings.Spans > 0 {
		return f.newTable(source).newSpanFile(source)
	}
	return newNodeFile(source, f.Vocabulary, f.Settings)
}

func (f Featuriser) newTable(source *data.Source) *valueTable {
	return newValueTable(f.Vocabulary, f.Settings, len(source.Tree.Nodes)/6)
}

// Baseline proposes edits for a line without a network, the best first.
func (f Featuriser) Baseline(source *data.Source, line int) (iter.Seq[data.Edit], error) {
	f.Settings.Spans = 0
	c, err := newNodeFile(source, f.Vocabulary, f.Settings).context(line)
	if err != nil {
		return nil, err
	}
	return c.baseline(), nil
}

// File is a source that is indexed for all of its lines. One goroutine may use it, and its contexts, at a time.
type File interface {
	// Context featurises a line. One that is out of range or has no code is an error.
	Context(line int) (*Context, error)
	// CanJudge reports whether the line is like those that training shows as sound ones, and not mere punctuation.
	CanJudge(line int) bool
}

// Context is one line with its surroundings.
type Context struct {
	// Graph is what the encoder reads.
	Graph
	// Start is the fix with no choice made. Its first choice is the verdict.
	Start PartialEdit
}

// The options of the verdict.
const (
	Sound   = iota
	Broken  // like the lines that commits fix
	Slipped // like a mutant; a model without spans counts those as Broken, and lacks this option
)

// PartialEdit is a fix of which some choices are made. It never changes.
type PartialEdit interface {
	// Input is the decoder's, for the next choice.
	Input() []ID
	// Candidates lists the classes of the next choice.
	Candidates() *Candidates
	// Ends reports whether a choice would complete the fix.
	Ends(from *Candidates, class int) bool
	// Choose makes a choice.
	Choose(from *Candidates, class int) PartialEdit
	// Result takes a complete fix, and returns false for one that cannot be right.
	Result() (Result, bool)
}

// Result is an edit of the tree or, where its Op is None, a Patch of the text.
type Result struct {
	Edit  data.Edit
	Patch data.Patch
}

// Candidates are the classes of one choice: the [Featuriser.Pieces], and then the options.
type Candidates struct {
	// Options has each option's features.
	Options Bags
	// Only the pieces from FirstPiece up to EndPiece may be chosen.
	FirstPiece, EndPiece int

	// texts holds what each option of the speller or of a node's value writes, and actions what any other option does to a span.
	texts   []string
	actions []action
}

// IsOpen reports whether any piece may be chosen.
func (c *Candidates) IsOpen() bool { return c.FirstPiece < c.EndPiece }

// reset keeps the memory.
func (c *Candidates) reset() {
	c.Options.truncate(0)
	c.FirstPiece, c.EndPiece, c.texts, c.actions = 0, 0, c.texts[:0], c.actions[:0]
}

// origin says what kind of change a fix is. The model is told, so that it can learn from all of them.
type origin uint8

const (
	realFix   origin = iota
	anyChange        // was mined by a wider filter, and need not repair anything
	mutantFix        // undoes an injected bug
	origins
)
