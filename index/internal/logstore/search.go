package logstore

import (
	"cmp"
	"container/heap"
	"context"
	"iter"
	"slices"
	"sort"
	"sync"

	"inquest/index/internal/intern"
	"inquest/internal/base/parallel"
)

// A Search reads the lines of several logs as one log, in time order.
type Search struct {
	Logs []*Log
	// From is the first position to yield. Backward yields the lines before it instead, newest first.
	From     Position
	Backward bool
	// Prefilter, if set, chooses blocks of text. NewMatch, if set, gives the test for the lines of one block of a log.
	// They are called concurrently, and must not keep what they are given.
	Prefilter func(text string) bool
	NewMatch  func(*Log) func(*Line) bool
	Workers   int
}

// Lines yields the lines that s describes. It decodes a block only when the
// lines yielded so far have reached that block's time, so stopping early is cheap.
func (s Search) Lines(ctx context.Context) iter.Seq2[Line, error] {
	return func(yield func(Line, error) bool) {
		m := merger{Search: s, direction: 1}
		if s.Backward {
			m.direction = -1
		}
		defer m.release()
		m.listBlocks()
		for batch := s.Workers; len(m.waiting)+len(m.open.items) > 0; batch = min(2*batch, mostAhead) {
			err := ctx.Err()
			if err == nil {
				err = m.openBlocks(batch)
			}
			if err != nil {
				yield(Line{}, err)
				return
			}
			for len(m.open.items) > 0 && !m.mustOpen(m.open.items[0].hits[0].Time) {
				if !yield(m.pop(), nil) {
					return
				}
			}
		}
	}
}

// mostAhead is how many blocks are decoded before they are needed.
const mostAhead = 64

type merger struct {
	Search
	direction int
	waiting   []blockRef // each log's next block: a heap, by when it is needed
	open      cursors
}

type blockRef struct {
	orderedBlock
	log  *Log
	rest []orderedBlock // the log's later ones
}

// A cursor is a decoded block and its lines that are still to be yielded.
type cursor struct {
	blockRef
	data []byte
	hits []hit
	all  []hit
	err  error
}

type hit struct {
	Position
	offset int
}

var spareCursors = sync.Pool{New: func() any { return new(cursor) }}

// listBlocks puts the first block that each log has for the search on the heap.
func (m *merger) listBlocks() {
	for _, log := range m.Logs {
		order := log.blockOrder(m.Backward)
		// Blocks are passed over only as far as all of them lie before From.
		first := sort.Search(len(order), func(i int) bool { return order[i].reach >= m.From.Time*int64(m.direction) })
		m.wait(log, order[first:])
	}
	m.open.direction = m.direction
}

func (m *merger) wait(log *Log, order []orderedBlock) {
	if len(order) > 0 {
		heap.Push((*blockHeap)(&m.waiting), blockRef{orderedBlock: order[0], log: log, rest: order[1:]})
	}
}

// An orderedBlock is a block in the order in which a search comes to it. Going backward, its times are negated.
type orderedBlock struct {
	index  int
	needed int64 // its first time
	reach  int64 // the last time of it and of all blocks before it
}

// orderBlocks returns the readable blocks for a search forward, and for one backward.
func orderBlocks(blocks []*Block) [2][]orderedBlock {
	var forward, backward []orderedBlock
	for i, b := range blocks {
		if span := b.span(); !b.Dropped {
			forward = append(forward, orderedBlock{index: i, needed: span.First, reach: span.Last})
			backward = append(backward, orderedBlock{index: i, needed: -span.Last, reach: -span.First})
		}
	}
	orders := [2][]orderedBlock{forward, backward}
	for _, order := range orders {
		slices.SortFunc(order, func(a, b orderedBlock) int { return cmp.Compare(a.needed, b.needed) })
		for i := 1; i < len(order); i++ {
			order[i].reach = max(order[i].reach, order[i-1].reach)
		}
	}
	return orders
}

// mustOpen reports whether a waiting block may hold a line that comes no later than t.
func (m *merger) mustOpen(t int64) bool {
	return len(m.waiting) > 0 && m.waiting[0].needed <= t*int64(m.direction)
}

func (m *merger) openBlocks(atLeast int) error {
	var batch []*cursor
	if len(m.open.items) > 8*mostAhead { // reading ahead must not pile up open blocks
		atLeast = m.Workers
	}
	for len(m.waiting) > 0 && (len(batch) < atLeast || m.mustOpen(m.From.Time)) {
		c := spareCursors.Get().(*cursor)
		c.blockRef = heap.Pop((*blockHeap)(&m.waiting)).(blockRef)
		m.wait(c.log, c.rest)
		batch = append(batch, c)
	}
	parallel.Each(m.Workers, len(batch), func(_, i int) { m.read(batch[i]) })
	for _, c := range batch {
		switch {
		case c.err != nil:
			return c.err
		case len(c.hits) == 0:
			spareCursors.Put(c)
		default:
			heap.Push(&m.open, c)
		}
	}
	return nil
}

func (m *merger) read(c *cursor) {
	block, err := c.log.File.ReadBlock(c.index, c.data)
	c.data, c.err, c.hits = block.Data, err, nil
	text := intern.View(c.data)
	if err != nil || m.Prefilter != nil && !c.log.Blocks[c.index].Joined && !m.Prefilter(text) {
		return
	}
	r := lineReader{log: c.log, at: c.log.Blocks[c.index].Start}
	r.hidden = c.log.overlapsWith(func(other *Log) bool { return slices.Contains(m.Logs, other) })
	r.Reset(text, block.Line, block.Continued)
	var matches func(*Line) bool
	if m.NewMatch != nil {
		matches = m.NewMatch(c.log)
	}
	hits := c.all[:0]
	var line Line
	for r.next(&line) {
		at := line.position()
		inRange := (at.Compare(m.From) < 0) == m.Backward
		if inRange && (matches == nil || matches(&line)) {
			hits = append(hits, hit{Position: at, offset: len(text) - r.before})
		}
	}
	if m.Backward {
		slices.Reverse(hits)
	}
	slices.SortFunc(hits, func(a, b hit) int { return m.direction * a.Compare(b.Position) })
	c.all, c.hits = hits, hits
}

// pop parses the next line again, which is cheaper than keeping all lines of every open block.
func (m *merger) pop() (line Line) {
	c := m.open.items[0]
	h := c.hits[0]
	r := lineReader{log: c.log, at: h.Time}
	r.Reset(intern.View(c.data[h.offset:]), h.Line, false)
	r.next(&line)
	line.Time = h.Time // the lines before it may have decided its zone
	line.detach()
	c.hits = c.hits[1:]
	if len(c.hits) > 0 {
		heap.Fix(&m.open, 0)
	} else {
		spareCursors.Put(heap.Pop(&m.open))
	}
	return line
}

func (m *merger) release() {
	for _, c := range m.open.items {
		spareCursors.Put(c)
	}
}

type blockHeap []blockRef

func (h *blockHeap) Len() int           { return len(*h) }
func (h *blockHeap) Less(i, j int) bool { return (*h)[i].needed < (*h)[j].needed }
func (h *blockHeap) Swap(i, j int)      { (*h)[i], (*h)[j] = (*h)[j], (*h)[i] }
func (h *blockHeap) Push(x any)         { *h = append(*h, x.(blockRef)) }
func (h *blockHeap) Pop() any           { return popLast((*[]blockRef)(h)) }

type cursors struct {
	items     []*cursor
	direction int
}

func (h *cursors) Len() int { return len(h.items) }
func (h *cursors) Less(i, j int) bool {
	return h.direction*h.items[i].hits[0].Compare(h.items[j].hits[0].Position) < 0
}
func (h *cursors) Swap(i, j int) { h.items[i], h.items[j] = h.items[j], h.items[i] }
func (h *cursors) Push(x any)    { h.items = append(h.items, x.(*cursor)) }
func (h *cursors) Pop() any      { return popLast(&h.items) }

func popLast[T any](s *[]T) T {
	last := (*s)[len(*s)-1]
	*s = (*s)[:len(*s)-1]
	return last
}
