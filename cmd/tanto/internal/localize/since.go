package localize

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"github.com/tanto-repair/tanto/cmd/tanto/internal/testrun"
)

var hunkHeader = regexp.MustCompile(`^@@ -\S+ \+(\d+)(?:,(\d+))? @@`)

// ChangedSince lists the lines of some files that differ from a commit of the working folder's repository.
// A removal counts for the lines around it, and a file that git does not track counts whole.
func ChangedSince(ctx context.Context, commit string, files Files) (testrun.Lines, error) {
	top, err := git(ctx, ".", "rev-parse", "--show-toplevel")
	if err != nil {
		return nil, err
	}
	top = strings.TrimSuffix(top, "\n")
	id, err := git(ctx, top, "rev-parse", "--verify", "--end-of-options", commit+"^{commit}")
	if err != nil {
		return nil, fmt.Errorf("%q is not a commit of this repository", commit)
	}
	diff, err := git(ctx, top, "diff-index", "--patch", "--unified=0", "--find-renames", "--no-prefix", strings.TrimSpace(id), "--")
	if err != nil {
		return nil, err
	}
	changed, path, previous := testrun.Lines{}, "", ""
	for line := range strings.Lines(diff) {
		if name, found := strings.CutPrefix(strings.TrimRight(line, "\t\n"), "+++ "); found && strings.HasPrefix(previous, "--- ") {
			if unquoted, err := strconv.Unquote(name); err == nil {
				name = unquoted
			}
			path = filepath.Join(top, name)
		} else if hunk := hunkHeader.FindStringSubmatch(line); hunk != nil {
			first, _ := strconv.Atoi(hunk[1])
			count, err := strconv.Atoi(hunk[2])
			if err != nil {
				count = 1
			} else if count == 0 {
				count = 2
			}
			changed[path] = appendRange(changed[path], first, count)
		}
		previous = line
	}
	untracked, err := git(ctx, top, "ls-files", "--others", "--exclude-standard", "-z")
	for name := range strings.SplitSeq(untracked, "\x00") {
		path := filepath.Join(top, name)
		if _, wanted := files[path]; wanted {
			content, _ := os.ReadFile(path) // an unreadable file gets no patch
			changed[path] = appendRange(nil, 1, bytes.Count(content, []byte("\n"))+1)
		}
	}
	return changed, err
}

func appendRange(lines []int, first, count int) []int {
	for i := range count {
		lines = append(lines, first+i)
	}
	return lines
}

func git(ctx context.Context, folder string, args ...string) (string, error) {
	var complaint strings.Builder
	command := exec.CommandContext(ctx, "git", args...)
	command.Dir, command.Stderr = folder, &complaint
	output, err := command.Output()
	if err != nil {
		return "", fmt.Errorf("git %s: %w: %s", args[0], err, strings.TrimSpace(complaint.String()))
	}
	return string(output), nil
}
