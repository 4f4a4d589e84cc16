// Package data holds what Tanto's models learn from: pairs of buggy and fixed
// sources, the edits between them, and the Arrow files that store them.
//
// From git to a batch:
//
//   - [Mine] extracts pairs from git histories, and [ReadPairs] reads a file of them.
//   - [Prepare] splits pairs, removes duplicates, and writes each split's changes and graphs as Arrow files.
//   - Packages features and linefeatures featurise those changes for the tanto model and for those that rewrite
//     lines. They store the result in the same folder, and read it back by row.
//   - [OpenDataset] opens the graphs for the katana model, and leaves them in their files. A [SampleReader]
//     decodes some, and a [Batch] packs them into one graph.
//   - A [Sampler] shuffles any model's examples and cuts them into batches.
//
// [ReadChanges] streams a split's pairs back, and [Analyze] computes statistics of pairs.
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
