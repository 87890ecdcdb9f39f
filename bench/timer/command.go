//go:build unix

package main

import (
	"context"
	"os"
	"os/exec"
	"runtime"
	"syscall"
)

// command runs a program with its output to a file: OUTPUT PROGRAM ARGUMENT...
func command(ctx context.Context, args []string) figures {
	output := must(os.Create(args[0]))
	defer output.Close()
	run := exec.CommandContext(ctx, args[1], args[2:]...)
	run.Stdout, run.Stderr = output, os.Stderr
	seconds := fastest(1, func() { check(run.Run()) })
	peak := float64(run.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)
	if runtime.GOOS != "darwin" {
		peak *= 1024
	}
	cpu := run.ProcessState.UserTime() + run.ProcessState.SystemTime()
	return figures{"seconds": seconds, "cpu_seconds": cpu.Seconds(), "peak_mb": peak / 1e6}
}
