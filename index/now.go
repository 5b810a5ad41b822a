package index

import (
	"cmp"
	"time"
)

func (l *loader) saw(t Time) { l.latest = max(l.latest, t) }

func (l *loader) settleNow() {
	var gathered Time
	for _, a := range l.Archives {
		gathered = max(gathered, a.GatherEnd)
	}
	l.Now = cmp.Or(l.opts.Now, gathered, l.latest)
	if l.Now == 0 {
		l.Now = l.nowFromFileTimes()
	}
	l.yearOf = cmp.Or(gathered, l.Now)
}

// nowFromFileTimes is the last resort, where nothing in the input has a year.
func (l *loader) nowFromFileTimes() Time {
	var newest source
	for i, a := range l.Archives {
		for _, f := range a.Files {
			if newest.File == nil || f.ModTime.After(newest.ModTime) {
				newest = source{f, i}
			}
		}
	}
	if newest.File == nil {
		return 0
	}
	modified, message := newest.ModTime, "nothing in the input has a year, so times are dated by this file's modification time; --now sets it"
	if modified.Year() <= 1970 || modified.Year() > 2200 {
		modified, message = time.Date(2000, 12, 30, 0, 0, 0, 0, time.UTC), "nothing in the input has a year, so 2000 stands in for it; --now sets it"
	}
	if len(l.Logs) > 0 || l.opts.Only == nil {
		l.Problems = append(l.Problems, Problem{Origin: newest.at(0), Message: message})
	}
	var last Time
	for _, log := range l.Logs {
		last = max(last, log.lastYearless(TimeOf(modified)))
	}
	return cmp.Or(last, TimeOf(modified))
}
