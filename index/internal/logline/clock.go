package logline

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"inquest/internal/base/match"

	"github.com/charmbracelet/x/ansi"
)

// A Clock dates the times of a log that have neither year nor zone. The zero Clock leaves them as they are.
type Clock struct {
	// Latest is a moment that no line is much later than, nor a year earlier.
	Latest int64
	// Offset is how far the log's times are ahead of UTC.
	Offset int64
	// Zone names a place whose summer time the log follows, and which then overrides Offset.
	Zone string
	// Unnamed is set where only its messages tell the offset, so that it may change at any line.
	Unnamed bool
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

// namedZone reads a zone such as EST, +03 or +0530. It is not certain of a name that several zones share.
func namedZone(name string) (offset int64, certain bool) {
	if len(name) == len("+03") && (name[0] == '+' || name[0] == '-') {
		name += "00"
	}
	if offset, length := zone(name); length > 0 {
		return offset, true
	}
	minutes, known := zoneOffsets[name]
	return minutes * int64(time.Minute), known && name != "CST" && name != "IST" && name != "AST"
}

var (
	// journalMoment is how journalctl writes a time in its header, and on each line of -o short-full.
	journalMoment = match.MustCompile(`[A-Z][a-z]{2} (20\d\d-\d\d-\d\d \d\d:\d\d:\d\d) ([\w+-]+)`)
	datedMoment   = match.MustCompile(`20\d\d[-/]\d\d[-/]\d\d[T ]\d\d:\d\d:\d\d[.\d]*(?:Z| ?[+-]\d\d:?\d\d)?`)
)

// FindClock looks in the first lines of a log for its year and zone: in what journalctl wrote,
// or in messages that repeat their line's time in full. doubt is set where a zone had to be guessed.
func FindClock(head string) (clock Clock, doubt string) {
	const enough = 200
	var named []namedMoment
	offsets := map[int64]int{} // how many lines bear out each
	if strings.IndexByte(head, '\x1b') >= 0 {
		head = ansi.Strip(head)
	}
	var s Scanner
	s.Reset(head, 1, false)
	for s.Next() && s.Number <= enough {
		local := s.Time
		if moments := journalMomentsOf(&s.Line); len(moments) > 0 {
			named, local = append(named, moments...), moments[len(moments)-1].local
			clock.Latest = local + 30*day
		} else if local >= 0 {
			continue
		}
		if s.IsJournalHeader() {
			continue
		}
		stated := ParseTime(datedMoment.FindString(s.Payload))
		if offset, ok := zoneBetween(local, stated); ok {
			clock.Latest = cmp.Or(clock.Latest, stated+330*day)
			offsets[offset]++
		} else if offset, ok := zoneBetween(local, klogTime(&s.Line, clock.Latest)); ok {
			offsets[offset]++
		}
	}
	if clock.Latest == 0 {
		return Clock{}, ""
	}
	var zoneName string
	if len(named) > 0 {
		zoneName = named[len(named)-1].zone
	}
	var certain bool
	clock.Offset, certain = namedZone(zoneName)
	if !certain && len(offsets) > 0 {
		clock.Offset = slices.MaxFunc(slices.Sorted(maps.Keys(offsets)), func(a, b int64) int { return offsets[a] - offsets[b] })
	}
	clock.Zone = summerZoneOf(named, clock.Offset)
	clock.Unnamed = !certain && clock.Zone == ""
	// Two names, such as CST and CDT, settle each other.
	if certain || len(offsets) > 0 || clock.Zone != "" && named[0].zone != zoneName {
		return clock, ""
	}
	guess := time.Unix(0, 0).In(time.FixedZone("", int(clock.Offset/1e9))).Format("-07:00")
	return clock, fmt.Sprintf("its times are in the zone %s, which is taken for UTC%s; journalctl --utc leaves no doubt",
		zoneName, guess)
}

// journalMomentsOf returns the local times that journalctl itself wrote in full on a line.
func journalMomentsOf(l *Line) (moments []namedMoment) {
	written := l.Raw
	if !l.IsJournalHeader() {
		written = strings.TrimSuffix(l.Raw, l.Payload)
	}
	for _, found := range journalMoment.FindAllStringSubmatch(written, 2) {
		if local := ParseTime(found[1]); local != 0 {
			moments = append(moments, namedMoment{local, found[2]})
		}
	}
	return moments
}

// klogTime returns the time in the klog header of a journal's line, which a node writes in UTC, or 0.
func klogTime(l *Line, latest int64) int64 {
	var inner Scanner
	if l.Host == "" || latest == 0 || !inner.klog(l.Payload) {
		return 0
	}
	return ResolveYear(inner.Time, latest)
}

// zoneBetween reports whether a local time, with or without a year, is the moment utc in some zone, and that zone's offset.
func zoneBetween(local, utc int64) (offset int64, ok bool) {
	if utc <= 0 {
		return 0, false
	}
	gap := time.Duration(ResolveYear(local, utc) - utc)
	rounded := gap.Round(15 * time.Minute)
	return int64(rounded), (gap-rounded).Abs() <= 5*time.Second && rounded.Abs() <= 14*time.Hour
}
