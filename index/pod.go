package index

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

const podFields = `metadata.labels.revision metadata.deletionTimestamp metadata.annotations spec.nodeName spec.hostNetwork
	spec.containers.env spec.containers.name spec.initContainers.env status.phase status.reason status.message status.podIP
	status.conditions status.containerStatuses status.initContainerStatuses`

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
	Name     string
	Ready    bool
	Restarts int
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

// Pod returns the pod that r names, or nil.
func (ix *Index) Pod(r Ref) *Pod {
	if o := ix.Object(r); o != nil {
		pod, _ := o.detail.(*Pod)
		return pod
	}
	return nil
}

func (w *worker) decodePod(o *Object, v *Value) {
	w.findCredentials(o, v.Get("spec"))
	meta, status := v.Get("metadata"), v.Get("status")
	p := &Pod{
		Object: o, Node: w.keep(v.Text("spec", "nodeName")), Revision: w.keep(meta.Text("labels", "revision")),
		SCC: w.keep(meta.Text("annotations", "openshift.io/scc")), Deleting: meta.Text("deletionTimestamp") != "",
		Phase: w.keep(status.Text("phase")), Reason: w.keep(status.Text("reason")), Message: w.keep(status.Text("message")),
	}
	if !v.Bool("spec", "hostNetwork") {
		p.IP = w.keep(status.Text("podIP"))
	}
	for _, c := range ConditionsOf(o, v) {
		w.latest = max(w.latest, c.Since)
		switch {
		case c.Type == "Ready":
			p.Ready, p.ReadyChanged = c.Is(True), c.Since
		case c.Type == "PodScheduled" && c.Is(False):
			p.Unscheduled = &Condition{"PodScheduled", False, w.keep(c.Reason), w.keep(c.Message), c.Since, c.Origin, nil}
		}
	}
	for _, list := range []string{"initContainerStatuses", "containerStatuses"} {
		for _, c := range status.Each(list) {
			p.Containers = append(p.Containers, Container{
				Name: w.keep(c.Text("name")), Ready: c.Bool("ready"), Restarts: c.Int("restartCount"),
				State: w.containerState(c.Get("state")), Last: w.containerState(c.Get("lastState")),
			})
		}
	}
	o.detail = p
}

func (w *worker) containerState(state *Value) ContainerState {
	v := cmp.Or(state.Get("waiting"), state.Get("running"), state.Get("terminated"))
	return ContainerState{
		Phase: w.keep(v.Key()), Reason: w.keep(v.Text("reason")), Message: w.keep(v.Text("message")), ExitCode: v.Int("exitCode"),
		Started: w.time(v, "startedAt"), Finished: w.time(v, "finishedAt"), Line: v.Line(),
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

func (l *loader) collectPods() {
	for _, o := range l.Objects("Pod") {
		if p, ok := o.detail.(*Pod); ok && !o.Past {
			l.Pods = append(l.Pods, p)
		}
	}
	l.nameHosts()
}

func (l *loader) addPodEntries() {
	for _, o := range slices.Concat(l.Objects("Pod"), l.earlier) {
		p, ok := o.detail.(*Pod)
		if !ok {
			continue
		}
		base := Entry{Object: p.Ref, Node: p.Node, Origin: p.Origin, Source: SourcePod, Severity: Warning}
		if c := p.Unscheduled; c != nil {
			e := base
			e.Time, e.Reason, e.Message, e.Origin = cmp.Or(c.Since, p.Created), c.Reason, c.Message, c.Origin
			c.Entry = l.add(e, c.Reason)
		}
		if p.Reason != "" {
			e := base
			e.Time, e.Reason, e.Message = cmp.Or(p.ReadyChanged, p.Created), p.Reason, p.Message
			l.add(e, p.Reason)
		}
		for i := range p.Containers {
			c := &p.Containers[i]
			base.Actor = c.Name
			l.addInstance(base, &c.Last, p, c)
			l.addInstance(base, &c.State, p, c)
		}
	}
}

func (l *loader) addInstance(e Entry, s *ContainerState, p *Pod, c *Container) {
	e.Origin.Line, e.Severity = s.Line, Info
	if s.Started != 0 {
		e.Time, e.Reason, e.Message = s.Started, "ContainerStarted", "Container "+c.Name+" started"
		if s == &c.State && c.Restarts > 0 {
			e.Message += " (restart " + strconv.Itoa(c.Restarts) + ")"
		}
		l.add(e, c.Name, "start")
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
	s.Entry = l.add(e, c.Name, s.Phase)
}
