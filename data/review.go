package data

import (
	"fmt"
	"slices"
	"sync"

	"github.com/tanto-repair/tanto/data/internal/infer"
	"github.com/tanto-repair/tanto/slicer"
)

// Review is [slicer.Tree.Review], and also takes it for a defect to import a name that its module does not export.
// It knows the source's Exports, and those of Node's modules.
func (s *Source) Review(patched *Source) slicer.Verdict {
	verdict := s.Tree.Review(patched.Tree)
	if verdict.Harm != nil {
		return verdict
	}
	found, missing := s.imports()
	foundAfter, missingAfter := patched.imports()
	for _, leaf := range missingAfter {
		name := patched.Tree.Nodes[leaf].Value
		if !slices.ContainsFunc(missing, func(old int) bool { return s.Tree.Nodes[old].Value == name }) {
			return slicer.Verdict{Harm: fmt.Errorf("the patch imports a name that its module does not export: %s", name)}
		}
	}
	// Deleting the name, or turning to an unknown module, hides the defect too. So a name that exists has to take its place.
	if len(missingAfter) < len(missing) && len(foundAfter) > len(found) {
		return slicer.Verdict{Repairs: true}
	}
	return verdict
}

// MissingImports lists the leaves on a line that import a name which their module does not export.
func (s *Source) MissingImports(line int) []int {
	_, missing := s.imports()
	return slices.DeleteFunc(slices.Clone(missing), func(leaf int) bool { return s.Tree.Line(s.Tree.Nodes[leaf].Start) != line })
}

// imported remembers the answer of infer's Imports, which a scan needs for every line.
type imported struct {
	once           sync.Once
	found, missing []int
}

func (s *Source) imports() (found, missing []int) {
	i := &s.imported
	if s.Tree.Language != slicer.Java {
		i.once.Do(func() { i.found, i.missing = infer.New(s.Tree, s.Exports).Imports() })
	}
	return i.found, i.missing
}
