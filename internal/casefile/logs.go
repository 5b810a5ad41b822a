package casefile

import (
	"cmp"
	"context"
	"iter"
	"slices"
	"strings"

	"inquest/index"
	"inquest/internal/base/scanplan"
	"inquest/internal/kube"
)

// A LogsRequest asks for the logs of containers, as oc logs does, or for a node's journal.
type LogsRequest struct {
	// Target is POD, node/NAME, or KIND/NAME for a pod or for what has pods. Selector chooses pods instead.
	Target, Selector string
	Namespace        string
	// Container defaults to the pod's first, and Unit to kubelet. Unit may be several with commas, or AllUnits.
	Container, Unit string
	// AllPods takes all of a workload's pods, and not only the one that oc would.
	AllPods, AllContainers bool
	// Previous asks for the last dead instance of each container.
	Previous bool
	// Since and Until are moments, as index.ParseMoment reads them.
	Since, Until string
	// Tail keeps that many last lines of each container. A negative one keeps all.
	Tail int
	// Keep, if set, chooses lines before Tail counts them.
	Keep func(*index.Line) bool
}

// AllUnits is the Unit for all of a node's journals.
const AllUnits = "journal"

// A LogStream is the answer to a LogsRequest. Its lines are as they stand in the files.
type LogStream struct {
	// Notes say which pod or container was picked, and which have no log.
	Notes []string
	// Mixed is set where the lines are those of several containers.
	Mixed bool
	// Lines are in time order. An error ends them.
	Lines iter.Seq2[index.Line, error]
}

func (r LogsRequest) target() (kind, name string) {
	kind, name, qualified := strings.Cut(r.Target, "/")
	if !qualified {
		return "pod", r.Target
	}
	switch strings.ToLower(kind) {
	case "pod", "pods", "po":
		return "pod", name
	case "node", "nodes", "no":
		return "node", name
	}
	return kind, name
}

// Selection checks r, and returns all that ReadLogs needs read.
func (r LogsRequest) Selection() (*scanplan.Selection, error) {
	for _, moment := range []string{r.Since, r.Until} {
		if _, err := index.ParseMoment(moment, 0); err != nil && moment != "" {
			return nil, Invalidf("%v", err)
		}
	}
	if _, err := kube.ParseFilter(r.Selector, ""); err != nil {
		return nil, Invalidf("%v", err)
	}
	kind, name := r.target()
	switch {
	case (name == "") == (r.Selector == ""):
		return nil, Invalidf("logs takes one of POD, KIND/NAME and a label selector")
	case r.Unit != "" && kind != "node":
		return nil, Invalidf("only node/NAME has units")
	case r.AllContainers && r.Container != "":
		return nil, Invalidf("ask for one container or for all, not for both")
	case kind == "pod" || kind == "node":
		return &scanplan.Selection{Logs: true, Namespace: r.Namespace, Pod: name}, nil
	}
	// The owners in between lead from a workload without a selector, such as a CronJob, to its pods.
	return &scanplan.Selection{Logs: true, Namespace: r.Namespace, Kinds: []string{kind, "jobs"}}, nil
}

// ReadLogs finds the logs that r asks for.
func (c *Case) ReadLogs(ctx context.Context, r LogsRequest) (*LogStream, error) {
	if _, err := r.Selection(); err != nil {
		return nil, err
	}
	finder := &logFinder{LogsRequest: r, ix: c.Raw}
	logs, err := finder.find()
	if err != nil {
		return nil, err
	}
	lines := logs[0].Read(1)
	if len(logs) > 1 { // the files may overlap in any way, so only time can order them
		lines = c.Raw.Search(ctx, index.Search{Logs: logs})
	}
	since, _ := index.ParseMoment(r.Since, c.Now)
	until, _ := index.ParseMoment(r.Until, c.Now)
	lines = keepLines(lines, func(l *index.Line) bool {
		return l.Time >= since && (until == 0 || l.Time <= until) && finder.keeps(l) && (r.Keep == nil || r.Keep(l))
	})
	if r.Tail >= 0 {
		lines = lastLines(lines, r.Tail)
	}
	mixed := slices.ContainsFunc(logs, func(log *index.Log) bool { return containerOf(log) != containerOf(logs[0]) })
	return &LogStream{Notes: finder.notes, Mixed: mixed, Lines: lines}, nil
}

// A container tells the files of one container from those of another. All journals share the zero value.
type container struct {
	pod  index.Ref
	name string
}

func containerOf(log *index.Log) container {
	if log.Unit != "" {
		return container{}
	}
	return container{pod: log.Object, name: log.Container}
}

// keepLines ends with an ErrNotFound if it keeps none.
func keepLines(lines iter.Seq2[index.Line, error], keep func(*index.Line) bool) iter.Seq2[index.Line, error] {
	return func(yield func(index.Line, error) bool) {
		found := false
		for line, err := range lines {
			if err == nil && !keep(&line) {
				continue
			}
			found = true
			if !yield(line, err) || err != nil {
				return
			}
		}
		if !found {
			yield(index.Line{}, NotFoundf("the log has no lines in that time"))
		}
	}
}

// lastLines keeps the last n lines of each container, in their order.
func lastLines(lines iter.Seq2[index.Line, error], n int) iter.Seq2[index.Line, error] {
	type placed struct {
		line  index.Line
		place int
	}
	return func(yield func(index.Line, error) bool) {
		tails, place := map[container][]placed{}, 0
		for line, err := range lines {
			if err != nil {
				yield(line, err)
				return
			}
			key := containerOf(line.Log)
			tail := append(tails[key], placed{line: line, place: place})
			tails[key] = tail[max(len(tail)-n, 0):]
			place++
		}
		var kept []placed
		for _, tail := range tails {
			kept = append(kept, tail...)
		}
		slices.SortFunc(kept, func(a, b placed) int { return cmp.Compare(a.place, b.place) })
		for _, p := range kept {
			if !yield(p.line, nil) {
				return
			}
		}
	}
}
