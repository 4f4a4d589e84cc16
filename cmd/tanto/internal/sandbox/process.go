package sandbox

import (
	"bytes"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"syscall"
	"time"
)

// process is a command that is ready to start. Its supervisor is sent the exported fields, by gob since paths need not be UTF-8.
type process struct {
	Line, Folder string
	Mounts       []mount
	// Pipes counts the extraFiles, which become the command's descriptors from 3 up.
	Pipes       int
	extraFiles  []*os.File
	environment []string
	attributes  syscall.SysProcAttr
}

// mount is an overlay on a folder. Writes go to Upper; the kernel needs Work beside it.
type mount struct{ Folder, Upper, Work string }

// run starts a supervisor, and waits for it. Of the command, it uses the limits.
func (p *process) run(ctx context.Context, command Command) (Result, error) {
	self, err := executable()
	if err != nil {
		return Result{}, err
	}
	limited, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	if command.Timeout > 0 {
		defer time.AfterFunc(command.Timeout, func() { cancel(context.DeadlineExceeded) }).Stop()
	}
	started := time.Now()
	var (
		output  clippedBuffer
		failure bytes.Buffer
	)
	supervisor := exec.Command(self)
	supervisor.Args[0], supervisor.Env = supervisorName, p.environment
	supervisor.ExtraFiles, p.Pipes = p.extraFiles, len(p.extraFiles)
	supervisor.Stdout, supervisor.Stderr = &output, &failure
	// In a session of its own, it outlives a signal to our process group, and no command can wait for the terminal.
	p.attributes.Setsid = true
	supervisor.SysProcAttr = &p.attributes
	supervisor.WaitDelay = time.Second // for a process that could not be killed, and still holds the output open
	input, err := supervisor.StdinPipe()
	if err == nil {
		err = supervisor.Start()
	}
	if err != nil {
		return Result{}, err
	}
	_ = gob.NewEncoder(input).Encode(p) // a supervisor that has already failed says why below
	stopWatching := context.AfterFunc(limited, func() { input.Close() })
	peak := make(chan int64, 1)
	go func() { peak <- watchMemory(limited, supervisor.Process.Pid, command.MemoryLimit, cancel) }()
	err = supervisor.Wait()
	stopped := !stopWatching()
	cancel(nil)
	outOfMemory := context.Cause(limited) == errOutOfMemory
	switch {
	case ctx.Err() != nil:
		return Result{}, ctx.Err()
	case failure.Len() > 0:
		return Result{}, errors.New(string(bytes.TrimSpace(failure.Bytes())))
	case supervisor.ProcessState == nil:
		return Result{}, err
	}
	return Result{
		Status:      statusOf(supervisor.ProcessState.Sys().(syscall.WaitStatus)),
		TimedOut:    stopped && !outOfMemory,
		OutOfMemory: outOfMemory,
		Duration:    time.Since(started),
		PeakMemory:  <-peak,
		Output:      output.bytes(),
	}, nil
}

var errOutOfMemory = errors.New("out of memory")

// watchMemory measures a process and its descendants until ctx ends, and returns their peak.
func watchMemory(ctx context.Context, pid int, limit int64, stop context.CancelCauseFunc) (peak int64) {
	ticker := time.NewTicker(100 * time.Millisecond)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return peak
		case <-ticker.C:
			peak = max(peak, residentBytes(strconv.Itoa(pid)))
			if limit > 0 && peak > limit {
				stop(errOutOfMemory)
			}
		}
	}
}

// statusOf follows the shell.
func statusOf(status syscall.WaitStatus) int {
	if status.Signaled() {
		return 128 + int(status.Signal())
	}
	return status.ExitStatus()
}

// keptBytes is how much of an output's start is kept, and how much of its end.
const keptBytes = 512 << 10

// clippedBuffer keeps the start and the end of what is written to it.
type clippedBuffer struct {
	start, end []byte
	written    int64
}

func (b *clippedBuffer) Write(text []byte) (int, error) {
	b.written += int64(len(text))
	room := min(len(text), keptBytes-len(b.start))
	b.start = append(b.start, text[:room]...)
	b.end = append(b.end, text[room:]...)
	if len(b.end) > 2*keptBytes {
		b.end = append(b.end[:0], b.end[len(b.end)-keptBytes:]...)
	}
	return len(text), nil
}

func (b *clippedBuffer) bytes() []byte {
	text := b.start
	if omitted := b.written - 2*keptBytes; omitted > 0 {
		text = fmt.Appendf(text, "\n(%d bytes left out)\n", omitted)
	}
	return append(text, b.end[max(0, len(b.end)-keptBytes):]...)
}
