package data

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"

	"github.com/tanto-repair/tanto/data/internal/edit"
	"github.com/tanto-repair/tanto/data/internal/sift"
)

// Reasons for leaving a pair out of a data set.
const (
	skipLanguage   = "other language"
	skipMinified   = "minified"
	skipUnparsable = "unparsable"
	skipUnchanged  = "unchanged"
	skipNotOneNode = "not one node"
	skipBadLine    = "bad line"
	skipOutside    = "outside the context"
	skipTooLarge   = "over the node limit"
	skipRepeated   = "repeated"
	skipOverlap    = "repeated across splits"
)

// example is what one pair gives.
type example struct {
	pair    Pair
	split   split
	skipped string // why it has no graph
	graph   *Graph
	isFix   bool      // a one-node fix, with or without a graph
	key     shortHash // equal for fixes that repeat each other
}

func newExample(pair Pair, split split, options *PrepareOptions) *example {
	e := &example{pair: pair, split: split}
	e.skipped = e.build(options)
	return e
}

func (e *example) build(options *PrepareOptions) (skipped string) {
	pair := &e.pair
	language, err := pair.SourceLanguage()
	if err != nil {
		return skipLanguage
	}
	if sift.IsMinified(pair.Path, pair.Buggy) {
		return skipMinified
	}
	buggy, fixed, err := parsePair(language, []byte(pair.Buggy), []byte(pair.Fixed))
	if err != nil {
		return skipUnparsable
	}
	change := edit.Diff(buggy, fixed, pair.Line)
	if change.Line == 0 {
		return skipUnchanged
	}
	if change.Op == edit.None {
		return skipNotOneNode
	}
	if pair.Line == 0 {
		pair.Line = change.Line
	}
	site, err := siteIn(buggy, pair.Line, Single)
	if err != nil {
		return skipBadLine
	}
	// A fix that Patch would refuse cannot be proposed, so it is not taught.
	if site.check(fixed.Source) != nil {
		return skipUnparsable
	}
	// Repeats are judged on the single slice, so all contexts get the same pairs.
	e.isFix, e.key = true, repeatKey(site, change.Edit)

	var fixedValues []string
	switch {
	case !options.Context.isSliced():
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

// shortHash is small enough to keep one for each of millions of pairs.
type shortHash [16]byte

func shortHashOf(text []byte) shortHash {
	sum := sha256.Sum256(text)
	return shortHash(sum[:])
}

// repeatKey hashes what a model would see and what it should answer, so it
// also matches one fix made in two versions of a file.
func repeatKey(site *Site, fix edit.Edit) shortHash {
	label, _ := site.fromTree(fix)
	text := fmt.Appendf(nil, "%d %d %d %q %q", label.Op, label.Node, label.Sibling, label.Type, label.Value)
	for i, n := range site.slice.Nodes {
		text = append(append(text, site.Graph.Types[i]...), 0)
		text = append(append(text, site.tree.Value(n)...), 0)
		text = binary.AppendVarint(text, int64(site.numbers[max(0, site.tree.Nodes[n].Parent)]))
	}
	return shortHashOf(text)
}
