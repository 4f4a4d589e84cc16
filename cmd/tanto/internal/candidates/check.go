package candidates

import (
	"bytes"
	"regexp"
	"strings"

	"github.com/tanto-repair/tanto/cmd/tanto/internal/templates"
	"github.com/tanto-repair/tanto/data"
	"github.com/tanto-repair/tanto/slicer"
)

// diagnostic matches the output of tsc and of ESLint.
var diagnostic = regexp.MustCompile(`\bTS\d+:|\d+ problems?\b|"ruleId"`)

// Check reports whether a candidate is worth a test: it parses, passes the checks of docs/patches.md,
// can change the outcome, and does not give the same program as another candidate that has passed.
func (f *File) Check(c Candidate) bool {
	if !f.hints.keepsNeutral && changesOnlyTypes(f.source.Tree, c.Patch) {
		return false
	}
	patched, err := f.source.Reparse(c.Apply(f.source.Tree.Source))
	if err != nil {
		return false
	}
	// The checks refuse a change of white space, in a string too. A test can tell join('') from join(' '), though.
	if !f.changesOnlySpace(c) {
		verdict := f.source.Review(patched)
		if verdict.Harm != nil || verdict.Neutral && !verdict.Repairs && !f.hints.keepsNeutral {
			return false
		}
	}
	if f.source.CheckPatched(patched) != nil {
		return false
	}
	program := patched.Fingerprint()
	f.mutex.Lock()
	defer f.mutex.Unlock()
	if first, seen := f.checked[program]; seen {
		return first == c.Patch
	}
	f.checked[program] = c.Patch
	return true
}

func changesOnlyTypes(tree *slicer.Tree, p data.Patch) bool {
	for n := firstNodeFrom(tree, p.Start+1) - 1; n > 0 && templates.InType(tree, n); n = tree.Nodes[n].Parent {
		if p.End <= tree.Nodes[n].Stop {
			return true
		}
	}
	return false
}

func (f *File) changesOnlySpace(c Candidate) bool {
	return string(bytes.Join(bytes.Fields(f.source.Tree.Source[c.Start:c.End]), nil)) == strings.Join(strings.Fields(c.Text), "")
}
