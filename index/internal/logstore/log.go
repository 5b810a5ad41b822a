package logstore

import (
	"cmp"
	"iter"
	"slices"
	"sync"

	"inquest/archive"
	"inquest/index/internal/logline"
)

// A Log is one log file. Its owner fills in the first fields, and calls Settle.
type Log struct {
	File   *archive.File
	Blocks []*Block
	Mode   Mode
	// SavedTail holds the last lines where the blocks' text was let go.
	SavedTail Tail
	// Year is the moment by which times without a year are dated.
	Year  int64
	Hosts Hosts

	// Journal is set for a unit's log, which may hold the lines of several nodes.
	Journal bool
	// Previous is set for the log of a container's last dead instance.
	Previous bool
	Rank     Rank
	// Ordinal is its position among all logs, which orders lines of the same time.
	Ordinal int

	Nodes       []string // where its lines were written
	First, Last int64    // 0 where no line has a time

	hidden    []overlap
	orderOnce sync.Once         `codec:"-"`
	order     [2][]orderedBlock `codec:"-"` // for a search forward, and for one backward
}

// Hosts gives the full names of the nodes that journals call by their host names.
type Hosts map[string]string

// Node returns the name of the node of a host.
func (h Hosts) Node(host string) string { return cmp.Or(h[host], host) }

// NodeOf returns the node that wrote a line of the log. host is "" where the line names none.
func (log *Log) NodeOf(host string) string {
	if host == "" && len(log.Nodes) == 1 {
		return log.Nodes[0]
	}
	return log.Hosts.Node(host)
}

// Settle gives years to the log's times, and times to its lines that have none: at worst, now.
// It also sets Nodes, First and Last. After an error the log is still usable.
func (log *Log) Settle(s *Scanner, now int64) (err error) {
	var carry int64
	for i, b := range log.Blocks {
		spansNewYear := logline.ResolveYear(b.Yearless.First, log.Year) > logline.ResolveYear(b.Yearless.Last, log.Year)
		if spansNewYear {
			if again, readErr := s.rescan(log, i, carry); readErr != nil {
				err = readErr
			} else {
				b, log.Blocks[i] = again, again
			}
		}
		b.settle(log.Year, carry)
		carry = b.End
		if b.Dated.First != 0 {
			log.First = min(cmp.Or(log.First, b.Dated.First), b.Dated.First)
			log.Last = max(log.Last, b.Dated.Last)
		}
		for _, host := range b.Hosts {
			if node := log.Hosts.Node(host); !slices.Contains(log.Nodes, node) {
				log.Nodes = append(log.Nodes, node)
			}
		}
		b.Hosts = nil
	}
	slices.Sort(log.Nodes)
	// Lines before the first time are given that time.
	for _, b := range log.Blocks {
		if b.Start != 0 {
			break
		}
		b.settle(log.Year, cmp.Or(log.First, now))
	}
	return err
}

// DropHidden takes out the bursts and milestones of the lines that HideOverlaps has hidden.
func (log *Log) DropHidden(s *Scanner) (err error) {
	for i, b := range log.Blocks {
		span := b.span()
		touches := func(o overlap) bool { return o.First <= span.Last && o.Last >= span.First }
		covers := func(o overlap) bool {
			return o.First <= span.First && o.Last >= span.Last && (o.nodes == nil || slices.Equal(o.nodes, log.Nodes))
		}
		if slices.ContainsFunc(log.hidden, covers) {
			b.Bursts, b.Milestones = nil, nil
		} else if len(b.Bursts)+len(b.Milestones) > 0 && slices.ContainsFunc(log.hidden, touches) {
			if again, readErr := s.rescan(log, i, b.Start); readErr != nil {
				err = readErr
			} else {
				b.Bursts, b.Milestones = again.Bursts, again.Milestones
			}
		}
	}
	return err
}

// Read yields the lines of the file in their order, from the line of a number on.
// It leaves out those that a better file of the same instance of the container repeats.
func (log *Log) Read(from int) iter.Seq2[Line, error] {
	return func(yield func(Line, error) bool) {
		var buf []byte
		hidden := log.overlapsWith(func(other *Log) bool { return other.Previous == log.Previous })
		for i := log.File.BlockOfLine(from); i < len(log.Blocks); i++ {
			block, err := log.File.ReadBlock(i, buf)
			if err != nil {
				yield(Line{}, err)
				return
			}
			buf = block.Data
			r := lineReader{log: log, hidden: hidden, at: log.Blocks[i].Start}
			r.Reset(string(buf), block.Line, block.Continued)
			var line Line
			for r.next(&line) {
				if line.Number >= from && !yield(line, nil) {
					return
				}
			}
		}
	}
}

// Tail returns the last lines of the file. It returns none where they cannot be read.
func (log *Log) Tail() (lines []Line) {
	tail := log.SavedTail
	if tail.Text == "" {
		var saver TailSaver
		for i := max(len(log.Blocks)-2, 0); i < len(log.Blocks); i++ {
			block, err := log.File.ReadBlock(i, nil)
			if err != nil {
				return nil
			}
			saver.Add(block)
		}
		tail = saver.Tail()
	}
	r := lineReader{log: log}
	r.Reset(tail.Text, tail.Line, false)
	var line Line
	for r.next(&line) {
		lines = append(lines, line)
	}
	// Lines before the first time are given that time.
	next := log.lastBlock().End
	for i := len(lines) - 1; i >= 0; i-- {
		next = cmp.Or(lines[i].Time, next)
		lines[i].Time = next
	}
	return lines
}

func (log *Log) lastBlock() *Block { return log.Blocks[len(log.Blocks)-1] }

// overlapsWith returns the overlaps with the files that are read along with log.
func (log *Log) overlapsWith(isRead func(*Log) bool) (overlaps []overlap) {
	for _, o := range log.hidden {
		if isRead(o.by) {
			overlaps = append(overlaps, o)
		}
	}
	return overlaps
}

func (log *Log) hides(overlaps []overlap, t int64, host string) bool {
	for _, o := range overlaps {
		if t >= o.First && t <= o.Last && (o.nodes == nil || slices.Contains(o.nodes, log.NodeOf(host))) {
			return true
		}
	}
	return false
}

// blockOrder returns the readable blocks in the order in which a search comes to them.
func (log *Log) blockOrder(backward bool) []orderedBlock {
	log.orderOnce.Do(func() { log.order = orderBlocks(log.Blocks) })
	if backward {
		return log.order[1]
	}
	return log.order[0]
}
