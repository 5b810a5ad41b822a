package logline

import (
	"slices"
	"sync"
	"time"
	_ "time/tzdata" // a host may have no zone files
)

// summerZones are places whose rules stand for all that go by the same names.
var summerZones = sync.OnceValue(func() map[string]*time.Location {
	zones := map[string]*time.Location{}
	for _, name := range summerZoneNames {
		if zone, err := time.LoadLocation(name); err == nil {
			zones[name] = zone
		}
	}
	return zones
})

var summerZoneNames = []string{
	"Europe/Berlin", "Europe/London", "Europe/Lisbon", "Europe/Dublin", "Europe/Helsinki", "Africa/Cairo", "Asia/Jerusalem",
	"America/New_York", "America/Chicago", "America/Denver", "America/Los_Angeles", "America/Anchorage", "America/Halifax",
	"America/St_Johns", "America/Santiago", "Australia/Sydney", "Australia/Adelaide", "Pacific/Auckland",
}

// A namedMoment is a local time, and the name that journalctl gave its zone.
type namedMoment struct {
	local int64
	zone  string
}

// summerZoneOf returns a place that has these names at these times, and the offset at one of them, or "".
func summerZoneOf(moments []namedMoment, offset int64) string {
	// A bare number, such as -03, is shared with places that keep it all year.
	if len(moments) == 0 || moments[0].zone[0] < 'A' && moments[0].zone == moments[len(moments)-1].zone {
		return ""
	}
	for _, name := range summerZoneNames {
		fits, bearsOut := true, false
		for _, m := range moments {
			own, ok := m.offsetIn(name)
			fits, bearsOut = fits && ok, bearsOut || own == offset
		}
		if fits && bearsOut {
			return name
		}
	}
	return ""
}

// offsetIn reports whether a place calls its zone by m's name at that time, and gives that zone's offset.
func (m namedMoment) offsetIn(place string) (int64, bool) {
	if zone := summerZones()[place]; zone != nil {
		for _, offset := range offsetsAt(zone, m.local) {
			if called, _ := time.Unix(0, m.local-offset).In(zone).Zone(); called == m.zone {
				return offset, true
			}
		}
	}
	return 0, false
}

// offsetsAt returns the offset of a local time: in the hour that autumn repeats two, the earlier first.
func offsetsAt(zone *time.Location, local int64) (offsets []int64) {
	at := func(utc int64) int64 {
		_, seconds := time.Unix(0, utc).In(zone).Zone()
		return int64(seconds) * int64(time.Second)
	}
	for _, offset := range slices.Compact([]int64{at(local - day), at(local + day)}) {
		if at(local-offset) == offset {
			offsets = append(offsets, offset)
		}
	}
	if offsets == nil { // the hour that spring leaves out
		return []int64{at(local - day)}
	}
	return offsets
}

// A stretch is a few minutes of a log's local time, within which its offset does not change.
type stretch struct{ number, local, shift, offset int64 }

const stretchLength = int64(10 * time.Minute)

// toUTC dates a time that has neither year nor zone.
func (s *Scanner) toUTC(t int64) int64 {
	if number := (t + 1) / stretchLength; s.stretch.shift == 0 || number != s.stretch.number {
		local := ResolveYear(t, s.Clock.Latest)
		offset := s.offsetAt(local)
		s.stretch = stretch{number: number, local: local, shift: local - offset - t, offset: offset}
	}
	return t + s.stretch.shift
}

// offsetAt gives the offset of the current line. Where the zone leaves a choice, messages
// that repeat their time in UTC decide, and then the order of the lines.
func (s *Scanner) offsetAt(local int64) int64 {
	const hour = int64(time.Hour)
	choices := []int64{s.Clock.Offset}
	if zone := summerZones()[s.Clock.Zone]; zone != nil {
		choices = offsetsAt(zone, local)
	} else if s.Clock.Unnamed {
		choices = append(choices, s.Clock.Offset+hour, s.Clock.Offset-hour)
	}
	if len(choices) == 1 {
		return choices[0]
	}
	if stated, ok := s.statedOffset(local); ok && slices.Contains(choices, stated) {
		return stated
	}
	switch last := s.stretch; {
	case last.shift == 0:
		return choices[0]
	case s.Clock.Unnamed:
		return last.offset
	case local-choices[0] < last.local-last.offset-stretchLength || last.offset == choices[1]:
		return choices[1]
	}
	return choices[0]
}

// statedOffset looks in the current line, and those just after it, for a message that starts with its time in UTC.
func (s *Scanner) statedOffset(local int64) (int64, bool) {
	ahead := Scanner{Line: s.Line, rest: s.rest}
	for range 200 {
		own := ResolveYear(ahead.Time, s.Clock.Latest)
		if ahead.Time < 0 && own/stretchLength != local/stretchLength {
			break
		}
		stated := klogTime(&ahead.Line, s.Clock.Latest)
		if at := datedMoment.FindStringIndex(ahead.Payload[:min(len(ahead.Payload), 50)]); at != nil && at[0] <= len(`{"time":"`) {
			stated = ParseTime(ahead.Payload[at[0]:at[1]])
		}
		if offset, ok := zoneBetween(ahead.Time, stated); ok {
			return offset, true
		}
		if !ahead.Next() {
			break
		}
	}
	return 0, false
}
