// Package data holds what Tanto's models learn from: pairs of buggy and fixed
// sources, the edits between them, and the Arrow files that store them.
//
// On the way to training:
//
//   - [Mine] extracts pairs from git histories, and [ReadPairs] reads a file of them.
//   - [Prepare] splits pairs, removes duplicates, and writes a data set of Arrow files.
//   - [ReadChanges] and [ReadDataset] read a data set's pairs and graphs back.
//   - [Analyze] computes statistics of pairs.
//
// A model sees a file in one of three ways, each of which turns its answer into a [Patch]
// of the original bytes:
//
//   - A [Source] is the whole syntax tree. An [Edit] changes one node of it.
//   - A [Site] is the graph of one line's context, such as its slice, and takes the same edits.
//   - [Code] is lines of tokens, of which one can be rewritten freely.
//
// docs/edits.md defines the edits, and docs/data.md the files.
package data
