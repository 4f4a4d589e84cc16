package cli

import (
	"fmt"
	"runtime"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tanto-repair/tanto/data"
	"github.com/tanto-repair/tanto/data/graphs"
	"github.com/tanto-repair/tanto/engine"
)

func init() { commands = append(commands, newEvalCommand) }

// entrant is a model to run, or the file of ranks that an earlier run of one wrote.
type entrant struct {
	Name   string `json:"name"`
	Stored bool   `json:"stored,omitempty"`
	// Scores are set once the model has run.
	Scores *engine.Evaluation `json:"scores,omitempty"`

	paths    []string // of the model, or of each in an ensemble
	replicas []*engine.Model
	ranks    []int
	// ranksPath is where the model's ranks go, if anywhere.
	ranksPath string
}

type evalFlags struct {
	*modelFlags
	entrants   []*entrant // in the order of their flags
	ranksPaths []string
	filter     string
	asJSON     bool
}

func newEvalCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "eval PAIRS|GRAPHS [--model MODEL]...",
		Short: "Score a model's patches against known fixes, or its predictions against a graph file",
		Long: `Score a model's five best patches against the known fixes in a pairs file.

Strict: a patch gives the fixed source's code. Every pair counts.
Lenient: Katana's rule, which also accepts UNKNOWN for a value out of the model's reach.
Location: a patch edits the right node.

With several --model or --stored flags, it compares the others with the first, bug by bug.
With --merge, the models are scored as one ensemble instead.

Given an Arrow graph file, it scores a katana model's edits, or a classifier's
classes, against the file's labels.`,
		Example: `  tanto eval test.jsonl.gz --ranks builtin.jsonl
  tanto eval test.jsonl.gz --model runs/a --model runs/b
  tanto eval test.jsonl.gz --stored builtin.jsonl --model runs/a`,
		Args: cobra.ExactArgs(1),
	}
	f, flags := &evalFlags{modelFlags: addModelFlags(cmd)}, cmd.Flags()
	f.takeSeveral(cmd, f.addModel)
	flags.Var(&repeatedFlag{add: func(path string) { f.entrants = append(f.entrants, &entrant{Name: path, Stored: true}) }},
		"stored", "compare the ranks in this `file`, which --ranks wrote for the same pairs; may be repeated")
	flags.BoolVar(&f.asJSON, "json", false, "print the scores as JSON, as fractions")
	flags.StringVar(&f.filter, "filter", "", "score only the mined pairs that met this `filter`, such as paper")
	flags.BoolVar(&f.search.Baseline, "baseline", false, "score guesses by spelling and common replacements, with no network")
	flags.BoolVar(&f.search.Raw, "raw", false, "score every patch that parses, harmful ones too, in the model's own order")
	f.addTopFlag(cmd, "patches to score: 5 or 25")
	flags.Var(&repeatedFlag{add: func(path string) { f.ranksPaths = append(f.ranksPaths, path) }},
		"ranks", "write each pair's {\"id\", \"row\", \"rank\"} to this `file`; rank 0 is a miss. Give one for each --model")
	split := flags.String("split", "test", "graphs with masks: score the nodes in this `mask`: train, valid or test")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if top := f.search.Top; top != 5 && top != 25 {
			return usagef("--top is %d; it must be 5 or 25", top)
		}
		if len(f.entrants) == 0 {
			f.addModel(f.path)
		}
		if !isGraphFile(args[0]) {
			return f.evalPairs(cmd, args[0])
		} else if len(f.entrants) > 1 {
			return usagef("models are compared or merged on pairs, and %s is a graph file", args[0])
		}
		return evalGraphs(cmd, f.modelFlags, args[0], graphs.Split(*split), f.asJSON)
	}
	return cmd
}

func (f *evalFlags) addModel(path string) {
	f.entrants = append(f.entrants, &entrant{Name: path, paths: []string{path}})
}

// modelsToRun lists the entrants that are not stored. With --merge, it first joins them into one, in the first one's place.
func (f *evalFlags) modelsToRun() []*entrant {
	models := slices.DeleteFunc(slices.Clone(f.entrants), func(e *entrant) bool { return e.Stored })
	if !f.merge || len(models) < 2 {
		return models
	}
	models[0].Name, models[0].paths = strings.Join(f.paths, " + "), f.paths
	f.entrants = slices.DeleteFunc(f.entrants, func(e *entrant) bool { return slices.Contains(models[1:], e) })
	return models[:1]
}

func (f *evalFlags) evalPairs(cmd *cobra.Command, path string) error {
	models := f.modelsToRun()
	if err := f.assignRanksPaths(models, path); err != nil {
		return err
	}
	pairs, rows, err := f.readPairs(cmd, path)
	if err != nil {
		return err
	}
	if err := f.readStoredRanks(cmd.ErrOrStderr(), pairs, rows); err != nil {
		return err
	}
	evaluator := &engine.Evaluator{Pairs: pairs, Search: f.search, Workers: f.device.Threads}
	if err := f.runModels(cmd, evaluator, models, rows); err != nil {
		return err
	}
	if len(f.entrants) == 1 && len(models) == 1 {
		if f.asJSON {
			return printJSON(cmd.OutOrStdout(), models[0].Scores)
		}
		return printEvaluation(cmd.OutOrStdout(), models[0].Scores, f.search.Top)
	}
	var ranks [][]int
	for _, e := range f.entrants {
		ranks = append(ranks, e.ranks)
	}
	comparison, err := evaluator.Compare(cmd.Context(), ranks...)
	if err != nil {
		return err
	} else if !f.asJSON {
		return printComparison(cmd.OutOrStdout(), f.entrants, comparison, f.search.Top)
	}
	return printJSON(cmd.OutOrStdout(), comparedModels{f.entrants, comparison})
}

// comparedModels is what --json prints for several models.
type comparedModels struct {
	Entrants []*entrant `json:"evaluations"`
	*engine.Comparison
}

// readPairs returns the pairs that pass the filter, and the place of each in the file, from 1.
func (f *evalFlags) readPairs(cmd *cobra.Command, path string) (pairs []data.Pair, rows []int, err error) {
	row := 0
	for pair, err := range data.ReadPairs(path) {
		if err != nil {
			return nil, nil, suggestGraphFile(err, path)
		}
		row++
		if f.filter == "" || pair.Filter == f.filter {
			pairs, rows = append(pairs, pair), append(rows, row)
		}
	}
	switch {
	case cmd.Flags().Changed("split"):
		err = usagef("--split is for a graph file, and %s holds pairs", path)
	case len(pairs) == 0 && f.filter != "":
		err = fmt.Errorf("no pair of %s met the filter %q", path, f.filter)
	case len(pairs) == 0:
		err = fmt.Errorf("%s is empty: it has no pairs to score", path)
	}
	return pairs, rows, err
}

// runModels loads all the models before it runs the first, so that a wrong path is reported at once.
func (f *evalFlags) runModels(cmd *cobra.Command, evaluator *engine.Evaluator, models []*entrant, rows []int) error {
	if err := f.check(); err != nil || len(models) == 0 {
		return err
	}
	defer runtime.KeepAlive(make([]byte, garbageRoom)) // never touched, so it takes no memory itself
	devices, err := openReplicas(*f.device)
	for _, device := range devices {
		defer device.Close()
	}
	if err != nil {
		return err
	}
	for _, e := range models {
		var closeAll func()
		if e.replicas, closeAll, err = loadMerged(devices, e.paths, f.search); err != nil {
			return err
		}
		defer closeAll()
	}
	total := len(models) * len(evaluator.Pairs)
	progress := newProgress(cmd.ErrOrStderr(), "eval", "pairs")
	defer progress.clear()
	for i, e := range models {
		evaluator.Progress = func(done int) { progress.update(int64(i*len(evaluator.Pairs)+done), int64(total), "") }
		if e.Scores, err = evaluator.Evaluate(cmd.Context(), e.replicas[0], e.replicas[1:]...); err != nil {
			return err
		}
		e.ranks = e.Scores.Ranks
		if e.ranksPath != "" {
			err = writeRanks(e.ranksPath, evaluator.Pairs, rows, e.ranks)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
