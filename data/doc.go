// Package data turns pairs of buggy and fixed JavaScript into graphs that a
// model can learn from, and turns a model's edits back into patches.
//
// A [Site] is one buggy line with the graph of its context. Training and
// inference both start there:
//
//	site, err := data.NewSite(slicer.JavaScript, source, 3, data.Dual)
//	edit, inGraph, err := site.Label(fixed) // the true fix, for training
//	patch, err := site.Patch(edit)          // any edit, as bytes to replace
//
// Graph nodes stand for nodes of the original file's tree, so a patch changes
// only its own bytes. A fix is one edit of one node; larger changes are not
// expressed. docs/edits.md defines the edits, and docs/data.md the graphs and
// their files.
package data
