//go:build unix

package main

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/klauspost/compress/gzip"

	"inquest/internal/demo"
)

// A shape writes n of something into a folder. It is measured at n and at n/part.
type shape struct {
	name    string
	n, part int
	write   func(dir string, n int) error
}

var shapes = []shape{
	{name: "lines in one log", n: 13_000_000, part: 4, write: func(dir string, n int) error {
		return writeLog(dir, "current.log", 0, n, ordinaryLine)
	}},
	{name: "different errors", n: 1_000_000, part: 4, write: func(dir string, n int) error {
		return writeLog(dir, "current.log", 0, n, differentError)
	}},
	{name: "rotated .gz logs", n: 400, part: 4, write: writeRotatedLogs},
	{name: "events in one file", n: 200_000, part: 4, write: writeEvents},
	{name: "pods, 40 on a node", n: 20_000, part: 4, write: func(dir string, n int) error {
		return demo.Crowded(n/40, n).Files().WriteFolder(dir)
	}},
	{name: "nodes in an outage", n: 500, part: 10, write: func(dir string, n int) error {
		return demo.Outage(n).Files().WriteFolder(dir)
	}},
	{name: "unrelated faults", n: 4000, part: 4, write: func(dir string, n int) error {
		return demo.Neglected(n).Files().WriteFolder(dir)
	}},
}

func writeRotatedLogs(dir string, n int) error {
	const lines = 10_000
	for i := range n {
		if err := writeLog(dir, fmt.Sprintf("rotated/0.log.%d.gz", i), i*lines, lines, ordinaryLine); err != nil {
			return err
		}
	}
	return nil
}

const eventItem = `- apiVersion: v1
  count: %d
  involvedObject:
    kind: Pod
    name: pod-%d
    namespace: a
  kind: Event
  lastTimestamp: %q
  message: Step %s failed
  metadata:
    name: e.%x
    namespace: a
    uid: u%[5]d
  reason: Failed
  type: Warning
`

func writeEvents(dir string, n int) error {
	return writeFile(filepath.Join(dir, "events.yaml"), func(w io.Writer) {
		fmt.Fprint(w, "apiVersion: v1\nitems:\n")
		for i := range n {
			fmt.Fprintf(w, eventItem, 1+i%30, i%5000, moment(i).Format(time.RFC3339), demo.Word(i%997), i)
		}
		fmt.Fprint(w, "kind: EventList\n")
	})
}

func moment(i int) time.Time { return time.Unix(1675900000, int64(i)*int64(time.Millisecond)).UTC() }

func ordinaryLine(i int) string {
	return demo.Klog([]string{"E", "I"}[min(i%50, 1)], moment(i),
		fmt.Sprintf("Request %d from 10.0.%d.7 for configmap settings took %dms to answer", i, i%200, i%900))
}

func differentError(i int) string {
	return demo.Klog("E", moment(i), "Cannot reconcile "+demo.Word(i)+": the object is invalid")
}

func writeLog(dir, name string, first, n int, line func(int) string) error {
	return writeFile(filepath.Join(dir, "namespaces/a/pods/p/c/c/logs", name), func(w io.Writer) {
		for i := first; i < first+n; i++ {
			fmt.Fprintln(w, moment(i).Format("2006-01-02T15:04:05.000000000Z"), line(i))
		}
	})
}

func writeFile(path string, fill func(io.Writer)) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	f, err := os.Create(path)
	if err != nil {
		return err
	}
	w := bufio.NewWriter(f)
	if filepath.Ext(path) != ".gz" {
		fill(w)
		return cmp.Or(w.Flush(), f.Close())
	}
	z := gzip.NewWriter(w)
	fill(z)
	return cmp.Or(z.Close(), w.Flush(), f.Close())
}

// measureShapes diagnoses each shape whose name holds the word only, at two sizes.
// Work that grows with its input gives a ratio of the shape's part, or less.
func measureShapes(inquest, only string) error {
	for _, s := range shapes {
		if !strings.Contains(s.name, only) {
			continue
		}
		small, err := measureShape(inquest, s, s.n/s.part)
		if err != nil {
			return err
		}
		full, err := measureShape(inquest, s, s.n)
		if err != nil {
			return err
		}
		fmt.Printf("%10d %-20s %6.2f s %6d MB %6d lines  %4.1f × the time of 1/%d\n",
			s.n, s.name, full.seconds, full.peak, full.lines, full.seconds/small.seconds, s.part)
	}
	return nil
}

// measureShape returns the best of three runs.
func measureShape(inquest string, s shape, n int) (best sample, err error) {
	dir, err := os.MkdirTemp("", "inquest-bench-")
	if err != nil {
		return best, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	// Another process writes it: on Linux, a child's peak memory starts at that of its parent.
	if _, err := timed(exec.Command(os.Args[0], "write", s.name, strconv.Itoa(n), dir)); err != nil {
		return best, err
	}
	for round := range 3 {
		var text bytes.Buffer
		cmd := exec.Command(inquest, "diagnose", dir)
		cmd.Stdout = &text
		got, err := timed(cmd)
		if err != nil {
			return best, err
		}
		got.lines = bytes.Count(text.Bytes(), []byte("\n"))
		if round == 0 || got.seconds < best.seconds {
			best = got
		}
	}
	return best, nil
}

// writeShape writes the first shape whose name holds the word.
func writeShape(word, size, dir string) error {
	n, err := strconv.Atoi(size)
	if err != nil {
		return err
	}
	for _, s := range shapes {
		if strings.Contains(s.name, word) {
			return s.write(dir, n)
		}
	}
	return fmt.Errorf("no shape is named %q", word)
}
