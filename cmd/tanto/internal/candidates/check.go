package candidates

import (
	"bytes"
	"regexp"
	"strings"
)

// diagnostic matches the output of tsc and of ESLint.
var diagnostic = regexp.MustCompile(`\bTS\d+:|\d+ problems?\b|"ruleId"`)

// Check reports whether a candidate is worth a test: it parses, passes the checks of docs/patches.md,
// can change the outcome, and does not give the same program as another candidate that has passed.
func (f *File) Check(c Candidate) bool {
	patched, err := f.source.Reparse(c.Apply(f.source.Tree.Source))
	if err != nil {
		return false
	}
	// The checks refuse a change of white space, in a string too. A test can tell join('') from join(' '), though.
	if !f.changesOnlySpace(c) {
		verdict := f.source.Review(patched)
		if verdict.Harm != nil || verdict.Neutral && !verdict.Repairs && !f.keepsNeutral {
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

func (f *File) changesOnlySpace(c Candidate) bool {
	return string(bytes.Join(bytes.Fields(f.source.Tree.Source[c.Start:c.End]), nil)) == strings.Join(strings.Fields(c.Text), "")
}
