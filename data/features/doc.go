// Package features is the featuriser of the tanto model. It is public because the engine imports it;
// other programs should use package engine.
//
// To propose fixes, a search featurises a line and then makes one choice after another:
//
//	context, err := featuriser.NewFile(source).Context(12)
//	edit := context.Start
//	edit = edit.Choose(edit.Candidates(), class)
//
// An [Example] for training is the same series, with the true class of each choice. [Prepare] stores examples as Arrow,
// and [Open] reads them.
//
// There are two designs, which share the vocabulary, the features of values and the speller. In the files span_*.go, a row
// is a token, and a fix replaces up to three spans of tokens. In node_*.go, a row is a node of the tree, and a fix is one
// edit of one node; the weights of release 4c888ba have that design.
//
// Stored weights depend on every number that this package gives a feature. docs/model.md lists the features.
package features
