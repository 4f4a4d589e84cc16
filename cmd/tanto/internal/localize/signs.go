package localize

import (
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"github.com/tanto-repair/tanto/cmd/tanto/internal/frames"
	"github.com/tanto-repair/tanto/cmd/tanto/internal/testrun"
	"github.com/tanto-repair/tanto/slicer"
)

// maxSlices bounds the work for an output with hundreds of failures.
const maxSlices = 20

// weightOf is less for the callers in a stack than for the frame that threw.
func weightOf(location frames.Location) float64 { return 1 / float64(1+location.Depth) }

func linesOf(locations []frames.Location, kind frames.Kind) map[place]float64 {
	weights := map[place]float64{}
	for _, location := range locations {
		if at := (place{location.Path, location.Line}); location.Kind == kind {
			weights[at] = max(weights[at], weightOf(location))
		}
	}
	return weights
}

// slicesOf weighs the lines that can affect those of some locations, within their own files.
func (r *Ranking) slicesOf(locations []frames.Location, kind frames.Kind) map[place]float64 {
	weights, taken := map[place]float64{}, 0
	for _, location := range locations {
		source := r.Sources[location.Path]
		if source == nil || location.Kind != kind || taken == maxSlices {
			continue
		}
		taken++
		if slice, err := source.Tree.Slice(location.Line); err == nil {
			addSlice(weights, location.Path, slice, weightOf(location))
		}
	}
	return weights
}

// slicesFromTests follows each failing line of a test through its imports, to the code that can affect it.
func slicesFromTests(root string, locations []frames.Location, files Files) map[place]float64 {
	weights, lines := map[place]float64{}, map[string][]int{}
	for _, location := range locations {
		if _, isSource := files[location.Path]; !isSource && len(lines) < maxSlices {
			lines[location.Path] = append(lines[location.Path], location.Line)
		}
	}
	for path := range lines {
		test := readSource(path)
		if test == nil {
			continue
		}
		if slice, err := test.Tree.Slice(lines[path]...); err == nil {
			imported, _ := slice.Imports(os.DirFS(root), strings.TrimPrefix(path, root+"/")) // those that can be followed are enough
			for name, slice := range imported {
				addSlice(weights, filepath.Join(root, name), slice, 1)
			}
		}
	}
	return weights
}

func addSlice(weights map[place]float64, path string, slice *slicer.Slice, weight float64) {
	_, lines := slice.Print()
	for _, line := range lines {
		weights[place{path, line}] = max(weights[place{path, line}], weight)
	}
}

var (
	testAffix = regexp.MustCompile(`^test[._-]|[._-]?(test|spec)s?$|\W|_`)
	// commonWords are in many messages, and in many tests of a type.
	commonWords = regexp.MustCompile(`^(undefined|null|true|false|function|object|string|number|boolean|value|type|actual|expected|equal|Error)$`)
	word        = regexp.MustCompile(`[\w$]+`)
)

// subjectOf gives "cart" for cart.js, cart/index.ts, test-cart.js and Cart.spec.tsx.
func subjectOf(path string) string {
	name := strings.ToLower(strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)))
	if name = testAffix.ReplaceAllString(name, ""); name == "index" {
		return subjectOf(filepath.Dir(path) + ".js")
	}
	return name
}

// namedLikeTests picks the files that the failing tests' files are named after.
func (r *Ranking) namedLikeTests(tests []testrun.Test) map[place]float64 {
	subjects, isSubject := map[string]bool{}, map[string]bool{}
	for _, test := range tests {
		if test.Failed && test.File != "" {
			subjects[subjectOf(test.File)] = true
		}
	}
	for path := range r.Sources {
		isSubject[path] = subjects[subjectOf(path)]
	}
	weights := map[place]float64{}
	for at := range r.chances {
		if isSubject[at.path] {
			weights[at] = 1
		}
	}
	return weights
}

// inFunctionsNamedBy picks the functions that the failing tests' titles mention.
func (r *Ranking) inFunctionsNamedBy(tests []testrun.Test) map[place]float64 {
	const shortestName = 3
	mentioned := map[string]bool{}
	for _, test := range tests {
		for _, name := range word.FindAllString(test.Name, -1) {
			mentioned[name] = mentioned[name] || test.Failed && len(name) >= shortestName
		}
	}
	weights := map[place]float64{}
	for path, source := range r.Sources {
		tree := source.Tree
		for n, node := range tree.Nodes {
			if !isFunction(node.Kind) || !mentioned[functionName(tree, n)] {
				continue
			}
			for line := tree.Line(node.Start); line <= tree.Line(node.Stop-1); line++ {
				weights[place{path, line}] = 1
			}
		}
	}
	return weights
}

// stringsQuotedBy picks the strings that the failing tests' messages contain, as a wrong result does. Coverage
// cannot tell apart the lines of a table. A short string may be there by chance, so it weighs less.
func (r *Ranking) stringsQuotedBy(tests []testrun.Test) map[place]float64 {
	const shortest, long = 4, 12
	var messages strings.Builder
	for _, test := range tests {
		messages.WriteString(test.Message + "\n")
	}
	weights := map[place]float64{}
	for path, source := range r.Sources {
		for _, node := range source.Tree.Nodes {
			text := node.Value
			if node.Kind == "string" {
				text, _ = strconv.Unquote(text) // one with an escape that Go lacks is passed over
			} else if node.Kind != "template_text" {
				continue
			}
			if at := (place{path, source.Tree.Line(node.Start)}); len(text) >= shortest && !commonWords.MatchString(text) && strings.Contains(messages.String(), text) {
				weights[at] = max(weights[at], float64(min(len(text), long))/long)
			}
		}
	}
	return weights
}

func isFunction(kind string) bool {
	return kind == "function_declaration" || kind == "function_expression" || kind == "arrow_function" || kind == "method_definition"
}

// functionName is the function's own name, or else that of the variable or property that it is assigned to.
func functionName(tree *slicer.Tree, function int) string {
	for _, child := range tree.Children(function) {
		if tree.Nodes[child].Field == "name" {
			return tree.Nodes[child].Value
		}
	}
	if field := tree.Nodes[function].Field; field != "value" && field != "right" {
		return ""
	}
	target := tree.Children(tree.Nodes[function].Parent)[0]
	return tree.Nodes[tree.Nodes[target].End-1].Value
}
