// Package sift finds the small changes of a commit.
//
// Parsing is what mining costs, so a change must first pass tests on its path,
// its lines and its tokens. A file is then parsed once, and each of its changes
// costs a parse of the statements around it.
package sift

import (
	"bytes"
	"hash/maphash"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tanto-repair/tanto/data/internal/edit"
	"github.com/tanto-repair/tanto/slicer"
)

// Reasons for leaving out a file or a change, which docs/mining.md explains.
const (
	Vendored    = "vendored"
	Generated   = "generated"
	Minified    = "minified"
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

// HasKeyword is the paper's test of a commit message.
func HasKeyword(message string) bool {
	message = strings.ToLower(message)
	return strings.Contains(message, "bug") || strings.Contains(message, "fix") || strings.Contains(message, "resolve")
}

// Sifter sifts one commit after another: call Add for each file, then Finish.
type Sifter struct {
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
	// rewrite is set where one line of code becomes another.
	rewrite bool
}

func newCandidate(h hunk, tokens tokenChange) *candidate {
	tokens = tokenChange{tokens.old.within(h.old.start, h.old.stop), tokens.new.within(h.new.start, h.new.stop)}
	return &candidate{h, tokens.trimmed(), h.oldLines == 1 && h.newLines == 1 && min(len(tokens.old.list), len(tokens.new.list)) > 0}
}

// kept gives a candidate tokens that outlast the next scan.
func (c *candidate) kept() *candidate {
	c.tokens.old.list, c.tokens.new.list = slices.Clone(c.tokens.old.list), slices.Clone(c.tokens.new.list)
	return c
}

// Wants reports whether a file could give a pair, going by its path.
func (s *Sifter) Wants(path string) bool {
	reason := noiseByPath(path)
	if reason != "" {
		s.Skipped[reason]++
	}
	return reason == ""
}

// Add takes a file that the commit modifies.
func (s *Sifter) Add(path string, language slicer.Language, buggy, fixed []byte) {
	f := &file{path: path, language: language, buggy: buggy, fixed: fixed}
	lines := changedLines(buggy, fixed)
	s.scanned = s.scanned.rescan(ScriptsOnly(language, buggy), ScriptsOnly(language, fixed), lines.old, 0)
	tokens := s.scanned
	whole := newCandidate(lines, tokens)
	whole.tokens = tokens.trimmed() // an unclosed comment changes the lines after it too
	if whole.tokens.empty() {
		s.Skipped[Unchanged]++
		return
	}
	if s.promising(whole) {
		f.whole = whole.kept()
	}
	if s.Hunks && !lines.oneLine() && !s.overHunkLimit() {
		for _, h := range lines.split(buggy, fixed) {
			part := newCandidate(h, tokens)
			if part.tokens.empty() {
				continue
			}
			if s.hunks++; h.isolated && h.oneLine() && part.tokens.balanced() && s.promising(part) {
				f.hunks = append(f.hunks, part.kept())
			}
		}
	} else {
		s.hunks++
	}
	if f.whole == nil && f.hunks == nil {
		s.Skipped[NotOneNode]++
		return
	}
	s.files = append(s.files, f)
}

func (s *Sifter) overHunkLimit() bool { return s.MaxHunks > 0 && s.hunks > s.MaxHunks }

func (s *Sifter) promising(c *candidate) bool { return s.takesAnyOp(c) || c.tokens.mayBeOneNode() }

func (s *Sifter) takesAnyOp(c *candidate) bool { return s.Lines && c.rewrite }

// Finish returns the commit's pairs. keyword is what HasKeyword says of its message.
func (s *Sifter) Finish(keyword bool) []Pair {
	var pairs []Pair
	copies := map[string]int{}
	for i, f := range s.files {
		s.files[i] = nil // a commit may have thousands, and their trees are large
		if f.whole != nil {
			pair, skipped := s.try(f, f.whole, keyword, copies)
			if skipped == "" {
				pairs = append(pairs, pair)
				continue
			}
			if skipped != NotOneNode || f.hunks == nil {
				s.Skipped[skipped]++
				continue
			}
		}
		if s.overHunkLimit() {
			s.Skipped[ManyHunks] += len(f.hunks)
			continue
		}
		for _, c := range f.hunks {
			if pair, skipped := s.try(f, c, false, copies); skipped == "" {
				pairs = append(pairs, pair)
			} else {
				s.Skipped[skipped]++
			}
		}
	}
	s.files, s.hunks = nil, 0
	return pairs
}

var seed = maphash.MakeSeed()

// try judges a candidate. One that may meet the paper's filter is never dropped as a repeat.
func (s *Sifter) try(f *file, c *candidate, paper bool, copies map[string]int) (pair Pair, skipped string) {
	paper = paper && c.tokens.mayBeOneNode()
	change := string(c.tokens.old.spelling()) + "\x00" + string(c.tokens.new.spelling())
	lines := maphash.Comparable(seed, [2]string{
		string(bytes.TrimSpace(f.buggy[c.old.start:c.old.stop])), string(bytes.TrimSpace(f.fixed[c.new.start:c.new.stop])),
	})
	switch {
	case copies[change] >= maxPaperCopies, copies[change] >= maxWideCopies && !paper:
		return pair, MassEdit
	case s.seen[lines] && !paper:
		return pair, Repeated
	case c.tokens.isVersionBump():
		return pair, VersionBump
	}
	if skipped := s.open(f); skipped != "" {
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
	case pair.Op == edit.None && (!s.takesAnyOp(c) || !f.tree.SameMarkup(after)):
		return pair, NotOneNode
	case pair.Op == edit.None:
		pair.Line = firstLine
	}
	if s.seen == nil {
		s.seen = map[uint64]bool{}
	}
	s.seen[lines] = true
	copies[change]++
	pair.Fixed = string(fixed)
	return pair, ""
}

// isProgram asks the second parser only where the first sees errors, as data.Diff does.
func isProgram(tree edit.Tree) bool { return len(tree.SyntaxErrors()) == 0 || tree.Check() == nil }

// open parses a file's buggy source once, or says why the file is left out.
func (s *Sifter) open(f *file) (skipped string) {
	if f.tree.Tree != nil || f.skipped != "" {
		return f.skipped
	}
	f.text = string(f.buggy)
	if !utf8.Valid(f.buggy) || !utf8.Valid(f.fixed) {
		f.skipped = NotText
	} else if f.skipped = noiseByContent(ScriptText(f.language, f.text)); f.skipped == "" && !s.parse(f) {
		f.skipped = Unparsable
	}
	return f.skipped
}

// maxKeptBytes bounds the sources whose trees are kept.
const maxKeptBytes = 2 << 20

// parse starts from the last version of the file that was parsed, which is mostly the same.
func (s *Sifter) parse(f *file) bool {
	var err error
	last, known := s.trees[f.path]
	// Flow's types are not JavaScript, and recovering from each of them is slow.
	suspect := known && len(last.SyntaxErrors()) > 0 || strings.Contains(f.text[:min(len(f.text), headerBytes)], "@flow")
	if suspect && f.language.Check(f.buggy) != nil {
		return false
	}
	if known {
		f.tree, err = last.Reparse(f.buggy)
	} else {
		f.tree, err = edit.Parse(f.language, f.buggy)
		s.keptBytes += len(f.buggy)
	}
	if err != nil {
		return false
	}
	if s.trees == nil || s.keptBytes > maxKeptBytes {
		s.trees, s.keptBytes = map[string]edit.Tree{}, 0
	}
	s.trees[f.path] = f.tree
	return isProgram(f.tree)
}
