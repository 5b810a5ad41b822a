package logline

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"
)

// A Clock dates the times of a log that have neither year nor zone. The zero Clock leaves them as they are.
type Clock struct {
	// Latest is a moment that no line is much later than, nor a year earlier.
	Latest int64
	// Offset is how far the log's times are ahead of UTC.
	Offset int64
}

const day = int64(24 * time.Hour)

// zoneOffsets gives, in minutes, the zones that journalctl may name.
var zoneOffsets = map[string]int64{
	"UTC": 0, "GMT": 0, "WET": 0, "WEST": 60, "BST": 60, "CET": 60, "WAT": 60, "CEST": 120, "EET": 120, "SAST": 120,
	"EEST": 180, "MSK": 180, "IDT": 180, "EAT": 180, "PKT": 300, "IST": 330, "WIB": 420, "HKT": 480, "AWST": 480,
	"JST": 540, "KST": 540, "ACST": 570, "AEST": 600, "ACDT": 630, "AEDT": 660, "NZST": 720, "NZDT": 780,
	"ADT": -180, "AST": -240, "EDT": -240, "EST": -300, "CDT": -300, "CST": -360, "MDT": -360, "MST": -420,
	"PDT": -420, "PST": -480, "AKDT": -480, "AKST": -540, "HST": -600,
}

// namedZone reads a zone such as EST, +03 or +0530.
func namedZone(name string) (offset int64, known bool) {
	if len(name) == len("+03") && (name[0] == '+' || name[0] == '-') {
		name += "00"
	}
	if offset, length := zone(name); length > 0 {
		return offset, true
	}
	minutes, known := zoneOffsets[name]
	return minutes * int64(time.Minute), known
}

var (
	// journalMoment is how journalctl writes a time in its header, and on each line of -o short-full.
	journalMoment = regexp.MustCompile(`[A-Z][a-z]{2} (\d{4}-\d\d-\d\d \d\d:\d\d:\d\d) ([\w+-]+)`)
	datedMoment   = regexp.MustCompile(`\d{4}[-/]\d\d[-/]\d\d[T ]\d\d:\d\d:\d\d[.\d]*(?:Z| ?[+-]\d\d:?\d\d)?`)
)

// FindClock looks in the first lines of a log for its year and zone: in journalctl's
// header, or in messages that repeat their line's time in full. doubt is set where a zone had to be guessed.
func FindClock(head string) (clock Clock, doubt string) {
	const enough = 200
	var zoneName string
	offsets := map[int64]int{} // how many lines bear out each
	var s Scanner
	s.Reset(head, 1, false)
	for s.Next() && s.Number <= enough {
		if s.IsJournalHeader() || s.Number == 1 && s.Host != "" {
			for _, found := range journalMoment.FindAllStringSubmatch(strings.TrimSuffix(s.Raw, cmp.Or(payloadOfEntry(&s.Line), "\n")), 2) {
				clock.Latest, zoneName = ParseTime(found[1])+30*day, found[2]
			}
		}
		if s.Time >= 0 {
			continue
		}
		stated := ParseTime(datedMoment.FindString(s.Payload))
		if offset, ok := zoneBetween(s.Time, stated); ok {
			clock.Latest = cmp.Or(clock.Latest, stated+330*day)
			offsets[offset]++
		} else if offset, ok := zoneBetween(s.Time, klogTime(&s.Line, clock.Latest)); ok {
			offsets[offset]++
		}
	}
	named, known := namedZone(zoneName)
	ambiguous := zoneName == "CST" || zoneName == "IST" || zoneName == "AST"
	switch {
	case clock.Latest == 0:
	case known && !ambiguous:
		clock.Offset = named
	case len(offsets) > 0:
		clock.Offset = slices.MaxFunc(slices.Sorted(maps.Keys(offsets)), func(a, b int64) int { return offsets[a] - offsets[b] })
	default:
		clock.Offset = named
		doubt = fmt.Sprintf("its times are in the zone %s, which is taken for UTC%s; journalctl --utc leaves no doubt",
			zoneName, time.Unix(0, 0).In(time.FixedZone("", int(named/1e9))).Format("-07:00"))
	}
	return clock, doubt
}

// payloadOfEntry is "" for a header, all of which is journalctl's own text.
func payloadOfEntry(l *Line) string {
	if l.IsJournalHeader() {
		return ""
	}
	return l.Payload
}

// klogTime returns the time in the klog header of a journal's line, which a node writes in UTC, or 0.
func klogTime(l *Line, latest int64) int64 {
	var inner Scanner
	if l.Host == "" || latest == 0 || !inner.klog(l.Payload) {
		return 0
	}
	return ResolveYear(inner.Time, latest)
}

// zoneBetween reports whether a time without a year is the moment utc in some zone, and that zone's offset.
func zoneBetween(local, utc int64) (offset int64, ok bool) {
	if utc <= 0 {
		return 0, false
	}
	gap := time.Duration(ResolveYear(local, utc) - utc)
	rounded := gap.Round(15 * time.Minute)
	return int64(rounded), (gap-rounded).Abs() <= 5*time.Second && rounded.Abs() <= 14*time.Hour
}
