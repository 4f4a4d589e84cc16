// Package hunks compares two versions of a file, and extracts the small changes of a commit as pairs.
//
// Parsing is what mining costs, so a change must first pass cheap tests on its
// lines and its tokens. A file is then parsed once, and each of its changes
// costs a parse of the statements around it.
package hunks

import (
	"bytes"
	"hash/maphash"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tanto-repair/tanto/data/internal/edit"
	"github.com/tanto-repair/tanto/data/internal/lex"
	"github.com/tanto-repair/tanto/data/internal/noise"
	"github.com/tanto-repair/tanto/slicer"
)

// Reasons for leaving out a file or a change, which docs/mining.md explains.
const (
	NotText     = "not UTF-8"
	Unparsable  = "unparsable"
	Unchanged   = "unchanged"
	NotOneNode  = "not one node"
	VersionBump = "version bump"
	MassEdit    = "mass edit"
	Repeated    = "repeated"
	ManyHunks   = "over the hunk limit"
)

// The most pairs that one commit gives for one change of tokens. The paper's
// filter gets more, because it promises a pair for each file.
const (
	maxPaperCopies = 20
	maxWideCopies  = 2
)

// Extractor handles one commit after another: call Add for each file, then Finish.
type Extractor struct {
	// Hunks and Lines widen the paper's filter, and may change between commits; see data.MineFilter.
	Hunks, Lines bool
	MaxHunks     int
	// Skipped counts what is left out, by reason.
	Skipped map[string]int

	seen      map[uint64]bool      // the changed lines that gave a pair
	trees     map[string]edit.Tree // by path
	keptBytes int
	scanned   tokenChange // of the last file
	files     []*file     // of this commit
	hunks     int         // of this commit
}

// Pair is a change that passed.
type Pair struct {
	Path         string
	Language     slicer.Language
	Buggy, Fixed string
	Op           edit.Op
	Line         int
	// Hunk is the first line of the hunk, or 0 if the pair is the file's whole change.
	Hunk int
}

type file struct {
	path         string
	language     slicer.Language
	buggy, fixed []byte
	whole        *candidate
	hunks        []*candidate

	text    string // buggy, once it is needed
	tree    edit.Tree
	skipped string
}

// candidate is a change that only a parse can judge.
type candidate struct {
	hunk
	tokens tokenChange // trimmed
	// rewrite is set if one line of code is replaced by another.
	rewrite bool
}

func newCandidate(h hunk, tokens tokenChange) *candidate {
	tokens = tokenChange{tokens.old.within(h.old.start, h.old.stop), tokens.new.within(h.new.start, h.new.stop)}
	return &candidate{h, tokens.trimmed(), h.oldLines == 1 && h.newLines == 1 && min(len(tokens.old.list), len(tokens.new.list)) > 0}
}

// detached copies the tokens, whose buffer the next scan reuses.
func (c *candidate) detached() *candidate {
	c.tokens.old.list, c.tokens.new.list = slices.Clone(c.tokens.old.list), slices.Clone(c.tokens.new.list)
	return c
}

// Add takes a file that the commit modifies.
func (x *Extractor) Add(path string, language slicer.Language, buggy, fixed []byte) {
	f := &file{path: path, language: language, buggy: buggy, fixed: fixed}
	lines := changedLines(buggy, fixed)
	x.scanned = x.scanned.rescan(lex.ScriptsOnly(language, buggy), lex.ScriptsOnly(language, fixed), lines.old, 0)
	tokens := x.scanned
	whole := newCandidate(lines, tokens)
	whole.tokens = tokens.trimmed() // an unclosed comment changes the lines after it too
	if whole.tokens.empty() {
		x.Skipped[Unchanged]++
		return
	}
	if x.worthParsing(whole) {
		f.whole = whole.detached()
	}
	if x.Hunks && !lines.oneLine() && !x.overHunkLimit() {
		for _, h := range lines.split(buggy, fixed) {
			part := newCandidate(h, tokens)
			if part.tokens.empty() {
				continue
			}
			if x.hunks++; h.isolated && h.oneLine() && part.tokens.balanced() && x.worthParsing(part) {
				f.hunks = append(f.hunks, part.detached())
			}
		}
	} else {
		x.hunks++
	}
	if f.whole == nil && f.hunks == nil {
		x.Skipped[NotOneNode]++
		return
	}
	x.files = append(x.files, f)
}

func (x *Extractor) overHunkLimit() bool { return x.MaxHunks > 0 && x.hunks > x.MaxHunks }

func (x *Extractor) worthParsing(c *candidate) bool {
	return x.takesAnyOp(c) || c.tokens.mayBeOneNode()
}

func (x *Extractor) takesAnyOp(c *candidate) bool { return x.Lines && c.rewrite }

// Finish returns the commit's pairs. keyword says whether its message passes the paper's filter.
func (x *Extractor) Finish(keyword bool) []Pair {
	var pairs []Pair
	copies := map[string]int{}
	for i, f := range x.files {
		x.files[i] = nil // a commit may have thousands, and their trees are large
		if f.whole != nil {
			pair, skipped := x.toPair(f, f.whole, keyword, copies)
			if skipped == "" {
				pairs = append(pairs, pair)
				continue
			}
			if skipped != NotOneNode || f.hunks == nil {
				x.Skipped[skipped]++
				continue
			}
		}
		if x.overHunkLimit() {
			x.Skipped[ManyHunks] += len(f.hunks)
			continue
		}
		for _, c := range f.hunks {
			if pair, skipped := x.toPair(f, c, false, copies); skipped == "" {
				pairs = append(pairs, pair)
			} else {
				x.Skipped[skipped]++
			}
		}
	}
	x.files, x.hunks = nil, 0
	return pairs
}

var seed = maphash.MakeSeed()

// toPair turns a candidate into a pair, or says why not. One that may meet the paper's filter is never dropped as a repeat.
func (x *Extractor) toPair(f *file, c *candidate, paper bool, copies map[string]int) (pair Pair, skipped string) {
	paper = paper && c.tokens.mayBeOneNode()
	change := string(c.tokens.old.spanText()) + "\x00" + string(c.tokens.new.spanText())
	lines := maphash.Comparable(seed, [2]string{
		string(bytes.TrimSpace(f.buggy[c.old.start:c.old.stop])), string(bytes.TrimSpace(f.fixed[c.new.start:c.new.stop])),
	})
	switch {
	case copies[change] >= maxPaperCopies, copies[change] >= maxWideCopies && !paper:
		return pair, MassEdit
	case x.seen[lines] && !paper:
		return pair, Repeated
	case c.tokens.isVersionBump():
		return pair, VersionBump
	}
	if skipped := x.open(f); skipped != "" {
		return pair, skipped
	}
	pair = Pair{Path: f.path, Language: f.language, Buggy: f.text}
	fixed, firstLine := f.fixed, bytes.Count(f.buggy[:c.old.start], []byte("\n"))+1
	if c != f.whole {
		fixed = slices.Concat(f.buggy[:c.old.start], f.fixed[c.new.start:c.new.stop], f.buggy[c.old.stop:])
		pair.Hunk = firstLine
	}
	after, err := f.tree.Reparse(fixed)
	if err != nil || !isProgram(after) {
		return pair, Unparsable
	}
	found := edit.Diff(f.tree, after, 0)
	switch pair.Op, pair.Line = found.Op, found.Line; {
	case pair.Line == 0:
		return pair, Unchanged
	case pair.Op == edit.None && (!x.takesAnyOp(c) || !f.tree.SameMarkup(after)):
		return pair, NotOneNode
	case pair.Op == edit.None:
		pair.Line = firstLine
	}
	if x.seen == nil {
		x.seen = map[uint64]bool{}
	}
	x.seen[lines] = true
	copies[change]++
	pair.Fixed = string(fixed)
	return pair, ""
}

// isProgram asks the second parser only where the first sees errors, as data.Diff does.
func isProgram(tree edit.Tree) bool { return len(tree.SyntaxErrors()) == 0 || tree.Check() == nil }

// open parses a file's buggy source once, or says why the file is left out.
func (x *Extractor) open(f *file) (skipped string) {
	if f.tree.Tree != nil || f.skipped != "" {
		return f.skipped
	}
	f.text = string(f.buggy)
	if !utf8.Valid(f.buggy) || !utf8.Valid(f.fixed) {
		f.skipped = NotText
	} else if f.skipped = noise.OfContent(lex.ScriptText(f.language, f.text)); f.skipped == "" && !x.parse(f) {
		f.skipped = Unparsable
	}
	return f.skipped
}

// maxKeptBytes bounds the sources whose trees are kept.
const maxKeptBytes = 2 << 20

// parse starts from the last version of the file that was parsed, which is mostly the same.
func (x *Extractor) parse(f *file) bool {
	var err error
	last, known := x.trees[f.path]
	// Flow's types are not JavaScript, and recovering from each of them is slow.
	suspect := known && len(last.SyntaxErrors()) > 0 || strings.Contains(f.text[:min(len(f.text), 1024)], "@flow")
	if suspect && f.language.Check(f.buggy) != nil {
		return false
	}
	if known {
		f.tree, err = last.Reparse(f.buggy)
	} else {
		f.tree, err = edit.Parse(f.language, f.buggy)
		x.keptBytes += len(f.buggy)
	}
	if err != nil {
		return false
	}
	if x.trees == nil || x.keptBytes > maxKeptBytes {
		x.trees, x.keptBytes = map[string]edit.Tree{}, 0
	}
	x.trees[f.path] = f.tree
	return isProgram(f.tree)
}
