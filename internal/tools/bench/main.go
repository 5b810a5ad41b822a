//go:build unix

// Command bench times inquest beside its baselines, and prints ratios and peak memory.
//
//	bench INQUEST ARCHIVE.tar.gz   the commands, against gzip and zgrep, and then from the cache
//	bench INQUEST shapes           odd shapes of input, each at two sizes; SHAPE=WORD picks some
//	bench write WORD N FOLDER      one of those shapes, to look at or to profile
package main

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"syscall"
	"time"
)

func main() {
	var err error
	switch args := os.Args[1:]; {
	case len(args) == 4 && args[0] == "write":
		err = writeShape(args[1], args[2], args[3])
	case len(args) != 2:
		err = errors.New("usage: make bench ARCHIVE=FILE.tar.gz, or make bench-shapes")
	case args[1] == "shapes":
		err = measureShapes(args[0], os.Getenv("SHAPE"))
	default:
		err = measureCommands(args[0], args[1])
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

// A sample is one run's time, its peak memory in MB and, where they are counted, the lines that it printed.
type sample struct {
	seconds float64
	peak    int64
	lines   int
}

func timed(cmd *exec.Cmd) (sample, error) {
	start := time.Now()
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	if err := cmd.Run(); err != nil {
		return sample{}, fmt.Errorf("%v: %w: %s", cmd.Args, err, &stderr)
	}
	return sample{seconds: time.Since(start).Seconds(), peak: peakOf(cmd)}, nil
}

func peakOf(cmd *exec.Cmd) int64 {
	peak := cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss
	if runtime.GOOS != "darwin" {
		peak *= 1024
	}
	return peak / 1e6
}
