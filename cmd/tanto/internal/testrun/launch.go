package testrun

import (
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/tanto-repair/tanto/cmd/tanto/internal/sandbox"
)

// The runners that a host can keep loaded. Each has a file of that name in js/.
const (
	scriptRunner = "script" // a plain script, or a file of node:test
	mochaRunner  = "mocha"
	jestRunner   = "jest"
	vitestRunner = "vitest"
)

// launch says how to start again the Node.js process that made the command fail.
type launch struct {
	process
	// runner is "" if no host can stand in for the process.
	runner string
	// failing and passing list the scripts: the process's own, or those that node --test ran.
	failing, passing []string
	// isAlone is set if the command started no other Node.js process.
	isAlone bool
}

var (
	runnerCommands = map[string]*regexp.Regexp{
		mochaRunner:  regexp.MustCompile(`/node_modules/(\.bin/_?mocha|mocha/bin/_?mocha(\.js)?|mocha/lib/cli(/cli\.js)?)$`),
		jestRunner:   regexp.MustCompile(`/node_modules/(\.bin/jest|jest(-cli)?/bin/jest(\.js)?)$`),
		vitestRunner: regexp.MustCompile(`/node_modules/(\.bin/vitest|vitest/vitest\.mjs)$`),
	}
	// starters only start other processes, and fail when those do.
	starters = regexp.MustCompile(`/(npm|npx|pnpm|yarn|corepack|cross-env|c8|nyc|npm-run-all2?|run-[sp]|concurrently|lerna|turbo|nx|tsx|dotenv)(-cli|-[\d.]+)?(\.c?js|/(bin|dist|src)/.*)?$`)
	// unwantedOptions would start the test runner or its coverage in a host.
	unwantedOptions = regexp.MustCompile(`^--(test($|-)|experimental-test-(coverage|isolation))`)
	// unwantedVariables are those of the probe, of the shell, of coverage tools and of node --test.
	unwantedVariables = regexp.MustCompile(`^(TANTO_(RECORDS|LOOP_LIMIT|COVERAGE)|_|PWD|OLDPWD|SHLVL|NODE_V8_COVERAGE|NODE_TEST_CONTEXT|NYC_.*|NODE_PRELOAD_.*)$`)
)

func (p process) script() string {
	if len(p.Args) == 0 || !filepath.IsAbs(p.Args[0]) {
		return "" // the code came from -e or from standard input
	}
	return p.Args[0]
}

func (p process) isFileOfNodeTest() bool { return p.Env["NODE_TEST_CONTEXT"] != "" && p.script() != "" }

// findFailure returns nil if no Node.js process explains the result.
func findFailure(processes []process, result sandbox.Result) *launch {
	wasKilled := result.TimedOut || result.Status > 128
	hasFailed := func(p process) bool { return p.Status == nil && wasKilled || p.Status != nil && *p.Status != 0 }
	var found *launch
	for _, p := range processes {
		if !hasFailed(p) || starters.MatchString(p.script()) || slices.Contains(p.ExecArgv, "--test") && !p.isFileOfNodeTest() {
			continue
		}
		l := &launch{process: p, isAlone: len(processes) == 1}
		for runner, command := range runnerCommands {
			if command.MatchString(p.script()) {
				l.runner = runner
			}
		}
		// The first failure is taken, since later ones are often the tests' own children. The exceptions are
		// a script that only starts a known runner, and Mocha, which starts itself again to pass options to Node.js.
		if found == nil || l.runner != "" && found.runner == "" && !found.isFileOfNodeTest() || l.runner == mochaRunner && found.runner == mochaRunner && len(p.ExecArgv) > 0 {
			found = l
		}
	}
	if found == nil || found.runner != "" || found.script() == "" || onlyParses(found.ExecArgv) || strings.Contains(found.script(), "/node_modules/") {
		return found
	}
	found.runner = scriptRunner
	for _, p := range processes {
		isSibling := found.isFileOfNodeTest() && p.isFileOfNodeTest() && p.Parent == found.Parent
		if isSibling && hasFailed(p) {
			found.failing = append(found.failing, p.script())
		} else if isSibling && p.Status != nil {
			found.passing = append(found.passing, p.script())
		}
	}
	if len(found.failing) == 0 {
		found.failing = []string{found.script()}
	}
	return found
}

func onlyParses(options []string) bool {
	return slices.Contains(options, "--check") || slices.Contains(options, "-c")
}

// again returns a command that starts Node.js as the launch did, with other arguments and with the build's output in place.
func (s *Suite) again(args ...string) sandbox.Command {
	l := s.failed
	words := slices.Concat([]string{l.ExecPath}, slices.DeleteFunc(slices.Clone(l.ExecArgv), unwantedOptions.MatchString), args)
	for i, word := range words {
		words[i] = quote(word)
	}
	command := sandbox.Command{Line: "cd " + quote(l.Folder) + " && exec " + strings.Join(words, " "), Files: map[string][]byte{}}
	maps.Copy(command.Files, s.built)
	for name, value := range l.Env {
		if name == "NODE_OPTIONS" {
			value = strings.ReplaceAll(value, s.probeOption(), "")
		}
		if value != os.Getenv(name) && !unwantedVariables.MatchString(name) {
			command.Environment = append(command.Environment, name+"="+value)
		}
	}
	return command
}

func quote(word string) string { return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'" }
