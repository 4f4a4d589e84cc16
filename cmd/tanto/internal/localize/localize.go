// Package localize ranks a project's lines by the chance that they cause a failure.
//
// It starts from the coverage of failing and passing tests. Each further sign, such as a stack frame, then moves
// a fixed share of the probability to the lines that it points at. So a misleading sign delays the
// true line by a bounded factor, and a good one counts for as much in a large project as in a small one.
// The shares are judgements, not fitted values.
package localize

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"

	"github.com/tanto-repair/tanto/cmd/tanto/internal/frames"
	"github.com/tanto-repair/tanto/cmd/tanto/internal/testrun"
	"github.com/tanto-repair/tanto/data"
	"github.com/tanto-repair/tanto/slicer"
)

// Evidence is what is known of a failure.
type Evidence struct {
	// Root is the project's folder, and Output that of the failing command.
	Root, Output string
	Coverage     testrun.Coverage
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
			r.addFile(path, source, spectrum)
		}
	}
	r.normalise()

	// A weak sign often points at a few lines that only pass a call on, such as a package's index.js.
	const weak, fair, strong = 3, 30, math.MaxFloat64
	r.favour(0.25, weak, fromTests)
	r.favour(0.3, weak, r.namedLikeTests(evidence.Coverage.Tests))
	r.favour(0.3, weak, r.inFunctionsNamedBy(evidence.Coverage.Tests))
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

// addFile weighs each line by its coverage and by its length, since more tokens give more room for a mistake.
func (r *Ranking) addFile(path string, source *data.Source, spectrum *spectrum) {
	const longLine = 25
	tree := source.Tree
	r.Sources[path] = source
	tokens := map[int]float64{}
	for _, token := range tree.Tokens() {
		if canBeFaulty(tree, int(token.Owner)) {
			tokens[tree.Line(int(token.Start))]++
		}
	}
	for line, count := range tokens {
		r.chances[place{path, line}] = spectrum.weight(place{path, line}) * math.Sqrt(min(count, longLine))
	}
	for _, node := range tree.Nodes {
		// V8 counts a label only when its case is taken, though a wrong label is why it is not.
		if at := (place{path, tree.Line(node.Start)}); node.Kind == "switch_case" {
			header := place{path, tree.Line(tree.Nodes[tree.Nodes[node.Parent].Parent].Start)}
			r.chances[at] = max(r.chances[at], r.chances[header]/2)
		}
	}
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

// WeighByModel adds a model's log-odds that each line is broken. That takes time, so only the likeliest
// files get it, up to a total size.
func (r *Ranking) WeighByModel(ctx context.Context, maxBytes int, logOdds func(path string, line int) float64) {
	// trust is low because the model sees no tests, and finds few real bugs unaided.
	const trust = 0.3
	suspects := r.Suspects()
	isJudged, room := map[string]bool{}, maxBytes
	odds := map[place]float64{}
	before, after := 0.0, 0.0
	for _, s := range suspects {
		if _, seen := isJudged[s.Path]; !seen {
			size := len(r.Sources[s.Path].Tree.Source)
			if isJudged[s.Path] = size <= room && ctx.Err() == nil; isJudged[s.Path] {
				room -= size
			}
		}
		if at := (place{s.Path, s.Line}); isJudged[s.Path] {
			odds[at] = math.Exp(trust * logOdds(s.Path, s.Line))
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
