package index

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/cespare/xxhash/v2"

	"inquest/archive"
	"inquest/index/internal/grammar"
	"inquest/index/internal/logline"
)

// A logBlock is all that is kept of the lines of one block.
type logBlock struct {
	dated, yearless     interval
	start, end          Time   // in force before its first line, and at its last
	untimedHead         bool   // its first line has no time of its own
	joined              bool   // it has a line in pieces, whose whole a Sieve would not see
	dropped             bool   // the Sieve refused it
	unterminated        bool   // its last line has no end
	firstLine, lastLine uint64 // hash the payloads
	hosts               []string
	bursts              []burst
	sightings           []sighting
}

type interval struct{ first, last Time }

func (in *interval) cover(t Time) {
	if in.first == 0 {
		in.first, in.last = t, t
	} else if t != 0 {
		in.first, in.last = min(in.first, t), max(in.last, t)
	}
}

// span is the time of all lines of a settled block.
func (b *logBlock) span() interval {
	in := b.dated
	if b.untimedHead {
		in.cover(b.start)
	}
	return in
}

// A burst is warning or error lines of one pattern with no long pause between them.
type burst struct {
	burstKey
	interval
	line, count int
	level       logline.Level
	message     string
	request     *Request // the first of an audit burst
}

type burstKey struct {
	pattern uint64
	host    string
}

const burstGap = 10 * time.Minute

// A sighting is an ordinary line that tells of an event, a rollout or a reboot.
type sighting struct {
	line int
	at   Time
	text string // "" for a reboot
	// host rebooted. Where several share a journal, the mark of a reboot follows its host's last line.
	host string
}

func (l *loader) startLog(f source, head string, audit bool) func(int, archive.Block) bool {
	first, _, _ := strings.Cut(head, "\n")
	log := &Log{Origin: f.at(1), ix: l.Index, file: f.File, audit: audit, opening: xxhash.Sum64String(first)}
	if audit {
		l.audits = append(l.audits, log)
	} else {
		l.Logs = append(l.Logs, log)
	}
	only, keep := l.opts.Only, audit || l.keepsText(f.Path)
	return func(worker int, block archive.Block) bool {
		s := blockScan{worker: l.pool[worker], log: log, timesOnly: only != nil}
		b := s.scan(block)
		b.dropped = only != nil && only.Sieve != nil && !b.joined && !only.Sieve(view(block.Data))
		log.mu.Lock()
		defer log.mu.Unlock()
		for len(log.blocks) <= block.Index {
			log.blocks = append(log.blocks, nil)
		}
		log.blocks[block.Index] = b
		return !b.dropped && (keep || b.needsText())
	}
}

// keepsText is false only for a log that is unlikely to be hidden by another,
// and that Options.KeepLogs does not ask for.
func (l *loader) keepsText(name string) bool {
	if h := hintOf(name); l.opts.KeepLogs != nil && h.container != "" {
		return slices.Contains(l.opts.KeepLogs, h.namespace) || !strings.HasSuffix(name, "/current.log")
	}
	return l.opts.KeepLogs == nil || !inFolder(name, "host_service_logs")
}

// needsText reports whether the block will be read again: for the stack of a panic, or to date lines around New Year.
func (b *logBlock) needsText() bool {
	return b.yearless.last.Sub(b.yearless.first) > 180*24*time.Hour || slices.ContainsFunc(b.bursts, func(b burst) bool { return b.panicReason() != "" })
}

func (b *burst) panicReason() string {
	switch {
	case b.level == logline.Panic:
		return ReasonPanic
	case strings.HasPrefix(strings.TrimPrefix(b.message, `"`), "Observed a panic"):
		return ReasonObservedPanic
	}
	return ""
}

// rescan scans a block again, now that years and overlaps are known.
func (l *loader) rescan(w *worker, log *Log, i int, start Time) *logBlock {
	block, err := log.file.ReadBlock(i, w.block)
	if err != nil {
		w.unreadable(log.Origin, err)
		return log.blocks[i]
	}
	w.block = block.Data
	s := blockScan{worker: w, log: log, timesOnly: l.opts.Only != nil, now: l.yearOf, at: start}
	log.blocks[i] = s.scan(block)
	return log.blocks[i]
}

// A blockScan is one reading of one block.
type blockScan struct {
	*worker
	log       *Log
	timesOnly bool
	now       Time // 0 during the pass
	at        Time // of the current line, or the last before it that had one
	out       *logBlock
	garbled   bool // a bad audit record of this block has been reported
}

func (s *blockScan) scan(block archive.Block) (out *logBlock) {
	defer s.survive(s.log.at(block.Line))
	out = new(logBlock)
	s.out, s.bursts = out, s.bursts[:0]
	clear(s.open)
	lines := &s.scanner
	lines.Reset(view(block.Data), block.Line, block.Continued)
	var boot *sighting // waits for the time of the next line
	host := ""
	for lines.Next() {
		line := &lines.Line
		if line.Number == block.Line {
			out.firstLine = xxhash.Sum64String(line.Payload)
		}
		if line.TooLong {
			s.damage(s.log.at(line.Number), fmt.Sprintf("a line is longer than the limit of %d MiB, and was cut", logline.MaxLine>>20))
		}
		s.advance(Time(line.Time))
		s.out.joined = s.out.joined || line.Joined
		if line.Host != "" && !slices.Contains(s.out.hosts, line.Host) && len(s.out.hosts) < mostHosts {
			s.out.hosts = append(s.out.hosts, s.keep(line.Host))
		}
		switch {
		case s.log.hidden != nil && s.log.hides(s.log.hidden, s.at, line.Host):
			continue
		case s.log.audit:
			s.addRequest(line)
			continue
		case s.timesOnly:
			continue
		case line.IsJournalHeader():
			if strings.HasPrefix(line.Raw, "-- Reboot") || strings.HasPrefix(line.Raw, "-- Boot ") {
				boot = &sighting{line: line.Number, host: s.keep(host)}
			}
			continue
		case grammar.IsLoggedEvent(line.Text), grammar.MayBeStep(line.Text):
			s.out.sightings = append(s.out.sightings, sighting{line: line.Number, at: s.at, text: s.keep(line.Text)})
		}
		if boot != nil {
			boot.at = s.at
			s.out.sightings = append(s.out.sightings, *boot)
		}
		boot, host = nil, line.Host
		if line.Level != logline.Info && !grammar.IsLoggedEvent(line.Text) {
			s.addToBurst(line)
		}
	}
	out.lastLine, out.unterminated = xxhash.Sum64String(lines.Payload), !strings.HasSuffix(view(block.Data), "\n")
	s.latest = max(s.latest, s.out.dated.last)
	s.out.end, s.out.bursts = s.at, slices.Clone(s.bursts)
	return out
}

// mostHosts bounds the work on a file that only looks like a journal.
const mostHosts = 1000

func (s *blockScan) advance(t Time) {
	if t < 0 && s.now != 0 {
		t = t.inYearOf(s.now)
	}
	switch {
	case t > 0:
		s.at = t
		s.out.dated.cover(t)
	case t < 0:
		s.at = t
		s.out.yearless.cover(t)
	case s.out.dated.first == 0 && s.out.yearless.first == 0:
		s.out.untimedHead = true
	}
}

func (s *blockScan) addToBurst(line *logline.Line) {
	s.pattern = line.AppendPattern(s.pattern[:0])
	if b := s.extend(burstKey{xxhash.Sum64(s.pattern), line.Host}, line.Number, line.Level); b != nil {
		b.message = s.keep(clip(line.Message()))
	}
}

// extend counts the current line into its burst, and returns the burst if it is a new one.
func (s *blockScan) extend(key burstKey, line int, level logline.Level) *burst {
	if i, ok := s.open[key]; ok && level != logline.Panic {
		if b := &s.bursts[i]; s.at.Sub(b.last).Abs() <= burstGap {
			b.cover(s.at)
			b.count, b.level = b.count+1, max(b.level, level)
			return nil
		}
	}
	key.host = s.keep(key.host)
	s.open[key] = len(s.bursts)
	s.bursts = append(s.bursts, burst{burstKey: key, interval: interval{s.at, s.at}, line: line, count: 1, level: level})
	return &s.bursts[len(s.bursts)-1]
}

// clip shortens a long message between words, so that no credential is left half there and unrecognisable.
func clip(message string) string {
	const longest = 8 << 10
	if len(message) <= longest {
		return message
	}
	return message[:strings.LastIndexAny(message[:longest], " ,\t")+1] + "…"
}

// settle gives years to the block's times, and start to those that are missing.
func (b *logBlock) settle(now, start Time) {
	settle := func(t *Time) { *t = cmp.Or(t.inYearOf(now), start) }
	b.dated.cover(b.yearless.first.inYearOf(now))
	b.dated.cover(b.yearless.last.inYearOf(now))
	b.yearless, b.start = interval{}, start
	settle(&b.end)
	for i := range b.bursts {
		settle(&b.bursts[i].first)
		settle(&b.bursts[i].last)
	}
	for i := range b.sightings {
		settle(&b.sightings[i].at)
	}
}
