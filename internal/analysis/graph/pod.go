package graph

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"inquest/index"
	"inquest/internal/base/match"
)

var pullReasons = []string{
	"ImagePullBackOff",
	"ErrImagePull",
	"InvalidImageName",
	"ErrImageNeverPull",
	"SignatureValidationFailed",
	"RegistryUnavailable",
	"ImageInspectError",
}

// IsPullFailure reports whether a container's reason for waiting is that it has no image.
func IsPullFailure(reason string) bool { return slices.Contains(pullReasons, reason) }

func podHealth(g *Graph, o *index.Object) Health {
	pod := g.Index.Pod(o.Ref)
	if pod == nil || strings.HasPrefix(o.Namespace, "openshift-must-gather") {
		return Health{}
	}
	switch {
	case pod.Phase == "Succeeded":
		return Health{State: Healthy}
	case pod.Phase == "Failed":
		return failedPodHealth(g, pod)
	case lostWithNode(g, pod):
		node := g.Health(nodeRef(pod.Node))
		return Health{State: node.State, Since: node.Since, Earliest: node.Earliest, Problem: PodNodeDown}
	case pod.Deleting:
		deleted := g.Value(o.Ref).Get("metadata", "deletionTimestamp")
		h := Health{Since: index.ParseTime(deleted.Text()), Problem: NotDeleted, Origin: o.Origin.At(deleted)}
		return g.clock.await(h.quoting(g.lastWarning(o.Ref, func(e *index.Entry) bool { return e.End >= h.Since && e.Reason != "FailedScheduling" })))
	case pod.Unscheduled != nil:
		return unscheduledHealth(g, pod)
	case pod.Node == "" && pod.Phase == "Pending":
		return g.clock.await(Health{Since: pod.Created, Earliest: pod.Created, Problem: PodUnseen})
	case pod.Ready:
		return readyPodHealth(g, pod)
	case pod.Phase == "":
		return Health{}
	}
	return unreadyPodHealth(g, pod)
}

// lostWithNode reports whether a pod is out of service for its node's sake. A node without a network still runs pods
// on its own.
func lostWithNode(g *Graph, pod *index.Pod) bool {
	node := g.Index.Node(pod.Node)
	if node == nil || g.Health(node.Ref).State < Progressing {
		return false
	}
	return !lacksNetwork(node) || !g.Value(pod.Ref).Bool("spec", "hostNetwork")
}

func unscheduledHealth(g *Graph, pod *index.Pod) Health {
	h := fromCondition(pod.Unscheduled, PodUnscheduled)
	h.Since = cmp.Or(h.Since, pod.Created)
	h.Earliest = earliestOf(g, pod, h.Since)
	h = g.clock.await(h)
	// Gates are set on purpose, and a node that is being updated comes back.
	if h.Reason == "SchedulingGated" || waitsForUpdate(g, h.Message) {
		h.State = Progressing
	}
	return h
}

func waitsForUpdate(g *Graph, message string) bool {
	if !g.clock.updating || !strings.Contains(message, "were unschedulable") {
		return false
	}
	return slices.ContainsFunc(g.Index.Nodes, func(n *index.Node) bool {
		return n.Cordoned && n.IsUpdating() && n.State == "Working" && g.Health(n.Ref).State != Failed
	})
}

// failedPodHealth tells history, such as a superseded installer or a pod that has been replaced, from a fault.
func failedPodHealth(g *Graph, pod *index.Pod) Health {
	h := Health{
		State:   Failed,
		Since:   cmp.Or(pod.ReadyChanged, pod.Created),
		Problem: HasFailed,
		Reason:  pod.Reason,
		Message: pod.Message,
	}
	if pod.Message != "" {
		h.Origin = pod.Origin.At(g.Value(pod.Ref).Get("status", "message"))
	}
	h.Earliest = earliestOf(g, pod, pod.Created)
	switch owner := pod.Owner; {
	case g.clock.installing || h.Since <= g.clock.installEnd:
		h.Latent = true
	case owner == nil:
		h.Latent = InPlatform(pod.Namespace) || g.clock.lasted(h.Since, 24*time.Hour)
	case owner.Kind == "Job":
		// Its Job decides whether it matters.
		h.Latent = g.Object(*owner) == nil || jobIsHistory(g, *owner) || !jobHasFailed(g, *owner) && !jobKeepsFailing(g, *owner)
	case owner.Kind == "Build":
		h.Latent = g.Health(*owner).State != Failed || g.Health(*owner).Latent
	default:
		h.Latent = !keepsBeingRejected(g, pod)
	}
	return h
}

// keepsBeingRejected reports whether the kubelet has lately evicted or refused several pods of one owner, for one reason.
func keepsBeingRejected(g *Graph, pod *index.Pod) bool {
	if pod.Reason == "" || pod.Reason == "Terminated" || pod.Reason == "NodeShutdown" ||
		g.clock.lasted(pod.Created, 3*time.Hour) {
		return false
	}
	alike, lately := 0, false
	for _, sibling := range g.owned[*pod.Owner] {
		if other := g.Index.Pod(sibling); other != nil && other.Reason == pod.Reason {
			alike++
			lately = lately || !g.clock.lasted(max(other.Created, other.ReadyChanged), time.Hour)
		}
		if alike >= 3 && lately {
			return true
		}
	}
	return false
}

// readyPodHealth catches a pod that the gather met between two kills.
func readyPodHealth(g *Graph, pod *index.Pod) Health {
	if kill := ProbeKill(g, pod); kill != nil {
		return g.clock.awaitBriefly(fromEntry(kill, PodKilled))
	}
	return Health{State: Healthy}
}

// ProbeKill returns the event of a liveness or startup probe that keeps ending one of the pod's containers, or nil.
func ProbeKill(g *Graph, pod *index.Pod) *index.Entry {
	restarting := slices.ContainsFunc(pod.Containers, func(c index.Container) bool {
		return c.Restarts >= 3 && g.Index.Ongoing(max(c.Last.Finished, c.State.Finished)) && c.Last.Reason != "OOMKilled"
	})
	if !restarting {
		return nil
	}
	return g.lastWarning(pod.Ref, func(e *index.Entry) bool {
		kills := strings.HasPrefix(e.Message, "Liveness probe") || strings.HasPrefix(e.Message, "Startup probe")
		return kills && e.Count >= 3 && !g.clock.lasted(e.End, time.Hour)
	})
}

func unreadyPodHealth(g *Graph, pod *index.Pod) Health {
	h := Health{Since: cmp.Or(pod.ReadyChanged, pod.Created), Problem: PodNotStarting}
	c := FailingContainer(pod)
	var events []string // the reasons of the events that would say more
	switch {
	case c == nil && pod.Phase == "Running":
		h.Problem = PodNotReady
	case c == nil:
	case IsPullFailure(c.State.Reason):
		h.Problem, events = PodNoImage, []string{"Failed", "InspectFailed"}
	case c.State.Reason == "CrashLoopBackOff", c.State.Phase == "terminated":
		h.Problem, events = PodCrashing, []string{}
		// Each start resets the pod's conditions. With the longest back-off, a restart takes five minutes.
		h.Since = max(min(h.Since, g.clock.now.Add(-time.Duration(c.Restarts-5)*5*time.Minute)), pod.Created)
	case c.State.Phase == "running" && pod.Phase == "Running":
		h.Problem, events = PodNotReady, []string{"Unhealthy"}
	}
	if c != nil {
		h.Reason, h.Message, h.Entry = c.State.Reason, c.State.Message, c.State.Entry
		h.Origin = pod.Origin
		h.Origin.Line = max(c.State.Line, pod.Origin.Line)
	}
	if h.Problem != PodNotStarting || h.Message == "" {
		h = h.quoting(tellingWarning(g, pod.Ref, events))
	}
	if kill := ProbeKill(g, pod); kill != nil && h.Problem != PodNoImage && h.Problem != PodNotStarting {
		h.Problem, h.Since = PodKilled, min(h.Since, kill.Time)
		h = h.quoting(kill)
	}
	h.Earliest = earliestOf(g, pod, h.Since)
	if c != nil && loops(g, c, h.Problem == PodCrashing) {
		return g.clock.awaitFor(h, 0)
	}
	if h.Problem == PodKilled || h.Problem != PodNotReady && final.MatchString(h.Reason+" "+h.Message) {
		return g.clock.awaitBriefly(h)
	}
	if h.Problem == PodNotReady && g.lastWarning(pod.Ref, isWrongProbe) != nil {
		return g.clock.awaitFor(h, 0)
	}
	return g.clock.await(h)
}

// loops reports whether a container has died twice running. down is set where it does not run now.
func loops(g *Graph, c *index.Container, down bool) bool {
	if down {
		return c.Restarts >= 2 || c.Restarts == 1 && c.Last.ExitCode != 0 && (c.State.Phase == "waiting" || c.State.ExitCode != 0)
	}
	return c.Restarts >= 2 && c.Last.ExitCode != 0 && !g.clock.lasted(c.Last.Finished, time.Minute)
}

// isWrongProbe reports whether a probe keeps failing in a way that a slow start does not explain.
func isWrongProbe(e *index.Entry) bool {
	return e.Reason == "Unhealthy" && e.Count >= 3 && !InPlatform(e.Object.Namespace) && wrongProbe.MatchString(e.Message)
}

var wrongProbe = match.MustCompile(`statuscode: 40[0-5]|strconv\.Atoi|HTTP response to HTTPS|executable file not found`)

// final matches the errors of a pod that asks for an image, object or key that does not exist.
var final = match.MustCompile(`not found|manifest unknown|InvalidImageName|ErrImageNeverPull|CreateContainerConfigError|non-existent \w+ key`)

// FailingContainer returns the container that keeps a pod from being ready, or nil.
func FailingContainer(pod *index.Pod) *index.Container {
	var worst *index.Container
	worstRank := 0
	for i := range pod.Containers {
		c, rank := &pod.Containers[i], 0
		switch {
		case c.State.Phase == "terminated" && c.State.ExitCode == 0 && (c.Restarts < 3 || c.Ready):
		case c.State.Reason == "PodInitializing", c.State.Reason == "ContainerCreating":
			rank = 1
		case c.State.Phase == "waiting", c.State.Phase == "terminated":
			rank = 3
		case !c.Ready, c.Restarts >= 3 && !pod.Ready:
			rank = 2
		}
		if rank > worstRank {
			worst, worstRank = c, rank
		}
	}
	return worst
}

// tellingWarning picks among a pod's warnings of some reasons, or of any for nil, the last that gives a cause.
func tellingWarning(g *Graph, pod index.Ref, reasons []string) *index.Entry {
	relevant := func(e *index.Entry) bool {
		if reasons != nil {
			return slices.Contains(reasons, e.Reason)
		}
		return e.Reason != "FailedScheduling" && e.Reason != "BackOff"
	}
	telling := g.lastWarning(pod, func(e *index.Entry) bool {
		vague := strings.HasPrefix(e.Message, "Error: ") && strings.Count(e.Message, " ") == 1 ||
			strings.HasPrefix(e.Message, "Unable to attach or mount")
		return relevant(e) && !vague
	})
	return cmp.Or(telling, g.lastWarning(pod, relevant))
}

// earliestOf allows for a pod that has failed all its life having replaced another that did.
func earliestOf(g *Graph, pod *index.Pod, since index.Time) index.Time {
	if since.Sub(pod.Created) > 5*time.Minute {
		return since
	}
	for i, owner := range g.Index.OwnersOf(pod.Ref) {
		if i == 0 && owner.Kind != "Node" && g.Object(owner) != nil {
			since = min(since, g.Created(owner))
		}
		if troubles := g.troubles[owner]; len(troubles) > 0 {
			since = min(since, troubles[0].Time)
		}
	}
	return since
}
