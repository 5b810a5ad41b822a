//go:build unix

package main

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/klauspost/compress/gzip"

	"inquest/internal/synth"
)

// A shape writes n of something into a folder.
type shape struct {
	name  string
	n     int
	write func(dir string, n int) error
}

var shapes = []shape{
	{"lines in one log", 13_000_000, func(dir string, n int) error { return writeLog(dir, "current.log", 0, n, ordinaryLine) }},
	{"different errors", 1_000_000, func(dir string, n int) error { return writeLog(dir, "current.log", 0, n, differentError) }},
	{"rotated .gz logs", 400, func(dir string, n int) (err error) {
		const lines = 10_000
		for i := 0; i < n && err == nil; i++ {
			err = writeLog(dir, fmt.Sprintf("rotated/0.log.%d.gz", i), i*lines, lines, ordinaryLine)
		}
		return err
	}},
	{"events in one file", 200_000, func(dir string, n int) error {
		return writeFile(filepath.Join(dir, "events.yaml"), func(w io.Writer) {
			fmt.Fprint(w, "apiVersion: v1\nitems:\n")
			for i := range n {
				fmt.Fprintf(w,
					"- apiVersion: v1\n  count: %d\n  involvedObject:\n    kind: Pod\n    name: pod-%d\n    namespace: a\n  kind: Event\n  lastTimestamp: %q\n"+
						"  message: Step %s failed\n  metadata:\n    name: e.%x\n    namespace: a\n    uid: u%[5]d\n  reason: Failed\n  type: Warning\n",
					1+i%30, i%5000, moment(i).Format(time.RFC3339), word(i%997), i)
			}
			fmt.Fprint(w, "kind: EventList\n")
		})
	}},
	{"pods, 40 on a node", 20_000, func(dir string, n int) error { return synth.Crowded(n/40, n).Files().WriteFolder(dir) }},
}

func moment(i int) time.Time { return time.Unix(1675900000, int64(i)*int64(time.Millisecond)).UTC() }

// word spells a number in letters, which patterns do not blank.
func word(i int) string {
	out := []byte("xy")
	for ; i > 0; i /= 20 {
		out = append(out, byte('g'+i%20))
	}
	return string(out)
}

func ordinaryLine(i int) string {
	return synth.Klog([]string{"E", "I"}[min(i%50, 1)], moment(i),
		fmt.Sprintf("Request %d from 10.0.%d.7 for configmap settings took %dms to answer", i, i%200, i%900))
}

func differentError(i int) string {
	return synth.Klog("E", moment(i), "Cannot reconcile "+word(i)+": the object is invalid")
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

// measureShapes diagnoses each shape at a quarter and at full size. Work that grows with its input gives a ratio of 4 or less.
func measureShapes(inquest string) error {
	for _, s := range shapes {
		var samples [2]sample
		for i, n := range []int{s.n / 4, s.n} {
			dir, err := os.MkdirTemp("", "inquest-bench-")
			if err == nil {
				err = s.write(dir, n)
			}
			for round := 0; round < 3 && err == nil; round++ {
				var got sample
				got, err = timed(exec.Command(inquest, "diagnose", dir))
				if round == 0 || got.seconds < samples[i].seconds {
					samples[i] = got
				}
			}
			if err := cmp.Or(err, os.RemoveAll(dir)); err != nil {
				return err
			}
		}
		fmt.Printf("%10d %-20s %6.2f s %6d MB  %.1f × the time of a quarter\n", s.n, s.name, samples[1].seconds, samples[1].peak,
			samples[1].seconds/samples[0].seconds)
	}
	return nil
}
