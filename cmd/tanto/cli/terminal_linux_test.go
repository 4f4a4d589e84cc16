package cli

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"unsafe"
)

// onTerminal runs a command line with both outputs on a pseudo-terminal, and returns what arrives there.
// The argument TERMINAL stands for its path.
func onTerminal(t *testing.T, args ...string) string {
	t.Helper()
	screen, err := os.OpenFile("/dev/ptmx", os.O_RDWR|syscall.O_NOCTTY, 0)
	if err != nil {
		t.Skip("no pseudo-terminal: ", err)
	}
	defer screen.Close()
	var number int32 // 0 unlocks, and then it is the terminal's
	for _, request := range []uintptr{syscall.TIOCSPTLCK, syscall.TIOCGPTN} {
		if _, _, errno := syscall.Syscall(syscall.SYS_IOCTL, screen.Fd(), request, uintptr(unsafe.Pointer(&number))); errno != 0 {
			t.Fatal(errno)
		}
	}
	device, err := os.OpenFile(fmt.Sprint("/dev/pts/", number), os.O_RDWR|syscall.O_NOCTTY, 0)
	must(t, err)
	args = slices.Clone(args)
	if at := slices.Index(args, "TERMINAL"); at >= 0 {
		args[at] = device.Name()
	}
	go func() {
		defer device.Close()
		run(args, strings.NewReader(""), device, device)
	}()
	shown, _ := io.ReadAll(screen) // ends with an error once the device is closed
	return string(shown)
}

func TestEscapeSequencesDoNotReachATerminal(t *testing.T) {
	const (
		sequences = "\x1b]0;title\x07\u009b2J"
		name      = "a" + sequences + ".js"
		source    = "const total = `" + sequences + "\rhidden`;\r\nlog(total, totl, `" + sequences + "`);\r\n"
	)
	t.Chdir(writeTree(t, map[string]string{
		name: source, "fixed.js": strings.Replace(source, "hidden", "shown", 1), "binary" + name: "\x00",
		"sound.jsonl":       asJSON(map[string]string{"id": sequences, "buggy": "f(a)", "fixed": "f(b)"}),
		"pairs" + sequences: asJSON(map[string]string{"id": sequences, "buggy": source, "fixed": source, "line": sequences}),
	}))
	t.Setenv("TERM", "xterm")
	ownColours := regexp.MustCompile("\x1b\\[[0-9]+m")
	for _, noColour := range []string{"", "1"} {
		t.Setenv("NO_COLOR", noColour)
		for _, args := range [][]string{
			{"fix", name + ":2"}, {"fix", name + ":2", "--format", "diff"}, {"fix", name + ":2", "--json"}, {"fix", name + ":9"}, {"fix", "."},
			{"slice", name, "--line", "2"}, {"slice", name, "--line", "2", "--json"}, {"diff", name, "fixed.js"},
			{"eval", "sound.jsonl", "--ranks", "TERMINAL"},
			{"eval", "pairs" + sequences}, {"mine", "missing" + sequences, "-o", "mined.jsonl"}, {"fix", "--" + sequences},
		} {
			shown := onTerminal(t, args...)
			if strings.ContainsAny(ownColours.ReplaceAllString(shown, ""), "\x1b\x07\u009b") || strings.Contains(shown, "\rhidden") || !strings.Contains(shown, `\u009b2J`) {
				t.Errorf("tanto %q shows %q", args, shown)
			}
		}
		if shown := onTerminal(t, "fix", name+":2"); ownColours.MatchString(shown) != (noColour == "") {
			t.Errorf("with NO_COLOR=%s, the diff is %q", noColour, shown)
		}
	}

	// Messages may get to a terminal through a log, but a diff in a pipe must apply.
	if got := tanto("fix", name+":9"); strings.Contains(got.stderr, "\x1b") {
		t.Errorf("the message is %q", got.stderr)
	}
	apply := exec.Command("git", "apply")
	apply.Stdin = strings.NewReader(succeed(t, "fix", name+":2", "--format", "diff"))
	if output, err := apply.CombinedOutput(); err != nil || readFile(t, name) == source {
		t.Errorf("git apply: %q (%v)", output, err)
	}
}
