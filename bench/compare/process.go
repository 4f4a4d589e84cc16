package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"
)

// outcome is what a finished process leaves.
type outcome struct {
	values []json.RawMessage
	// peakBytes is its peak resident memory. Linux starts that count from the
	// parent's peak, so the driver leaves all heavy work to other processes.
	peakBytes int64
}

// execute runs a command whose output is JSON values. A nil environment is the driver's own.
func execute(ctx context.Context, limit time.Duration, environment []string, command ...string) (outcome, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, limit, fmt.Errorf("it ran for over %v", limit))
	defer cancel()
	cmd := exec.CommandContext(ctx, command[0], command[1:]...)
	cmd.Env, cmd.Stderr = environment, os.Stderr
	output, err := cmd.Output()
	if ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	var o outcome
	for decoder := json.NewDecoder(bytes.NewReader(output)); err == nil && decoder.More(); {
		var value json.RawMessage
		err = decoder.Decode(&value)
		o.values = append(o.values, value)
	}
	if err != nil {
		return outcome{}, fmt.Errorf("%s: %w", strings.Join(command, " "), err)
	}
	if o.peakBytes = cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss; runtime.GOOS != "darwin" {
		o.peakBytes *= 1024
	}
	return o, nil
}

// peerEnvironment lets OpenBLAS detect the processor and, unless the mode is
// lean, keeps freed tensors in the heap, where reusing them costs no page faults.
func peerEnvironment(mode string) []string {
	environment := slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.Contains([]string{"OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE", "MALLOC_MMAP_THRESHOLD_", "MALLOC_TRIM_THRESHOLD_"}, name)
	})
	if mode == leanMode {
		return environment
	}
	return append(environment, "MALLOC_MMAP_THRESHOLD_=4294967296", "MALLOC_TRIM_THRESHOLD_=68719476736")
}

// describeCPU returns the processor's name, and whether it lacks bf16 instructions.
func describeCPU(cpuinfo string) (name string, emulatesBF16 bool) {
	name, emulatesBF16 = runtime.GOARCH, true
	for line := range strings.Lines(cpuinfo) {
		key, value, _ := strings.Cut(line, ":")
		switch strings.TrimSpace(key) {
		case "model name":
			name = strings.TrimSpace(value)
		case "flags", "Features":
			emulatesBF16 = !slices.ContainsFunc(strings.Fields(value), func(flag string) bool {
				return flag == "avx512_bf16" || flag == "amx_bf16" || flag == "bf16"
			})
		}
	}
	return name, emulatesBF16
}
