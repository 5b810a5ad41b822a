package diagnose

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"inquest/index"
	"inquest/internal/prose"
)

// A failingContainer keeps dying, or cannot be created.
type failingContainer struct {
	pod *index.Pod
	*index.Container
}

// exit is how the container last ended.
func (c failingContainer) exit() index.ContainerState {
	if c.State.Phase == "terminated" {
		return c.State
	}
	return c.Last
}

// livePods leaves out the pods whose status says nothing of the present.
func (p *pass) livePods() []*index.Pod {
	return slices.DeleteFunc(slices.Clone(p.Pods), func(pod *index.Pod) bool {
		node := p.Node(pod.Node)
		return p.installing || pod.Deleting || pod.Phase == "Succeeded" || pod.Phase == "Failed" ||
			strings.HasPrefix(pod.Namespace, "openshift-must-gather-") ||
			node != nil && node.Conditions.Get("Ready").Is(index.Unknown) && !p.letNodeGoSilent(pod, node)
	})
}

// letNodeGoSilent reports whether pod is an operator that was down as a certificate of its own
// expired, before its node fell silent. Its last status then tells of the cause.
func (p *pass) letNodeGoSilent(pod *index.Pod, node *index.Node) bool {
	return isOperatorPod(pod.Ref) && slices.ContainsFunc(p.Certificates, func(c *index.Certificate) bool {
		return c.Expired != nil && c.Managed && !c.RevisionCopy && c.NotAfter <= p.readySince(node) && p.rotatorOf(c) == p.OperatorOf(pod.Ref)
	})
}

func (p *pass) findFailingContainers() (failing []failingContainer) {
	for _, pod := range p.livePods() {
		for i := range pod.Containers {
			c := failingContainer{pod, &pod.Containers[i]}
			young := !p.lasted(cmp.Or(pod.ReadyChanged, pod.Created), 5*time.Minute) && c.Restarts < 5
			stuck := c.State.Reason == "CrashLoopBackOff" || strings.HasPrefix(c.State.Reason, "CreateContainer") || c.State.Reason == "RunContainerError"
			if stuck && (!young || !p.rolling()) || !young && p.betweenCrashes(c) {
				failing = append(failing, c)
			}
		}
	}
	return failing
}

// betweenCrashes recognises a looping container that the gather caught running, or just ended.
func (p *pass) betweenCrashes(c failingContainer) bool {
	exit := c.exit()
	if c.Restarts < 3 || exit.ExitCode == 0 || p.inInstall(exit.Finished) || p.lasted(exit.Finished, 10*time.Minute) {
		return false
	}
	if exit.Reason == "OOMKilled" {
		return true
	}
	shortRun := exit.Started != 0 && exit.Finished.Sub(exit.Started) < 10*time.Minute
	return shortRun && (!c.Ready || c.Restarts >= 5 && !p.rolling())
}

// workloadOf names what a pod is one instance of.
func (p *pass) workloadOf(pod *index.Pod) index.Ref {
	if owners := p.OwnersOf(pod.Ref); len(owners) > 0 && owners[0].Kind != "Node" && owners[0].Kind != "ConfigMap" {
		owner := owners[min(len(owners)-1, boolRank(owners[0].Kind == "ReplicaSet" || owners[0].Kind == "Job"))]
		if cut := strings.LastIndexByte(owner.Name, '-'); owner.Kind == "ReplicaSet" && cut > 0 {
			return index.RefTo("Deployment", owner.Namespace, owner.Name[:cut])
		}
		return owner
	}
	return index.RefTo("Pod", pod.Namespace, strings.TrimSuffix(pod.Name, "-"+pod.Node))
}

// byWorkload groups the failing containers that keep accepts and no earlier rule has taken.
func (p *pass) byWorkload(keep func(failingContainer) bool) [][]failingContainer {
	type key struct {
		workload  index.Ref
		container string
	}
	chosen := slices.DeleteFunc(slices.Clone(p.failing()), func(c failingContainer) bool { return p.taken[c.Container] || !keep(c) })
	for _, c := range chosen {
		p.taken[c.Container] = true
	}
	return groupBy(chosen, func(c failingContainer) key { return key{p.workloadOf(c.pod), c.Name} })
}

// fromContainers starts the finding for one container of one workload, and returns how to name it.
func (p *pass) fromContainers(group []failingContainer) (f *Finding, name string) {
	f = &Finding{key: group[0].Name}
	var pods []*index.Pod
	restarts := 0
	for _, c := range group {
		pods, restarts = append(pods, c.pod), restarts+c.Restarts
		f.about(c.pod.Ref)
		f.during(cmp.Or(c.pod.ReadyChanged, c.exit().Started, c.pod.Created), 0)
	}
	for _, pod := range pods {
		f.about(nodeRef(pod.Node))
	}
	f.Severity, f.Facts = p.podSeverity(pods), Facts{"container": group[0].Name, "restarts": restarts, "exitCode": group[0].exit().ExitCode}
	name = p.workloadOf(pods[0]).Name
	if name != group[0].Name {
		name += "/" + group[0].Name
	}
	if len(pods) > 1 {
		name += " (" + prose.Count(len(pods), "pod") + ")"
	}
	return f, name
}

func (f *Finding) citeExits(group []failingContainer) {
	for _, c := range group {
		if exit := c.exit(); exit.Entry != nil {
			f.quote(exit.Entry, exit.Reason, "%s has restarted %s, last with exit code %d", c.pod.Short(), prose.Count(c.Restarts, "time"), exit.ExitCode)
		} else if c.State.Entry != nil {
			f.quote(c.State.Entry, cmp.Or(c.State.Message, c.State.Reason), "%s is waiting", c.pod.Short())
		}
	}
}

// podSeverity is critical where a part of the platform has no working instance left.
func (p *pass) podSeverity(pods []*index.Pod) Severity {
	for _, pod := range pods {
		workload, operator := p.workloadOf(pod), p.OperatorOf(pod.Ref)
		if operator == "" || slices.Contains(optionalOperators, operator) || strings.HasSuffix(workload.Kind, "Job") {
			continue
		}
		if !slices.ContainsFunc(p.readyPods()[workload], func(other *index.Pod) bool { return !slices.Contains(pods, other) }) {
			return Critical
		}
	}
	return Warning
}

func (p *pass) findReadyPods() map[index.Ref][]*index.Pod {
	ready := map[index.Ref][]*index.Pod{}
	for _, pod := range p.Pods {
		if pod.Ready {
			workload := p.workloadOf(pod)
			ready[workload] = append(ready[workload], pod)
		}
	}
	return ready
}

func isOperatorPod(r index.Ref) bool {
	return r.Kind == "Pod" && strings.HasSuffix(r.Namespace, "-operator") && strings.Contains(r.Name, "operator")
}

// logEntriesOf returns the log entries of a container, in time order.
func (p *pass) logEntriesOf(c failingContainer) []*index.Entry {
	return slices.DeleteFunc(slices.Clone(p.EntriesOf(c.pod.Ref)), func(e *index.Entry) bool {
		return e.Source != index.SourceLog || e.Actor != c.Name && e.Actor != ""
	})
}

func previousLogCommand(c failingContainer) string {
	return "oc logs --previous -n " + c.pod.Namespace + " " + c.pod.Name + " -c " + c.Name
}
