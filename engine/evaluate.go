package engine

import (
	"errors"

	"github.com/tanto-repair/tanto/data"
	"github.com/tanto-repair/tanto/slicer"
)

// Accuracy is the share of samples with a hit among the first 1, 3 and 5 answers.
type Accuracy struct {
	Top1 float64 `json:"top1"`
	Top3 float64 `json:"top3"`
	Top5 float64 `json:"top5"`
}

// Scores are the accuracies over a set of samples. docs/evaluation.md defines them.
type Scores struct {
	Samples int      `json:"samples"`
	Strict  Accuracy `json:"strict"`
	Lenient Accuracy `json:"lenient"`
	// UnknownShare is the share of the lenient hits that are UNKNOWN, and so no patch.
	UnknownShare Accuracy `json:"lenient_unknown_share"`
	// Location is how often a patch edits the node that the true fix edits.
	Location Accuracy `json:"location"`
}

// Evaluation scores every pair, also those that the model cannot express.
type Evaluation struct {
	Scores
	// OneNode covers the pairs that differ by one node, and ByEdit each kind of edit, with "NONE" for the rest.
	OneNode Scores            `json:"one_node"`
	ByEdit  map[string]Scores `json:"by_edit"`
	// Unusable counts the pairs that gave no graph, such as those whose line is out of range. They are misses.
	Unusable int `json:"unusable"`
}

const deepestRank = 5

// outcome holds the rank of a sample's first hit by each rule, or 0 for none.
type outcome struct {
	op                                 data.Op
	strict, lenient, unknown, location int
}

// Evaluate compares the model's five best patches with each pair's fix. It
// reports the number of pairs done to progress, which may be nil.
func (m *Model) Evaluate(pairs []data.Pair, search Search, progress func(done int)) (*Evaluation, error) {
	if len(pairs) == 0 {
		return nil, errors.New("there are no pairs to score")
	}
	search.Top = deepestRank
	evaluation := &Evaluation{ByEdit: map[string]Scores{}}
	var all, oneNode []outcome
	byEdit := map[data.Op][]outcome{}
	for i, pair := range pairs {
		if progress != nil {
			progress(i)
		}
		var result outcome
		if sample, err := m.newLabelled(pair); err != nil {
			evaluation.Unusable++
		} else if result, err = m.score(sample, search.withDefaults()); err != nil {
			return nil, err
		}
		all, byEdit[result.op] = append(all, result), append(byEdit[result.op], result)
		if result.op != data.None {
			oneNode = append(oneNode, result)
		}
	}
	evaluation.Scores, evaluation.OneNode = summarise(all), summarise(oneNode)
	for op, outcomes := range byEdit {
		evaluation.ByEdit[op.String()] = summarise(outcomes)
	}
	return evaluation, nil
}

// labelled is a buggy line with its true fix.
type labelled struct {
	language slicer.Language
	source   []byte
	site     *data.Site
	truth    data.Edit
	inGraph  bool
	fixed    data.Digest
}

func (m *Model) newLabelled(pair data.Pair) (sample labelled, err error) {
	line, err := pair.BuggyLine()
	if err != nil {
		return sample, err
	}
	if sample.language, err = pair.SourceLanguage(); err != nil {
		return sample, err
	}
	sample.source = []byte(pair.Buggy)
	if sample.site, err = m.site(sample.language, sample.source, line); err != nil {
		return sample, err
	}
	if sample.truth, sample.inGraph, err = sample.site.Label([]byte(pair.Fixed)); err != nil {
		return sample, err
	}
	sample.fixed, err = data.Fingerprint(sample.language, []byte(pair.Fixed))
	return sample, err
}

// score ranks patches as Fix does. For the lenient rule, UNKNOWN predictions take ranks too.
func (m *Model) score(sample labelled, search Search) (outcome, error) {
	result := outcome{op: sample.truth.Op}
	proposals, err := m.propose(sample.language, sample.site, sample.source, search)
	if err != nil {
		return result, err
	}
	unknownTruth := sample.truth
	unknownTruth.Value = ""
	acceptsUnknown := sample.inGraph && !m.network.Expresses(sample.site.Graph, sample.truth)
	first := func(rank *int, hit bool, at int) {
		if hit && *rank == 0 {
			*rank = at
		}
	}
	patches, predictions := 0, 0
	for p := range proposals {
		predictions++
		if p.Unknown {
			hit := acceptsUnknown && p.Edit == unknownTruth && result.lenient == 0
			first(&result.unknown, hit, predictions)
			first(&result.lenient, hit, predictions)
			continue
		}
		patches++
		right := p.result == sample.fixed
		first(&result.strict, right, patches)
		first(&result.lenient, right, predictions)
		first(&result.location, right || sample.inGraph && p.Node == sample.truth.Node, patches)
		if patches == deepestRank {
			break
		}
	}
	return result, nil
}

func summarise(outcomes []outcome) Scores {
	accuracy := func(rank func(outcome) int) Accuracy {
		share := func(top int) float64 {
			hits := 0
			for _, o := range outcomes {
				if rank(o) > 0 && rank(o) <= top {
					hits++
				}
			}
			return ratio(float64(hits), float64(len(outcomes)))
		}
		return Accuracy{share(1), share(3), share(5)}
	}
	lenient, unknown := accuracy(func(o outcome) int { return o.lenient }), accuracy(func(o outcome) int { return o.unknown })
	return Scores{
		Samples:      len(outcomes),
		Strict:       accuracy(func(o outcome) int { return o.strict }),
		Lenient:      lenient,
		UnknownShare: Accuracy{ratio(unknown.Top1, lenient.Top1), ratio(unknown.Top3, lenient.Top3), ratio(unknown.Top5, lenient.Top5)},
		Location:     accuracy(func(o outcome) int { return o.location }),
	}
}

func ratio(part, whole float64) float64 {
	if whole == 0 {
		return 0
	}
	return part / whole
}
