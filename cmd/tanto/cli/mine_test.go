package cli

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// historyOfFixes makes a work tree's history in which each commit but the first fixes one number.
func historyOfFixes(t *testing.T, commits int) string {
	t.Helper()
	folder := filepath.Join(t.TempDir(), "my app")
	must(t, exec.Command("git", "init", "--initial-branch=main", folder).Run())
	var script strings.Builder
	for i := range commits {
		fmt.Fprintf(&script, "commit refs/heads/main\ncommitter T <t@example.org> %d +0000\ndata 3\nfix\nM 644 inline a.js\ndata <<END\nf(%d)\nEND\n", 1_600_000_000+i, i)
	}
	importer := exec.Command("git", "-C", folder, "fast-import", "--quiet")
	importer.Stdin = strings.NewReader(script.String())
	must(t, importer.Run())
	return folder
}

func TestMineFeedsPrepare(t *testing.T) {
	repository, folder := historyOfFixes(t, 11), t.TempDir()
	pairs := filepath.Join(folder, "pairs.jsonl")
	got := tanto("mine", repository, folder, "-o", pairs, "--since", "2020-09-13", "--languages", "js,ts")
	if got.status != 0 || !strings.Contains(got.stdout, "Mined 10 pairs from 11 commits of 1 of 2") || !strings.Contains(got.stderr, "not a git repository") {
		t.Errorf("got %+v", got)
	}
	if got := succeed(t, "prepare", pairs, "-o", filepath.Join(folder, "data")); !strings.Contains(got, "8 train, 1 valid, 1 test") || !strings.Contains(got, "Split: commit") {
		t.Errorf("got %s", got)
	}
	if got := succeed(t, "mine", repository, "-o", pairs, "--since", "2020-09-14", "--overwrite", "--json"); !strings.Contains(got, `"too old":11`) || readFile(t, pairs) != "" {
		t.Errorf("got %s", got)
	}
}

func TestMineSurvivesAKill(t *testing.T) {
	repository, folder := historyOfFixes(t, 1500), t.TempDir()
	whole, resumed := filepath.Join(folder, "whole.jsonl"), filepath.Join(folder, "resumed.jsonl")
	succeed(t, "mine", repository, "-o", whole)
	process := subprocess("mine", repository, "-o", resumed, "--threads", "1")
	must(t, process.Start())
	ended := make(chan error)
	go func() { ended <- process.Wait() }()
	for running := true; running; {
		select {
		case <-ended:
			running = false
		case <-time.After(time.Millisecond):
			if info, err := os.Stat(filepath.Join(resumed+".mining", "pairs")); err == nil && info.Size() > 0 {
				_ = process.Process.Kill() // it may have ended by itself
			}
		}
	}
	if succeed(t, "mine", repository, "-o", resumed); readFile(t, resumed) != readFile(t, whole) {
		t.Error("the resumed run gave other pairs")
	}
}

func TestMineRefusesBadInput(t *testing.T) {
	folder := t.TempDir()
	pairs := filepath.Join(folder, "pairs.jsonl")
	refuse(t, 2, "repository", "mine", "-o", pairs)
	refuse(t, 2, "-o", "mine", folder)
	refuse(t, 2, "2012-07-01", "mine", folder, "-o", pairs, "--since", "July")
	refuse(t, 2, "unknown language", "mine", folder, "-o", pairs, "--languages", "cobol")
	refuse(t, 2, "needs --hunks", "mine", folder, "-o", pairs, "--max-hunks", "3")
	refuse(t, 2, "needs --statements", "mine", folder, "-o", pairs, "--no-parse")
	refuse(t, 2, "needs --any-message", "mine", folder, "-o", pairs, "--max-files", "3")
	refuse(t, 1, "no repository could be read", "mine", folder, "-o", pairs)
	refuse(t, 1, "not a plain file", "mine", folder, "-o", folder)
	refuse(t, 1, "no repository was given", "mine", writeFile(t, "list", "# none\n"), "-o", pairs)
	refuse(t, 1, "nor a list", "mine", writeFile(t, "a.png", "\x89PNG\x00"), "-o", pairs)
	t.Setenv("PATH", folder)
	refuse(t, 1, "run git", "mine", folder, "-o", pairs)
}
