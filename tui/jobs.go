package tui

import (
	"context"

	tea "charm.land/bubbletea/v2"

	"inquest/index"
	"inquest/internal/analysis/graph"
	"inquest/internal/view/report"
)

// A job is work off the drawing loop. Each slot runs one at a time: asking for
// another key cancels the one before, and its result is dropped.
type job struct {
	key    any // comparable; it says what is being computed
	ctx    context.Context
	cancel context.CancelFunc
}

type resultMsg struct {
	slot  string
	ctx   context.Context
	apply func()
}

// need starts work unless the slot is already at it. work must not touch the
// model; the function that it returns runs on the drawing loop, and may.
func (m *model) need(slot string, key any, work func(context.Context) (apply func())) {
	if running, ok := m.jobs[slot]; ok && running.key == key {
		return
	}
	m.cancel(slot)
	ctx, cancel := context.WithCancel(m.ctx)
	m.jobs[slot] = job{key: key, ctx: ctx, cancel: cancel}
	m.commands = append(m.commands, func() tea.Msg { return resultMsg{slot: slot, ctx: ctx, apply: work(ctx)} })
}

func (m *model) cancel(slot string) {
	if running, ok := m.jobs[slot]; ok {
		running.cancel()
		delete(m.jobs, slot)
	}
}

func (m *model) busy(slot string) bool {
	_, ok := m.jobs[slot]
	return ok
}

func (m *model) finish(result resultMsg) {
	if m.jobs[result.slot].ctx == result.ctx {
		m.cancel(result.slot)
		result.apply()
	}
}

// A cache holds what is computed once from the index.
type cache struct {
	prepared     bool
	lanes        []report.Lane
	settledLanes []report.Lane
	laneStates   []report.State
	menu         []sheetKey
	objectCounts map[*index.Kind]int
	sheets       map[sheetKey]*sheet
	streams      []stream
	destinations []destination
	values       map[string][]string // by query field
}

// prepare builds the tables that views need, while the first screen is already up.
func (m *model) prepare() {
	if c := m.Case; !m.cache.prepared {
		m.need("prepare", nil, func(context.Context) func() {
			c.Prepare()
			c.WithGraph(func(*graph.Graph) {})
			return func() { m.cache.prepared = true }
		})
	}
}
