package index

import (
	"cmp"
	"time"

	"inquest/index/internal/logline"
)

func settleNow(a *assembly) {
	var gathered Time
	for _, gather := range a.ix.Archives {
		gathered = max(gathered, gather.GatherEnd)
	}
	a.ix.Now = cmp.Or(a.opts.Now, gathered, a.latest)
	a.ix.Dated = a.opts.Now != 0 || gathered != 0 || a.heartbeat
	if a.ix.Now == 0 {
		a.ix.Now = nowFromFileTimes(a)
	}
	a.ix.Horizon = horizon(a.gathers, a.ix.Now)
	a.ix.yearOf = cmp.Or(gathered, a.ix.Now)
}

// nowFromFileTimes is the last resort, where nothing in the input has a year.
func nowFromFileTimes(a *assembly) Time {
	var newest sourceFile
	for i, gather := range a.ix.Archives {
		for _, f := range gather.Files {
			if newest.File == nil || f.ModTime.After(newest.ModTime) {
				newest = sourceFile{File: f, archive: i}
			}
		}
	}
	if newest.File == nil {
		return 0
	}
	modified := newest.ModTime
	message := "nothing in the input has a year, so times are dated by this file's modification time; --now sets it"
	if modified.Year() <= 1970 || modified.Year() > 2200 {
		modified = time.Date(2000, 12, 30, 0, 0, 0, 0, time.UTC)
		message = "nothing in the input has a year, so 2000 stands in for it; --now sets it"
	}
	if len(a.ix.Logs) > 0 || a.opts.Only == nil {
		a.ix.Problems = append(a.ix.Problems, Problem{Origin: newest.at(0), Message: message})
	}
	var last Time
	for _, log := range a.ix.Logs {
		for _, b := range log.store.Blocks {
			for _, t := range []int64{b.Yearless.First, b.Yearless.Last} {
				last = max(last, Time(logline.ResolveYear(t, modified.UnixNano())))
			}
		}
	}
	return cmp.Or(last, TimeOf(modified))
}
