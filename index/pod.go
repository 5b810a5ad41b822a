package index

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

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
		if p, ok := o.detail.(*Pod); ok && !o.Past {
			ix.Pods = append(ix.Pods, p)
		}
	}
}

func addPodEntries(a *assembly) {
	for _, o := range slices.Concat(a.ix.Objects("Pod"), a.earlier) {
		p, ok := o.detail.(*Pod)
		if !ok {
			continue
		}
		base := Entry{Object: p.Ref, Node: p.Node, Origin: p.Origin, Source: SourcePod, Severity: Warning}
		if c := p.Unscheduled; c != nil {
			e := base
			e.Time, e.Reason, e.Message, e.Origin = cmp.Or(c.Since, p.Created), c.Reason, c.Message, c.Origin
			c.Entry = a.timeline.add(e, c.Reason)
		}
		if p.Reason != "" {
			e := base
			e.Time, e.Reason, e.Message = cmp.Or(p.ReadyChanged, p.Created), p.Reason, p.Message
			a.timeline.add(e, p.Reason)
		}
		for i := range p.Containers {
			c := &p.Containers[i]
			base.Actor = c.Name
			addInstance(a, base, &c.Last, p, c)
			addInstance(a, base, &c.State, p, c)
		}
	}
}

// restartNote marks the start of a container that has died before.
const restartNote = " (restart "

func addInstance(a *assembly, e Entry, s *ContainerState, p *Pod, c *Container) {
	e.Origin.Line, e.Severity = s.Line, Info
	if s.Started != 0 {
		e.Time, e.Reason, e.Message = s.Started, "ContainerStarted", "Container "+c.Name+" started"
		if s == &c.State && c.Restarts > 0 {
			e.Message += restartNote + strconv.Itoa(c.Restarts) + ")"
		}
		a.timeline.add(e, c.Name, "start")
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
	if text := strings.TrimSpace(s.Message); text != "" {
		e.Message += ": " + text
	}
	s.Entry = a.timeline.add(e, c.Name, s.Phase)
}
