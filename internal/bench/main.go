//go:build unix

// Command bench times inquest beside its baselines, and prints ratios and peak memory.
//
//	bench INQUEST ARCHIVE.tar.gz   the commands, against gzip and zgrep
//	bench INQUEST shapes           odd shapes of input, each at two sizes; SHAPE=WORD picks some
//	bench write WORD N FOLDER      one of those shapes, to look at or to profile
package main

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/creack/pty"
	"github.com/klauspost/compress/gzip"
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
	cmd.Stderr = os.Stderr
	if err := cmd.Run(); err != nil {
		return sample{}, fmt.Errorf("%v: %w", cmd.Args, err)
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

// untilUIReady times the UI up to its first screen. Its memory includes the tables that it builds afterwards.
func untilUIReady(inquest, archive string) (sample, error) {
	cmd, start := exec.Command(inquest, archive), time.Now()
	terminal, err := pty.StartWithSize(cmd, &pty.Winsize{Rows: 50, Cols: 160})
	if err != nil {
		return sample{}, err
	}
	defer terminal.Close()
	screen := bufio.NewScanner(terminal)
	screen.Split(bufio.ScanWords)
	await := func(word string) {
		for screen.Scan() && !strings.Contains(screen.Text(), word) {
			continue
		}
	}
	await("Findings")
	seconds := time.Since(start).Seconds()
	_, err = terminal.WriteString("2")
	await("▹") // the related entries are there
	go func() { _, _ = io.Copy(io.Discard, terminal) }()
	_, quitErr := terminal.WriteString("q")
	if err := cmp.Or(err, quitErr, cmd.Wait()); err != nil {
		return sample{}, err
	}
	return sample{seconds: seconds, peak: peakOf(cmd)}, nil
}

// inflateOnly is the floor: the library's decompression, and nothing else.
func inflateOnly(archive string) (sample, error) {
	start := time.Now()
	f, err := os.Open(archive)
	if err != nil {
		return sample{}, err
	}
	defer f.Close()
	z, err := gzip.NewReader(bufio.NewReaderSize(f, 128<<10))
	if err == nil {
		_, err = z.WriteTo(io.Discard)
	}
	return sample{seconds: time.Since(start).Seconds()}, err
}

func measureCommands(inquest, archive string) error {
	command := func(args ...string) func() (sample, error) {
		return func() (sample, error) { return timed(exec.Command(args[0], args[1:]...)) }
	}
	const needle = "SHOULD NOT HAPPEN"
	rows := []struct {
		name, against string
		run           func() (sample, error)
	}{
		{"gzip -dc", "", command("gzip", "-dc", archive)},
		{"inflate only", "gzip -dc", func() (sample, error) { return inflateOnly(archive) }},
		{"diagnose", "gzip -dc", command(inquest, "diagnose", archive)},
		{"UI ready", "gzip -dc", func() (sample, error) { return untilUIReady(inquest, archive) }},
		{"export", "gzip -dc", command(inquest, "export", archive)},
		{"diagnose, one core", "diagnose", command("env", "GOMAXPROCS=1", inquest, "diagnose", archive)},
		{"zgrep", "", command("zgrep", "-acF", needle, archive)},
		{"grep", "zgrep", command(inquest, "grep", archive, "-F", needle)},
	}
	rounds, _ := strconv.Atoi(os.Getenv("ROUNDS"))
	samples := map[string][]sample{}
	for range cmp.Or(rounds, 5) { // in turns, so that a busy spell hits all alike
		for _, row := range rows {
			s, err := row.run()
			if err != nil {
				return err
			}
			samples[row.name] = append(samples[row.name], s)
		}
	}
	fmt.Printf("%s on %d cores, medians of %d rounds\n", archive, runtime.NumCPU(), cmp.Or(rounds, 5))
	for _, row := range rows {
		var seconds, ratios []float64
		var peak int64
		for i, s := range samples[row.name] {
			seconds, peak = append(seconds, s.seconds), max(peak, s.peak)
			if row.against != "" {
				ratios = append(ratios, s.seconds/samples[row.against][i].seconds)
			}
		}
		fmt.Printf("%-20s %6.2f s %6d MB", row.name, median(seconds), peak)
		if ratios != nil {
			fmt.Printf("  %.2f × %s", median(ratios), row.against)
		}
		fmt.Println()
	}
	return nil
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }
