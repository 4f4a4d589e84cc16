// Package review judges a patch by comparing the file before and after it.
//
// Each version is searched for defects that need no types and no run to be seen, such as an
// assignment to a constant. A patch is harmful if it adds one, and a repair if it removes one.
// Defects that both versions have are ignored, so that broken code can still be patched.
//
// Conditions are never evaluated: a defect counts even in a branch that cannot be taken.
// Other files are not read, so a patch may remove or rename an export.
package review

import (
	"fmt"
	"slices"
	"sync"

	"github.com/tanto-repair/tanto/slicer/internal/scope"
	"github.com/tanto-repair/tanto/slicer/internal/syntax"
)

// File is one version of a source, with its defects. It is safe for concurrent use.
type File struct {
	*syntax.Tree
	variables     []*scope.Variable // by node
	functions     []int32           // by node: the function or instance field that it runs in, or the root
	isModule      bool
	listedGlobals func() map[string]bool

	defects    []defect
	undeclared map[name][]int // the uses of each name that the file does not declare
	// Counting loops that take one turn too many, and those that provably stay within their array.
	overruns, boundedLoops []int
}

// A defect of one version is the same as one of the other if both have the same problem and subject.
type defect struct {
	problem, subject string
	// node has the defect, and cause is the other place at which it can be repaired, or node again.
	node, cause int
}

// New finds the defects of a tree, given the result of [scope.Resolve].
func New(tree *syntax.Tree, variables []*scope.Variable) *File {
	f := &File{Tree: tree, variables: variables, functions: enclosingFunctions(tree), undeclared: map[name][]int{}}
	f.isModule = f.importsOrExports()
	f.listedGlobals = sync.OnceValue(func() map[string]bool { return listedGlobals(tree.Source) })
	order := callOrder{f, map[int]int{}}
	for n := 1; n < len(tree.Nodes); n++ {
		switch v := variables[n]; {
		case v == nil:
			f.checkNode(n)
		case v.Global():
			f.checkUndeclared(n)
		case len(v.Declarations) > 0 && v.Declarations[0] == n:
			f.checkVariable(v, order)
		}
	}
	if tree.Page != nil {
		f.checkCompilerRules()
	}
	return f
}

func (f *File) report(problem, subject string, node, cause int) {
	f.defects = append(f.defects, defect{problem, subject, node, cause})
}

// Verdict is slicer.Verdict.
type Verdict struct {
	Harm                          error
	Repairs, Neutral, AssumesName bool
}

// Judge compares f with a patched version.
func (f *File) Judge(patched *File) Verdict {
	c := compare(f, patched)
	for _, check := range []func() error{
		c.brokenType, c.joinedStatements, c.addedDefect, c.narrowedVar, c.unresolvedName, c.removedMember, c.reservedProperty, c.onlyWhiteSpace,
		c.emptiesSource,
	} {
		if harm := check(); harm != nil {
			return Verdict{Harm: harm}
		}
	}
	removed := patched.countOutsideLoops() < f.countOutsideLoops()
	// Pointing a loop at another array hides its overrun too, so the new bound has to be proved.
	bounded := len(patched.overruns) < len(f.overruns) && len(patched.boundedLoops) > len(f.boundedLoops)
	if c.assumesName() {
		return Verdict{AssumesName: true}
	} else if (removed || bounded) && (len(patched.Nodes) >= len(f.Nodes) || c.removesOnlyNoOps()) {
		return Verdict{Repairs: true}
	}
	return Verdict{Neutral: len(patched.defects) == len(f.defects) && c.isNeutral()}
}

// countOutsideLoops counts the defects other than a loop's overrun.
func (f *File) countOutsideLoops() (count int) {
	for _, d := range f.defects {
		if d.problem != readsPastEnd {
			count++
		}
	}
	return count
}

// HasDefectOn reports whether a defect, or its cause, starts on a line.
func (f *File) HasDefectOn(line int) bool {
	onLine := func(n int) bool { return f.Line(f.Nodes[n].Start) == line }
	return slices.ContainsFunc(f.overruns, onLine) || slices.ContainsFunc(f.defects, func(d defect) bool { return onLine(d.node) || onLine(d.cause) })
}

// change is two versions of a file, and the run of nodes outside which they agree in kind and value.
type change struct {
	old, new              *File
	first, oldEnd, newEnd int
}

func compare(old, patched *File) change {
	same := func(a, b int) bool {
		return old.Nodes[a].Kind == patched.Nodes[b].Kind && old.Nodes[a].Value == patched.Nodes[b].Value
	}
	c := change{old, patched, 0, len(old.Nodes), len(patched.Nodes)}
	// With the parent compared too, a node that moves out of a list is not taken for the one before it.
	for c.first < min(c.oldEnd, c.newEnd) && same(c.first, c.first) && old.Parent(c.first) == patched.Parent(c.first) {
		c.first++
	}
	for c.first < min(c.oldEnd, c.newEnd) && same(c.oldEnd-1, c.newEnd-1) {
		c.oldEnd, c.newEnd = c.oldEnd-1, c.newEnd-1
	}
	return c
}

// replacesOneNode reports whether only the kind or the value of node c.first differs.
func (c change) replacesOneNode() bool { return c.oldEnd == c.first+1 && c.newEnd == c.first+1 }

// removesOnlyNoOps reports whether all that goes is a modifier, or a statement that does nothing.
func (c change) removesOnlyNoOps() bool {
	if c.newEnd != c.first || c.oldEnd == c.first || c.oldEnd != c.old.Nodes[c.first].End {
		return false
	}
	kind := c.old.Kind(c.first)
	return kind == syntax.Keyword || kind == syntax.ExpressionStatement && c.old.hasNoEffect(c.old.First(c.first))
}

func (c change) addedDefect() error {
	counts := map[[2]string]int{}
	for _, d := range c.old.defects {
		counts[[2]string{d.problem, d.subject}]++
	}
	for _, d := range c.new.defects {
		key := [2]string{d.problem, d.subject}
		if counts[key]--; counts[key] < 0 {
			return harm(d.problem, d.subject)
		}
	}
	return nil
}

func harm(problem, subject string) error {
	return fmt.Errorf("the patch %s: %s", problem, subject)
}

func (f *File) text(n int) string { return string(f.Source[f.Nodes[n].Start:f.Nodes[n].Stop]) }

// ancestor is the nearest node above n that has one of the kinds, or None.
func (f *File) ancestor(n int, kinds ...string) int {
	for n = f.Parent(n); n != syntax.None && !slices.Contains(kinds, f.Kind(n)); {
		n = f.Parent(n)
	}
	return n
}
