package engine

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/tanto-repair/tanto/data"
)

// Evaluate compares the model's five best patches with each pair's fix, or its 25 best if
// search.Top is that or more. It reports the number of pairs done to progress, which may be nil.
func (m *Model) Evaluate(pairs []data.Pair, search Search, progress func(done int)) (*Evaluation, error) {
	if len(pairs) == 0 {
		return nil, errors.New("there are no pairs to score")
	} else if err := m.CanSearch(search); err != nil {
		return nil, err
	}
	search.Top = min(search.Top, deepestRank)
	if search.Top < deepestRank {
		search.Top = usualRank
	}
	evaluation := &Evaluation{ByEdit: map[string]Scores{}}
	var all, oneNode, noLineRemoved []outcome
	byEdit := map[data.Op][]outcome{}
	for i, pair := range pairs {
		if progress != nil {
			progress(i)
		}
		var result outcome
		sample, err := m.newLabelled(pair, search)
		if err != nil {
			evaluation.Unusable++
		} else if result, err = sample.score(); err != nil {
			return nil, err
		}
		result.op, result.commit, result.bringsTokens = sample.truth.Op, pair.Commit, len(sample.newTokens) > 0
		result.deep, evaluation.Ranks = search.Top == deepestRank, append(evaluation.Ranks, result.strict)
		all, byEdit[result.op] = append(all, result), append(byEdit[result.op], result)
		if result.op != data.None {
			oneNode = append(oneNode, result)
			if strings.Count(pair.Fixed, "\n") >= strings.Count(pair.Buggy, "\n") || result.op != data.DelNode {
				noLineRemoved = append(noLineRemoved, result)
			}
		}
	}
	evaluation.Scores, evaluation.OneNode = summarise(all), summarise(oneNode)
	evaluation.NoLineRemoved, evaluation.Confidence = summarise(noLineRemoved), confidenceOf(noLineRemoved)
	for op, outcomes := range byEdit {
		evaluation.ByEdit[op.String()] = summarise(outcomes)
	}
	evaluation.NewTokens, evaluation.Parsing = newTokensOf(all), parsingOf(all)
	return evaluation, nil
}

// labelled is a buggy line with its true fix.
type labelled struct {
	buggy, fixed *data.Source
	truth        data.Edit
	ranking      ranking
	ask          query
	line         int
	// newTokens are those of the fixed line that the buggy line lacks.
	newTokens []string
}

// newLabelled records the true fix whenever both sources parse, even if no model can use the line.
func (m *Model) newLabelled(pair data.Pair, search Search) (sample labelled, err error) {
	language, err := pair.SourceLanguage()
	if err != nil {
		return sample, err
	}
	if sample.buggy, err = data.ParseSource(language, []byte(pair.Buggy)); err != nil {
		return sample, err
	}
	if sample.fixed, err = sample.buggy.Reparse([]byte(pair.Fixed)); err != nil {
		return sample, err
	}
	line, err := pair.BuggyLine()
	if err != nil {
		return sample, err
	}
	sample.truth, _ = sample.buggy.EditTo(sample.fixed, line)
	if change := pair.LineChange(); change.Line == line {
		sample.newTokens = missingFrom(change.Code.Words(line), change.New)
	}
	sample.line = line
	sample.ranking, sample.ask, err = m.read(sample.buggy, line, search)
	return sample, err
}

// score ranks patches as Fix does. For the lenient rule, UNKNOWN predictions take ranks too.
func (sample labelled) score() (result outcome, err error) {
	sample.ranking.checked = func(parses bool) {
		if result.checked < sample.ranking.search.Top {
			result.checked++
			if parses {
				result.parsed++
			}
		}
	}
	best, err := sample.ranking.best(context.Background(), sample.ask)
	if err != nil {
		return result, err
	}
	first := func(rank *int, hit bool, at int) {
		if hit && *rank == 0 {
			*rank = at
		}
	}
	patches, predictions, wanted := 0, 0, sample.fixed.Fingerprint()
	for _, p := range best {
		predictions++
		if p.MatchesUnknown != nil {
			hit := result.lenient == 0 && p.Node == sample.truth.Node && p.MatchesUnknown(sample.fixed.Tree.Source)
			first(&result.unknown, hit, predictions)
			first(&result.lenient, hit, predictions)
			continue
		}
		patches++
		if patches == 1 {
			result.score = p.Probability
		}
		right := p.result == wanted
		first(&result.strict, right, patches)
		first(&result.lenient, right, predictions)
		first(&result.location, right || result.location == 0 && sample.editsTheRightNode(p), patches)
		first(&result.newTokens, result.newTokens == 0 && sample.bringsTheNewTokens(p), patches)
	}
	return result, nil
}

func (sample labelled) editsTheRightNode(p proposal) bool {
	if sample.truth.Op == data.None {
		return false
	} else if p.Op == data.None {
		p.Edit, _ = sample.buggy.EditTo(p.patched, sample.line)
	}
	return p.Op != data.None && p.Node == sample.truth.Node
}

func (sample labelled) bringsTheNewTokens(p proposal) bool {
	if len(sample.newTokens) == 0 {
		return false
	}
	code, err := data.ReadCode(p.patched.Tree.Language, string(p.patched.Tree.Source))
	return err == nil && len(missingFrom(code.Words(sample.line), sample.newTokens)) == 0
}

// missingFrom lists the tokens of some words that a line lacks.
func missingFrom(line, words []string) (tokens []string) {
	for _, word := range words {
		token := strings.TrimPrefix(word, " ")
		if !slices.Contains(line, token) && !slices.Contains(line, " "+token) {
			tokens = append(tokens, token)
		}
	}
	return tokens
}
