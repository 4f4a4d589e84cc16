package testrun

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tanto-repair/tanto/cmd/tanto/internal/frames"
	"github.com/tanto-repair/tanto/cmd/tanto/internal/sandbox"
	"github.com/tanto-repair/tanto/slicer"
)

// process is what js/probe.cjs records of a Node.js process.
type process struct {
	Parent         int
	ExecPath       string
	ExecArgv, Args []string
	Folder         string
	Env            map[string]string
	// Status is nil if the process was killed.
	Status *int
	// Lines and Generated are as in a report, if coverage was asked for.
	Lines     Lines
	Generated map[string]string
}

// loopReport matches what js/watchdog.cjs writes above the stack.
var loopReport = regexp.MustCompile(`\nBusy for (\d+) ms in:\n`)

// runUnpatched fills in what the first run shows. Without a LoopLimit, the command runs with no probe.
func (s *Suite) runUnpatched(ctx context.Context) (err error) {
	if s.options.LoopLimit == 0 {
		s.Unpatched, err = s.clean.Run(ctx, s.whole(nil, s.options.Timeout))
		return err
	}
	if err := s.extractScripts(); err != nil {
		return err
	}
	var processes []process
	if s.Unpatched, processes, err = s.runProbed(ctx, s.whole(nil, s.options.Timeout), false); err != nil {
		return err
	}
	if match := loopReport.FindSubmatch(s.Unpatched.Output); match != nil && s.Unpatched.TimedOut {
		s.Looped = true
		s.timeInLoop, _ = time.ParseDuration(string(match[1]) + "ms")
	}
	s.failed = findFailure(processes, s.Unpatched)
	if err := s.collectBuilt(); err != nil {
		return err
	}
	s.guardedLoops = map[string]edit{}
	if s.Looped {
		s.guardLoops()
	}
	return nil
}

// guardLoops prepares guards for the files on the stack of an endless loop, which may be a build's.
// Code that a test evaluates as text has no file on the stack, so a few sources are all guarded.
func (s *Suite) guardLoops() {
	const fewSources = 10
	paths := slices.Collect(maps.Keys(s.built))
	if len(s.options.Sources) <= fewSources {
		paths = append(paths, s.options.Sources...)
	}
	for _, frame := range frames.Parse(string(s.Unpatched.Output), s.project.Root) {
		paths = append(paths, frame.Path)
	}
	for _, path := range paths {
		source := s.built[path]
		if source == nil {
			source, _ = os.ReadFile(path) // an unreadable file needs no guards
		} else if !bytes.Contains(s.Unpatched.Output, []byte(path+":")) {
			continue
		}
		// Jest refuses a mock's factory that uses a name from outside it, such as the guard's.
		language, _ := slicer.LanguageOf(path)
		if tree, err := language.Parse(source); err == nil && len(source) > 0 && !bytes.Contains(source, []byte("jest.mock(")) {
			s.guardedLoops[path] = edit{guarded(tree), source}
		}
	}
}

// runProbed runs a command in the clean sandbox, and lists its Node.js processes in the order of their starts.
func (s *Suite) runProbed(ctx context.Context, command sandbox.Command, coverage bool) (sandbox.Result, []process, error) {
	folder, err := os.MkdirTemp(s.scratch, "records")
	if err != nil {
		return sandbox.Result{}, nil, err
	}
	command.Environment = append(slices.Clip(command.Environment),
		"NODE_OPTIONS="+os.Getenv("NODE_OPTIONS")+" "+s.probeOption(),
		"TANTO_RECORDS="+folder,
		"TANTO_LOOP_LIMIT="+strconv.FormatInt(s.options.LoopLimit.Milliseconds(), 10))
	if coverage {
		command.Environment = append(command.Environment, "TANTO_COVERAGE=1")
	}
	result, err := s.clean.Run(ctx, command)
	if err != nil {
		return result, nil, err
	}
	records, err := os.ReadDir(folder)
	var processes []process
	for _, record := range records {
		content, _ := os.ReadFile(filepath.Join(folder, record.Name()))
		content = s.clean.WithUserPaths(content)
		var p process
		if record.Name() == "loop.txt" {
			result.TimedOut, result.Output = true, fmt.Appendf(result.Output, "\n%s\n", content)
		} else if json.Unmarshal(content, &p) == nil { // a kill may have cut it short
			processes = append(processes, p)
		}
	}
	return result, processes, err
}

func (s *Suite) probeOption() string {
	return `--require "` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(s.script("probe.cjs")) + `"`
}

// maxBuiltBytes bounds what is handed to each later run in place of a build.
const maxBuiltBytes = 64 << 20

func (s *Suite) collectBuilt() (err error) {
	var total int64
	s.built, err = s.clean.Written(func(path string, size int64) bool {
		if !slices.Contains([]string{".js", ".cjs", ".mjs", ".map", ".json"}, filepath.Ext(path)) || strings.Contains(path, "/coverage/") {
			return false
		}
		total += size
		return total <= maxBuiltBytes
	})
	for path := range s.built {
		if filepath.Ext(path) != ".json" {
			return err
		}
	}
	s.built = nil // JSON alone is what tests left behind, not a build
	return err
}
