package layout

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"path"
	"strconv"
	"strings"

	"inquest/index/internal/intern"
	"inquest/internal/base/match"
)

// kubectl cluster-info dump writes Lists in JSON or YAML, and each container's log between two banners: all to its standard
// output, or with --output-directory to <ns>/<kind>.json and <ns>/<pod>/logs.txt.

var (
	dumpBanner = match.MustCompile(`^==== START logs for container (\S+) of pod ([^/\s]+)/(\S+) ====`)
	dumpStart  = match.MustCompile(`(?m)^\s*"kind": "(?:Node|Pod|Event)List"|^apiVersion: v1\r?\nitems:`)
	anyBanner  = match.MustCompile(`==== (?:START|END) logs for container \S+ of pod \S+ ====\s*$`)
)

// dumpedLogs is the folder in which the logs of a dump in one file seem to lie.
const dumpedLogs = "container-logs"

// unfoldDump parts a dump in one file. The text up to its first log keeps the file's name, as does all of a List that has none.
func unfoldDump(r io.Reader, emit func(name string, r io.Reader)) {
	s := &stretch{in: bufio.NewReaderSize(r, 64<<10), line: 1}
	for name := ""; ; {
		emit(name, s)
		for name = ""; name == ""; {
			if _, err := io.Copy(io.Discard, s); err != nil || s.banner == "" {
				return
			}
			if found := dumpBanner.FindStringSubmatch(s.banner); found != nil {
				name = path.Join(dumpedLogs, found[2], found[3], found[1]+".log")
			} else if next, _ := s.in.Peek(len("==== ")); len(bytes.TrimSpace(next)) > 0 && string(next) != "==== " {
				name = "from-line-" + strconv.Itoa(s.line) + ".yaml"
			}
			s.banner = ""
		}
	}
}

// A stretch reads up to the next banner.
type stretch struct {
	in     *bufio.Reader
	line   int // the number of the next one
	rest   []byte
	banner string // the one that has ended it
	err    error
}

func (s *stretch) Read(p []byte) (n int, err error) {
	for n < len(p) && (len(s.rest) > 0 || s.banner == "" && s.err == nil) {
		if len(s.rest) == 0 {
			s.readLine()
		}
		copied := copy(p[n:], s.rest)
		n, s.rest = n+copied, s.rest[copied:]
	}
	switch {
	case n > 0:
		return n, nil
	case s.err == nil:
		return 0, io.EOF
	}
	return 0, s.err
}

func (s *stretch) readLine() {
	if s.rest, s.err = s.in.ReadSlice('\n'); errors.Is(s.err, bufio.ErrBufferFull) {
		s.err = nil
		return
	}
	s.line++
	if !bytes.Contains(s.rest, []byte("==== ")) {
		return
	}
	// A banner follows at once on a log that ends without a newline.
	if at := anyBanner.FindStringIndex(intern.View(s.rest)); at != nil && (at[0] == 0 || bytes.HasPrefix(s.rest[at[0]:], []byte("==== END"))) {
		s.banner, s.rest = string(s.rest[at[0]:]), s.rest[:at[0]]
	}
}

// dumpedLog reads the names that unfoldDump gives.
func dumpedLog(parts []string) (File, bool) {
	if len(parts) != 4 || parts[0] != dumpedLogs || !strings.HasSuffix(parts[3], ".log") {
		return File{}, false
	}
	return File{Area: PodLogs, Content: Log, Namespace: parts[1], Pod: parts[2], Container: strings.TrimSuffix(parts[3], ".log")}, true
}

// describeDumpedLog finds whose logs.txt it is by its first banner.
func describeDumpedLog(f *File, head string) {
	if found := dumpBanner.FindStringSubmatch(head); found != nil {
		f.Area, f.Content = PodLogs, Log
		f.Namespace, f.Pod = strings.Clone(found[2]), strings.Clone(found[3])
		if strings.Count(head, "==== START logs") == 1 {
			f.Container = strings.Clone(found[1])
		}
	}
}
