// Package repair searches for a patch that makes a failing command succeed.
//
// It ranks lines with package localize, takes each line's patches from package candidates, and tests them with
// package testrun, in the order of the line's chance times the patch's. A patch that fixes only some of the
// failing tests becomes the base for a second edit in the same file.
package repair

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tanto-repair/tanto/cmd/tanto/internal/candidates"
	"github.com/tanto-repair/tanto/cmd/tanto/internal/localize"
	"github.com/tanto-repair/tanto/cmd/tanto/internal/sandbox"
	"github.com/tanto-repair/tanto/cmd/tanto/internal/testrun"
	"github.com/tanto-repair/tanto/data"
	"github.com/tanto-repair/tanto/engine"
)

// Options describe a repair of the project around the working folder.
type Options struct {
	// Command is run by sh, and must fail without a patch.
	Command string
	// Paths confine the patches, unless there are none.
	Paths []string
	// Since is a commit at which the command passed, or "".
	Since string
	// Budget is the wall time for everything. Timeout is that for one run of the command, or 0 to take it from the budget.
	Budget, Timeout time.Duration
	// Top is the number of patches to find, and Jobs the number to test at once.
	Top, Jobs int
	Sandbox   sandbox.Options
	// Notify gets sentences for the user, from any goroutine.
	Notify func(message string)
	// Tried counts the candidates as they are tested.
	Tried *atomic.Int64
}

// Patch makes the command succeed.
type Patch struct {
	// Path is absolute, and Source is the file's content without the patch.
	Path   string
	Source []byte
	Line   int
	engine.Patch
	// PassedOnce is set if the budget ended before the command's second run.
	PassedOnce bool
	isDoubtful bool
}

// Result is what a search found.
type Result struct {
	// Patches are best first.
	Patches  []Patch
	Suspects []localize.Suspect
	// Failures names what fails without a patch, as far as that is known.
	Failures []string
	// Exhausted is set if the candidates ran out before the budget did.
	Exhausted bool
	// Flaky is set if the command passed and then failed on the same files.
	Flaky bool
}

// ErrPasses means that there is nothing to repair.
var ErrPasses = errors.New("the command already succeeds, so there is nothing to repair")

// Run searches until it has enough patches, or the candidates or the budget run out. With a nil model,
// only templates propose. Even with an error, the result has what was found until then.
func Run(ctx context.Context, model *engine.Model, options Options) (result Result, err error) {
	limited, cancel := context.WithTimeout(ctx, options.Budget)
	defer cancel()
	err = run(limited, model, options, &result)
	result.Flaky = result.Flaky || errors.Is(err, testrun.ErrFlaky)
	if errors.Is(err, context.DeadlineExceeded) {
		err = nil
	}
	if ctx.Err() != nil {
		return result, ctx.Err()
	}
	return result, err
}

func run(ctx context.Context, model *engine.Model, options Options, result *Result) (err error) {
	project, err := sandbox.Find(".")
	if err != nil {
		return err
	}
	files, err := localize.ListFiles(ctx, project.Root, options.Paths)
	if err != nil {
		return err
	}
	evidence := localize.Evidence{Root: project.Root}
	if options.Since != "" {
		if evidence.Changed, err = localize.ChangedSince(ctx, options.Since, files); err != nil {
			return fmt.Errorf("--since: %w", err)
		}
	}
	suite, err := testrun.Open(ctx, project, options.forSuite(files))
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, suite.Close()) }()
	if suite.Unpatched.Passed() {
		return ErrPasses
	}
	options.Notify(describeFailure(suite))
	if err := suite.CompareRuns(ctx); err != nil {
		return err
	}
	if evidence.Coverage, err = suite.Survey(ctx); err != nil {
		return err
	}
	evidence.Output, result.Failures = suite.Output(), suite.Failures()
	evidence.Failing = localize.ReadTests(evidence.Coverage.Tests)
	files.DropTests(suite.Scripts()...)
	for _, test := range evidence.Coverage.Tests {
		if test.Name != "" {
			files.DropTests(test.File)
		}
	}
	ranking := localize.Rank(ctx, files, evidence)
	if len(ranking.Sources) == 0 && ctx.Err() == nil {
		return errors.New("there is no JavaScript or TypeScript to patch; a test, a configuration or the script that the command runs is patched only if you name it as a PATH")
	}
	hints := candidates.ReadHints(evidence.Output, evidence.Failing...)
	proposers := map[string]func() *candidates.File{}
	for path, source := range ranking.Sources {
		proposers[path] = sync.OnceValue(func() *candidates.File {
			source.Exports = data.ReadExports(path, source.Tree.Language, source.Tree.Source)
			return candidates.New(model, source, hints)
		})
	}
	if model != nil {
		weighByModel(ctx, ranking, proposers, min(options.Budget, 2*time.Minute))
	}
	result.Suspects = ranking.Suspects()
	return search(ctx, suite, proposals{ranking.Sources, proposers, result.Suspects, &feedback{}, &costs{}}, options, result)
}

// weighByModel spends a few hundredths of the budget. The model reads some tens of kilobytes a second, but a long function takes far longer.
func weighByModel(ctx context.Context, ranking *localize.Ranking, proposers map[string]func() *candidates.File, budget time.Duration) {
	ctx, cancel := context.WithTimeout(ctx, budget/25)
	defer cancel()
	ranking.WeighByModel(500*int(budget.Seconds()), func(path string) (map[int]float64, error) {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		return proposers[path]().LineChances(ctx)
	})
}

func (o Options) forSuite(files localize.Files) testrun.Options {
	// A patch takes three runs in all: one without it, and two to confirm it.
	timeout, loopLimit := o.Budget/3, min(max(o.Budget/15, time.Second), 5*time.Second)
	if o.Timeout > 0 {
		timeout, loopLimit = o.Timeout, o.Timeout
	}
	return testrun.Options{
		Command: o.Command, Jobs: o.Jobs, Timeout: timeout, LoopLimit: loopLimit, Quick: o.Budget / 25,
		Sources: slices.Sorted(maps.Keys(files)), Sandbox: o.Sandbox, Notify: o.Notify,
	}
}

func describeFailure(suite *testrun.Suite) string {
	const advice = " If it is only slow, give a longer --timeout."
	took := suite.Unpatched.Duration.Round(10 * time.Millisecond)
	switch {
	case suite.Looped:
		return fmt.Sprintf("Without a patch, the command seems to loop forever, and was stopped after %v.", took) + advice
	case suite.Unpatched.TimedOut:
		return fmt.Sprintf("Without a patch, the command did not end within %v, which counts as its failure.", took) + advice
	}
	return fmt.Sprintf("Without a patch, the command fails in %v.", took)
}
