package testrun

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"time"

	"github.com/tanto-repair/tanto/cmd/tanto/internal/sandbox"
)

// ID names a test. An empty name stands for the loading of the file, or for the whole of a plain script.
type ID struct {
	File string `json:"file"`
	Name string `json:"name"`
	// Assertion counts the calls of node:assert within the test, from 1. It is 0 for the test itself.
	Assertion int `json:"assertion"`
}

// Lines lists line numbers by file.
type Lines map[string][]int

// Test is how one test went.
type Test struct {
	ID
	Failed, TimedOut bool
	Message          string
	// Lines are those that it ran, if coverage was asked for.
	Lines Lines
	times
}

// times are in milliseconds.
type times struct{ Wall, Processor float64 }

// limits are in milliseconds, and 0 is none.
type limits struct {
	// TestLimit is the processor time after which the guard ends a test, and LoadLimit the same for the code between tests.
	TestLimit float64 `json:"testLimit"`
	LoadLimit float64 `json:"loadLimit"`
	// Timeout ends a test that waits.
	Timeout int `json:"timeout"`
	// kill is the time after which the host itself is ended.
	kill time.Duration
}

// request is one run of a host. js/run.cjs reads it.
type request struct {
	// Write has the files to change first.
	Write map[string][]byte `json:"write"`
	// Files and Only narrow the run to some files and tests, unless they are nil.
	Files []string `json:"files"`
	Only  []ID     `json:"only"`
	// Unless Tolerated is nil, the run ends at the first failure of any other test, or at the first timeout.
	Tolerated []ID          `json:"tolerated"`
	Coverage  bool          `json:"coverage"`
	Trace     *traceRequest `json:"trace"`
	limits
}

// report answers a request.
type report struct {
	Tests []Test
	// Setup has the lines that ran outside any test.
	Setup Lines
	// Generated maps sources to the scripts that were compiled from them ahead of time.
	Generated map[string]string
	// Traced has the record of each point that was reached.
	Traced map[int]traced
	// Restart asks for a new host.
	Restart bool
	times
}

// failures lists each failing test once, though several may share a name.
func (r report) failures() (failing []Test) {
	for _, test := range r.Tests {
		if test.Failed && !slices.ContainsFunc(failing, func(other Test) bool { return other.ID == test.ID }) {
			failing = append(failing, test)
		}
	}
	return failing
}

// files lists those that have tests, in the order in which they ran.
func (r report) files() (files []string) {
	for _, test := range r.Tests {
		if test.File != "" && !slices.Contains(files, test.File) {
			files = append(files, test.File)
		}
	}
	return files
}

func (r report) passes(id ID) bool {
	ran := slices.ContainsFunc(r.Tests, func(test Test) bool { return test.ID == id })
	failed := slices.ContainsFunc(r.Tests, func(test Test) bool { return test.ID == id && test.Failed })
	// Most runners do not report that a file has loaded.
	return !failed && (ran || id == ID{File: id.File} && len(r.Tests) > 0)
}

// host is a running js/host.cjs.
type host struct {
	box     *sandbox.Sandbox
	session *sandbox.Session
	// changed has the original content of each file that now holds another.
	changed map[string][]byte
	// paths maps the user's paths to the sandbox's.
	paths map[string]string
	// runs counts the requests since the host was last checked.
	runs int
}

func (s *Suite) startHost(ctx context.Context, box *sandbox.Sandbox) (*host, error) {
	command := s.again(slices.Concat([]string{s.script("host.cjs"), s.failed.runner}, s.failed.Args)...)
	command.MemoryLimit = s.memoryLimit() + 1<<29 // a host's memory grows, until it asks for a restart
	session, err := box.Start(ctx, command)
	if err != nil {
		return nil, err
	}
	return &host{box: box, session: session, paths: map[string]string{"": ""}}, nil
}

// edit is a file's new content, and the one to put back afterwards.
type edit struct{ content, original []byte }

// ask undoes the last request's edits, makes these, and runs tests. After an error, the host has ended.
func (h *host) ask(ctx context.Context, r request, edits map[string]edit) (result report, err error) {
	inSandbox := func(path string) string {
		if _, known := h.paths[path]; !known && err == nil {
			h.paths[path], err = h.box.CommandPath(path)
		}
		return h.paths[path]
	}
	r.Write = map[string][]byte{}
	for path, original := range h.changed {
		r.Write[inSandbox(path)] = original
	}
	h.changed = map[string][]byte{}
	for path, e := range edits {
		r.Write[inSandbox(path)], h.changed[path] = e.content, e.original
	}
	r.Files, r.Only, r.Tolerated = slices.Clone(r.Files), slices.Clone(r.Only), slices.Clone(r.Tolerated)
	for i, path := range r.Files {
		r.Files[i] = inSandbox(path)
	}
	for _, ids := range [][]ID{r.Only, r.Tolerated} {
		for i := range ids {
			ids[i].File = inSandbox(ids[i].File)
		}
	}
	if err != nil {
		h.session.Close()
		return report{}, errors.Join(sandbox.ErrSessionEnded, err)
	}
	text, _ := json.Marshal(r) // it has only strings and finite numbers
	h.runs++
	if text, err = h.session.Ask(ctx, text, r.kill); err != nil {
		return report{}, err
	}
	if json.Unmarshal(text, &result) != nil { // a test wrote to the descriptor
		h.session.Close()
		return report{}, sandbox.ErrSessionEnded
	}
	return result, nil
}

// limitsFor gives some tests a few times as long as they took in a report.
func limitsFor(tests []Test, whole times, patience float64) limits {
	const slack, leastProcessorTime, leastTimeout = 4, 10, 200
	var slowest times
	for _, test := range tests {
		if test.TimedOut {
			whole.Processor, whole.Wall = whole.Processor-test.Processor, whole.Wall-test.Wall
		} else {
			slowest = times{max(slowest.Wall, test.Wall), max(slowest.Processor, test.Processor)}
		}
	}
	timeout := patience * (leastTimeout + slack*max(slowest.Wall, whole.Wall))
	return limits{
		TestLimit: patience * (leastProcessorTime + slack*slowest.Processor),
		LoadLimit: patience * (leastProcessorTime + slack*max(whole.Processor, 0)),
		Timeout:   int(timeout),
		kill:      time.Duration(3 * timeout * float64(time.Millisecond)),
	}
}
