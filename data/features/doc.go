// Package features turns a line of a file into what the tanto model reads and chooses from.
//
//	file := features.NewFile(source, vocabulary, settings)
//	view, err := file.Scene(12)        // rows for the encoder
//	draft, input := features.Start(features.RealFix)
//	question := view.Ask(draft)        // the options of that choice
//	draft, input = view.Follow(draft, question, class)
//
// An edit is a short series of choices: whether the line is broken, a move, a value
// to copy or else to spell, then the span of the old value to replace and the pieces
// that replace it. Training and search walk the same series. docs/model.md lists the features.
//
// Stored weights depend on every number that this package gives a feature.
package features
