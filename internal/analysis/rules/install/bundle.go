package install

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"inquest/index"
	"inquest/internal/analysis/diagnose"
	"inquest/internal/analysis/diagnose/collect"
	"inquest/internal/analysis/diagnose/message"
	"inquest/internal/base/match"
)

// bundleFiles returns the files, by their origin, whose path matches.
func bundleFiles(p *diagnose.Pass, pattern *match.Regexp) (origins []index.Origin) {
	for i, a := range p.Archives {
		for _, file := range a.Files {
			if file.Size > 0 && pattern.MatchString(file.Path) {
				origins = append(origins, index.Origin{Archive: i, File: file.Path, Line: 1})
			}
		}
	}
	return origins
}

// readText returns the start of one of a bundle's small files.
func readText(p *diagnose.Pass, origin index.Origin) string {
	const most = 16 << 20
	content, err := io.ReadAll(io.LimitReader(p.File(origin).Open(), most))
	if err != nil {
		p.Unreadable(err)
	}
	return string(content)
}

// matchesIn returns the first group of each line of a file that matches, with its origin.
func matchesIn(p *diagnose.Pass, origin index.Origin, pattern *match.Regexp) (notes []index.Note) {
	for line := range strings.Lines(readText(p, origin)) {
		if text := message.Capture(pattern, line); text != "" {
			notes = append(notes, index.Note{Text: text, Origin: origin})
		}
		origin.Line++
	}
	return notes
}

var (
	recordFile      = match.MustCompile(`(?:^|/)bootstrap/services/[^/]+\.json$`)
	failedUnitsFile = match.MustCompile(`(?:^|/)failed-units\.txt$`)
	gatherLogFile   = match.MustCompile(`^(?:[^/]+/)?gather\.log$`)
	masterFile      = match.MustCompile(`(?:^|/)control-plane/[^/]+/`)

	failedUnit  = match.MustCompile(`([\w@.-]+)\.service +loaded +failed`)
	triedMaster = match.MustCompile(`^Collecting info from (\S+)`)
)

// silentMasters returns the masters that the installer tried to collect from, and got nothing of.
func silentMasters(p *diagnose.Pass) (masters []index.Note) {
	reached := map[string]bool{}
	for _, origin := range bundleFiles(p, masterFile) {
		reached[hostOf(origin.File)] = true
	}
	for _, origin := range bundleFiles(p, gatherLogFile) {
		masters = append(masters, matchesIn(p, origin, triedMaster)...)
	}
	return collect.Without(masters, func(m index.Note) bool { return reached[m.Text] })
}

// A record is one step in the file that each bootstrap service keeps of its runs.
type record struct {
	Timestamp, Phase, Stage, Result, ErrorMessage string
}

// A recordedFailure is a service whose last run, by its own records, failed.
type recordedFailure struct {
	service, stage string
	runs           int
	since          index.Time
	lastError      index.Note
}

var errorField = match.MustCompile(`("errorMessage")`)

func recordedFailures(p *diagnose.Pass) (failures []recordedFailure) {
	for _, origin := range bundleFiles(p, recordFile) {
		var records []record
		if err := json.Unmarshal([]byte(readText(p, origin)), &records); err != nil {
			p.Unreadable(fmt.Errorf("%s: %w", origin.File, err))
			continue
		}
		var failure recordedFailure
		for _, r := range records {
			switch {
			case r.Phase == "service end" && r.Result == "success", r.Result == "success" && r.Stage == failure.stage:
				failure = recordedFailure{}
			case r.Result == "failure":
				failure.runs += collect.Rank(r.Phase == "service end")
				failure.stage = cmp.Or(r.Stage, failure.stage)
				failure.since = cmp.Or(failure.since, index.ParseTime(r.Timestamp))
				failure.lastError = index.Note{Text: lastErrorIn(r.ErrorMessage), Origin: origin}
			}
		}
		if failure.runs == 0 {
			continue
		}
		if fields := matchesIn(p, origin, errorField); len(fields) > 0 {
			failure.lastError.Origin = fields[len(fields)-1].Origin
		}
		failure.service = strings.TrimSuffix(path.Base(origin.File), ".json")
		failures = append(failures, failure)
	}
	return failures
}

// lastErrorIn picks from the last lines of a service's output.
func lastErrorIn(output string) string {
	lines := strings.Split(strings.TrimSpace(output), "\n")
	for _, line := range slices.Backward(lines) {
		if errorWords.MatchString(line) {
			return line
		}
	}
	return lines[len(lines)-1]
}

// lastErrorOf returns the line on which a container of a host last ended. Its Log is nil where there is none.
func lastErrorOf(p *diagnose.Pass, h *host, container string) (last index.Line) {
	var newest *index.Log
	for _, log := range p.Logs {
		if log.Object.Namespace == h.name && log.Container == container &&
			(newest == nil || log.Last > newest.Last) {
			newest = log
		}
	}
	if newest == nil {
		return last
	}
	rank := 1
	for line, err := range newest.Read(1) {
		if err != nil {
			p.Unreadable(err)
			break
		}
		if r := errorRank(line); r >= rank {
			last, rank = line, r
		}
	}
	return last
}
