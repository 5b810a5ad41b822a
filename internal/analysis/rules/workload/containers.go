package workload

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"inquest/index"
	"inquest/internal/analysis/diagnose"
	"inquest/internal/analysis/diagnose/collect"
	"inquest/internal/analysis/graph"
	"inquest/internal/analysis/rules/facts"
	"inquest/internal/analysis/shell"
	"inquest/internal/base/prose"
	"inquest/internal/kube"
)

// A FailingContainer keeps dying, or cannot be created.
type FailingContainer struct {
	Pod *index.Pod
	*index.Container
}

// exit is how the container last ended.
func (c FailingContainer) exit() index.ContainerState {
	if c.State.Phase == "terminated" {
		return c.State
	}
	return c.Last
}

// livePods leaves out the pods whose status says nothing of the present.
func livePods(p *diagnose.Pass) []*index.Pod {
	return collect.Without(p.Pods, func(pod *index.Pod) bool {
		node := p.Node(pod.Node)
		return p.Installing() || pod.Deleting || kube.HasEnded(pod.Phase) ||
			strings.HasPrefix(pod.Namespace, "openshift-must-gather-") ||
			node != nil && node.Conditions.Get("Ready").Is(index.Unknown) && !letNodeGoSilent(p, pod, node)
	})
}

// letNodeGoSilent reports whether pod is an operator that was down as a certificate of its own
// expired, before its node fell silent. Its last status then tells of the cause.
func letNodeGoSilent(p *diagnose.Pass, pod *index.Pod, node *index.Node) bool {
	return facts.IsOperatorPod(pod.Ref) && slices.ContainsFunc(p.Certificates, func(c *index.Certificate) bool {
		return c.Expired != nil && c.Managed && !c.RevisionCopy && c.NotAfter <= facts.ReadySince(p, node) &&
			facts.RotatorOf(p, c) == p.OperatorOf(pod.Ref)
	})
}

// FailingContainers returns the containers of live pods that keep failing.
var FailingContainers = diagnose.Shared(findFailingContainers)

func findFailingContainers(p *diagnose.Pass) (failing []FailingContainer) {
	for _, pod := range livePods(p) {
		for i := range pod.Containers {
			c := FailingContainer{Pod: pod, Container: &pod.Containers[i]}
			young := !p.Lasted(cmp.Or(pod.ReadyChanged, pod.Created), 5*time.Minute) && c.Restarts < 5
			stuck := c.State.Reason == "CrashLoopBackOff" || strings.HasPrefix(c.State.Reason, "CreateContainer") ||
				c.State.Reason == "RunContainerError"
			if stuck && (!young || !p.Rolling()) || !young && betweenCrashes(p, c) {
				failing = append(failing, c)
			}
		}
	}
	return failing
}

// betweenCrashes recognises a looping container that the gather caught running, or just ended.
func betweenCrashes(p *diagnose.Pass, c FailingContainer) bool {
	exit := c.exit()
	if c.Restarts < 3 || exit.ExitCode == 0 || p.InInstall(exit.Finished) || p.Lasted(exit.Finished, 10*time.Minute) {
		return false
	}
	if exit.Reason == "OOMKilled" {
		return true
	}
	shortRun := exit.Started != 0 && exit.Finished.Sub(exit.Started) < 10*time.Minute
	return shortRun && (!c.Ready || c.Restarts >= 5 && !p.Rolling())
}

// workloadOf names what a pod is one instance of.
func workloadOf(p *diagnose.Pass, pod *index.Pod) index.Ref {
	if owners := p.OwnersOf(pod.Ref); len(owners) > 0 && owners[0].Kind != "Node" && owners[0].Kind != "ConfigMap" {
		owner := owners[min(len(owners)-1, collect.Rank(owners[0].Kind == "ReplicaSet" || owners[0].Kind == "Job"))]
		if cut := strings.LastIndexByte(owner.Name, '-'); owner.Kind == "ReplicaSet" && cut > 0 {
			return index.RefTo("Deployment", owner.Namespace, owner.Name[:cut])
		}
		return owner
	}
	return index.RefTo("Pod", pod.Namespace, strings.TrimSuffix(pod.Name, "-"+pod.Node))
}

// byWorkload groups the failing containers that keep accepts and no superseding rule has claimed, and claims them.
func byWorkload(p *diagnose.Pass, keep func(FailingContainer) bool) [][]FailingContainer {
	type key struct {
		workload  index.Ref
		container string
	}
	chosen := collect.Without(
		FailingContainers(p),
		func(c FailingContainer) bool { return p.Claimed(c.Container) || !keep(c) },
	)
	for _, c := range chosen {
		p.Claim(c.Container)
	}
	return collect.GroupBy(
		chosen,
		func(c FailingContainer) key { return key{workload: workloadOf(p, c.Pod), container: c.Name} },
	)
}

// fromContainers starts the finding for one container of one workload, and returns how to name it.
func fromContainers(p *diagnose.Pass, group []FailingContainer) (f *diagnose.Finding, name string) {
	f = &diagnose.Finding{Key: group[0].Name}
	var pods []*index.Pod
	restarts := 0
	for _, c := range group {
		pods, restarts = append(pods, c.Pod), restarts+c.Restarts
		f.About(c.Pod.Ref)
		f.During(cmp.Or(c.Pod.ReadyChanged, c.exit().Started, c.Pod.Created), 0)
		if h := p.Graph.Health(c.Pod.Ref); h.Problem != graph.PodNodeDown {
			f.During(h.Since, 0)
		}
	}
	for _, pod := range pods {
		f.About(facts.NodeRef(pod.Node))
	}
	f.Severity, f.Facts = podSeverity(p, pods), diagnose.Facts{"container": group[0].Name, "restarts": restarts,
		"exitCode": group[0].exit().ExitCode}
	name = workloadOf(p, pods[0]).Name
	if name != group[0].Name {
		name += "/" + group[0].Name
	}
	name += " in " + pods[0].Namespace
	if len(pods) > 1 {
		name += " (" + prose.Count(len(pods), "pod") + ")"
	}
	return f, name
}

func citeExits(f *diagnose.Finding, group []FailingContainer) {
	for _, c := range group {
		if exit := c.exit(); exit.Entry != nil {
			f.Quote(exit.Entry, exit.Reason, "%s has restarted %s, last with exit code %d", c.Pod.Short(),
				prose.Count(c.Restarts, "time"), exit.ExitCode)
		} else if c.State.Entry != nil {
			f.Quote(c.State.Entry, cmp.Or(c.State.Message, c.State.Reason), "%s is waiting", c.Pod.Short())
		}
	}
}

// podSeverity is critical where a part of the platform has no working instance left.
func podSeverity(p *diagnose.Pass, pods []*index.Pod) diagnose.Severity {
	for _, pod := range pods {
		workload, operator := workloadOf(p, pod), p.OperatorOf(pod.Ref)
		if operator == "" || slices.Contains(facts.OptionalOperators, operator) || strings.HasSuffix(workload.Kind, "Job") {
			continue
		}
		if !slices.ContainsFunc(readyPods(p)[workload], func(other *index.Pod) bool { return !slices.Contains(pods, other) }) {
			return diagnose.Critical
		}
	}
	return diagnose.Warning
}

// readyPods returns the ready pods of each workload.
var readyPods = diagnose.Shared(findReadyPods)

func findReadyPods(p *diagnose.Pass) map[index.Ref][]*index.Pod {
	ready := map[index.Ref][]*index.Pod{}
	for _, pod := range p.Pods {
		if pod.Ready {
			workload := workloadOf(p, pod)
			ready[workload] = append(ready[workload], pod)
		}
	}
	return ready
}

// logEntriesOf returns the log entries of a container, in time order.
func logEntriesOf(p *diagnose.Pass, c FailingContainer) []*index.Entry {
	return collect.Without(p.EntriesOf(c.Pod.Ref), func(e *index.Entry) bool {
		return e.Source != index.SourceLog || e.Actor != c.Name && e.Actor != ""
	})
}

func previousLogCommand(c FailingContainer) string {
	return shell.Command("oc logs --previous -n %s %s -c %s", c.Pod.Namespace, c.Pod.Name, c.Name)
}
