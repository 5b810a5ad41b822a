package graph

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"inquest/index"
)

// A LoggedError is all the occurrences of one pattern of error in a container.
type LoggedError struct {
	// Note is its latest occurrence, with the lines that belong to it. For a stack trace, the origin is the deepest cause.
	index.Note
	Container string
	// First and Last are 0 where the log has no times. A line without a level is only seen in the tail of its log.
	First, Last index.Time
	Count       int
	// Lasting is set where it has come at least three times and, going by its rhythm, was still coming at the gather.
	Lasting bool
	// Answer is set where it is a line of an access log, and Rejected where its status is 4xx, which may be the client's fault.
	Answer, Rejected bool
}

type loggedError struct {
	LoggedError
	weight weight
	// atDeath is set where it is among the last words of an instance that died.
	atDeath bool
	inTail  bool
	times   []index.Time // of some of its occurrences, the latest among them
	counted int          // by entries, which overlap with the tails
}

// LoggedErrors returns the distinct errors of a pod's containers, whatever their level: up to eight of each, the most
// telling first. The failing container comes first and, of one that died, what killed it.
func LoggedErrors(g *Graph, pod *index.Pod) (errors []LoggedError) {
	for _, e := range loggedErrors(g, pod) {
		errors = append(errors, e.LoggedError)
	}
	return errors
}

func loggedErrors(g *Graph, pod *index.Pod) []loggedError {
	all, known := g.logged[pod.Ref]
	if known {
		return all
	}
	for i := range pod.Containers {
		all = append(all, errorsOfContainer(g, pod, &pod.Containers[i])...)
	}
	failing := FailingContainer(pod)
	isFailing := func(e loggedError) bool { return failing != nil && e.Container == failing.Name }
	slices.SortStableFunc(all, func(a, b loggedError) int { return cmp.Or(trueFirst(isFailing(a), isFailing(b)), moreTelling(a, b)) })
	g.logged[pod.Ref] = all
	return all
}

// errorTally gathers the errors of one container by pattern.
type errorTally struct {
	all   []*loggedError
	byKey map[string]*loggedError // by the pattern of the text, and by the PatternID of its entries
}

func (t *errorTally) find(text string) *loggedError {
	text, _, _ = strings.Cut(text, "\n")
	key := index.PatternOf(text)
	if t.byKey[key] == nil {
		t.byKey[key] = &loggedError{}
		t.all = append(t.all, t.byKey[key])
	}
	return t.byKey[key]
}

func (t *errorTally) of(line errorLine) *loggedError {
	if e := t.byKey[line.PatternID]; e != nil {
		return e
	}
	return t.find(line.Text)
}

func (t *errorTally) addLine(line errorLine, origin index.Origin, atDeath bool) {
	e := t.of(line)
	if line.PatternID != "" {
		t.byKey[line.PatternID] = e
	}
	if atDeath || !e.atDeath {
		e.Note, e.weight, e.atDeath = index.Note{Text: line.Text, Origin: origin}, line.weight, atDeath
	}
	// The previous log of a container that waits to restart is its current one over again.
	if e.inTail = true; line.Time == 0 || !slices.Contains(e.times, line.Time) {
		e.Count, e.times = e.Count+1, append(e.times, line.Time)
	}
}

func (t *errorTally) addEntry(entry *index.Entry, atDeath bool) {
	text, _, _ := strings.Cut(entry.Message, "\n")
	e := t.byKey[entry.PatternID()]
	if e == nil {
		w := weigh(index.Statement{Line: index.Line{Payload: text, Severity: entry.Severity}, Text: text})
		if w == noError {
			return
		}
		if e = t.find(text); !e.inTail {
			e.Note, e.weight, e.atDeath = index.Note{Text: text, Origin: entry.Origin}, w, atDeath && entry.Severity == index.Error
		}
	}
	e.counted += entry.Count
	e.First = min(cmp.Or(e.First, entry.Time), entry.Time)
	if e.Count < 3 {
		step := entry.End.Sub(entry.Time) / time.Duration(max(entry.Count-1, 1))
		for i := range min(entry.Count, rhythmLength) {
			e.times = append(e.times, entry.End.Add(-time.Duration(i)*step))
		}
	}
}

func errorsOfContainer(g *Graph, pod *index.Pod, c *index.Container) (errors []loggedError) {
	exit := c.Last
	if c.State.Phase == "terminated" {
		exit = c.State
	}
	died := exit.Phase != "" && (c.State.Phase != "running" || g.Index.Ongoing(exit.Finished))
	logs := slices.DeleteFunc(slices.Clone(g.Index.LogsOf(pod.Ref)), func(log *index.Log) bool { return log.Container != c.Name })
	slices.SortStableFunc(logs, func(a, b *index.Log) int {
		return cmp.Or(cmp.Compare(a.Last, b.Last), trueFirst(a.Previous, b.Previous))
	})
	var final *index.Log // the log that ends with its death
	var collected index.Time
	for _, log := range logs {
		if died && (c.State.Phase != "running" || log.Previous) {
			final = log
		}
		collected = g.Index.CollectedAt(log)
	}

	tally := errorTally{byKey: map[string]*loggedError{}}
	var lastWords []index.Statement
	for _, log := range logs {
		said := index.Statements(log.Tail())
		for _, line := range errorLines(said) {
			tally.addLine(line, line.Origin(), log == final)
		}
		if log == final {
			lastWords = said
		}
	}
	for _, e := range g.Index.EntriesOf(pod.Ref) {
		if e.Source == index.SourceLog && e.Actor == c.Name {
			tally.addEntry(e, died && e.End >= exit.Started && e.Time <= exit.Finished.Add(time.Second))
		}
	}
	if died {
		tally.addExit(pod, exit, lastWords)
	}

	for _, e := range tally.all {
		e.Container, e.Answer, e.Rejected = c.Name, access.MatchString(e.Text), e.weight == rejected
		e.settle(g.Index, collected)
		if e.weight > rejected || e.Lasting {
			errors = append(errors, *e)
		}
	}
	// Echoes and parting words stay only for want of anything better.
	if slices.ContainsFunc(errors, func(e loggedError) bool { return e.weight > echo && (e.atDeath || e.Lasting) }) {
		errors = slices.DeleteFunc(errors, func(e loggedError) bool { return e.weight == echo || e.weight == parted })
	}
	// A wait that came to an end is no error.
	errors = slices.DeleteFunc(errors, func(e loggedError) bool {
		return e.weight <= echo && !e.Lasting && (c.Ready || exit.ExitCode == 0 && died)
	})
	slices.SortStableFunc(errors, moreTelling)
	const most = 8
	return errors[:min(len(errors), most)]
}

// addExit adds the errors of a termination message or, with no error in sight, the program's last words.
func (t *errorTally) addExit(pod *index.Pod, exit index.ContainerState, lastWords []index.Statement) {
	origin := pod.Origin
	origin.Line = max(exit.Line, origin.Line)
	var lines []index.Line
	for text := range strings.Lines(exit.Message) {
		lines = append(lines, index.Line{Raw: strings.TrimRight(text, "\n"), Number: len(lines) + 1, Time: exit.Finished})
	}
	message := index.Statements(lines)
	known := func() bool { return slices.ContainsFunc(t.all, func(e *loggedError) bool { return e.atDeath }) }
	inLog := known()
	for _, line := range errorLines(message) {
		// The message is often the end of the log over again.
		if e := t.of(line); !e.atDeath {
			t.addLine(line, origin, true)
			e.inTail = !inLog
		}
	}
	if known() {
		return
	}
	if len(lastWords) > 0 && exit.ExitCode > 0 && exit.ExitCode < 128 {
		message = lastWords
	}
	if i := slices.IndexFunc(message, func(s index.Statement) bool { return usage.MatchString(s.Text) }); i >= 0 {
		message = message[:i]
	}
	if n := len(message) - 1; n >= 0 && message[n].Text != "" {
		if message[n].Log != nil {
			origin = message[n].Origin()
		}
		t.addLine(errorLine{Statement: message[n], weight: parted}, origin, true)
	}
}

// rhythmLength is how many of an error's latest occurrences give its rhythm.
const rhythmLength = 10

// settle works out the error's span, and whether it lasts. collected is when its log was fetched, or 0 if that is unknown.
func (e *loggedError) settle(ix *index.Index, collected index.Time) {
	slices.Sort(e.times)
	times := slices.Compact(e.times)
	if len(times) == 0 {
		return
	}
	e.First, e.Last, e.Count = min(cmp.Or(e.First, times[0]), times[0]), times[len(times)-1], max(e.Count, e.counted)
	quiet := ix.Quiet(e.Last)
	if collected != 0 {
		quiet = collected.Sub(e.Last)
	}
	const slack = 20 * time.Second // for the time that collecting takes
	e.Lasting = e.Count >= 3 && quiet <= 3*rhythmOf(times)+slack && quiet <= e.Last.Sub(e.First) && ix.Ongoing(e.Last)
}

// rhythmOf returns the median gap among the latest of some sorted times. Those within a second count as one.
func rhythmOf(times []index.Time) time.Duration {
	var gaps []time.Duration
	for i := max(len(times)-rhythmLength, 1); i < len(times); i++ {
		if gap := times[i].Sub(times[i-1]); gap >= time.Second {
			gaps = append(gaps, gap)
		}
	}
	if len(gaps) < 2 {
		return 0
	}
	slices.Sort(gaps)
	return gaps[(len(gaps)-1)/2]
}

func moreTelling(a, b loggedError) int {
	return cmp.Or(
		trueFirst(a.atDeath, b.atDeath), trueFirst(a.Lasting && !a.atDeath, b.Lasting && !b.atDeath),
		trueFirst(a.inTail && a.weight > echo, b.inTail && b.weight > echo), cmp.Compare(b.weight, a.weight),
		cmp.Compare(b.Last, a.Last), cmp.Compare(b.Origin.Line, a.Origin.Line),
	)
}

func trueFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return -1
	}
	return 1
}
