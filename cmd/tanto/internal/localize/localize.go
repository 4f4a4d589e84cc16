// Package localize ranks a project's lines by the chance that they cause a failure.
//
// It starts from the coverage of failing and passing tests. Each further sign, such as a stack frame, then moves
// a fixed share of the probability to the lines that it points at. So a misleading sign delays the
// true line by a bounded factor, and a good one counts for as much in a large project as in a small one.
// The shares of the signs that tests give were chosen on some forty development bugs. The others are judgements.
package localize

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"

	"github.com/tanto-repair/tanto/cmd/tanto/internal/frames"
	"github.com/tanto-repair/tanto/cmd/tanto/internal/templates"
	"github.com/tanto-repair/tanto/cmd/tanto/internal/testrun"
	"github.com/tanto-repair/tanto/data"
	"github.com/tanto-repair/tanto/slicer"
)

// Evidence is what is known of a failure.
type Evidence struct {
	// Root is the project's folder, and Output that of the failing command.
	Root, Output string
	Coverage     testrun.Coverage
	// Failing has the text of the failing tests.
	Failing []templates.Test
	// Changed has the lines that are new since the tests last passed.
	Changed testrun.Lines
}

// Suspect is a line, and the chance that it is the faulty one.
type Suspect struct {
	Path  string  `json:"path"`
	Line  int     `json:"line"`
	Score float64 `json:"score"`
}

type place struct {
	path string
	line int
}

// Ranking is a probability distribution over the lines that hold code.
type Ranking struct {
	// Sources has the parsed file of each line.
	Sources map[string]*data.Source
	chances map[place]float64
}

// maxFiles bounds the parsing that precedes the first test.
const maxFiles = 500

// Rank weighs the lines of some files. Those that cannot be read or parsed are left out.
func Rank(ctx context.Context, files Files, evidence Evidence) *Ranking {
	r := &Ranking{Sources: map[string]*data.Source{}, chances: map[place]float64{}}
	spectrum := newSpectrum(evidence.Coverage, files)
	locations := frames.Parse(evidence.Output, evidence.Root)
	for i, location := range locations {
		if _, isSource := files[location.Path]; !isSource {
			locations[i] = location.Original(evidence.Root)
		}
	}
	fromTests := slicesFromTests(evidence.Root, locations, files)

	hasDiagnostics := slices.ContainsFunc(locations, func(l frames.Location) bool { return l.Kind == frames.Diagnostic })

	relevance := map[string]float64{}
	for at, failing := range spectrum.failing {
		relevance[at.path] = max(relevance[at.path], failing)
	}
	for at := range fromTests {
		relevance[at.path] = max(relevance[at.path], 0.5)
	}
	for _, location := range locations {
		relevance[location.Path] = math.Inf(1)
	}
	for path := range evidence.Changed {
		relevance[path] = math.Inf(1)
	}
	paths := slices.DeleteFunc(slices.Sorted(maps.Keys(files)), func(path string) bool {
		return !spectrum.isEmpty() && !spectrum.files[path] && relevance[path] == 0 && !files[path]
	})
	slices.SortStableFunc(paths, func(a, b string) int { return cmp.Compare(relevance[b], relevance[a]) })
	for _, path := range paths[:min(len(paths), maxFiles)] {
		if source := readSource(path); source != nil && ctx.Err() == nil {
			r.addFile(path, source, spectrum, hasDiagnostics)
		}
	}
	r.normalise()

	// A weak sign often points at a few lines that only pass a call on, such as a package's index.js.
	const weak, fair, strong = 3, 30, math.MaxFloat64
	r.favour(0.25, weak, fromTests)
	r.favour(0.6, fair, r.namedLikeTests(evidence.Coverage.Tests))
	r.favour(0.3, weak, r.inFunctionsNamedBy(evidence.Coverage.Tests))
	r.favour(0.65, fair, r.sharingWordsWith(evidence.Failing))
	r.favour(0.25, fair, r.stringsQuotedBy(evidence.Coverage.Tests))
	r.favour(0.3, fair, r.slicesOf(locations, frames.StackFrame))
	r.favour(0.2, fair, linesOf(locations, frames.StackFrame))
	r.favour(0.7, strong, r.slicesOf(locations, frames.Diagnostic))
	r.favour(0.6, strong, linesOf(locations, frames.Diagnostic))
	changed := map[place]float64{}
	for path, lines := range evidence.Changed {
		for _, line := range lines {
			changed[place{path, line}] = 1
		}
	}
	r.favour(0.9, strong, changed)
	return r
}

func readSource(path string) *data.Source {
	text, err := data.ReadFile(path, slicer.MaxSourceBytes)
	if err != nil {
		return nil
	}
	language, _ := slicer.LanguageOf(path)
	source, _ := data.ParseSource(language, text)
	return source
}

// addFile weighs each line by its coverage, by what it holds, and by its length, since more tokens give more room for a mistake.
// Types count only if a compiler or a linter has complained, as no test can see them.
func (r *Ranking) addFile(path string, source *data.Source, spectrum *spectrum, withTypes bool) {
	const longLine = 25
	tree := source.Tree
	r.Sources[path] = source
	tokens, proneness := map[int]float64{}, map[int]float64{}
	for _, token := range tree.Tokens() {
		if n, line := int(token.Owner), tree.Line(int(token.Start)); canBeFaulty(tree, n) && (withTypes || !templates.InType(tree, n)) {
			tokens[line]++
			proneness[line] = max(proneness[line], pronenessOf(tree, n))
		}
	}
	for line, count := range tokens {
		r.chances[place{path, line}] = spectrum.weight(place{path, line}) * proneness[line] * math.Sqrt(min(count, longLine))
	}
	for _, node := range tree.Nodes {
		// V8 counts a label only when its case is taken, though a wrong label is why it is not.
		if at := (place{path, tree.Line(node.Start)}); node.Kind == "switch_case" {
			header := place{path, tree.Line(tree.Nodes[tree.Nodes[node.Parent].Parent].Start)}
			r.chances[at] = max(r.chances[at], r.chances[header]/2)
		}
	}
}

// pronenessOf says how much more often than others a line with this node gets a small fix. The figures are
// rounded from some 500 fixes that came with a test, in projects that neither the model nor the benchmark has.
func pronenessOf(tree *slicer.Tree, n int) float64 {
	node := tree.Nodes[n]
	if node.Field == "condition" || node.Kind == "regex" || node.Kind == "operator" && slices.Contains([]string{"&&", "||", "??", "===", "!==", "==", "!="}, node.Value) {
		return 2.3
	}
	for ; n > 0; n = tree.Nodes[n].Parent {
		switch node := tree.Nodes[n]; {
		case node.Kind == "import_statement", isFunction(node.Kind):
			return 0.5 // an import, or a function's name and parameters
		case node.Field == "body":
			return 1
		}
	}
	return 1
}

// canBeFaulty is false for the owners of braces, and for a directive such as "use strict".
func canBeFaulty(tree *slicer.Tree, n int) bool {
	switch node := tree.Nodes[n]; node.Kind {
	case "statement_block", "class_body", "expression_statement":
		return false
	case "string":
		return tree.Nodes[node.Parent].Kind != "expression_statement"
	}
	return true
}

func (r *Ranking) normalise() {
	total := 0.0
	for _, chance := range r.chances {
		total += chance
	}
	for at := range r.chances {
		r.chances[at] /= total
	}
}

// favour moves a share of the probability to some lines, in proportion to their weights and their chances so far.
// No line gains more than maxGain times its chance.
func (r *Ranking) favour(share, maxGain float64, weights map[place]float64) {
	total := 0.0
	for at, weight := range weights {
		total += weight * r.chances[at]
	}
	if total == 0 {
		return
	}
	for at, chance := range r.chances {
		r.chances[at] = chance * (1 - share + weights[at]*min(share/total, maxGain))
	}
	r.normalise()
}

// WeighByModel adds a model's chances that the lines of each file are broken. That takes time, so only the likeliest
// files get it, up to a total size. A file for which the model gives an error keeps its chances.
func (r *Ranking) WeighByModel(maxBytes int, chancesOf func(path string) (map[int]float64, error)) {
	const (
		// trust is low because the model sees no tests, and finds few real bugs unaided.
		trust = 0.3
		// least is the chance of a line that the model finds sound, or cannot judge.
		least = 3e-5
	)
	judged, room := map[string]map[int]float64{}, maxBytes
	odds := map[place]float64{}
	before, after := 0.0, 0.0
	for _, s := range r.Suspects() {
		if _, seen := judged[s.Path]; !seen {
			judged[s.Path] = nil
			if size := len(r.Sources[s.Path].Tree.Source); size <= room {
				if chances, err := chancesOf(s.Path); err == nil {
					judged[s.Path], room = chances, room-size
				}
			}
		}
		if at := (place{s.Path, s.Line}); judged[s.Path] != nil {
			p := min(max(judged[s.Path][s.Line], least), 1-least)
			odds[at] = math.Pow(p/(1-p), trust)
			before, after = before+s.Score, after+s.Score*odds[at]
		}
	}
	// The judged lines share what they had before.
	for at, factor := range odds {
		r.chances[at] *= factor * before / after
	}
}

// Suspects lists the lines, likeliest first.
func (r *Ranking) Suspects() []Suspect {
	suspects := make([]Suspect, 0, len(r.chances))
	for at, chance := range r.chances {
		suspects = append(suspects, Suspect{at.path, at.line, chance})
	}
	slices.SortFunc(suspects, func(a, b Suspect) int {
		return cmp.Or(cmp.Compare(b.Score, a.Score), cmp.Compare(a.Path, b.Path), cmp.Compare(a.Line, b.Line))
	})
	return suspects
}
