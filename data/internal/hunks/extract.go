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
	Cosmetic    = "cosmetic"
	Dependent   = "needs other hunks"
)

// The most pairs that one commit gives for one change of tokens. The paper's
// filter gets more, because it promises a pair for each file.
const (
	maxPaperCopies = 20
	maxWideCopies  = 2
)

// Extractor handles one commit after another: call Add for each file, then Finish.
type Extractor struct {
	// These options may change between commits; see data.MineFilter.
	Hunks, Lines, Statements bool
	SkipCosmetic, NoParse    bool
	MaxHunks                 int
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
	// Statement is set if only Extractor.Statements lets the change pass.
	Statement bool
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
	// small is set if Extractor.Statements takes the change.
	small bool
}

func newCandidate(h hunk, tokens tokenChange) *candidate {
	tokens = tokenChange{tokens.old.within(h.old.start, h.old.stop), tokens.new.within(h.new.start, h.new.stop)}
	return &candidate{hunk: h, tokens: tokens.trimmed(), rewrite: h.oldLines == 1 && h.newLines == 1 && min(len(tokens.old.list), len(tokens.new.list)) > 0}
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
	whole.small = x.Statements && whole.tokens.isSmall()
	if x.worthParsing(whole) {
		f.whole = whole.detached()
	}
	if x.Hunks && !lines.oneLine() && !x.overHunkLimit() {
		for _, h := range lines.split(buggy, fixed) {
			part := newCandidate(h, tokens)
			if part.tokens.empty() {
				continue
			}
			x.hunks++
			part.small = x.Statements && h.isolated && part.tokens.isSmall()
			if h.isolated && (h.oneLine() || part.small) && part.tokens.balanced() && x.worthParsing(part) {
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
	return x.takesAnyOp(c) || !x.NoParse && c.tokens.mayBeOneNode()
}

func (x *Extractor) takesAnyOp(c *candidate) bool { return x.Lines && c.rewrite || c.small }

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
	paper = paper && !x.NoParse && c.tokens.mayBeOneNode()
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
	if skipped := f.checkText(); skipped != "" {
		return pair, skipped
	}
	pair = Pair{Path: f.path, Language: f.language, Buggy: f.text, Op: edit.None}
	fixed, firstLine := f.fixed, bytes.Count(f.buggy[:c.old.start], []byte("\n"))+1
	if c != f.whole {
		fixed = slices.Concat(f.buggy[:c.old.start], f.fixed[c.new.start:c.new.stop], f.buggy[c.old.stop:])
		pair.Hunk = firstLine
	}
	var around window
	if x.Statements || x.SkipCosmetic {
		around = windowOf(lex.ScriptsOnly(f.language, f.buggy), lex.ScriptsOnly(f.language, fixed))
		if around.changed.empty() {
			return pair, Unchanged
		} else if x.SkipCosmetic && around.isCosmetic() {
			return pair, Cosmetic
		}
	}
	// Only a parse shows whether the markup around a page's scripts has changed too.
	if !x.NoParse || f.language.IsMarkup() {
		if pair.Op, pair.Line, skipped = x.diff(f, fixed); skipped != "" {
			return pair, skipped
		}
	} else if usesFlow(f.text) && f.language.Check(f.buggy) != nil {
		return pair, Unparsable
	}
	switch {
	case pair.Op != edit.None:
		pair.Statement = pair.Hunk > 0 && !c.oneLine()
	case x.Lines && c.rewrite:
		pair.Line = firstLine
	case c.small && around.changed.isSmall():
		pair.Line, pair.Statement = around.line(), true
	default:
		return pair, NotOneNode
	}
	if pair.Statement && pair.Hunk > 0 && around.needsOtherHunks() {
		return pair, Dependent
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

// diff parses both versions, and finds the edit of one node between them, if there is one.
func (x *Extractor) diff(f *file, fixed []byte) (op edit.Op, line int, skipped string) {
	if f.tree.Tree == nil && !x.parse(f) {
		f.skipped = Unparsable
		return op, 0, Unparsable
	}
	after, err := f.tree.Reparse(fixed)
	if err != nil || !isProgram(after) {
		return op, 0, Unparsable
	}
	switch found := edit.Diff(f.tree, after, 0); {
	case found.Line == 0:
		return op, 0, Unchanged
	case found.Op == edit.None && !f.tree.SameMarkup(after):
		return op, 0, NotOneNode
	default:
		return found.Op, found.Line, ""
	}
}

// checkText looks at a file's content once, and says why the file is left out.
func (f *file) checkText() (skipped string) {
	if f.text != "" || f.skipped != "" {
		return f.skipped
	}
	f.text = string(f.buggy)
	if !utf8.Valid(f.buggy) || !utf8.Valid(f.fixed) {
		f.skipped = NotText
	} else {
		f.skipped = noise.OfContent(lex.ScriptText(f.language, f.text))
	}
	return f.skipped
}

func usesFlow(source string) bool { return strings.Contains(source[:min(len(source), 1024)], "@flow") }

// maxKeptBytes bounds the sources whose trees are kept.
const maxKeptBytes = 2 << 20

// parse starts from the last version of the file that was parsed, which is mostly the same.
func (x *Extractor) parse(f *file) bool {
	var err error
	last, known := x.trees[f.path]
	// Flow's types are not JavaScript, and recovering from each of them is slow.
	suspect := known && len(last.SyntaxErrors()) > 0 || usesFlow(f.text)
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
