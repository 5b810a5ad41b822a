package index

import (
	"cmp"
	"container/heap"
	"context"
	"iter"
	"slices"
	"sort"
	"sync"

	"inquest/internal/parallel"
)

// A Search reads the lines of several logs as one log, in time order.
type Search struct {
	Logs []*Log
	// From is the first position to yield. Backward yields the lines before it instead, newest first.
	From     Position
	Backward bool
	// Sieve and Match, if set, choose blocks of text and then lines. They are
	// called concurrently, and must not keep what they are given.
	Sieve func(text string) bool
	Match func(*Line) bool
}

// A Position is a place among the lines of all logs. With only Time set, it
// comes before every line of that time.
type Position struct {
	Time      Time
	log, line int
}

// Position returns the place of l.
func (l *Line) Position() Position { return Position{l.Time, l.Log.ordinal, l.Number} }

// Next returns the first place after p.
func (p Position) Next() Position { return Position{p.Time, p.log, p.line + 1} }

// Compare orders positions as a Search does.
func (p Position) Compare(q Position) int {
	if p.Time != q.Time {
		return cmp.Compare(p.Time, q.Time)
	}
	return cmp.Or(p.log-q.log, p.line-q.line)
}

// Search yields the lines that s describes. It decodes a block only when the
// lines yielded so far have reached that block's time, so stopping early is cheap.
func (ix *Index) Search(ctx context.Context, s Search) iter.Seq2[Line, error] {
	return func(yield func(Line, error) bool) {
		m := merger{Search: s, direction: 1}
		if s.Backward {
			m.direction = -1
		}
		defer m.release()
		m.listBlocks()
		for batch := ix.workers; len(m.waiting)+len(m.open.items) > 0; batch = min(2*batch, mostAhead) {
			if err := cmp.Or(ctx.Err(), m.openBlocks(batch, ix.workers)); err != nil {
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
		order := log.blockOrder()[max(-m.direction, 0)]
		// Blocks are passed over only as far as all of them lie before From.
		first := sort.Search(len(order), func(i int) bool { return order[i].reach >= m.From.Time*Time(m.direction) })
		m.wait(log, order[first:])
	}
	m.open.direction = m.direction
}

func (m *merger) wait(log *Log, order []orderedBlock) {
	if len(order) > 0 {
		heap.Push((*blockHeap)(&m.waiting), blockRef{order[0], log, order[1:]})
	}
}

// An orderedBlock is a block in the order in which a search comes to it. Going backward, its times are negated.
type orderedBlock struct {
	index  int
	needed Time // its first time
	reach  Time // the last time of it and of all blocks before it
}

// blockOrder returns the readable blocks for a search forward, and for one backward.
func (log *Log) blockOrder() *[2][]orderedBlock {
	log.mu.Lock()
	defer log.mu.Unlock()
	if log.order != nil {
		return log.order
	}
	log.order = new([2][]orderedBlock)
	for i, b := range log.blocks {
		if span := b.span(); !b.dropped {
			log.order[0] = append(log.order[0], orderedBlock{i, span.first, span.last})
			log.order[1] = append(log.order[1], orderedBlock{i, -span.last, -span.first})
		}
	}
	for _, order := range log.order {
		slices.SortFunc(order, func(a, b orderedBlock) int { return cmp.Compare(a.needed, b.needed) })
		for i := 1; i < len(order); i++ {
			order[i].reach = max(order[i].reach, order[i-1].reach)
		}
	}
	return log.order
}

// mustOpen reports whether a waiting block may hold a line that comes no later than t.
func (m *merger) mustOpen(t Time) bool {
	return len(m.waiting) > 0 && m.waiting[0].needed <= t*Time(m.direction)
}

func (m *merger) openBlocks(atLeast, workers int) error {
	var batch []*cursor
	if len(m.open.items) > 8*mostAhead { // reading ahead must not pile up open blocks
		atLeast = workers
	}
	for len(m.waiting) > 0 && (len(batch) < atLeast || m.mustOpen(m.From.Time)) {
		c := spareCursors.Get().(*cursor)
		c.blockRef = heap.Pop((*blockHeap)(&m.waiting)).(blockRef)
		m.wait(c.log, c.rest)
		batch = append(batch, c)
	}
	parallel.Each(workers, len(batch), func(_, i int) { m.read(batch[i]) })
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
	block, err := c.log.file.ReadBlock(c.index, c.data)
	c.data, c.err, c.hits = block.Data, err, nil
	text := view(c.data)
	if err != nil || m.Sieve != nil && !c.log.blocks[c.index].joined && !m.Sieve(text) {
		return
	}
	r := blockReader{log: c.log, at: c.log.blocks[c.index].start}
	r.hidden = c.log.overlapsWith(func(other *Log) bool { return slices.Contains(m.Logs, other) })
	r.Reset(text, block.Line, block.Continued)
	hits := c.all[:0]
	var line Line
	for r.next(&line) {
		at := line.Position()
		inRange := (at.Compare(m.From) < 0) == m.Backward
		if inRange && (m.Match == nil || m.Match(&line)) {
			hits = append(hits, hit{at, len(text) - r.before})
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
	r := blockReader{log: c.log, at: h.Time}
	r.Reset(view(c.data[h.offset:]), h.line, false)
	r.next(&line)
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
