package data

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/tanto-repair/tanto/data/internal/edit"
	"github.com/tanto-repair/tanto/data/internal/hunks"
	"github.com/tanto-repair/tanto/data/internal/lex"
	"github.com/tanto-repair/tanto/data/internal/lines"
	"github.com/tanto-repair/tanto/data/internal/noise"
	"github.com/tanto-repair/tanto/slicer"
)

// Reasons for leaving a pair out of a data set.
const (
	skipLanguage   = "other language"
	skipMinified   = "minified"
	skipLargeFile  = "over the size limit"
	skipUnparsable = "unparsable"
	skipUnchanged  = "unchanged"
	skipNotOneNode = "not one node"
	skipJava       = "Java has no graphs"
	skipBadLine    = "bad line"
	skipOutside    = "outside the context"
	skipTooLarge   = "over the node limit"
	skipLone       = "no partner file"
	skipRepeated   = "repeated"
	skipOverlap    = "repeated across splits"
)

// example is a pair, with what Prepare makes of it.
type example struct {
	pair      Pair
	split     split
	skipped   string // why it has no graph, or with NoGraphs, no row
	graph     *Graph
	slice     lines.Runs // of the buggy line, for the models that read a slice's text
	isChange  bool       // it belongs in the changes table, with or without a graph
	signature hunks.Signature
	key       uint64 // equal for changes that give the same training example
}

// build returns the reason why the pair gives no graph, or "".
func (e *example) build(options *PrepareOptions) (skipped string) {
	pair := &e.pair
	language, err := pair.SourceLanguage()
	if err != nil {
		return skipLanguage
	}
	if max(len(pair.Buggy), len(pair.Fixed)) > slicer.MaxSourceBytes {
		return skipLargeFile
	}
	if noise.IsMinified(pair.Path, lex.ScriptText(language, pair.Buggy)) {
		return skipMinified
	}
	if pair.Buggy == pair.Fixed {
		return skipUnchanged
	}
	buggySource, fixedSource := []byte(pair.Buggy), []byte(pair.Fixed)
	e.signature = hunks.SignatureOf(lex.ScriptsOnly(language, buggySource), lex.ScriptsOnly(language, fixedSource))
	pair.Language, e.key = language.String(), e.signature.Key
	if options.NoGraphs && slices.Contains(opNames, pair.Op) && pair.Line > 0 {
		return e.keepWithoutGraph(options)
	}
	buggy, fixed, err := parsePair(language, buggySource, fixedSource)
	if err != nil {
		return skipUnparsable
	}
	change := edit.Diff(buggy, fixed, pair.Line)
	if change.Line == 0 {
		return skipUnchanged
	} else if !buggy.SameMarkup(fixed) {
		return skipNotOneNode
	}
	if change.Op == edit.None && !e.signature.OneLine {
		change.Line = cmp.Or(e.signature.Line, change.Line)
	}
	pair.Op, pair.Line = Op(change.Op).String(), cmp.Or(pair.Line, change.Line)
	if change.Op == edit.None || options.NoGraphs || language == slicer.Java {
		if skipped = e.keepWithoutGraph(options); e.isChange && !options.NoGraphs && e.split != testSplit {
			e.slice, _ = lines.SliceRuns(buggy.Tree, pair.Line) // a change without a slice is still kept
		}
		return skipped
	}
	site, err := siteIn(buggy, pair.Line, Single)
	if err != nil {
		return skipBadLine
	}
	// A fix that Patch would refuse cannot be proposed, so it is not trained on.
	if site.check(fixed.Source) != nil {
		return skipUnparsable
	}
	// Repeats are judged on the single slice, so all contexts get the same pairs.
	e.isChange, e.key = true, repeatKey(site, change.Edit)
	if e.split != testSplit {
		e.slice = lines.RunsOf(site.slice)
	}

	var fixedValues []string
	switch {
	case !options.Context.Sliced():
		if site, err = siteIn(buggy, pair.Line, options.Context); err != nil {
			return skipBadLine
		}
	case options.Context != Single && e.split == trainSplit:
		// A fix that leaves no code at all has no slice.
		if slice, err := fixed.Slice(change.FixedLine); err == nil {
			fixedValues = distinctValues(fixed, slice.Nodes)
			if options.Context == DualUnion {
				site = siteOver(buggy, pair.Line, site.slice.Union(slice))
			}
		}
	}
	label, inGraph := site.fromTree(change.Edit)
	if !inGraph {
		return skipOutside
	}
	if len(site.Graph.Types) > options.MaxNodes {
		return skipTooLarge
	}
	e.graph = site.Graph
	e.graph.ID, e.graph.Edit, e.graph.FixedValues = pair.ID, label, fixedValues
	return ""
}

// keepWithoutGraph judges a pair whose op and line are known, for the changes table alone.
func (e *example) keepWithoutGraph(options *PrepareOptions) (skipped string) {
	switch {
	case e.pair.Op == None.String() && !e.signature.OneLine && !e.signature.Small:
		return skipNotOneNode
	case !e.pair.hasLine():
		return skipBadLine
	}
	if e.isChange = true; options.NoGraphs {
		return ""
	} else if e.pair.Language == slicer.Java.String() {
		return skipJava
	}
	return skipNotOneNode
}

// repeats remembers the split of each change that is kept, under all its keys.
type repeats map[uint64]split

// add returns the reason for skipping a change, or else remembers it. A partial
// match is enough across splits, where a repeat would raise the test scores.
func (r repeats) add(e *example) (skipped string) {
	keys := []uint64{e.key, e.signature.Key, e.signature.Before, e.signature.After}
	for _, key := range keys {
		if first, seen := r[key]; seen && first != e.split {
			return skipOverlap
		}
	}
	if _, seen := r[e.key]; seen {
		return skipRepeated
	}
	for _, key := range keys {
		r[key] = e.split
	}
	return ""
}

// repeatKey hashes what a model would see and what it should answer, so it
// also matches one fix made in two versions of a file.
func repeatKey(site *Site, fix edit.Edit) uint64 {
	label, _ := site.fromTree(fix)
	text := fmt.Appendf(nil, "%d %d %d %q %q", label.Op, label.Node, label.Sibling, label.Type, label.Value)
	for i, n := range site.slice.Nodes {
		text = append(append(text, site.Graph.Types[i]...), 0)
		text = append(append(text, site.tree.Value(n)...), 0)
		text = binary.AppendVarint(text, int64(site.numbers[max(0, site.tree.Nodes[n].Parent)]))
	}
	return shortHash(text)
}
