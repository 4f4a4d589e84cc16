package data

import (
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"math/rand/v2"
	"os"
	"runtime"
	"slices"
	"strings"

	"github.com/tanto-repair/tanto/data/internal/analysis"
	"github.com/tanto-repair/tanto/data/internal/parallel"
	"github.com/tanto-repair/tanto/data/stats"
	"github.com/tanto-repair/tanto/slicer"
)

// Analysis holds both papers' statistics of some pairs, which docs/analysis.md defines.
type Analysis struct {
	Pairs int `json:"pairs"`
	// Changes counts the pairs that rewrite one line, which all but Contexts describe.
	Changes    int              `json:"changes"`
	Unseen     stats.Unseen     `json:"unseen_tokens"`
	UnseenBPE  stats.Unseen     `json:"unseen_pieces"`
	Similarity stats.Similarity `json:"similarity"`
	SameTypes  stats.SameTypes  `json:"same_token_types"`
	Nearest    stats.Nearest    `json:"nearest_bugs"`
	Commonest  []stats.Edit     `json:"commonest_edits"`
	// Contexts describes the slices of a sample of the one-node fixes.
	Contexts stats.Summary `json:"contexts"`
}

// String formats the statistics as tables, beside the papers' own figures.
func (a *Analysis) String() string { return (*analysis.Report)(a).String() }

// WriteHTML writes the tables and their charts as one self-contained page.
func (a *Analysis) WriteHTML(w io.Writer, title string) error {
	return (*analysis.Report)(a).WriteHTML(w, title)
}

// An analysis learns its pieces from a sample of the pairs, and slices another.
const analysedPieces, sampledForPieces, sampledForSlices = 4000, 10_000, 5000

// Analyze reads pairs files or folders twice. It tells progress, which may be nil, of each pair of the second pass.
func Analyze(ctx context.Context, paths []string, progress func(done, total int)) (*Analysis, error) {
	for _, path := range paths {
		if info, err := os.Stat(path); err == nil && !info.IsDir() && !info.Mode().IsRegular() {
			return nil, fmt.Errorf("%s is not a plain file; pairs are read twice, so save them first", path)
		}
	}
	pieces, total, err := piecesOfASample(ctx, paths)
	if err != nil {
		return nil, err
	} else if total == 0 {
		return nil, errors.New("there are no pairs to analyse")
	}
	type measured struct {
		change *analysis.Change
		tree   *slicer.Tree
		line   int
	}
	var (
		changes  []analysis.Change
		contexts ContextTally
		done     int
	)
	threads := runtime.GOMAXPROCS(0)
	for m, err := range parallel.Map(ctx, threads, 16*threads, numberedPairs(paths), func(_ context.Context, p numberedPair) (m measured, _ error) {
		if m.change = measureLine(p.Pair, pieces); p.number%((total+sampledForSlices-1)/sampledForSlices) == 0 {
			m.tree, m.line = oneNodeFix(p.Pair)
		}
		return m, nil
	}) {
		if err != nil {
			return nil, err
		}
		if m.change != nil {
			changes = append(changes, *m.change)
		}
		if m.tree != nil {
			if slice, err := m.tree.Slice(m.line); err == nil {
				_ = contexts.Add(m.tree, m.line, slice) // a line with a slice has the other contexts too
			}
		}
		if done++; progress != nil {
			progress(done, total)
		}
	}
	report := analysis.Summarise(changes)
	report.Pairs, report.Contexts = total, contexts.Summary()
	return (*Analysis)(report), nil
}

type numberedPair struct {
	Pair
	number int
}

func numberedPairs(paths []string) iter.Seq2[numberedPair, error] {
	return func(yield func(numberedPair, error) bool) {
		number := 0
		for _, path := range paths {
			for pair, err := range ReadPairs(path) {
				if !yield(numberedPair{pair, number}, err) || err != nil {
					return
				}
				number++
			}
		}
	}
}

// piecesOfASample also counts the pairs.
func piecesOfASample(ctx context.Context, paths []string) (pieces *Pieces, total int, err error) {
	sample, random := make([][]string, sampledForPieces), rand.New(rand.NewPCG(1, 1))
	// A drawn pair is numbered by its slot in the sample.
	drawn := func(yield func(numberedPair, error) bool) {
		for pair, err := range numberedPairs(paths) {
			slot := total
			if total++; slot >= len(sample) {
				slot = random.IntN(total)
			}
			if pair.number = slot; (slot < len(sample) || err != nil) && !yield(pair, err) {
				return
			}
		}
	}
	type line struct {
		slot   int
		tokens []string
	}
	threads := runtime.GOMAXPROCS(0)
	for l, err := range parallel.Map(ctx, threads, 16*threads, drawn, func(_ context.Context, p numberedPair) (l line, _ error) {
		if change := p.LineChange(); change.Line > 0 {
			l = line{p.number, analysis.Tokens(append(change.Code.Words(change.Line), change.New...))}
		}
		return l, nil
	}) {
		if err != nil {
			return nil, 0, err
		} else if l.tokens != nil {
			sample[l.slot] = l.tokens
		}
	}
	return LearnPieces(slices.Values(sample), analysedPieces), total, nil
}

// measureLine gives nil for a pair that does not turn one line into another.
func measureLine(pair Pair, pieces *Pieces) *analysis.Change {
	found := pair.LineChange()
	if found.Line == 0 || len(found.New) == 0 || max(len(found.New), len(found.Code.Words(found.Line))) > analysis.MaxTokens {
		return nil
	}
	language, _ := pair.SourceLanguage() // a change with a line has one
	change := analysis.Measure(language, found.Code.code, found.Line, found.New, &pieces.vocabulary)
	owner, _, _ := strings.Cut(pair.Repo, "/")
	change.Owner, change.Commit = strings.Clone(owner), strings.Clone(pair.Commit)
	return &change
}

// oneNodeFix returns the buggy tree and line, or nil for any other pair.
func oneNodeFix(pair Pair) (*slicer.Tree, int) {
	language, err := pair.SourceLanguage()
	if err != nil || language == slicer.Java {
		return nil, 0
	}
	buggy, err := ParseSource(language, []byte(pair.Buggy))
	if err != nil {
		return nil, 0
	}
	fixed, err := buggy.Reparse([]byte(pair.Fixed))
	if err != nil {
		return nil, 0
	}
	if edit, line := buggy.EditTo(fixed, pair.Line); edit.Op != None {
		return buggy.Tree, line
	}
	return nil, 0
}
