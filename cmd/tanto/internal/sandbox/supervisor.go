package sandbox

import (
	"encoding/gob"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"syscall"
)

// A supervisor is this same program, started again under this name for each run. A process of its own
// can mount overlays that nothing else sees, adopt the command's orphans, and end them even after we are killed.
//
// It reads a process from its standard input, and stops the command when that input closes. Its standard
// output and exit status are the command's. It writes to standard error only if it could not start the command.
const supervisorName = "tanto-supervisor"

func init() {
	if len(os.Args) != 1 || os.Args[0] != supervisorName {
		return
	}
	status, err := supervise()
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		status = 1
	}
	syscall.Exit(status) // os.Exit waits a second under the race detector
}

func supervise() (status int, err error) {
	var p process
	if err := gob.NewDecoder(os.Stdin).Decode(&p); err != nil {
		return 0, err
	}
	if err := isolate(p.Mounts); err != nil {
		return 0, err
	}
	stop := make(chan os.Signal, 1)
	signal.Notify(stop, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	shell := exec.Command("sh", "-c", p.Line)
	shell.Env = os.Environ() // keeps PWD, which names the working folder as the user entered it
	shell.Dir, shell.Stdout, shell.Stderr = p.Folder, os.Stdout, os.Stdout
	for i := range p.Pipes {
		shell.ExtraFiles = append(shell.ExtraFiles, os.NewFile(uintptr(3+i), "pipe"))
	}
	shell.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if err := shell.Start(); err != nil {
		return 0, err
	}
	pid := shell.Process.Pid
	go func() {
		_, _ = io.Copy(io.Discard, os.Stdin)
		stop <- syscall.SIGHUP
	}()
	go func() {
		<-stop
		_ = syscall.Kill(-pid, syscall.SIGKILL)
		_ = shell.Process.Kill() // it may have left its group
	}()
	defer killOrphans()
	defer syscall.Kill(-pid, syscall.SIGKILL)
	// Waiting for any child also reaps the orphans, so a command that stops its own daemon sees it gone.
	for {
		var ended syscall.WaitStatus
		if child, err := syscall.Wait4(-1, &ended, 0, nil); child == pid {
			return statusOf(ended), nil
		} else if err != nil && err != syscall.EINTR {
			return 0, err
		}
	}
}
