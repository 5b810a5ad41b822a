package index

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"inquest/index/internal/logline"
	"inquest/index/internal/scan"
)

// A Pod is a pod's placement and status.
type Pod struct {
	*Object
	Node     string
	IP       string // "" on the host's network
	Revision string // of a static pod
	SCC      string
	// Reason and Message explain a phase such as Failed.
	Phase, Reason, Message string
	Deleting               bool
	Ready                  bool
	ReadyChanged           Time
	// Unscheduled is the PodScheduled condition, while that is False.
	Unscheduled *Condition
	Containers  []Container
}

// A Container is the status of one container of a pod.
type Container struct {
	Name string
	// Init is set for an init container, and Sidecar for one of those that keeps running beside the others.
	Init, Sidecar bool
	Ready         bool
	Restarts      int
	// State is the present one, and Last how the instance before it ended.
	State, Last ContainerState
}

// A ContainerState is one instance of a container. Phase is "" where there is none.
type ContainerState struct {
	Phase             string // waiting, running or terminated
	Reason, Message   string
	ExitCode          int
	Started, Finished Time
	Line              int
	// Entry is the wait or the exit on the timeline.
	Entry *Entry
}

func newPod(o *Object, s *scan.Pod) *Pod {
	p := &Pod{
		Object: o, Node: s.Node, IP: s.IP, Revision: s.Revision, SCC: s.SCC,
		Phase: s.Phase, Reason: s.Reason, Message: s.Message,
		Deleting: s.Deleting, Ready: s.Ready, ReadyChanged: Time(s.ReadyChanged),
	}
	if s.Unscheduled != nil {
		p.Unscheduled = newCondition(o, *s.Unscheduled)
	}
	for _, c := range s.Containers {
		p.Containers = append(p.Containers, Container{
			Name: c.Name, Init: c.Init, Sidecar: c.Sidecar, Ready: c.Ready, Restarts: c.Restarts,
			State: newContainerState(c.State), Last: newContainerState(c.Last),
		})
	}
	return p
}

func newContainerState(s scan.ContainerState) ContainerState {
	return ContainerState{
		Phase: s.Phase, Reason: s.Reason, Message: s.Message, ExitCode: s.ExitCode,
		Started: Time(s.Started), Finished: Time(s.Finished), Line: s.Line,
	}
}

// started is when the pod's oldest present container began.
func (p *Pod) started() (first Time) {
	for _, c := range p.Containers {
		if t := c.State.Started; t != 0 && (first == 0 || t < first) {
			first = t
		}
	}
	return cmp.Or(first, p.Created)
}

func collectPods(ix *Index) {
	for _, o := range ix.Objects("Pod") {
		if p := o.pod; p != nil {
			ix.Pods = append(ix.Pods, p)
		}
	}
}

func addPodEntries(a *assembly) {
	fatal := fatalLines(a.timeline.entries)
	for _, o := range slices.Concat(a.ix.Objects("Pod"), a.earlier) {
		p := o.pod
		if p == nil {
			continue
		}
		base := Entry{Object: p.Ref, Node: p.Node, Origin: p.Origin, Source: SourcePod, Severity: Warning}
		if c := p.Unscheduled; c != nil {
			e := base
			e.Time, e.Reason, e.Message, e.Origin = cmp.Or(c.Since, p.Created), c.Reason, c.Message, c.Origin
			c.Entry = addPodEntry(a, p, e, c.Reason)
		}
		if p.Reason != "" {
			e := base
			e.Time, e.Reason, e.Message = cmp.Or(p.ReadyChanged, p.Created), p.Reason, p.Message
			addPodEntry(a, p, e, p.Reason)
		}
		for i := range p.Containers {
			c := &p.Containers[i]
			base.Actor = c.Name
			addInstance(a, base, &c.Last, p, c, fatal[p.Ref])
			addInstance(a, base, &c.State, p, c, fatal[p.Ref])
		}
	}
}

// restartNote marks the start of a container that has died before.
const restartNote = " (restart "

func addInstance(a *assembly, e Entry, s *ContainerState, p *Pod, c *Container, fatal []*Entry) {
	e.Origin.Line, e.Severity = s.Line, Info
	if s.Started != 0 {
		e.Time, e.Reason, e.Message = s.Started, "ContainerStarted", "Container "+c.Name+" started"
		if s == &c.State && c.Restarts > 0 {
			e.Message += restartNote + strconv.Itoa(c.Restarts) + ")"
		}
		addPodEntry(a, p, e, c.Name, "start")
	}
	switch s.Phase {
	case "terminated":
		e.Time, e.Reason = cmp.Or(s.Finished, s.Started, p.ReadyChanged, p.Created), cmp.Or(s.Reason, "Exited")
		e.Message, e.order = fmt.Sprintf("Container %s exited with code %d", c.Name, s.ExitCode), 1
		if s.ExitCode != 0 {
			e.Severity = Error
		}
	case "waiting":
		e.Time, e.Reason = cmp.Or(c.Last.Finished, p.ReadyChanged, p.Created), cmp.Or(s.Reason, "Waiting")
		e.Message, e.order = "Container "+c.Name+" is waiting", 2
		if s.Reason != "ContainerCreating" && s.Reason != "PodInitializing" && s.Reason != "" {
			e.Severity = Error
		}
	default:
		return
	}
	text := strings.TrimSpace(s.Message)
	if s.Phase == "terminated" && s.ExitCode != 0 {
		text = withCause(text, s, c.Name, fatal)
	}
	if text != "" {
		e.Message += ": " + text
	}
	s.Entry = addPodEntry(a, p, e, c.Name, s.Phase)
}

// fatalLines returns the panics and fatal errors in the logs of each pod.
func fatalLines(entries []*Entry) map[Ref][]*Entry {
	byPod := map[Ref][]*Entry{}
	for _, e := range entries {
		if e.Source == SourceLog && (e.Reason == ReasonPanic || e.Reason == ReasonFatal) {
			byPod[e.Object] = append(byPod[e.Object], e)
		}
	}
	return byPod
}

// withCause heads a termination message, which is the end of a log cut anywhere, with the line that says why
// the container died. Where a stack trace has pushed that line out of the message, the log still has it.
func withCause(message string, s *ContainerState, container string, fatal []*Entry) string {
	const dying = time.Minute
	cause := ""
	for _, e := range fatal {
		if e.Actor == container && e.End >= max(s.Started, s.Finished.Add(-dying)) && e.Time <= s.Finished.Add(time.Second) {
			cause, _, _ = strings.Cut(e.Message, "\n")
		}
	}
	if strings.Contains(message, "\n") {
		cause = cmp.Or(cause, logline.Cause(message))
	}
	if cause == "" || strings.HasPrefix(message, cause) {
		return message
	}
	return strings.TrimSpace(cause + "\n" + message)
}

// addPodEntry lets an earlier copy of a pod add only what the newest has lost.
func addPodEntry(a *assembly, p *Pod, e Entry, parts ...string) *Entry {
	added := a.timeline.complete(e, parts...)
	if !p.past || e.Time != 0 {
		a.timeline.addNew(added)
	}
	return added
}
