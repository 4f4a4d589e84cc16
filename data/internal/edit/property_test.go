package edit

import (
	"math/rand/v2"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/tanto-repair/tanto/slicer"
)

func pick[T any](random *rand.Rand, choices []T) T { return choices[random.IntN(len(choices))] }

// randomEdit proposes an edit that the tree allows, with a value that may not fit.
func randomEdit(random *rand.Rand, tree Tree, op Op) Edit {
	e := Edit{Op: op, Sibling: -1}
	for !tree.Allows(e.Node, op) || random.IntN(2) == 0 {
		e.Node = random.IntN(len(tree.Nodes))
	}
	e.Value = pick(random, strings.Fields(`x y x y 7 "s'\"" /r/ null [] {} + - in === = ! typeof ++ async static * ?. break return string private readonly ? type`))
	switch op {
	case AddNode:
		e.Sibling = pick(random, append(tree.Children(e.Node), -1))
		e.Type = typeSeparator + pick(random, tree.placesIn(e.Node)).field
	case RepType:
		e.Type = pick(random, tree.OtherKinds(e.Node))
	}
	return e
}

// medleys are sources with every place of their language, in many layouts.
func medleys(t testing.TB) (trees []Tree) {
	for _, path := range []string{"testdata/medley.js", "testdata/medley.ts"} {
		source, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		language, _ := slicer.LanguageOf(path)
		trees = append(trees, parseAs(t, language, string(source)))
	}
	return trees
}

var comments = regexp.MustCompile(`/\* \w+ \*/|// \w+`)

// Whatever valid program one edit gives, Diff must find an edit that gives it too.
func TestDiffRecoversRandomEdits(t *testing.T) {
	var trees []Tree
	for _, medley := range medleys(t) {
		trees = append(trees, medley, parseAs(t, medley.Language, strings.ReplaceAll(string(medley.Source), "\n", "\r\n")))
	}
	random := rand.New(rand.NewPCG(1, 2))
	for op := AddNode; op <= RepVal; op++ {
		for tried := 0; tried < 100; {
			tree := pick(random, trees)
			e := randomEdit(random, tree, op)
			patch, err := tree.Patch(e)
			if err != nil || tree.Language.Check(patch.Apply(tree.Source)) != nil {
				continue
			}
			mutant := parseAs(t, tree.Language, string(patch.Apply(tree.Source)))
			if len(mutant.SyntaxErrors()) > 0 {
				continue // valid, but beyond the grammar: a keyword as a JSX name, say
			}
			tried++
			change := Diff(tree, mutant, 0)
			if change.Op == None {
				t.Errorf("op %d at %s on line %d, %+v: not recovered", op, tree.Type(e.Node), tree.Line(patch.Start), patch)
				continue
			}
			if again := parseAs(t, tree.Language, string(change.Patch.Apply(tree.Source))); again.Fingerprint() != mutant.Fingerprint() {
				t.Errorf("%+v was recovered as %+v", patch, change.Patch)
			}
			if _, err := tree.NodesOn(change.Line); err != nil || !tree.Touches(change.Edit, change.Line) {
				t.Errorf("%+v is not on line %d (%v)", patch, change.Line, err)
			}
			lost := 0
			if node := tree.Nodes[e.Node]; op == DelNode {
				lost = len(comments.FindAll(tree.Source[node.Start:node.Stop], -1))
			}
			if len(comments.FindAll(mutant.Source, -1)) != len(comments.FindAll(tree.Source, -1))-lost {
				t.Errorf("%+v loses a comment", patch)
			}
		}
	}
}

// Editors send half-written code, whose tree may lack children that the grammar requires.
func TestPatchesStayInsideBrokenSources(t *testing.T) {
	random, whole := rand.New(rand.NewPCG(3, 4)), medleys(t)
	for i := range 200 {
		language, medley := whole[i%len(whole)].Language, whole[i%len(whole)].Source
		cut := random.IntN(len(medley))
		tree := parseAs(t, language, string(medley[:cut])+string(medley[min(len(medley), cut+1+random.IntN(1<<random.IntN(12))):]))
		checkPatchesStayInside(t, tree, func() string { return pick(random, []string{"x", "x", "async", "*", "?."}) })
	}
}

func checkPatchesStayInside(t *testing.T, tree Tree, value func() string) {
	for n := range tree.Nodes {
		edits := []Edit{{Op: DelNode, Node: n}, {Op: RepVal, Node: n, Value: value()}}
		for _, kind := range tree.OtherKinds(n) {
			edits = append(edits, Edit{Op: RepType, Node: n, Type: kind})
		}
		for _, p := range tree.placesIn(n) {
			for _, sibling := range append(tree.Children(n), -1) {
				edits = append(edits, Edit{Op: AddNode, Node: n, Sibling: sibling, Type: typeSeparator + p.field, Value: value()})
			}
		}
		for _, e := range edits {
			tree.Touches(e, 1)
			if patch, err := tree.Patch(e); err == nil && (patch.Start < 0 || patch.End < patch.Start || patch.End > len(tree.Source)) {
				t.Fatalf("%+v gave %+v in\n%s", e, patch, tree.Source)
			}
		}
	}
}
