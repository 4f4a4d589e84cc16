package engine

import (
	"cmp"
	"context"
	"errors"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/tanto-repair/tanto/data"
)

// Evaluate compares the model's five best patches with each pair's fix, or its 25 best if
// search.Top is that or more. It reports the number of pairs done to progress, which may be nil.
func (m *Model) Evaluate(pairs []data.Pair, search Search, progress func(done int)) (*Evaluation, error) {
	return (&Evaluator{Pairs: pairs, Search: search, Progress: progress}).Evaluate(context.Background(), m)
}

// Evaluator scores models on one set of pairs, and compares them. Its Pairs must not change once it is used.
type Evaluator struct {
	Pairs []data.Pair
	// Search gives each pair five patches, or 25 if its Top is that or more.
	Search Search
	// Workers is the number of pairs in progress at once: by default, one for each core.
	Workers int
	// Progress, unless nil, is told the number of pairs done. It is never called concurrently.
	Progress func(done int)

	// traits are kept from the first pass over the pairs, so that Compare need not parse them again.
	traits []traits
}

var errNoPairs = errors.New("there are no pairs to score")

func (e *Evaluator) isDeep() bool { return e.Search.Top >= deepestRank }

// Evaluate scores one model. Given replicas of it, as [LoadEach] makes them, it spreads the workers over those.
func (e *Evaluator) Evaluate(ctx context.Context, model *Model, replicas ...*Model) (*Evaluation, error) {
	if len(e.Pairs) == 0 {
		return nil, errNoPairs
	} else if err := model.CanSearch(e.Search); err != nil {
		return nil, err
	}
	search := e.Search
	search.Top = usualRank
	if e.isDeep() {
		search.Top = deepestRank
	}
	replicas = append([]*Model{model}, replicas...)
	outcomes, known := make([]outcome, len(e.Pairs)), make([]traits, len(e.Pairs))
	err := e.eachPair(ctx, func(ctx context.Context, worker, i int) (err error) {
		sample, unusable := label(e.Pairs[i])
		if unusable == nil {
			sample.ranking, sample.ask, unusable = replicas[worker%len(replicas)].read(sample.buggy, sample.line, search)
		}
		if unusable == nil {
			outcomes[i], err = sample.score(ctx)
		}
		known[i] = sample.traits
		outcomes[i].traits, outcomes[i].deep, outcomes[i].unusable = sample.traits, e.isDeep(), unusable != nil
		return err
	})
	if err != nil {
		return nil, err
	}
	e.traits = known
	return evaluationOf(outcomes), nil
}

// eachPair calls do with the index of each pair, and with the number of the worker that took it.
func (e *Evaluator) eachPair(ctx context.Context, do func(ctx context.Context, worker, i int) error) error {
	var (
		taken atomic.Int64
		mutex sync.Mutex
		done  int
	)
	report := func(more int) {
		mutex.Lock()
		defer mutex.Unlock()
		done += more
		if e.Progress != nil {
			e.Progress(done)
		}
	}
	report(0)
	group, ctx := errgroup.WithContext(ctx)
	for worker := range cmp.Or(max(e.Workers, 0), runtime.GOMAXPROCS(0)) {
		group.Go(func() error {
			for ctx.Err() == nil {
				i := int(taken.Add(1)) - 1
				if i >= len(e.Pairs) {
					return nil
				}
				if err := do(ctx, worker, i); err != nil {
					return err
				}
				report(1)
			}
			return ctx.Err()
		})
	}
	return group.Wait()
}

// labelled is a buggy line with its true fix.
type labelled struct {
	traits
	buggy, fixed *data.Source
	truth        data.Edit
	ranking      ranking
	ask          query
	line         int
	// newTokens are those of the fixed line that the buggy line lacks.
	newTokens []string
}

// label finds a pair's true fix. If it fails, the sample still has the traits that could be found.
func label(pair data.Pair) (sample labelled, err error) {
	sample.commit, sample.kind = pair.Commit, pair.Kind
	language, err := pair.SourceLanguage()
	if err != nil {
		return sample, err
	}
	sample.language = language.String()
	if sample.buggy, err = data.ParseSource(language, []byte(pair.Buggy)); err != nil {
		return sample, err
	}
	sample.buggy.Exports = pair.Exports()
	if sample.fixed, err = sample.buggy.Reparse([]byte(pair.Fixed)); err != nil {
		return sample, err
	}
	size := measureChange(sample.buggy.Tree, sample.fixed.Tree)
	sample.size, sample.small = size.group(), size.small
	sample.fewerLines = strings.Count(pair.Fixed, "\n") < strings.Count(pair.Buggy, "\n")
	sample.deletesLines = sample.fewerLines && size.inserted == 0
	if sample.line, err = pair.BuggyLine(); err != nil {
		return sample, err
	}
	sample.truth, _ = sample.buggy.EditTo(sample.fixed, sample.line)
	if change := pair.LineChange(); change.Line == sample.line {
		sample.newTokens = missingFrom(change.Code.Words(sample.line), change.New)
	}
	sample.op, sample.bringsTokens = sample.truth.Op, len(sample.newTokens) > 0
	return sample, nil
}

// score ranks patches as Fix does. For the lenient rule, UNKNOWN predictions take ranks too.
func (sample labelled) score(ctx context.Context) (result outcome, err error) {
	sample.ranking.checked = func(parses bool) {
		if result.checked < sample.ranking.search.Top {
			result.checked++
			if parses {
				result.parsed++
			}
		}
	}
	best, err := sample.ranking.best(ctx, sample.ask)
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
	if err != nil {
		return false
	}
	words := code.Words(sample.line)
	if p.Op == data.None { // a patch of the text may move the line, or spread it over several
		for line := p.patched.Tree.Line(p.Patch.Start); line <= p.patched.Tree.Line(p.Patch.Start+len(p.Patch.Text)); line++ {
			words = append(words, code.Words(line)...)
		}
	}
	return len(missingFrom(words, sample.newTokens)) == 0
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
