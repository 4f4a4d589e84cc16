// Package search is what every model needs to propose edits for a line: a beam search, programs that
// run on a device or in an outside ONNX runtime, and a batcher that joins concurrent requests.
//
// A model takes part by being a [Repairer]. Which of its predictions become patches is decided in package engine.
package search

import (
	"cmp"
	"iter"

	"github.com/tanto-repair/tanto/data"
)

// Repairer is a model.Network that repairs lines.
type Repairer interface {
	NewDecoder(*Runtime) Decoder
}

// Decoder searches for edits. It is safe for concurrent use.
type Decoder interface {
	// Start featurises a line. It fails where the line cannot be used, and the query where the device does.
	Start(source *data.Source, line int) (Query, error)
	// Supports has those of PerSpan, Anywhere and Baseline set that it knows.
	Supports() Options
}

// Query gives a line's predictions, likeliest first.
type Query func(Options) (iter.Seq[Prediction], error)

// Options has the fields of engine.Search, which describes them.
type Options struct {
	Top, Beam, PerSpan      int
	Anywhere, Baseline, Raw bool
}

// Width is that of the beam, for a model that usually takes so many.
func (o Options) Width(usual int) int { return cmp.Or(max(o.Beam, 0), max(usual, o.Top)) }

// Prediction is an edit of the source's tree or, where its Op is None, a Patch of the text.
type Prediction struct {
	data.Edit
	Patch       data.Patch
	Probability float64
	// MatchesUnknown is set where the value is UNKNOWN, which gives no patch. It applies Katana's lenient rule.
	MatchesUnknown func(fixed []byte) bool
}

// Scanner is a Decoder that can tell a broken line from a sound one.
type Scanner interface {
	// Judge is Start for a line that someone suspects.
	Judge(source *data.Source, line int) (Suspect, error)
	// Scan yields every line that it can judge, and takes each to be as likely broken as any in a working program.
	Scan(source *data.Source) (iter.Seq[Suspect], error)
}

// Suspect is a line that a Scanner has featurised.
type Suspect struct {
	Line int
	// Broken gives the probability that it is.
	Broken func() (float64, error)
	// Query's probabilities are those that the line is broken and that the prediction repairs it.
	Query Query
}

// Evaluator is a validation dataset that a search can be scored on.
type Evaluator interface {
	// Top5 is the share of its examples whose fix is among a search's five best.
	Top5(*Runtime) (float64, error)
}
