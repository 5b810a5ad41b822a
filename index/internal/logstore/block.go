// Package logstore keeps logs as summaries of their blocks, and reads their lines again on demand.
//
// A Scanner summarises each block once, as plain data. A Log joins the blocks of
// one file, Settle and HideOverlaps complete what no single block can know, and
// Search merges the lines of many logs in time order.
//
// Times are nanoseconds since 1970, and 0 means none. Until Settle, a time
// without a year is negative.
package logstore

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"inquest/index/internal/logline"
)

// A Block is all that is kept of the lines of one block of a file.
type Block struct {
	Dated, Yearless Interval
	// Start is the time in force before its first line, and End that at its last.
	Start, End int64
	// UntimedHead is set where its first line has no time of its own.
	UntimedHead bool
	// Joined is set where it has a line in pieces, whose whole a prefilter would not see.
	Joined bool
	// Dropped is set where a prefilter refused it.
	Dropped bool
	// Unterminated is set where its last line has no end.
	Unterminated bool
	// FirstLine and LastLine hash the payloads of those lines.
	FirstLine, LastLine uint64
	Hosts               []string
	Bursts              []Burst
	Milestones          []Milestone
	Damage              []Damage
}

// An Interval runs from one time to another. It is empty while First is 0.
type Interval struct{ First, Last int64 }

func (in *Interval) cover(t int64) {
	if in.First == 0 {
		in.First, in.Last = t, t
	} else if t != 0 {
		in.First, in.Last = min(in.First, t), max(in.Last, t)
	}
}

// BurstGap is the longest pause within a burst.
const BurstGap = 10 * time.Minute

// A Burst is warning or error lines of one pattern, or like requests, with no long pause between them.
type Burst struct {
	BurstKey
	Interval
	Line, Count int
	Level       logline.Level
	Message     string           // of its first line
	Request     *logline.Request // the first, in an audit log
}

// A BurstKey is what the lines of a burst have in common.
type BurstKey struct {
	// Cause hashes the pattern of a stack trace's message, as one line may announce many different traces.
	Cause   uint64
	Pattern uint64
	Host    string
	// Unit and Container are set where several share the file; see logline.Line.
	Unit, Container string
}

// IsPanic reports whether a stack follows the burst's line: the process died, or a handler logged a panic.
func (b *Burst) IsPanic() bool {
	return b.Level == logline.Panic || strings.HasPrefix(strings.TrimPrefix(b.Message, `"`), "Observed a panic")
}

// A Milestone is an ordinary line that tells of an event, a step of a rollout or a reboot.
type Milestone struct {
	Line int
	Time int64
	Text string // "" for a reboot
	// Host rebooted. Where several share a journal, the mark of a reboot follows its host's last line.
	Host string
}

// Damage is a line that could not be read whole.
type Damage struct {
	Line    int
	Message string
}

// NeedsText reports whether the block will be read again: for the stack of a panic, or to date lines around New Year.
func (b *Block) NeedsText() bool {
	const halfYear = 180 * 24 * time.Hour
	if time.Duration(b.Yearless.Last-b.Yearless.First) > halfYear {
		return true
	}
	return slices.ContainsFunc(b.Bursts, func(burst Burst) bool { return burst.IsPanic() })
}

// span is the time of all lines of a settled block.
func (b *Block) span() Interval {
	in := b.Dated
	if b.UntimedHead {
		in.cover(b.Start)
	}
	return in
}

// settle gives the block's times their years, and start to those that are missing.
func (b *Block) settle(year, start int64) {
	settled := func(t int64) int64 { return cmp.Or(logline.ResolveYear(t, year), start) }
	b.Dated.cover(logline.ResolveYear(b.Yearless.First, year))
	b.Dated.cover(logline.ResolveYear(b.Yearless.Last, year))
	b.Yearless, b.Start, b.End = Interval{}, start, settled(b.End)
	for i := range b.Bursts {
		burst := &b.Bursts[i]
		burst.First, burst.Last = settled(burst.First), settled(burst.Last)
	}
	for i := range b.Milestones {
		b.Milestones[i].Time = settled(b.Milestones[i].Time)
	}
}
