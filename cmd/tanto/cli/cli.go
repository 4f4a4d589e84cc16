// Package cli is the tanto command line. A program that registers models of its own gets
// every command for them by calling [Main]:
//
//	import _ "example.com/mymodel"
//
//	func main() { cli.Main() }
package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/tanto-repair/tanto/cmd/tanto/internal/terminal"
)

// Main runs the command in os.Args, and exits with its status.
func Main() {
	os.Exit(run(os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}

// commands holds one constructor per subcommand; each file adds its own.
var commands []func() *cobra.Command

// usageError marks a mistake in the command line, which exits with status 2.
type usageError struct{ error }

func usagef(format string, args ...any) error {
	return usageError{fmt.Errorf(format, args...)}
}

// version is the module's, which Go takes from git: a tag, or else a date and a commit.
func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}

// run executes one command line and returns its exit status.
func run(args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	stdout, stderr = terminal.Writer{Raw: stdout}, terminal.Writer{Raw: stderr}
	root := &cobra.Command{
		Use:           "tanto",
		Short:         "Learn to repair JavaScript bugs, and propose patches",
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	// Whatever fails before a command's body starts is cobra refusing the command line.
	started := false
	for _, build := range commands {
		command := build()
		body := command.RunE
		command.RunE = func(cmd *cobra.Command, args []string) error {
			started = true
			return body(cmd, args)
		}
		addCompletions(command)
		root.AddCommand(command)
	}
	root.SetArgs(args)
	root.SetIn(stdin)
	root.SetOut(stdout)
	root.SetErr(stderr)

	command, err := root.ExecuteC()
	if err == nil {
		return 0
	}
	if !started || errors.As(err, new(usageError)) {
		fmt.Fprintf(stderr, "tanto: %v (see '%s --help')\n", err, command.CommandPath())
		return 2
	}
	fmt.Fprintf(stderr, "tanto: %v\n", err)
	return 1
}
