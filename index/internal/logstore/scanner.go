package logstore

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/cespare/xxhash/v2"

	"inquest/index/internal/entryid"
	"inquest/index/internal/grammar"
	"inquest/index/internal/intern"
	"inquest/index/internal/kinds"
	"inquest/index/internal/logline"
	"inquest/internal/base/blocks"
)

// A Mode says what to take from the lines of a block.
type Mode struct {
	Audit bool
	// TimesOnly leaves out bursts and milestones.
	TimesOnly bool
	// ByUnit keeps apart the bursts of the units that share a journal.
	ByUnit bool
	Clock  logline.Clock
}

// A Scanner summarises blocks. It is for one goroutine, and reuses its buffers.
type Scanner struct {
	strings *intern.Table
	lines   logline.Scanner
	open    map[BurstKey]int // positions in bursts
	bursts  []Burst
	pattern []byte
	buffer  []byte

	// The rest is about the block at hand.
	mode   Mode
	log    *Log  // set for a second reading, when years and overlaps are known
	at     int64 // of the current line, or the last before it that had one
	out    *Block
	traces logline.TraceReader
	// held is the last line that had a level. It joins a burst once it is known whether a stack trace goes with it.
	held    heldLine
	garbled bool // a bad audit record has been reported
}

type heldLine struct {
	logline.Line
	at int64
}

// NewScanner returns a Scanner that copies what it keeps through table.
func NewScanner(table *intern.Table) *Scanner {
	return &Scanner{strings: table, open: map[BurstKey]int{}}
}

// Scan summarises one block.
func (s *Scanner) Scan(block blocks.Block, mode Mode) *Block {
	s.mode, s.log, s.at = mode, nil, 0
	return s.scan(block)
}

// rescan summarises block i of log again. start is the time in force before it.
func (s *Scanner) rescan(log *Log, i int, start int64) (*Block, error) {
	block, err := log.File.ReadBlock(i, s.buffer)
	if err != nil {
		return nil, err
	}
	s.buffer = block.Data
	s.mode, s.log, s.at = log.Mode, log, start
	return s.scan(block), nil
}

func (s *Scanner) scan(block blocks.Block) (out *Block) {
	out = new(Block)
	defer func() { // a fault in a parser costs this block alone
		if cause := recover(); cause != nil {
			s.damage(block.Line, fmt.Sprintf("inquest failed while reading this, which is a bug: %v", cause))
		}
	}()
	s.out, s.bursts, s.garbled = out, s.bursts[:0], false
	s.traces, s.held = logline.TraceReader{}, heldLine{}
	clear(s.open)
	text := intern.View(block.Data)
	s.lines.Clock = s.mode.Clock
	s.lines.Reset(text, block.Line, block.Continued)
	var reboot *Milestone // waits for the time of the next line
	host := ""
	for s.lines.Next() {
		line := &s.lines.Line
		if line.Number == block.Line {
			out.FirstLine = xxhash.Sum64String(line.Payload)
		}
		s.readEnvelope(line)
		switch {
		case s.log != nil && s.log.hides(s.log.hidden, s.at, line.Host):
		case s.mode.Audit:
			s.addRequest(line)
		case s.mode.TimesOnly, line.Time == 0 && logline.IsCollectors(line.Raw):
		case line.IsJournalHeader():
			if strings.HasPrefix(line.Raw, "-- Reboot") || strings.HasPrefix(line.Raw, "-- Boot ") {
				reboot = &Milestone{Line: line.Number, Host: s.strings.Copy(host)}
			}
		default:
			s.addLine(line)
			if reboot != nil {
				reboot.Time = s.at
				out.Milestones = append(out.Milestones, *reboot)
			}
			reboot, host = nil, line.Host
		}
	}
	s.addTrace(s.traces.End())
	s.release()
	out.LastLine = xxhash.Sum64String(s.lines.Payload)
	out.Unterminated = !strings.HasSuffix(text, "\n")
	out.End, out.Bursts = s.at, slices.Clone(s.bursts)
	return out
}

func (s *Scanner) damage(line int, message string) {
	s.out.Damage = append(s.out.Damage, Damage{Line: line, Message: message})
}

// mostHosts bounds the work on a file that only looks like a journal.
const mostHosts = 1000

// readEnvelope notes the time and host of a line.
func (s *Scanner) readEnvelope(line *logline.Line) {
	out, t := s.out, line.Time
	if line.TooLong {
		s.damage(line.Number, fmt.Sprintf("a line is longer than the limit of %d MiB, and was cut", logline.MaxLine>>20))
	}
	if t < 0 && s.log != nil {
		t = logline.ResolveYear(t, s.log.Year)
	}
	switch {
	case t > 0:
		s.at = t
		out.Dated.cover(t)
	case t < 0:
		s.at = t
		out.Yearless.cover(t)
	case out.Dated.First == 0 && out.Yearless.First == 0:
		out.UntimedHead = true
	}
	out.Joined = out.Joined || line.Joined
	if line.Host != "" && !slices.Contains(out.Hosts, line.Host) && len(out.Hosts) < mostHosts {
		out.Hosts = append(out.Hosts, s.strings.Copy(line.Host))
	}
}

func (s *Scanner) addLine(line *logline.Line) {
	ended, inTrace := s.traces.Add(line, s.at)
	if ended != nil {
		s.addTrace(ended)
	}
	if inTrace {
		return
	}
	isEvent := grammar.IsLoggedEvent(line.Text)
	if isEvent || line.Level != logline.Info {
		line.Text = s.lines.Unfolded()
	}
	if isEvent || grammar.MayBeStep(line.Text) {
		s.out.Milestones = append(s.out.Milestones, Milestone{Line: line.Number, Time: s.at, Text: s.strings.Copy(line.Text)})
	}
	if line.Level == logline.Info || isEvent {
		return
	}
	s.release()
	s.held = heldLine{Line: *line, at: s.at}
}

// release counts the held line, if there is one, into its burst.
func (s *Scanner) release() {
	line := &s.held
	if line.Number == 0 {
		return
	}
	if burst := s.extend(s.keyOf(&line.Line), line.Number, line.at, line.Level); burst != nil {
		burst.Message = s.strings.Copy(Clip(line.Message()))
	}
	line.Number = 0
}

func (s *Scanner) keyOf(line *logline.Line) BurstKey {
	s.pattern = line.AppendPattern(s.pattern[:0])
	key := BurstKey{Pattern: xxhash.Sum64(s.pattern), Host: line.Host, Container: line.Container}
	if s.mode.ByUnit {
		key.Unit = line.Unit
	}
	return key
}

// addTrace counts a stack trace, which may be nil, as one line. The line that announced it gives the level, the time
// and the pattern.
func (s *Scanner) addTrace(t *logline.Trace) {
	if t == nil {
		return
	}
	head := s.held
	switch announced := head.Number != 0 && t.Follows(&head.Line, head.at); {
	case announced && t.Go: // see StackAfter
		return
	case announced:
		t.Announce(head.Message())
		s.held.Number = 0
	default:
		s.release()
		head = heldLine{at: t.Time, Line: logline.Line{Level: logline.Error, Text: t.Message(), Host: t.Host, Unit: t.Unit, Container: t.Container}}
	}
	key, message := s.keyOf(&head.Line), t.Message()
	key.Cause = xxhash.Sum64(logline.AppendPattern(s.pattern[:0], message))
	if burst := s.extend(key, t.Line, head.at, head.Level); burst != nil {
		burst.Message = s.strings.Copy(Clip(message))
	}
}

func (s *Scanner) addRequest(line *logline.Line) {
	if strings.TrimSpace(line.Payload) == "" || line.TooLong {
		return
	}
	if line.Time == 0 || !logline.IsClosedRecord(line.Payload) {
		if !s.garbled {
			s.damage(line.Number, "not a whole audit record")
		}
		s.garbled = true
		return
	}
	if s.mode.TimesOnly {
		return
	}
	r, final := logline.ParseRequest(line.Payload)
	failed := logline.IsFailure(r.Code, r.Decision)
	if !final || !logline.IsWrite(r.Verb) && !failed {
		return
	}
	outcome := ""
	if failed {
		outcome = strconv.Itoa(r.Code) + r.Decision
	}
	object := kinds.Ref{Group: r.Group, Namespace: r.Namespace, Name: r.Name}
	key := BurstKey{Pattern: entryid.Hash("audit", 0, object, r.User+r.Impersonated, r.Resource, r.Verb, outcome)}
	if burst := s.extend(key, line.Number, s.at, logline.LevelOf(r.Code, r.Decision)); burst != nil {
		burst.Request = r.Copy(s.strings.Copy)
	}
}

// extend counts a line into its burst, and returns the burst if it is a new one.
func (s *Scanner) extend(key BurstKey, line int, at int64, level logline.Level) *Burst {
	if i, ok := s.open[key]; ok && level != logline.Panic {
		if burst := &s.bursts[i]; time.Duration(at-burst.Last).Abs() <= BurstGap {
			burst.cover(at)
			burst.Count++
			burst.Level = max(burst.Level, level)
			return nil
		}
	}
	key.Host, key.Unit, key.Container = s.strings.Copy(key.Host), s.strings.Copy(key.Unit), s.strings.Copy(key.Container)
	s.open[key] = len(s.bursts)
	s.bursts = append(s.bursts, Burst{
		BurstKey: key, Interval: Interval{First: at, Last: at}, Line: line, Count: 1, Level: level,
	})
	return &s.bursts[len(s.bursts)-1]
}

// Clip shortens a long message between words, so that no credential is left half there and unrecognisable.
func Clip(message string) string {
	const longest = 8 << 10
	if len(message) <= longest {
		return message
	}
	return message[:strings.LastIndexAny(message[:longest], " ,\t")+1] + "…"
}
