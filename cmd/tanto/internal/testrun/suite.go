// Package testrun finds out, as fast as it can, whether a patch makes a project's test command succeed.
//
// The command runs once without a patch, with a probe in each Node.js process. From then on a [Worker]
// tests a patch in the first of three ways that gives the same failure, and that notices a change to the file:
//
//   - In a host: a process that keeps node:test, Mocha, Jest or Vitest loaded, and runs the failing tests again.
//   - By starting only the Node.js process that failed, without npm and the steps before it.
//   - By the whole command.
//
// The first two can be wrong, so [Suite.Confirm] has the last word. All runs are in sandboxes.
package testrun

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tanto-repair/tanto/cmd/tanto/internal/sandbox"
)

//go:embed js
var scripts embed.FS

// Options describe a test command, and what may be spent on it.
type Options struct {
	// Command is run by sh.
	Command string
	// Jobs is the number of workers.
	Jobs int
	// Timeout stops the run without a patch. The limits of later runs follow from how long that took.
	Timeout time.Duration
	// LoopLimit stops that run once the project's code has kept a process busy for so long. 0 is no limit.
	LoopLimit time.Duration
	// Quick is the longest that the command may take to be worth extra runs: for coverage of
	// all the tests, and to find out whether they are flaky or can run in parallel.
	Quick time.Duration
	// Sources lists the files that may be patched.
	Sources []string
	Sandbox sandbox.Options
	// Notify gets sentences for the user, from any goroutine.
	Notify func(message string)
}

// Patch is a new content for one file.
type Patch struct {
	Path   string
	Source []byte
}

// Suite is a test command and what is known of how it fails.
type Suite struct {
	// Unpatched is the result of the first run.
	Unpatched sandbox.Result
	// Looped is set if that was stopped at the LoopLimit. It has then timed out, and its output ends with the stack.
	Looped bool
	// Workers has one for each job.
	Workers []*Worker

	// built has the scripts and source maps that the first run wrote, as a compiler does.
	built   map[string][]byte
	options Options
	project *sandbox.Project
	// scratch holds the embedded scripts and the probe's records.
	scratch string
	// clean runs only the whole command.
	clean *sandbox.Sandbox
	// failed is the process that failed, or nil if it is not known.
	failed *launch
	// timeInLoop is the part of the first run that was spent in an endless loop.
	timeInLoop time.Duration
	// guardedLoops adds guards to the files that were in an endless loop.
	guardedLoops map[string]edit
	survey       *survey

	plans     sync.Map // from a path to its *lazyPlan
	reloaded  sync.Map // the extensions of files whose changes a host has noticed
	announced [inHost + 1]atomic.Bool
	// turn is held for reading by runs that may overlap, and for writing by the others.
	turn sync.RWMutex
	// serial is set once the tests have disturbed each other, so that they must run one at a time.
	serial atomic.Bool
}

// Open runs the command without a patch. It may pass or fail, but it must start.
func Open(ctx context.Context, project *sandbox.Project, options Options) (_ *Suite, err error) {
	s := &Suite{options: options, project: project}
	defer func() {
		if err != nil {
			err = errors.Join(err, s.Close())
		}
	}()
	for range options.Jobs {
		s.Workers = append(s.Workers, &Worker{suite: s})
	}
	if s.clean, err = sandbox.New(ctx, project, options.Sandbox); err != nil {
		return nil, err
	}
	if err := s.runUnpatched(ctx); err != nil {
		return nil, err
	}
	if s.Unpatched.CouldNotStart() {
		return nil, fmt.Errorf("the command could not run: %s", EndOfOutput(s.Unpatched))
	}
	return s, nil
}

// Close ends all processes, and removes all temporary files. No worker may be busy.
func (s *Suite) Close() (err error) {
	for _, w := range s.Workers {
		err = errors.Join(err, w.close())
	}
	if s.clean != nil {
		err = errors.Join(err, s.clean.Close())
	}
	return errors.Join(err, os.RemoveAll(s.scratch))
}

// script returns the path of one of the embedded scripts.
func (s *Suite) script(name string) string { return filepath.Join(s.scratch, "js", name) }

func (s *Suite) extractScripts() (err error) {
	if s.scratch, err = sandbox.TempDir(); err != nil {
		return err
	}
	return os.CopyFS(s.scratch, scripts)
}

func (s *Suite) isQuick() bool {
	return !s.Unpatched.TimedOut && s.Unpatched.Duration <= s.options.Quick
}

// PatchedTimeout is the limit for the whole command on a patch that is likely to pass. It is generous,
// because a command that passes may go on to steps that the failing one never reached.
func (s *Suite) PatchedTimeout() time.Duration {
	if s.Unpatched.TimedOut {
		return s.options.Timeout // with more, a patch could pass only by being given more time
	}
	return 10*s.Unpatched.Duration + 10*time.Second
}

// firstTimeout is the limit for a patch that is unlikely to pass, given a run of the same command without one.
func (s *Suite) firstTimeout(unpatched sandbox.Result) time.Duration {
	usual := unpatched.Duration
	if s.Looped {
		usual = max(s.Unpatched.Duration-s.timeInLoop, 0)
	} else if unpatched.TimedOut {
		usual = s.options.Timeout / 10 // nothing says how long a passing run takes
	}
	return 2*usual + 100*time.Millisecond
}

// memoryLimit stops a patch that allocates without end.
func (s *Suite) memoryLimit() int64 {
	if s.Unpatched.TimedOut {
		return 2 << 30
	}
	return 1<<30 + 2*s.Unpatched.PeakMemory
}

// whole returns the user's command, with a patch unless that is nil.
func (s *Suite) whole(patch *Patch, timeout time.Duration) sandbox.Command {
	command := sandbox.Command{Line: s.options.Command, Timeout: timeout}
	if patch != nil {
		command.Files = map[string][]byte{patch.Path: patch.Source}
	}
	return command
}

// EndOfOutput is as much of a run's output as is worth showing.
func EndOfOutput(result sandbox.Result) string {
	const shown = 2000
	return strings.TrimSpace(string(result.Output[max(0, len(result.Output)-shown):]))
}
