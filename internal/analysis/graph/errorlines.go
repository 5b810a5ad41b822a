package graph

import (
	"slices"
	"strings"
	"time"

	"inquest/index"
	"inquest/internal/analysis/errtext"
	"inquest/internal/base/match"
)

// A weight is how much a line tells of what went wrong.
type weight int

const (
	noError  weight = iota
	rejected        // an access line with a status of 4xx, which counts only where it lasts
	parted          // what a program says as it goes
	echo            // a loop's word that it waits, which at least names what for
	warned
	failed
)

// An errorLine is a statement that tells of an error. Its Text includes the lines that belong to it.
type errorLine struct {
	index.Statement
	weight weight
}

var (
	// stackFrame matches the lines of a trace whose start is out of sight.
	stackFrame = match.MustCompile(`^(?:\s+\S|goroutine \d+|created by |[\w./*()-]+\(.*\)$|Traceback )`)
	waited     = match.MustCompile(`timed out waiting for|failed to wait for`)
	waiting    = match.MustCompile(`(?i)^(?:still )?waiting (?:for|on) \S|\bis (?:unavailable|not (?:yet )?(?:ready|up))\b.*\b(?:sleep|wait|retry)`)
	// parting matches what programs say as they go, after the error that made them.
	parting = match.MustCompile(
		`(?i)shutting down|shut down|exiting|exit(?:ed)? (?:with|status|code)|context canceled|signal|sigterm|` +
			`will retry|another attempt|retrying|giving up|see .* for (?:more )?details|run .* --help|startup failed$|failed to start$`,
	)
	fatalStart = match.MustCompile(`(?i)^(?:F\d{4} |panic:|fatal|caused by:)`)
	fatalWords = match.MustCompile(
		`(?i)\b(?:fatal|emerg|crit(?:ical)?)\b|permission denied|read-only file system|` +
			`no space left|exec format error|out of memory|address already in use|too many open files`,
	)
	// tuning matches the advice on the host's settings that servers give at every start.
	tuning = match.MustCompile(`(?i)overcommit|transparent huge ?pages|somaxconn|no config file specified|can not modify /etc/nginx`)
	access = match.MustCompile(`"[A-Z]{3,7} \S+ HTTP/[\d.]+" (\d)\d\d\b`)
	usage  = match.MustCompile(`(?i)^usage(?::| of )`)
	// detail matches the lines with which PostgreSQL goes on after an error.
	detail = match.MustCompile(`\b(?:DETAIL|HINT|CONTEXT|STATEMENT):  .*`)
)

// errorLines picks the errors among a log's statements, in their order.
func errorLines(said []index.Statement) (lines []errorLine) {
	inUsage := false
	for i := 0; i < len(said); i++ {
		s := said[i]
		inUsage = usage.MatchString(s.Text) || inUsage && (s.Text == "" || s.Text != s.Payload && s.Severity == index.Info || strings.HasSuffix(s.Text, ":"))
		if inUsage {
			continue
		}
		line := errorLine{Statement: s, weight: weigh(s)}
		// What stands right before a usage text is the complaint, however it is worded.
		if line.weight == noError && isBare(s) && i+1 < len(said) && usage.MatchString(said[i+1].Text) {
			line.weight = failed
		}
		if line.weight == noError {
			continue
		}
		more := linesBelonging(s, said[i+1:])
		line.Text = strings.Join(append([]string{s.Text}, more...), "\n")
		i += len(more)
		lines = append(lines, line)
	}
	for i := range lines {
		if slices.ContainsFunc(lines[max(i-4, 0):i], lines[i].sumsUp) {
			lines[i].weight = min(lines[i].weight, echo)
		}
	}
	return lines
}

func isFatal(text string) bool { return fatalStart.MatchString(text) || fatalWords.MatchString(text) }

func weigh(s index.Statement) weight {
	text := s.Payload
	if s.Trace {
		text = s.Text
	} else if found := access.FindStringSubmatch(text); found != nil && s.Severity == index.Info {
		return map[string]weight{"4": rejected, "5": warned}[found[1]]
	}
	switch {
	case s.Trace && s.Severity == index.Error:
		return failed
	case stackFrame.MatchString(text) && (!strings.Contains(text, ": ") || strings.HasSuffix(text, ",")), tuning.MatchString(text):
		return noError
	case s.Trace, s.Severity == index.Error, isFatal(text), errtext.TellsOfFailure(text), errtext.CallIn(text).Fault != errtext.NoCall && isBare(s),
		errtext.CallIn(text).Fault.Unreached():
	case waiting.MatchString(s.Text):
		return echo
	default:
		return noError
	}
	switch {
	case parting.MatchString(text) && len(errtext.Clauses(s.Text)) < 3 && errtext.CallIn(text).Host == "":
		return parted
	case waited.MatchString(text), s.Severity == index.Warning && !isFatal(text):
		return warned // a wait that ran out says less than the error that it was waiting on
	}
	return failed
}

// isBare reports whether a line has no header, such as a time or a level.
func isBare(s index.Statement) bool {
	return !s.Trace && s.Text != "" && s.Text == strings.TrimSpace(s.Payload) && (s.Text[0] < '0' || s.Text[0] > '9')
}

// linesBelonging returns the text of the first of the following statements, as far as they go on with an error.
func linesBelonging(s index.Statement, following []index.Statement) (more []string) {
	const most = 4
	opens := strings.HasSuffix(s.Text, ":") || strings.HasSuffix(s.Text, "***")
	for _, next := range following[:min(len(following), most)] {
		opens = opens || strings.HasPrefix(next.Text, ">>> ")
		switch found := detail.FindString(next.Text); {
		case found != "":
			more = append(more, found)
		case opens && isBare(next) && next.Time.Sub(s.Time) < time.Second && !usage.MatchString(next.Text):
			more = append(more, next.Text)
		default:
			return more
		}
	}
	return more
}

// sumsUp reports whether l is a short line, such as "errors found in configuration", that only sums up an earlier one.
func (l errorLine) sumsUp(earlier errorLine) bool {
	return !l.Trace && earlier.weight >= warned && l.Number-earlier.Number <= 4 && l.Time.Sub(earlier.Time) <= time.Second &&
		len(l.Text) <= 70 && len(earlier.Text) > 2*len(l.Text) && len(errtext.Clauses(l.Text)) <= 1
}
