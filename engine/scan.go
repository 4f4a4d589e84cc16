package engine

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/tanto-repair/tanto/data"
	"github.com/tanto-repair/tanto/engine/internal/search"
	"github.com/tanto-repair/tanto/slicer"
)

// Finding is the best patch of a line that looks broken. Its score is the
// model's confidence both that the line is broken and that this repairs it.
type Finding struct {
	Patch
	Line int `json:"line"`
}

// CanScan returns nil if the model can tell a broken line from a sound one.
func (m *Model) CanScan() error {
	if _, can := m.decoder.(search.Scanner); !can {
		return errors.New("only the tanto model can look for buggy lines")
	}
	return nil
}

// Scan looks at every line of a source, and returns the findings that score at least the threshold, best first.
func (m *Model) Scan(language slicer.Language, text []byte, threshold float64) ([]Finding, error) {
	return m.ScanContext(context.Background(), language, text, threshold)
}

// ScanContext is Scan, but gives up between lines once the context has ended.
func (m *Model) ScanContext(ctx context.Context, language slicer.Language, text []byte, threshold float64) ([]Finding, error) {
	if err := m.CanScan(); err != nil {
		return nil, err
	}
	source, err := data.ParseSource(language, text)
	if err != nil {
		return nil, err
	}
	return m.ScanSource(ctx, source, threshold)
}

// ScanSource is ScanContext for a source that is already parsed.
func (m *Model) ScanSource(ctx context.Context, source *data.Source, threshold float64) ([]Finding, error) {
	if err := m.CanScan(); err != nil {
		return nil, err
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if err := source.Tree.CheckLanguage(); err != nil {
		return nil, err
	}
	suspects, err := m.decoder.(search.Scanner).Scan(source)
	if err != nil {
		return nil, err
	}
	findings := []Finding{}
	for suspect := range suspects {
		broken, err := suspect.Broken()
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return nil, err
		}
		if len(source.MissingImports(suspect.Line)) > 0 { // unlike other defects, this one is never harmless
			broken = 1
		}
		r := ranking{source: source, line: suspect.Line, search: Search{Top: 1}, broken: broken}
		undefined := undefinedNames(source.Tree, suspect.Line)
		if broken < threshold && !r.hasDefect() && len(undefined) == 0 {
			continue
		}
		best, err := r.best(ctx, suspect.Query)
		if err != nil {
			return nil, err
		}
		if len(best) == 0 {
			continue
		}
		patch := Patch{best[0].Patch, best[0].Probability}
		replaces := func(name slicer.Node) bool { return name.Start == patch.Start && patch.End == name.Stop }
		// Another script may define the name. It counts as a defect only if the model is fairly sure what was meant.
		if ifBroken := patch.Score / broken; ifBroken >= 0.5 && slices.ContainsFunc(undefined, replaces) {
			patch.Score = max(patch.Score, (1-repairShare)*ifBroken)
		}
		if patch.Score >= threshold {
			findings = append(findings, Finding{patch, suspect.Line})
		}
	}
	slices.SortStableFunc(findings, func(a, b Finding) int { return cmp.Compare(b.Score, a.Score) })
	return findings, nil
}

// undefinedNames lists the names on a line that are neither declared nor standard, and that the file has only once.
func undefinedNames(tree *slicer.Tree, line int) (names []slicer.Node) {
	nodes, _ := tree.NodesOn(line) // a line without code has none
	for _, n := range nodes {
		name := tree.Nodes[n]
		if tree.NamesVariable(n) && tree.Declaration(n) < 0 && len(tree.Uses(n)) == 1 && !slicer.IsGlobal(name.Value, false) && !slicer.IsGlobal(name.Value, true) {
			names = append(names, name)
		}
	}
	return names
}

// LineChances gives, by line, the model's confidence that the line is broken. It looks for no patches, so it is several times faster than a scan.
func (m *Model) LineChances(ctx context.Context, source *data.Source) (map[int]float64, error) {
	if err := m.CanScan(); err != nil {
		return nil, err
	}
	suspects, err := m.decoder.(search.Scanner).Scan(source)
	if err != nil {
		return nil, err
	}
	chances := map[int]float64{}
	for suspect := range suspects {
		chances[suspect.Line], err = suspect.Broken()
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return nil, err
		}
	}
	return chances, nil
}
