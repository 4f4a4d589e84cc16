package testrun

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/tanto-repair/tanto/cmd/tanto/internal/frames"
	"github.com/tanto-repair/tanto/cmd/tanto/internal/sandbox"
)

// Coverage says which lines each test ran. Where the runner is not known, each Node.js process counts as a test.
type Coverage struct {
	Tests []Test
	// Setup has the lines that ran outside any test, such as while modules loaded.
	Setup Lines
}

// survey is a host's first run, without a patch.
type survey struct {
	report
	// failing has the tests that fail both there and in the real command. It is empty if no host can be used.
	failing []Test
	// ignored has those that fail only in a host.
	ignored []ID
	// rejecting is the set of files whose tests have rejected a patch that the first tests passed.
	rejecting sync.Map
}

// Survey measures coverage, and finds out whether a host gives the command's failure. It must come before any [Worker.Try].
func (s *Suite) Survey(ctx context.Context) (coverage Coverage, err error) {
	s.survey = &survey{}
	if s.failed == nil {
		return Coverage{}, nil
	}
	if s.failed.runner != "" {
		if err := s.surveyInHost(ctx); err != nil {
			return Coverage{}, err
		}
	}
	if len(s.survey.failing) > 0 {
		if coverage, err = s.coverageInHost(ctx); err != nil {
			return Coverage{}, err
		}
	}
	// A test that starts the program as another process shows only its own file to a host.
	files := Lines{}
	maps.Copy(files, coverage.Setup)
	for _, test := range coverage.Tests {
		maps.Copy(files, test.Lines)
	}
	for _, test := range coverage.Tests {
		delete(files, test.File)
	}
	if len(s.survey.failing) > 0 && (len(files) > 0 || s.failed.isAlone) {
		return coverage, nil
	}
	return s.surveyProcesses(ctx)
}

// surveyLimits leave the tests their own limits, unless the command is known not to end.
func (s *Suite) surveyLimits() limits {
	if !s.Unpatched.TimedOut {
		return limits{kill: 5*s.Unpatched.Duration + 5*time.Second}
	}
	l := limits{TestLimit: 50, LoadLimit: 50, Timeout: 1000, kill: s.options.Timeout}
	if s.failed.runner != scriptRunner {
		l.LoadLimit = float64(s.options.LoopLimit.Milliseconds()) // compiling counts too
	}
	return l
}

func (s *Suite) surveyInHost(ctx context.Context) error {
	r := request{Files: s.filesToSurvey(), limits: s.surveyLimits()}
	result, err := s.Workers[0].ask(ctx, r, s.loopGuards())
	if errors.Is(err, sandbox.ErrSessionEnded) {
		return nil
	}
	s.survey.report = result
	output, names := letters(string(s.Unpatched.Output)), failuresIn(s.Unpatched.Output)
	for _, test := range result.failures() {
		if s.Unpatched.TimedOut || s.isShownIn(output, names, test) {
			s.survey.failing = append(s.survey.failing, test)
		} else {
			s.survey.ignored = append(s.survey.ignored, test.ID)
		}
	}
	return err
}

// coverageInHost runs some of the surveyed tests again. Reading coverage takes far longer than most tests.
func (s *Suite) coverageInHost(ctx context.Context) (Coverage, error) {
	r := s.sampleRequest()
	r.Coverage, r.limits = true, s.surveyLimits()
	result, err := s.Workers[0].ask(ctx, r, s.loopGuards())
	if errors.Is(err, sandbox.ErrSessionEnded) {
		return Coverage{}, nil
	}
	s.survey.Generated = result.Generated
	failing := idsOf(s.survey.failing)
	// A test that fails only in this run needed one that was left out.
	tests := slices.DeleteFunc(result.Tests, func(test Test) bool { return test.Failed && !slices.Contains(failing, test.ID) })
	return Coverage{tests, result.Setup}, err
}

// isShownIn reports whether the real command agrees that a test fails, given the letters of its output and the failures that it names.
func (s *Suite) isShownIn(output string, names []string, test Test) bool {
	heading, _, _ := strings.Cut(test.Message, "\n")
	_, message, _ := strings.Cut(heading, ": ")
	switch {
	case output == "":
		return true
	case test.Name == "":
		return test.Assertion > 0 || strings.Contains(output, letters(message))
	case s.failed.runner == scriptRunner:
		// Its reporters list the tests that pass too, and give each part of a name its own line.
		return slices.ContainsFunc(names, func(name string) bool { return strings.HasSuffix(letters(test.Name), letters(name)) })
	}
	return strings.Contains(output, letters(test.Name))
}

var failedFile = regexp.MustCompile(`(?m)^ ?FAIL +(?:\S+ +)??(\S+\.\w+)\b`)

// filesToSurvey returns the files that seem to have failing tests, or all of them if that is quick.
// A host passes over those that are not test files, and takes all if none is.
func (s *Suite) filesToSurvey() (files []string) {
	if s.failed.runner == scriptRunner && s.isQuick() {
		return slices.Concat(s.failed.failing, s.failed.passing)
	} else if s.failed.runner == scriptRunner {
		return s.failed.failing
	} else if s.isQuick() {
		return nil
	}
	output := colours.ReplaceAllString(string(s.Unpatched.Output), "")
	for _, match := range failedFile.FindAllStringSubmatch(output, -1) {
		if path := filepath.Join(s.failed.Folder, match[1]); isFile(path) {
			files = append(files, path)
		}
	}
	for _, frame := range frames.Parse(output, s.project.Root) {
		files = append(files, frame.Path)
	}
	slices.Sort(files)
	return slices.Compact(files)
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

// surveyProcesses takes the coverage of whole processes. Jest's and Vitest's modules are seen too, as V8 runs them all.
func (s *Suite) surveyProcesses(ctx context.Context) (coverage Coverage, err error) {
	if s.Unpatched.TimedOut || s.Unpatched.Duration > 3*s.options.Quick || len(s.diagnostics()) > 0 {
		return Coverage{}, nil
	}
	_, processes, err := s.runProbed(ctx, s.whole(nil, s.PatchedTimeout()), true)
	s.survey.Generated = map[string]string{}
	for _, p := range processes {
		maps.Copy(s.survey.Generated, p.Generated)
		if len(p.Lines) > 0 {
			// Only node --test is known to give each file a process whose status is its own.
			passed := p.isFileOfNodeTest() && *p.Status == 0
			coverage.Tests = append(coverage.Tests, Test{ID: ID{File: p.script()}, Failed: !passed, Lines: p.Lines})
		}
	}
	return coverage, err
}

func (s *Suite) diagnostics() []frames.Location {
	return slices.DeleteFunc(frames.Parse(string(s.Unpatched.Output), s.project.Root), func(l frames.Location) bool { return l.Kind != frames.Diagnostic })
}

// Scripts lists the files that Node.js was started with to run the tests, where no runner such as Jest was.
func (s *Suite) Scripts() []string {
	if s.failed == nil {
		return nil
	}
	return slices.Concat(s.failed.failing, s.failed.passing)
}

// Failures names the failing tests, or the compiler's messages, as far as they are known.
func (s *Suite) Failures() (names []string) {
	if s.survey != nil {
		for _, test := range s.survey.failing {
			if name := cmp.Or(test.Name, filepath.Base(test.File)); !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
	}
	if len(names) > 0 {
		return names
	}
	return failuresIn(s.Unpatched.Output)
}
