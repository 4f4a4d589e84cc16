package cli

import (
	"cmp"
	"net/url"
	"os"
	"regexp"
	"strings"

	"github.com/spf13/cobra"
)

var (
	// fileAndLine matches FILE:LINE and FILE:LINE:COLUMN, and tsc's FILE(LINE,COLUMN).
	fileAndLine = regexp.MustCompile(`(?s)^(.+?)(?::0*([0-9]+)(?::[0-9]+)?|\(0*([0-9]+),[0-9]+\)):?$`)
	// stackFrames capture the location in V8's "at f (LOCATION)" and "at LOCATION", and in Firefox's "f@URL".
	stackFrames = []*regexp.Regexp{
		regexp.MustCompile(`^at (?:async )?((?:/|[a-z]+:).*[0-9])$`),
		regexp.MustCompile(`^(?:at .*? )?\((.+:[0-9]+)\)$`),
		regexp.MustCompile(`^at (?:async )?(.+:[0-9]+)$`),
		regexp.MustCompile(`^[^@:]*@([a-z]+://.+)$`),
	}
	urlStart = regexp.MustCompile(`^(?i:file:/|node:|[a-z][a-z+-]+://)`)
)

// parseTarget moves a line number from the FILE argument to --line. With a line and no file, it takes standard input.
func (f *fixFlags) parseTarget(cmd *cobra.Command, args []string) ([]string, error) {
	hasLine := cmd.Flags().Changed("line")
	if len(args) == 0 {
		if hasLine && f.batch == "" && !isTerminal(cmd.InOrStdin()) {
			args = []string{"-"}
		}
		return args, nil
	}
	if _, err := os.Lstat(args[0]); err == nil {
		return args, nil // a file may really be named like a location
	}
	path, line, err := parseLocation(args[0])
	switch {
	case err != nil:
		return nil, err
	case line == "":
	case hasLine:
		return nil, usagef("give the line as FILE:LINE or with --line, but not both")
	case cmd.Flags().Set("line", line) != nil:
		return nil, usagef("%s is not a line", line)
	}
	return []string{path}, nil
}

// parseLocation reads a path or a file URL, with or without a line, as compilers and stack traces print it.
func parseLocation(text string) (path, line string, err error) {
	path = strings.TrimSpace(text)
	for _, frame := range stackFrames {
		if match := frame.FindStringSubmatch(strings.TrimSuffix(path, " {")); match != nil { // Node.js prints an error's fields after the last frame
			path = match[1]
			break
		}
	}
	if match := fileAndLine.FindStringSubmatch(path); match != nil {
		path, line = match[1], cmp.Or(match[2], match[3])
	}
	if !urlStart.MatchString(path) {
		return path, line, nil
	}
	address, err := url.Parse(path)
	if err != nil {
		return "", "", usageError{err}
	} else if address.Scheme != "file" || address.Host != "" && address.Host != "localhost" {
		return "", "", usagef("%s is not a file on this machine; give the path of its source", path)
	}
	return address.Path, line, nil
}
