package data

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tanto-repair/tanto/data/internal/fileutil"
)

type tree = map[string]string

// testCommit writes files; "" deletes one, and a content that starts with a mode is no plain file.
type testCommit struct {
	message string
	files   tree
	date    int64  // 2020 if 0
	more    string // lines for fast-import, in which commits are :1, :2 and so on
}

func runGit(t *testing.T, folder, input string, args ...string) string {
	t.Helper()
	cmd := exec.Command("git", append([]string{"-C", folder}, args...)...)
	cmd.Stdin = strings.NewReader(input)
	output, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("git %q: %v: %s", args, err, output)
	}
	return strings.TrimSpace(string(output))
}

// newRepository makes a bare repository. With few commits, its objects are loose.
func newRepository(t *testing.T, name string, commits ...testCommit) string {
	t.Helper()
	folder := filepath.Join(t.TempDir(), name)
	must(t, os.Mkdir(folder, 0o755))
	runGit(t, folder, "", "init", "--bare", "--template=", "--initial-branch=main")
	var script strings.Builder
	for i, commit := range commits {
		fmt.Fprintf(&script, "commit refs/heads/main\nmark :%d\ncommitter T <t@example.org> %d +0000\ndata %d\n%s\n%s",
			i+1, cmp.Or(commit.date, 1_600_000_000+int64(i)), len(commit.message), commit.message, commit.more)
		for _, path := range slices.Sorted(maps.Keys(commit.files)) {
			quoted := `"` + strings.NewReplacer(`"`, `\"`, "\n", `\n`).Replace(path) + `"`
			switch content := commit.files[path]; {
			case content == "":
				fmt.Fprintf(&script, "D %s\n", quoted)
			case strings.HasPrefix(content, "160000 "):
				fmt.Fprintf(&script, "M %s %s\n", content, quoted)
			case strings.HasPrefix(content, "120000 "):
				fmt.Fprintf(&script, "M 120000 inline %s\ndata %d\n%s\n", quoted, len(content), content)
			default:
				fmt.Fprintf(&script, "M 644 inline %s\ndata %d\n%s\n", quoted, len(content), content)
			}
		}
	}
	runGit(t, folder, script.String(), "fast-import", "--quiet", "--force")
	return folder
}

// counting is a history in which commit i, for each but the first, fixes a.js to f(i).
func counting(commits int) (history []testCommit) {
	for i := range commits {
		history = append(history, testCommit{message: "fix", files: tree{"a.js": fmt.Sprintf("f(%d)\n", i)}})
	}
	return history
}

func objectFile(t *testing.T, repository, revision string) string {
	t.Helper()
	id := runGit(t, repository, "", "rev-parse", revision)
	return filepath.Join(repository, "objects", id[:2], id[2:])
}

func minePairs(t *testing.T, filter MineFilter, repositories ...string) ([]Pair, *MineReport) {
	t.Helper()
	output := filepath.Join(t.TempDir(), "my pairs.jsonl.gz")
	report, err := Mine(t.Context(), MineOptions{Repositories: repositories, Output: output, Filter: filter})
	must(t, err)
	pairs, err := allPairs(output)
	must(t, err)
	ids := map[string]bool{}
	for _, pair := range pairs {
		ids[pair.ID] = true
	}
	if len(ids) != len(pairs) || report.Pairs != len(pairs) || fileutil.Exists(output+".mining") {
		t.Errorf("%d pairs with %d ids, or a journal is left: %+v", len(pairs), len(ids), report)
	}
	return pairs, report
}

func wantEach(t *testing.T, pairs []Pair, describe func(Pair) string, want ...string) {
	t.Helper()
	var got []string
	for _, pair := range pairs {
		got = append(got, describe(pair))
	}
	if !slices.Equal(got, want) {
		t.Errorf("got  %q\nwant %q", got, want)
	}
}
