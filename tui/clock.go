package tui

import (
	"fmt"
	"strings"
	"time"

	"inquest/index"
	"inquest/internal/base/prose"
	"inquest/internal/view/report"
)

// A clock is a way to show times.
type clock int

const (
	utcClock clock = iota
	localClock
	relativeClock
)

func (m *model) nextClock() {
	m.clock = (m.clock + 1) % 3
	m.say("Times are %s", [...]string{"in UTC", "local", "relative to the selection"}[m.clock])
}

func (m *model) inZone(t index.Time) time.Time {
	if m.clock == localClock {
		return t.UTC().Local()
	}
	return t.UTC()
}

func (m *model) fullTime(t index.Time) string { return m.inZone(t).Format("2006-01-02 15:04:05Z07:00") }

// rowTime is a time for a column of eight characters. On another day than the moment's, it gives the date.
func (m *model) rowTime(t index.Time) string {
	at, moment := m.inZone(t), m.inZone(m.moment)
	switch d := t.Sub(m.moment); {
	case m.clock == relativeClock && d.Abs() < time.Minute:
		return fmt.Sprintf("%+7.2fs", d.Seconds())
	case m.clock == relativeClock && d < 0:
		return fmt.Sprintf("%8s", "-"+prose.Duration(-d))
	case m.clock == relativeClock:
		return fmt.Sprintf("%8s", "+"+prose.Duration(d))
	case at.YearDay() != moment.YearDay() || at.Year() != moment.Year():
		return at.Format("  Jan 02")
	}
	return at.Format(time.TimeOnly)
}

// A window is the stretch of time that the histogram and the lanes show.
type window struct{ from, to index.Time }

func (w window) length() index.Time { return max(w.to-w.from, 1) }

// including pans the window until t is in it.
func (w window) including(t, now index.Time) window {
	if t >= w.from && t <= w.to {
		return w
	}
	return centred(t, w.length(), now)
}

func centred(t, length, now index.Time) window {
	to := min(t+length/2, max(now, t))
	return window{from: to - length, to: to}
}

func (m *model) zoom(p press) {
	const shortest, longest = index.Time(10 * time.Second), index.Time(20 * 365 * 24 * time.Hour)
	length := m.window.length() / 2
	if p.direction() < 0 {
		length *= 4
	}
	m.window = centred(m.moment, min(max(length, shortest), longest), m.Now)
}

// start returns the time at which a column begins.
func (w window) start(column, columns int) index.Time {
	if column >= columns {
		return w.to + 1
	}
	return w.from + w.length()/index.Time(max(columns, 1))*index.Time(column)
}

func (w window) column(t index.Time, columns int) int {
	return clamp(int((t-w.from)/max(w.length()/index.Time(max(columns, 1)), 1)), 0, columns-1)
}

// axisTime labels an end of the window, in five characters.
func (m *model) axisTime(t index.Time) string {
	if m.window.length() > index.Time(24*time.Hour) {
		return m.inZone(t).Format("Jan02")
	}
	return m.inZone(t).Format("15:04")
}

// drawTicks takes two rows: round times of the window, and under them their ticks and the moment.
func (m *model) drawTicks(s *screen, a area, columns int) {
	const spacing = 9 // a label and a gap
	labels, rule := []rune(strings.Repeat(" ", columns)), []rune(strings.Repeat("─", columns))
	for _, tick := range report.Ticks(m.window.from, m.window.to, columns/spacing, m.inZone(m.moment).Location()) {
		column := m.window.column(tick.At, columns)
		rule[column] = '┴'
		if column+len(tick.Label) <= columns {
			copy(labels[column:], []rune(tick.Label))
		}
	}
	here := m.window.column(m.moment, columns)
	s.put(a, 0, s.styled(faint, string(labels)))
	s.put(a, 1, s.styled(faint, string(rule[:here]))+s.styled(bold, "▼")+s.styled(faint, string(rule[here+1:])))
}
