package index

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"inquest/index/internal/logline"
)

// A Time is nanoseconds since 1970. Zero means that it is not known.
type Time int64

// TimeOf converts t.
func TimeOf(t time.Time) Time { return Time(t.UnixNano()) }

// ParseTime reads a time as objects and logs write it, or returns 0.
func ParseTime(s string) Time { return Time(logline.ParseTime(s)) }

// UTC converts t.
func (t Time) UTC() time.Time { return time.Unix(0, int64(t)).UTC() }

// Add returns t+d.
func (t Time) Add(d time.Duration) Time { return t + Time(d) }

// Sub returns t-u.
func (t Time) Sub(u Time) time.Duration { return time.Duration(t - u) }

// String gives t to the second, in UTC.
func (t Time) String() string {
	if t == 0 {
		return "an unknown time"
	}
	return t.UTC().Format("2006-01-02 15:04:05Z")
}

// ParseMoment reads a time as people type it: a date with or without a time and
// zone, a time of day (its last occurrence up to now), or a distance back from
// now such as -15m or 2d.
func ParseMoment(s string, now Time) (Time, error) {
	upper := strings.Replace(strings.ToUpper(s), " ", "T", 1)
	for _, layout := range []string{
		"2006-01-02T15:04:05Z07:00", "2006-01-02T15:04:05Z0700", "2006-01-02T15:04:05",
		"2006-01-02T15:04Z07:00", "2006-01-02T15:04", "2006-01-02",
	} {
		if t, err := time.Parse(layout, upper); err == nil {
			if t.Year() <= 1970 || t.Year() > 2200 {
				return 0, fmt.Errorf("the year %d is out of range", t.Year())
			}
			return TimeOf(t), nil
		}
	}
	for _, layout := range []string{"15:04:05Z07:00", "15:04:05", "15:04Z07:00", "15:04"} {
		if clock, err := time.Parse(layout, upper); err == nil {
			year, month, day := now.UTC().In(clock.Location()).Date()
			t := TimeOf(clock.AddDate(year, int(month)-1, day-1))
			if t > now {
				t = t.Add(-24 * time.Hour)
			}
			return t, nil
		}
	}
	if back, err := parseDuration(strings.TrimPrefix(strings.ToLower(s), "-")); err == nil {
		return now.Add(-back), nil
	}
	if strings.EqualFold(s, "now") {
		return now, nil
	}
	return 0, fmt.Errorf("%q is not a time; write 09:20, 2021-08-03T09:30:00Z or -15m", s)
}

// parseDuration is time.ParseDuration with days.
func parseDuration(s string) (time.Duration, error) {
	days, rest, ok := strings.Cut(s, "d")
	if !ok {
		return time.ParseDuration(s)
	}
	n, err := strconv.ParseUint(days, 10, 14)
	var part time.Duration
	var partErr error
	if rest != "" {
		part, partErr = time.ParseDuration(rest)
	}
	return time.Duration(n)*24*time.Hour + part, errors.Join(err, partErr)
}
