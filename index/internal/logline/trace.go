package logline

import (
	"slices"
	"strings"
	"time"

	"inquest/internal/base/match"
)

// A Trace is a stack trace of Java, Python, Node or Go, with all the exceptions of its chain.
type Trace struct {
	// First is the number of its first line, and Line that of its deepest cause.
	First, Line           int
	Time                  int64
	Host, Unit, Container string
	Go                    bool

	chain []string // outermost first
	state traceState
	loose int // lines since the last cause, while its frames are awaited
}

type traceState uint8

const (
	inFrames     traceState = iota
	inCause                 // after "Caused by", whose message may take several lines
	inTraceback             // Python's frames, which come before their exception
	afterRaise              // after Python's exception
	beforeRaised            // after the sentence that links two tracebacks
)

// longestMessage is how many lines an exception's message may take.
const longestMessage = 8

// A TraceReader finds the traces among consecutive lines. A line outside a trace costs it a few comparisons.
type TraceReader struct {
	open   *Trace
	recent [longestMessage]recentLine // by line number
}

type recentLine struct {
	text   string
	number int
}

// Add reads the next line, written at the given time. It returns the trace that ended before the line, if one did,
// and whether the line is within a trace. A trace is only known by its first frame, so that the lines before that,
// from Trace.First on, have been reported as outside.
func (r *TraceReader) Add(line *Line, at int64) (ended *Trace, within bool) {
	if r.open != nil {
		if r.open.add(line) {
			return nil, true
		}
		ended = r.End()
	}
	if text := line.Text; text != "" && (text[0] <= ' ' || text[0] == 'T' || text[0] == 'g') {
		if r.open = r.start(line); r.open != nil {
			t := r.open
			t.Time, t.Host, t.Unit, t.Container = at, line.Host, line.Unit, line.Container
			clear(r.recent[:])
			return ended, true
		}
	}
	r.recent[uint(line.Number)%longestMessage] = recentLine{text: line.Text, number: line.Number}
	return ended, false
}

// End returns the trace that is open, or nil. A traceback that was cut before its exception is none.
func (r *TraceReader) End() *Trace {
	t := r.open
	r.open = nil
	if t == nil || len(t.chain) == 0 {
		return nil
	}
	return t
}

func (r *TraceReader) start(line *Line) *Trace {
	switch text := line.Text; {
	case strings.HasPrefix(text, tracebackStart):
		return &Trace{First: line.Number, state: inTraceback}
	case IsFrame(text):
		if t := r.headedBy(line.Number, longestMessage, isException); t != nil {
			return t
		}
		// Node's console, and some loggers of Java, put words of their own before the exception.
		return r.headedBy(line.Number, 1, func(text string) bool {
			return !isIndented(text) && (strings.Contains(text, "rror") || strings.Contains(text, "Exception"))
		})
	case strings.HasPrefix(text, "goroutine ") && strings.HasSuffix(text, "]:"):
		t := r.headedBy(line.Number, 4, func(text string) bool {
			return !isIndented(text) && (strings.Contains(text, "panic") || strings.HasPrefix(text, "fatal error: "))
		})
		if t != nil {
			t.Go = true
		}
		return t
	}
	return nil
}

// headedBy starts a trace at the nearest head among the lines before a number, or returns nil.
func (r *TraceReader) headedBy(number, reach int, isHead func(string) bool) *Trace {
	for n := number - 1; n > 0 && n >= number-reach; n-- {
		if line := r.recent[n%longestMessage]; line.number == n && isHead(line.text) {
			return &Trace{First: n, Line: n, chain: []string{strings.TrimPrefix(line.text, "Caused by: ")}}
		}
	}
	return nil
}

// add reports whether line belongs to the trace.
func (t *Trace) add(line *Line) bool {
	switch {
	case line.Host != t.Host || line.Unit != t.Unit || line.Container != t.Container:
		return false
	case t.Go:
		return line.Level == Info && InGoStack(line.Payload)
	case t.state >= inTraceback:
		return t.addPython(line)
	}
	text := line.Payload
	cause, isCause := strings.CutPrefix(text, "Caused by: ")
	if !isCause {
		cause, isCause = strings.CutPrefix(strings.TrimLeft(text, " "), "[cause]: ")
	}
	switch {
	case isCause:
		t.chain, t.Line, t.state, t.loose = append(t.chain, cause), line.Number, inCause, 0
	case IsFrame(text), isIndented(text) && strings.Contains(text, "... "):
		t.state = inFrames
	case t.state == inCause:
		t.loose++
		return t.loose < longestMessage && line.Text == text && line.Level == Info
	default:
		return text == "" || isIndented(text) || text == "}" || strings.HasPrefix(text, "Node.js v")
	}
	return true
}

// addPython reads a chain that starts with its root.
func (t *Trace) addPython(line *Line) bool {
	switch text := line.Payload; {
	case text == "", isIndented(text):
	case t.state == inTraceback:
		if len(t.chain) == 0 {
			t.Line = line.Number
		}
		t.chain, t.state = slices.Insert(t.chain, 0, text), afterRaise
	case strings.HasPrefix(text, "During handling of the above"), strings.HasPrefix(text, "The above exception was"):
		t.state = beforeRaised
	case t.state == beforeRaised && strings.HasPrefix(text, tracebackStart):
		t.state = inTraceback
	default:
		return false
	}
	return true
}

// Follows reports whether line, written at the given time, announces the trace or is its first.
func (t *Trace) Follows(line *Line, at int64) bool {
	return line.Number >= t.First-2 && time.Duration(t.Time-at).Abs() <= time.Second &&
		line.Host == t.Host && line.Unit == t.Unit && line.Container == t.Container
}

// Announce adds the message of the line that the trace follows, as its outermost.
func (t *Trace) Announce(message string) { t.chain = slices.Insert(t.chain, 0, message) }

// named matches what a message may name: something in quotes, a URL, a host with its port, or a path.
var named = match.MustCompile(`'[^' ]+'|"[^" ]+"|\w+://[^\s"']+|\b[a-z\d][\w.-]*:\d{2,5}\b|(?:^|[ \[(])/[\w.-]+/[\w./-]+`)

// Message returns the deepest cause, after the nearest outer message that names something which the cause does not.
func (t *Trace) Message() string {
	cause := withoutThread(t.chain[len(t.chain)-1])
	for _, outer := range slices.Backward(t.chain[:len(t.chain)-1]) {
		outer, _, _ = strings.Cut(withoutThread(outer), "; nested exception is")
		outer, _, _ = strings.Cut(outer, " (Caused by ")
		outer = strings.TrimRight(strings.TrimSuffix(outer, cause), ":. ")
		if slices.ContainsFunc(named.FindAllString(outer, 8), func(name string) bool { return !strings.Contains(cause, strings.Trim(name, `'" [(`)) }) {
			return outer + ": " + cause
		}
	}
	return cause
}

func withoutThread(text string) string {
	if rest, ok := strings.CutPrefix(text, `Exception in thread "`); ok {
		if _, exception, ok := strings.Cut(rest, `" `); ok {
			return exception
		}
	}
	return text
}
