package report

import (
	"time"

	"inquest/index"
)

// A Tick is a round moment on an axis of time.
type Tick struct {
	At    index.Time
	Label string
}

const day = 24 * time.Hour

var tickSteps = []time.Duration{
	time.Second, 2 * time.Second, 5 * time.Second, 10 * time.Second, 15 * time.Second, 30 * time.Second,
	time.Minute, 2 * time.Minute, 5 * time.Minute, 10 * time.Minute, 15 * time.Minute, 30 * time.Minute,
	time.Hour, 2 * time.Hour, 3 * time.Hour, 6 * time.Hour, 12 * time.Hour,
	day, 2 * day, 7 * day, 14 * day, 30 * day, 91 * day, 365 * day, 5 * 365 * day, 50 * 365 * day,
}

// Ticks returns at most about most moments between from and to that are round in a zone. Midnight is given as its date.
func Ticks(from, to index.Time, most int, zone *time.Location) (ticks []Tick) {
	var step time.Duration
	for _, step = range tickSteps {
		if to.Sub(from)/step < time.Duration(max(most, 1)) {
			break
		}
	}
	_, seconds := from.UTC().In(zone).Zone()
	offset := index.Time(time.Duration(seconds) * time.Second)
	for at := from - (from+offset)%index.Time(step); at <= to; at = at.Add(step) {
		if at < from {
			continue
		}
		layout := "15:04"
		switch {
		case step >= 30*day:
			layout = "2006-01"
		case (at+offset)%index.Time(day) == 0:
			layout = "Jan 02"
		case step < time.Minute:
			layout = time.TimeOnly
		}
		ticks = append(ticks, Tick{At: at, Label: at.UTC().In(zone).Format(layout)})
	}
	return ticks
}
