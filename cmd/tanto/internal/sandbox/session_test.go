package sandbox

import (
	"context"
	"errors"
	"runtime"
	"testing"
	"time"
)

func TestASessionAnswersUntilItIsTooSlow(t *testing.T) {
	inBothViews(t, workspace, "my, app", ".", func(f fixture) {
		starting, cancel := context.WithCancel(f.Context())
		session, err := f.box.Start(starting, Command{Line: `while read -r line <&3; do eval "$line" >&4; done`, Environment: []string{"NAME=value"}})
		cancel() // the session must outlive it
		must(f.T, err)
		defer session.Close()
		path, err := f.box.CommandPath("packages/a/src/index.js")
		must(f.T, err)
		for _, exchange := range [][2]string{
			{"echo fixed >'" + path + "'; echo $NAME", "value\n"}, {"cat node_modules/relative/src/index.js", "fixed\n"}, {"pwd -P", f.top + "/my, app\n"},
		} {
			if reply, err := session.Ask(f.Context(), []byte(exchange[0]), time.Minute); err != nil || string(reply) != exchange[1] {
				f.Errorf("%s gives %q, %v", exchange[0], reply, err)
			}
		}
		if _, err := session.Ask(f.Context(), []byte("sleep 600"), time.Millisecond); !errors.Is(err, ErrSessionEnded) {
			f.Errorf("an endless request gives %v", err)
		}
	})
}

func TestWhatOneRunWroteCanBeGivenToAnother(t *testing.T) {
	inBothViews(t, workspace, "my, app", ".", func(f fixture) {
		f.prints("", "mkdir -p dist/lib .cache; echo built >dist/lib/a.js; touch .cache/b.js node_modules/c.js", "")
		written, err := f.box.Written(func(string, int64) bool { return true })
		if must(f.T, err); len(written) != 1 {
			f.Errorf("the files are %q", written)
		}
		result, err := f.box.Run(f.Context(), Command{Line: "cat dist/lib/a.js", Files: written})
		if must(f.T, err); string(result.Output) != "built\n" {
			f.Errorf("the next run prints %q", result.Output)
		}
		f.prints("", "test ! -e dist", "")
	})
}

func TestARunIsStoppedAtItsMemoryLimit(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux measures memory")
	}
	inBothViews(t, workspace, "my, app", ".", func(f fixture) {
		// tail keeps the whole line, while it waits for the end of its input.
		result, err := f.box.Run(f.Context(), Command{Line: "(head -c 200000000 /dev/zero; sleep 600) | tail -n 1", MemoryLimit: 150 << 20})
		if must(f.T, err); !result.OutOfMemory || result.TimedOut || result.Passed() {
			f.Errorf("the result is %+v", result)
		}
	})
}
