package index

import (
	"slices"
	"sync"

	"inquest/internal/base/codec"
	"inquest/internal/base/parallel"
)

const sourceCount = len(sourceNames)

// A chronicle is the finished timeline. That of a reassembled Index decodes only the entries that are asked for.
type chronicle struct {
	all      func() []*Entry
	bySource [sourceCount]func() []*Entry
	// at counts through the entries of each source in turn. It returns nil past the end.
	at func(position int) *Entry
}

// chronicleOf takes entries in time order.
func chronicleOf(entries []*Entry) chronicle {
	var counts [sourceCount]int
	for _, e := range entries {
		counts[e.Source]++
	}
	var bySource [sourceCount][]*Entry
	for source, count := range counts {
		bySource[source] = slices.Grow(bySource[source], count)
	}
	for _, e := range entries {
		bySource[e.Source] = append(bySource[e.Source], e)
	}
	c := chronicle{all: func() []*Entry { return entries }}
	for source := range c.bySource {
		c.bySource[source] = func() []*Entry { return bySource[source] }
	}
	c.at = func(position int) *Entry {
		for _, ofSource := range bySource {
			if position < len(ofSource) {
				return ofSource[position]
			}
			position -= len(ofSource)
		}
		return nil
	}
	return c
}

// converted returns c with each entry replaced, when it is first asked for. replace must give the same each time.
func (c chronicle) converted(replace func(*Entry) *Entry) chronicle {
	convert := func(entries func() []*Entry) func() []*Entry {
		return sync.OnceValue(func() []*Entry { return converted(entries(), replace) })
	}
	out := chronicle{all: convert(c.all), at: func(position int) *Entry { return replace(c.at(position)) }}
	for source, entries := range c.bySource {
		out.bySource[source] = convert(entries)
	}
	return out
}

// known lets encoded values point to entries.
func (c chronicle) known() *codec.Known {
	return codec.KnownBy(c.at, func() (entries []*Entry) {
		for _, ofSource := range c.bySource {
			entries = append(entries, ofSource()...)
		}
		return entries
	})
}

// runs cuts the entries of each source into the parts that are saved. sources has that of each entry, in time order.
func (c chronicle) runs() (runs [][]*Entry, sources []Source) {
	for _, ofSource := range c.bySource {
		runs = slices.AppendSeq(runs, slices.Chunk(ofSource(), runLength))
	}
	for _, e := range c.all() {
		sources = append(sources, e.Source)
	}
	return runs, sources
}

// savedChronicle takes its runs from the start of parts, and returns the rest. With ahead, the cores that the caller
// leaves idle start on them at once.
func savedChronicle(sources []Source, parts [][]byte, workers int, ahead bool) (c chronicle, rest [][]byte) {
	var counts [sourceCount]int
	for _, source := range sources {
		counts[source]++
	}
	var runs [sourceCount][]func() []Entry
	for source, count := range counts {
		for ; count > 0; count, parts = count-runLength, parts[1:] {
			runs[source] = append(runs[source], laterPart(entriesCodec, parts[0]))
		}
		c.bySource[source] = sync.OnceValue(func() []*Entry {
			entries := make([]*Entry, counts[source])
			parallel.Each(workers, len(runs[source]), func(_, i int) { copy(entries[i*runLength:], pointersTo(runs[source][i]())) })
			return entries
		})
	}
	all := slices.Concat(runs[:]...)
	if ahead {
		go parallel.Each(workers-1, len(all), func(_, i int) { all[len(all)-1-i]() }) // from the end, to meet those who ask
	}
	c.all = sync.OnceValue(func() []*Entry {
		var left [sourceCount][]*Entry
		for source := range left {
			left[source] = c.bySource[source]()
		}
		entries := make([]*Entry, len(sources))
		for i, source := range sources {
			entries[i], left[source] = left[source][0], left[source][1:]
		}
		return entries
	})
	c.at = func(position int) *Entry {
		for source, count := range counts {
			if position < count {
				return &runs[source][position/runLength]()[position%runLength]
			}
			position -= count
		}
		return nil
	}
	return c, parts
}
