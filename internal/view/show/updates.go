package show

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"time"

	"inquest/index"
	"inquest/internal/base/prose"
)

var updatesTopic = &Topic{
	Name:    "updates",
	Answers: "the install and each update, how long it took, and the order in which operators finished",
	run:     showUpdates,
}

type update struct {
	about
	Version string         `show:"version"`
	Kind    string         `show:"kind"`
	State   string         `show:"state"`
	Started index.Time     `show:"started"`
	Ended   index.Time     `show:"ended"`
	Took    *time.Duration `show:"took"`
}

type operatorUpdate struct {
	about
	Version  string         `show:"version,wide"`
	Operator string         `show:"operator"`
	State    string         `show:"state"`
	Finished index.Time     `show:"finished"`
	After    *time.Duration `show:"after"`
	KnownBy  string         `show:"knownBy"`
}

func showUpdates(p *pass) {
	history := p.Cluster.History
	var updates []update
	for i, u := range history {
		row := update{Version: u.Version, Kind: "update", State: u.State, Started: u.Started, Ended: u.Completed}
		row.about = about{object: p.Cluster.Object.Ref, origin: u.Entry.Origin}
		if i == len(history)-1 {
			row.Kind = "install"
		}
		row.Took = between(u.Started, u.Completed)
		switch {
		case u.Done():
		case i == 0:
			row.State, row.Took = "Under way", between(u.Started, p.Now)
			if p.Cluster.Conditions.Get("Failing").Is(index.True) {
				row.State, row.severity = "Failing", index.Error
			}
		default:
			row.State, row.severity = "Abandoned", index.Warning
		}
		updates = append(updates, row)
	}
	table := addTable(p, "history", "History, newest first", updates)
	if len(updates) == 0 {
		table.Missing = "the ClusterVersion, or its history, was not collected"
		return
	}
	sayLatestUpdate(p, updates[0], addOperatorOrder(p, "operators", updates[0], true))
	for _, u := range updates[1:] {
		addOperatorOrder(p, "operators-"+u.Version, u, false)
	}
}

// addOperatorOrder lists when each operator finished. Of an earlier update, only events and logs can tell.
func addOperatorOrder(p *pass, name string, u update, isLatest bool) (rows []operatorUpdate) {
	for _, op := range p.Operators {
		row := operatorUpdate{about: aboutObject(op.Object), Version: u.Version, Operator: op.Name, State: "Done"}
		row.readFinish(p, op, u, isLatest)
		row.After = between(u.Started, row.Finished)
		if isLatest || row.Finished != 0 {
			rows = append(rows, row)
		}
	}
	slices.SortStableFunc(rows, func(a, b operatorUpdate) int {
		const never = index.Time(math.MaxInt64)
		byTime := cmp.Compare(cmp.Or(a.Finished, never), cmp.Or(b.Finished, never))
		return cmp.Or(byTime, strings.Compare(a.State, b.State))
	})
	if !isLatest && len(rows) == 0 {
		return nil
	}
	table := addTable(p, name, "Operators, as they reached "+u.Version, rows)
	if !isLatest {
		table.Top = 5
	}
	if len(p.Operators) == 0 {
		table.Missing = "no ClusterOperators were collected"
	}
	return rows
}

func (row *operatorUpdate) readFinish(p *pass, op *index.Operator, u update, isLatest bool) {
	progressing, available := op.Conditions.Get("Progressing"), op.Conditions.Get("Available")
	if isLatest && op.Version != u.Version {
		switch {
		case op.Degraded().Is(index.True) || available.Is(index.False):
			row.State, row.severity = "Failing", index.Error
		case progressing.Is(index.True):
			row.State = "Updating"
		default:
			row.State = "Waiting"
		}
		return
	}
	isWithin := func(t index.Time) bool { return t != 0 && t >= u.Started && t <= cmp.Or(u.Ended, p.Now) }
	// At an install, an operator states its version at once, and is done when it is available too.
	if isLatest && u.Kind == "install" && available.Is(index.True) && isWithin(available.Since) {
		row.Finished, row.KnownBy, row.origin = available.Since, "Available", available.Origin
	}
	for _, e := range p.From(index.SourceOperator) {
		isChange := e.Object == op.Ref && strings.HasPrefix(e.Message, "operator version changed ")
		if isChange && strings.HasSuffix(e.Message, " to "+u.Version) {
			if e.Time > row.Finished {
				row.Finished, row.KnownBy, row.origin = e.Time, "version change", e.Origin
			}
			return
		}
	}
	if isLatest && row.Finished == 0 && progressing.Is(index.False) && isWithin(progressing.Since) {
		row.Finished, row.KnownBy, row.origin = progressing.Since, "Progressing", progressing.Origin
	}
}

func sayLatestUpdate(p *pass, u update, operators []operatorUpdate) {
	what := "The update to " + u.Version
	if u.Kind == "install" {
		what = "The install of " + u.Version
	}
	took := "an unknown time"
	if u.Took != nil {
		took = prose.Duration(*u.Took)
	}
	if u.State == "Completed" {
		p.say("%s completed in %s.", what, took)
		return
	}
	p.say("%s has run for %s, and is %s.", what, took, strings.ToLower(u.State))
	done := 0
	var atWork []string
	for _, op := range operators {
		if op.State == "Done" {
			done++
		} else if op.State != "Waiting" {
			atWork = append(atWork, op.Operator)
		}
	}
	if len(operators) > 0 {
		p.say("%d of %s reached it.", done, prose.Count(len(operators), "operator"))
	}
	if len(atWork) > 0 {
		p.say("Updating or failing: %s.", prose.List(atWork))
	}
}
