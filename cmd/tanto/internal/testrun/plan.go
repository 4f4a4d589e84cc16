package testrun

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/tanto-repair/tanto/cmd/tanto/internal/sandbox"
	"github.com/tanto-repair/tanto/slicer"
)

// method is a way to test a patch.
type method int

const (
	byWholeCommand method = iota
	byFailedProcess
	inHost
	// notAtAll is for a file that the failing tests do not load, so that no patch of it can help.
	notAtAll
)

// plan says how the patches of one file are tested.
type plan struct {
	path     string
	original []byte
	tree     *slicer.Tree
	// target is the file that the tests load: path itself, or what the build made of it.
	target string
	method method

	// hasGuards says whether a host gets the file with guards. They can upset a test that reads a function's text.
	hasGuards bool
	// hostRun is how the first tests go in a host, without a patch.
	hostRun report
	// commandRun is the same for a command.
	commandRun sandbox.Result
}

type lazyPlan struct {
	once sync.Once
	plan *plan
	err  error
}

// planFor makes a file's plan the first time that it is needed.
func (w *Worker) planFor(ctx context.Context, path string) (*plan, error) {
	stored, _ := w.suite.plans.LoadOrStore(path, &lazyPlan{})
	lazy := stored.(*lazyPlan)
	lazy.once.Do(func() {
		if lazy.plan, lazy.err = w.suite.newPlan(path); lazy.err == nil {
			lazy.err = w.suite.inTurn(func() error { return w.chooseMethod(ctx, lazy.plan) })
		}
		if lazy.err == nil && lazy.plan.method != notAtAll {
			w.suite.announce(lazy.plan)
		}
	})
	// The attempt that began the plan may have been called off, and this one not.
	if errors.Is(lazy.err, context.Canceled) && ctx.Err() == nil {
		w.suite.plans.CompareAndDelete(path, lazy)
		return w.planFor(ctx, path)
	}
	return lazy.plan, lazy.err
}

func (s *Suite) newPlan(path string) (p *plan, err error) {
	p = &plan{path: path, target: path, commandRun: s.Unpatched}
	if p.original, err = os.ReadFile(path); err != nil {
		return nil, err
	}
	if built := s.survey.Generated[path]; s.built[built] != nil {
		p.target = built
	}
	language, _ := slicer.LanguageOf(path)
	p.tree, err = language.Parse(p.original)
	return p, err
}

// announce tells the user of each method once.
func (s *Suite) announce(p *plan) {
	if s.announced[p.method].Swap(true) {
		return
	}
	reason := ""
	if s.failed != nil && s.failed.runner != "" {
		reason = fmt.Sprintf(", since a runner that is kept loaded does not work for %s", filepath.Base(p.path))
	}
	switch p.method {
	case inHost:
		s.options.Notify("Testing candidates on the failing tests first, with the runner kept loaded.")
	case byFailedProcess:
		s.options.Notify(fmt.Sprintf("Testing candidates by starting %s for each%s.", filepath.Base(cmp.Or(s.failed.script(), "node")), reason))
	default:
		s.options.Notify("Testing candidates by running the whole command for each" + reason + ".")
	}
}

// chooseMethod takes the fastest that gives the command's failure, and that fails in another way if the file is broken.
// A method that misses the broken file would miss each patch too, as when tests load a bundle.
func (w *Worker) chooseMethod(ctx context.Context, p *plan) error {
	s := w.suite
	broken := slices.Concat([]byte(") broken (\n"), p.original)
	if len(s.survey.failing) > 0 {
		for _, p.hasGuards = range []bool{true, false} {
			reproduces, notices, err := w.tryOutHost(ctx, p, broken)
			// A host can miss a change because it has cached the file, but then it misses all files of that kind.
			_, reloadsSuchFiles := s.reloaded.Load(filepath.Ext(p.path))
			switch {
			case err != nil:
				return err
			case notices:
				s.reloaded.Store(filepath.Ext(p.path), true)
				p.method = inHost
				return nil
			case reproduces && reloadsSuchFiles && len(s.built) == 0:
				p.method = notAtAll
				return nil
			}
		}
	}
	p.hasGuards = false
	if s.failed == nil || s.failed.isAlone {
		return nil
	}
	unpatched, err := w.run(ctx, s.failedProcess(p, p.original, s.firstTimeout(s.Unpatched)+time.Second))
	if err != nil || unpatched.Passed() || unpatched.TimedOut != s.Unpatched.TimedOut || !isSubset(failuresIn(unpatched.Output), failuresIn(s.Unpatched.Output)) {
		return err
	}
	result, err := w.run(ctx, s.failedProcess(p, broken, s.firstTimeout(s.Unpatched)+time.Second))
	if err == nil && !slices.Equal(steadyOutput(result), steadyOutput(unpatched)) {
		p.method, p.commandRun = byFailedProcess, unpatched
	}
	return err
}

// tryOutHost reports whether a host gives the command's failure, and whether it then notices a broken file.
func (w *Worker) tryOutHost(ctx context.Context, p *plan, broken []byte) (reproduces, notices bool, err error) {
	s := w.suite
	defer func() {
		if errors.Is(err, sandbox.ErrSessionEnded) {
			reproduces, notices, err = false, false, nil
		}
	}()
	// The first run may compile much that later ones find in a cache, so the second gives the times.
	for range 2 {
		if p.hostRun, err = w.ask(ctx, s.unpatchedRequest(), s.edits(p, p.original)); err != nil || !s.reproduces(p.hostRun) {
			return false, false, err
		}
	}
	result, err := w.ask(ctx, s.unpatchedRequest(), s.edits(p, broken))
	sameFailure := func(a, b Test) bool { return a.ID == b.ID && a.Message == b.Message }
	return true, !slices.EqualFunc(result.failures(), p.hostRun.failures(), sameFailure), err
}

// reproduces reports whether a run without a patch fails as the survey did.
func (s *Suite) reproduces(result report) bool {
	return slices.ContainsFunc(result.failures(), func(test Test) bool {
		return slices.ContainsFunc(s.survey.failing, func(first Test) bool {
			return first.ID == test.ID && (first.TimedOut && test.TimedOut || kindOfError(first.Message) == kindOfError(test.Message))
		})
	})
}

// kindOfError is the start of a message, such as TypeError.
func kindOfError(message string) string { return strings.SplitN(message, ":", 2)[0] }

// edits returns what a host must write to test a version of a file.
func (s *Suite) edits(p *plan, source []byte) map[string]edit {
	edits := s.loopGuards()
	original := p.original
	if p.hasGuards {
		if tree, err := p.tree.Reparse(source); err == nil {
			source = guarded(tree)
		}
	}
	if p.target != p.path {
		original = s.built[p.target]
		source = compileLike(original, source, p.tree.Language)
	}
	edits[p.target] = edit{source, original}
	return edits
}

// loopGuards guards the files that loop without a patch, since a patch to another file leaves them so.
func (s *Suite) loopGuards() map[string]edit { return maps.Clone(s.guardedLoops) }

// failedProcess returns a command that starts only the process that failed, with a version of a file.
func (s *Suite) failedProcess(p *plan, source []byte, timeout time.Duration) sandbox.Command {
	command := s.again(s.failed.Args...)
	command.Timeout, command.MemoryLimit, command.Files[p.path] = timeout, s.memoryLimit(), source
	if p.target != p.path {
		command.Files[p.target] = compileLike(s.built[p.target], source, p.tree.Language)
	}
	return command
}
