package logline

import (
	"encoding/binary"
	"strings"
	"time"
)

// Times are nanoseconds since 1970, and 0 means none. A time without a year is
// placed in noYear, a leap year, which makes it negative.
const noYear = 1680

// ResolveYear gives a yearless time the latest year that puts it no later than
// two days after ref. Other times are returned as they are.
func ResolveYear(t, ref int64) int64 {
	if t >= 0 {
		return t
	}
	limit, at := time.Unix(0, ref).UTC().Add(48*time.Hour), time.Unix(0, t).UTC()
	for year := limit.Year(); ; year-- {
		if dated := at.AddDate(year-noYear, 0, 0); !dated.After(limit) && dated.Day() == at.Day() {
			return dated.UnixNano()
		}
	}
}

// A dayCache remembers the last date converted, as neighbouring lines share it.
type dayCache struct {
	key   int
	start int64
}

func (c *dayCache) midnight(year, month, day int) (int64, bool) {
	if key := year*10000 + month*100 + day; key != c.key || key == 0 {
		if month < 1 || month > 12 || day < 1 || day > 31 || year != noYear && (year < 1971 || year > 2200) {
			return 0, false
		}
		c.key, c.start = key, time.Date(year, time.Month(month), day, 0, 0, 0, 0, time.UTC).UnixNano()
	}
	return c.start, true
}

// twoDigits returns a negative number, also after scaling by 100, for anything but digits.
func twoDigits(a, b byte) int {
	a -= '0'
	if a > 9 {
		return -1_000_000
	}
	b -= '0'
	if b > 9 {
		return -1_000_000
	}
	return int(a)*10 + int(b)
}

// eightDigits converts all eight at once: pairs, then fours, then the whole.
func eightDigits(s string) (n uint64, ok bool) {
	const zeros, highs = 0x3030303030303030, 0xf0f0f0f0f0f0f0f0
	w := binary.LittleEndian.Uint64([]byte(s))
	ok = w&highs == zeros && (w+0x0606060606060606)&highs == zeros
	w -= zeros
	w = (w*10 + w>>8) & 0x00ff00ff00ff00ff
	w = (w*100 + w>>16) & 0x0000ffff0000ffff
	return (w*10000 + w>>32) & 0xffffffff, ok
}

// clock reads "15:04:05" with any fraction. Its length is 0 if s starts otherwise.
func clock(s string) (nanos int64, length int) {
	if len(s) < 8 || s[2] != ':' || s[5] != ':' {
		return 0, 0
	}
	h, m, sec := twoDigits(s[0], s[1]), twoDigits(s[3], s[4]), twoDigits(s[6], s[7])
	if h|m|sec < 0 {
		return 0, 0
	}
	nanos, length = int64(h*3600+m*60+sec)*1e9, 8
	if len(s) > 9 && (s[8] == '.' || s[8] == ',') && s[9]-'0' <= 9 {
		fraction := int64(0)
		for length = 9; length < len(s) && s[length]-'0' <= 9; length++ {
			if length < 18 {
				fraction = fraction*10 + int64(s[length]-'0')
			}
		}
		for digits := length - 9; digits < 9; digits++ {
			fraction *= 10
		}
		nanos += fraction
	}
	return nanos, length
}

// A minuteCache remembers the minute of the last time that the kubelet put before a line.
type minuteCache struct {
	text  [len("2006-01-02T15:04:")]byte
	start int64
}

const kubeletTime = len("2006-01-02T15:04:05.000000000Z")

// stamped is dated, with a short cut for nearly every line of a pod's log.
func (c *minuteCache) stamped(s string, days *dayCache) (t int64, length int) {
	if len(s) < kubeletTime || s[19] != '.' || s[29] != 'Z' {
		return days.dated(s)
	}
	first, ok := eightDigits(s[20:28])
	seconds, last := twoDigits(s[17], s[18]), s[28]-'0'
	if !ok || seconds < 0 || last > 9 {
		return days.dated(s)
	}
	within := int64(seconds)*1e9 + int64(first)*10 + int64(last)
	if s[:len(c.text)] == string(c.text[:]) && c.start != 0 {
		return c.start + within, kubeletTime
	}
	if t, length = days.dated(s); length == kubeletTime {
		copy(c.text[:], s)
		c.start = t - within
	}
	return t, length
}

// dated reads an RFC 3339 time, or one with slashes, a space or no zone.
func (c *dayCache) dated(s string) (t int64, length int) {
	if len(s) < 19 || s[4] != '-' && s[4] != '/' || s[7] != s[4] || s[10] != 'T' && s[10] != ' ' {
		return 0, 0
	}
	day, ok := c.midnight(twoDigits(s[0], s[1])*100+twoDigits(s[2], s[3]), twoDigits(s[5], s[6]), twoDigits(s[8], s[9]))
	nanos, length := clock(s[11:])
	if !ok || length == 0 || day < 0 {
		return 0, 0
	}
	offset, zoneLength := zone(s[11+length:])
	return day + nanos - offset, 11 + length + zoneLength
}

func zone(s string) (offset int64, length int) {
	if s != "" && s[0] == 'Z' {
		return 0, 1
	}
	if len(s) < 5 || s[0] != '+' && s[0] != '-' {
		return 0, 0
	}
	length = 5
	if s[3] == ':' && len(s) > 5 {
		length = 6
	}
	h, m := twoDigits(s[1], s[2]), twoDigits(s[length-2], s[length-1])
	if h|m < 0 {
		return 0, 0
	}
	offset = int64(h*60+m) * 60e9
	if s[0] == '-' {
		offset = -offset
	}
	return offset, length
}

// syslog reads "Aug 03 09:17:42.743802".
func (c *dayCache) syslog(s string) (t int64, length int) {
	if len(s) < 15 || s[3] != ' ' || s[6] != ' ' || s[9] != ':' {
		return 0, 0
	}
	month := strings.Index("JanFebMarAprMayJunJulAugSepOctNovDec", s[:3])
	day, ok := c.midnight(noYear, month/3+1, twoDigits(max(s[4], '0'), s[5]))
	nanos, length := clock(s[7:])
	if month%3 != 0 || !ok || length == 0 {
		return 0, 0
	}
	return day + nanos, 7 + length
}

// ParseTime reads the dated time that starts s, in any form that logs or objects use, or returns 0.
func ParseTime(s string) int64 {
	var c dayCache
	t, length := c.dated(s)
	if length > 0 && length < len(s) && s[length] == ' ' && s[length-1] != 'Z' { // as Go prints times
		offset, _ := zone(s[length+1:])
		t -= offset
	}
	return t
}
