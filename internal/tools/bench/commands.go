//go:build unix

package main

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/creack/pty"
	"github.com/klauspost/compress/gzip"
)

// A row is one thing to time, and the row of which it is given as a ratio.
type row struct {
	name, against string
	run           func() (sample, error)
}

// A subject is the program and the archive that are measured.
type subject struct {
	inquest, archive string
	cacheHome        string // an empty folder, in place of the user's
	unpacked         int64  // set by inflateOnly
}

func measureCommands(inquest, archive string) (err error) {
	s := &subject{inquest: inquest, archive: archive}
	if s.cacheHome, err = os.MkdirTemp("", "inquest-bench-"); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(s.cacheHome)) }()
	rows, err := s.rows()
	if err != nil {
		return err
	}
	rounds, _ := strconv.Atoi(os.Getenv("ROUNDS"))
	rounds = cmp.Or(rounds, 5)
	samples := map[string][]sample{}
	for range rounds { // in turns, so that a busy spell hits all alike
		if err := os.RemoveAll(filepath.Join(s.cacheHome, "inquest")); err != nil {
			return err
		}
		for _, r := range rows {
			got, err := r.run()
			if err != nil {
				return err
			}
			samples[r.name] = append(samples[r.name], got)
		}
	}
	fmt.Printf("%s on %d cores, medians of %d rounds\n", archive, runtime.NumCPU(), rounds)
	for _, r := range rows {
		printRow(r, samples[r.name], samples[r.against])
	}
	return s.printCacheSize()
}

// rows are in the order in which they run: those after use find its cache.
func (s *subject) rows() ([]row, error) {
	pod, err := s.anEtcdPod()
	if err != nil {
		return nil, err
	}
	tool := func(args ...string) func() (sample, error) {
		return func() (sample, error) { return timed(s.command(args[0], args[1:]...)) }
	}
	inquest := func(args ...string) func() (sample, error) { return tool(append([]string{s.inquest}, args...)...) }
	ui := func() (sample, error) { return untilUIReady(s.command(s.inquest, s.archive)) }
	const gunzip, first, needle = "gzip -dc", "diagnose", "connection refused"
	return []row{
		{name: gunzip, run: tool("gzip", "-dc", s.archive)},
		{name: "inflate only", against: gunzip, run: s.inflateOnly},
		{name: first, against: gunzip, run: inquest("diagnose", s.archive)},
		{name: "UI ready", against: gunzip, run: ui},
		{name: "export", against: gunzip, run: inquest("export", s.archive)},
		{name: "diagnose, one core", against: first, run: tool("env", "GOMAXPROCS=1", s.inquest, "diagnose", s.archive)},
		{name: "zgrep", run: tool("zgrep", "-acF", needle, s.archive)},
		{name: "grep", against: "zgrep", run: inquest("grep", s.archive, "-F", needle)},
		{name: "use", against: first, run: inquest("use", s.archive)},
		{name: "cached get co", against: first, run: inquest("get", "co")},
		{name: "cached get pods -n", against: first, run: inquest("get", "pods", "-n", etcd)},
		{name: "cached get pods -A", against: first, run: inquest("get", "pods", "-A")},
		{name: "cached describe", against: first, run: inquest("describe", pod, "-n", etcd)},
		{name: "cached logs", against: first, run: inquest("logs", pod, "-n", etcd)},
		{name: "cached diagnose", against: first, run: inquest("diagnose")},
		{name: "cached why", against: first, run: inquest("why", "co/etcd")},
		{name: "cached timeline -q", against: first, run: inquest("timeline", "-q", "operator:etcd sev:warning")},
		{name: "cached UI ready", against: first, run: ui},
		{name: "cached grep", against: first, run: inquest("grep", "-F", needle)},
	}, nil
}

const etcd = "openshift-etcd"

func (s *subject) command(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Env = append(os.Environ(), "XDG_CACHE_HOME="+s.cacheHome)
	return cmd
}

func (s *subject) anEtcdPod() (string, error) {
	out, err := s.command(s.inquest, "get", s.archive, "pods", "-n", etcd, "-l", "app=etcd", "-o", "name").Output()
	if pods := strings.Fields(string(out)); len(pods) > 0 {
		return pods[0], nil
	}
	return "", errors.Join(fmt.Errorf("%s must be a whole must-gather, with etcd's pods", s.archive), err)
}

// inflateOnly is the floor: the library's decompression, and nothing else.
func (s *subject) inflateOnly() (sample, error) {
	start := time.Now()
	f, err := os.Open(s.archive)
	if err != nil {
		return sample{}, err
	}
	defer f.Close()
	z, err := gzip.NewReader(bufio.NewReaderSize(f, 128<<10))
	if err == nil {
		s.unpacked, err = z.WriteTo(io.Discard)
	}
	return sample{seconds: time.Since(start).Seconds()}, err
}

// untilUIReady times the UI up to its first screen. Its memory includes the tables that it builds afterwards.
func untilUIReady(cmd *exec.Cmd) (sample, error) {
	start := time.Now()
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

func printRow(r row, samples, baseline []sample) {
	var seconds, ratios []float64
	var peak int64
	for i, s := range samples {
		seconds, peak = append(seconds, s.seconds), max(peak, s.peak)
		if baseline != nil {
			ratios = append(ratios, s.seconds/baseline[i].seconds)
		}
	}
	fmt.Printf("%-20s %7.3f s %6d MB", r.name, median(seconds), peak)
	if ratios != nil {
		fmt.Printf("  %.3f × %s", median(ratios), r.against)
	}
	fmt.Println()
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }

func (s *subject) printCacheSize() error {
	files, err := os.ReadDir(filepath.Join(s.cacheHome, "inquest"))
	if err != nil {
		return err
	}
	var size int64
	for _, f := range files {
		info, err := f.Info()
		if err != nil {
			return err
		}
		size += info.Size()
	}
	fmt.Printf("%-30s %6d MB  %.3f × the tar\n", "the cache on disk", size/1e6, float64(size)/float64(s.unpacked))
	return nil
}
