// Package features is the featuriser of the tanto model. It is public because the engine imports it;
// other programs should use package engine.
//
// To propose edits, a search featurises a line and then makes one choice after another:
//
//	context, err := features.NewFile(source, vocabulary, settings).Context(12)
//	edit, input := features.Start()
//	candidates := context.Candidates(edit)
//	edit, input = context.Choose(edit, candidates, class)
//
// The choices are whether the line is broken, a move, a value to copy or else to spell, then the
// span of the old value to replace and the pieces that replace it. An [Example] for training is the same
// series, with the true class of each choice. [Prepare] stores examples as Arrow, and [Open] reads them.
//
// Stored weights depend on every number that this package gives a feature. docs/model.md lists the features.
package features
