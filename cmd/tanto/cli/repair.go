package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"strings"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/tanto-repair/tanto/cmd/tanto/internal/repair"
	"github.com/tanto-repair/tanto/engine"
)

func init() { commands = append(commands, newRepairCommand) }

// maxJobs refuses a slip of the finger, since each job has a copy of the project and a Node.js process.
const maxJobs = 1024

func newRepairCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "repair [PATH...] --test COMMAND",
		Short: "Find a patch that makes a failing test command succeed",
		Long: `Find a patch that makes a failing command succeed, with no line given.

It runs the command, ranks the lines of the project around the working folder,
and tests small patches until one passes. PATHs confine the patches. Tests,
fixtures and configuration are patched only if a PATH names them.

It is fastest with node:test, Jest, Vitest, Mocha and plain scripts, and works
with any command. Your files change only with --write.`,
		Example: `  tanto repair --test 'npm test'
  tanto repair src/cart.js --test 'node test.js' --budget 15s --write
  tanto repair --test 'npx tsc --noEmit' --since main`,
	}
	var (
		options       = repair.Options{Tried: new(atomic.Int64)}
		model         = &modelFlags{search: engine.Search{Top: 1}, device: addDeviceFlags(cmd)}
		write, asJSON bool
	)
	flags := cmd.Flags()
	flags.StringVar(&options.Command, "test", "", "the shell `command` that fails")
	flags.DurationVar(&options.Budget, "budget", 2*time.Minute, "wall time for the whole search")
	flags.DurationVar(&options.Timeout, "timeout", 0, "how long the command may take without a patch (default a third of the budget, and less in a busy loop)")
	flags.StringVar(&options.Since, "since", "", "look first at the lines changed since this `commit`")
	flags.IntVar(&options.Jobs, "jobs", runtime.GOMAXPROCS(0), "candidates to test at once; give 1 if tests share a port or a file")
	flags.BoolVar(&options.Sandbox.Copy, "copy", false, "test in real copies of the project, even where Linux's overlay file system would do")
	flags.StringVar(&model.path, "model", engine.BuiltIn, "a run's folder, or a .safetensors `file`")
	model.addTopFlag(cmd, "number of passing patches to find")
	flags.BoolVar(&write, "write", false, "apply the best patch")
	flags.BoolVar(&asJSON, "json", false, "print JSON")

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		switch {
		case strings.TrimSpace(options.Command) == "":
			return usagef("give the command that fails, as in --test 'npm test'")
		case options.Budget <= 0:
			return usagef("--budget must be positive")
		case flags.Changed("timeout") && options.Timeout < time.Millisecond:
			return usagef("--timeout must be at least 1ms")
		case options.Jobs < 1 || options.Jobs > maxJobs:
			return usagef("--jobs is %d; it must be 1 to %d", options.Jobs, maxJobs)
		}
		options.Paths, options.Top = args, model.search.Top
		return model.use(func(model *engine.Model) error {
			ctx, stop := untilSignal(cmd)
			defer stop()
			status := startRepairStatus(cmd.ErrOrStderr(), options.Budget, options.Tried)
			options.Notify = status.notify
			result, err := repair.Run(ctx, model, options)
			status.stop()
			if ctx.Err() != nil {
				return errors.New("the repair was interrupted; your files are unchanged")
			}
			report := repairReport{result, options.Tried.Load(), time.Since(status.start)}
			if write && len(result.Patches) > 0 {
				best := report.suggestions()[0]
				if failure := replaceFile(cmd.ErrOrStderr(), best.Path, best.Source, best.Apply(best.Source)); failure != nil {
					err = errors.Join(err, failure)
				} else {
					defer fmt.Fprintf(cmd.ErrOrStderr(), "Applied patch 1 to %s.\n", best.Path)
				}
			}
			return report.print(cmd, asJSON, err)
		})
	}
	return cmd
}

// untilSignal lets a command that starts processes end them, and remove its temporary files.
func untilSignal(cmd *cobra.Command) (context.Context, context.CancelFunc) {
	return signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
}
