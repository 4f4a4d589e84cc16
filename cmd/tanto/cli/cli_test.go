package cli

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

type result struct {
	status         int
	stdout, stderr string
}

// tanto runs one command line in this process.
func tanto(args ...string) result { return tantoReading("", args...) }

func tantoReading(stdin string, args ...string) result {
	var stdout, stderr bytes.Buffer
	status := run(args, strings.NewReader(stdin), &stdout, &stderr)
	return result{status, stdout.String(), stderr.String()}
}

// succeed runs a command that must work, and returns its standard output.
func succeed(t *testing.T, args ...string) string {
	t.Helper()
	got := tanto(args...)
	if got.status != 0 {
		t.Fatalf("tanto %q: status %d: %s", args, got.status, got.stderr)
	}
	return got.stdout
}

// refuse runs a command that must end with the status and a last line that names the cause.
func refuse(t *testing.T, status int, cause string, args ...string) {
	t.Helper()
	got := tanto(args...)
	lines := strings.Split(strings.TrimSpace(got.stderr), "\n")
	if got.status != status || !strings.Contains(lines[len(lines)-1], cause) || got.stdout != "" {
		t.Errorf("tanto %q = %+v, want status %d and a message with %q", args, got, status, cause)
	}
}

// writeFile puts content in a fresh folder and returns its path.
func writeFile(t *testing.T, name, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestUnknownCommandIsWrongUsage(t *testing.T) {
	refuse(t, 2, "unknown flag", "--no-such-flag")
}

// TestMain lets tests start this binary as tanto, for what needs a process of its own.
func TestMain(m *testing.M) {
	if os.Getenv("TANTO_TEST_MAIN") != "" {
		Main()
	}
	os.Exit(m.Run())
}

func subprocess(args ...string) *exec.Cmd {
	process := exec.Command(os.Args[0], args...)
	process.Env = append(os.Environ(), "TANTO_TEST_MAIN=1")
	return process
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func readFile(t *testing.T, path ...string) string {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(path...))
	must(t, err)
	return string(content)
}

// decodeLines parses JSON Lines.
func decodeLines[T any](t *testing.T, text string) []T {
	t.Helper()
	var values []T
	for line := range strings.Lines(text) {
		var value T
		must(t, json.Unmarshal([]byte(line), &value))
		values = append(values, value)
	}
	return values
}
