package localize

import (
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tanto-repair/tanto/cmd/tanto/internal/templates"
	"github.com/tanto-repair/tanto/cmd/tanto/internal/testrun"
	"github.com/tanto-repair/tanto/slicer"
)

// ReadTests finds the code of the first failing tests. A test that is made from a table has only its title.
func ReadTests(tests []testrun.Test) (failing []templates.Test) {
	const maxTests = 10
	trees := map[string]*slicer.Tree{}
	for _, test := range tests {
		if !test.Failed || test.Name == "" || test.Assertion > 0 || len(failing) == maxTests {
			continue
		}
		if _, seen := trees[test.File]; !seen {
			trees[test.File] = nil
			if source := readSource(test.File); source != nil {
				trees[test.File] = source.Tree
			}
		}
		found := templates.Test{Title: test.Name}
		if tree := trees[test.File]; tree != nil {
			found.Code, found.File = codeOfTest(tree, test.Name), string(tree.Source)
		}
		failing = append(failing, found)
	}
	return failing
}

// codeOfTest is the call whose first argument is the longest end of a test's full name. The start names its groups.
func codeOfTest(tree *slicer.Tree, name string) (code string) {
	longest := 0
	for n, node := range tree.Nodes {
		if node.Kind != "string" || node.Parent != n-1 || tree.Nodes[node.Parent].Kind != "arguments" {
			continue
		}
		if title, _ := strconv.Unquote(node.Value); len(title) > longest && strings.HasSuffix(name, title) {
			longest, code = len(title), string(tree.Source[node.Stop:tree.Nodes[node.Parent].Stop])
		}
	}
	return code
}

var (
	namePart = regexp.MustCompile(`[A-Z]?[a-z]+|[A-Z]+`)
	ending   = regexp.MustCompile(`^(.{3,}?)(?:ing|ed|es|s|e)$`)
	// longEnough leaves out the short words and the single digits, which nearly all code has.
	longEnough = regexp.MustCompile(`^(?:.{3,}|\d\d)$`)
)

// stemOf is the same for ships, shipped and Shipping.
func stemOf(term string) string {
	term = ending.ReplaceAllString(strings.ToLower(term), "$1")
	// A doubled last letter becomes single, but not a doubled digit.
	if n := len(term); n > 3 && term[n-1] == term[n-2] && term[n-1] > '9' {
		return term[:n-1]
	}
	return term
}

// termsOf counts the stems of a text's words, and of the parts of those in camel case or with underscores.
func termsOf(text string) map[string]float64 {
	terms := map[string]float64{}
	for _, whole := range word.FindAllString(text, -1) {
		for _, term := range slices.Compact(append(namePart.FindAllString(whole, -1), whole)) {
			if longEnough.MatchString(term) {
				terms[stemOf(term)]++
			}
		}
	}
	return terms
}

// sharingWordsWith picks the lines and the functions that use a word of the failing tests, such as the name of an option.
// A word counts for more if the other tests of the file seldom have it, and if few of the suspect lines do.
func (r *Ranking) sharingWordsWith(tests []templates.Test) map[place]float64 {
	rarity, ofFiles := map[string]float64{}, map[string]map[string]float64{}
	for _, test := range tests {
		if ofFiles[test.File] == nil {
			ofFiles[test.File] = termsOf(test.File)
		}
		inFile, inTitle := ofFiles[test.File], termsOf(test.Title)
		for term, count := range termsOf(test.Title + "\n" + test.Code) {
			rarity[term] += math.Cbrt(count/max(inFile[term], count)) * (1 + min(inTitle[term], 1))
		}
	}
	if len(rarity) == 0 {
		return nil
	}
	closeness, ofNames := map[string]map[place]float64{}, map[string]map[string]float64{}
	for path, source := range r.Sources {
		tree := source.Tree
		mark := func(term string, first, last int, weight float64) {
			if closeness[term] == nil {
				closeness[term] = map[place]float64{}
			}
			for line := first; line <= last; line++ {
				closeness[term][place{path, line}] = max(closeness[term][place{path, line}], weight)
			}
		}
		for n, node := range tree.Nodes {
			text, first, last := node.Value, tree.Line(node.Start), tree.Line(node.Start)
			if isFunction(node.Kind) {
				text, last = functionName(tree, n), tree.Line(node.Stop-1)
			}
			if ofNames[text] == nil {
				ofNames[text] = termsOf(text)
			}
			for term := range ofNames[text] {
				if rarity[term] > 0 {
					const nearLines, nearWeight = 5, 0.2
					mark(term, first-nearLines, last+nearLines, nearWeight)
					mark(term, first, last, 1)
				}
			}
		}
	}
	weights := map[place]float64{}
	for _, term := range slices.Sorted(maps.Keys(closeness)) {
		covered := 0.02 // keeps a word that one unlikely line has by chance from taking the whole share
		for at, weight := range closeness[term] {
			covered += weight * r.chances[at]
		}
		for at, weight := range closeness[term] {
			weights[at] += rarity[term] * weight / covered
		}
	}
	return weights
}
