// Package link decides which finding causes which.
package link

import (
	"slices"
	"strings"
	"time"

	"inquest/index"
	"inquest/internal/diagnose"
	"inquest/internal/diagnose/collect"
	"inquest/internal/diagnose/facts"
	"inquest/internal/diagnose/message"
	"inquest/internal/diagnose/rules/cert"
)

// A link is a known way in which one fault brings on another. holds checks that
// the evidence ties these two findings together.
type link struct {
	symptoms, causes ruleSet
	holds            func(p *diagnose.Pass, symptom, cause *diagnose.Finding) bool
}

const (
	podFaults  ruleSet = "crash-loop panic oom-killed image-pull unschedulable scc-mismatch"
	poolFaults ruleSet = "stale-machineconfig drain-blocked config-drift rendered-config-missing render-failed node-update-failed image-build-failed pinned-images-failed pool-paused pool-starved"
	anyFault           = podFaults + " " + poolFaults + ` node-not-ready node-pressure machine-failed csr-pending etcd-unhealthy revision-stuck
		webhook-blocking pod-network ingress-certificate cert-expired write-loop`
)

// directLinks are tried first. fallbackLinks, in order, apply only to a symptom that still has no cause.
var directLinks = []link{
	{"panic", "missing-config-field", func(_ *diagnose.Pass, s, _ *diagnose.Finding) bool { return cert.FailsOnInternalURI(s) }},
	{"cert-not-rotating", podFaults, stopsRotation},
	{"cert-expired", "cert-not-rotating", shareSubject},
	{"render-failed", "stale-machineconfig", namesSubject},
	{"crash-loop", "scc-mismatch", shareSubject},
	{"node-not-ready", "csr-pending machine-failed node-update-failed node-pressure", shareNode},
	{"node-not-ready", podFaults, func(p *diagnose.Pass, s, c *diagnose.Finding) bool {
		return message.HasAny(s.Text, "cni", "networkplugin") && concerns(p, c, "network") && shareNode(p, s, c)
	}},
	{"node-not-ready csr-pending", "cert-expired", func(_ *diagnose.Pass, s, c *diagnose.Finding) bool {
		return message.HasAny(c.Text, "kubelet", "internal-loadbalancer", "csr-signer") && s.Time >= c.Time
	}},
	{"pool-starved revision-stuck etcd-unhealthy", "node-not-ready", shareNode},
	{"revision-stuck", "node-pressure", shareNode},
	{"revision-stuck etcd-unhealthy pod-network", podFaults, func(p *diagnose.Pass, s, c *diagnose.Finding) bool {
		return shareOperator(p, s, c) && (s.Rule != "pod-network" || shareNode(p, s, c))
	}},
	{"unschedulable", "node-not-ready", symptomSays("unreachable", "not-ready")},
	{"unschedulable", "node-pressure", symptomSays("-pressure")},
	{"unschedulable", poolFaults + " node-not-ready", func(p *diagnose.Pass, s, c *diagnose.Finding) bool {
		return message.HasAny(s.Text, "were unschedulable") && slices.ContainsFunc(nodesOf(p, c), facts.IsCordoned)
	}},
	{"crash-loop", "pod-network", func(p *diagnose.Pass, s, c *diagnose.Finding) bool {
		return shareNode(p, s, c) && message.HasAny(s.Text, "i/o timeout", "no route to host")
	}},
	{"unschedulable", "machine-failed csr-pending", func(p *diagnose.Pass, s, _ *diagnose.Finding) bool {
		return message.HasAny(s.Text, "node-role.kubernetes.io/master", "node selector", "affinity/selector", "no nodes available") && !facts.HasReadyWorker(p)
	}},
	{"ingress-unreachable", podFaults + " ingress-certificate", func(p *diagnose.Pass, _, c *diagnose.Finding) bool { return concerns(p, c, "ingress") }},
	{"webhook-blocking", podFaults, func(_ *diagnose.Pass, s, c *diagnose.Finding) bool {
		return slices.ContainsFunc(c.Subjects, func(r index.Ref) bool { return r.Namespace != "" && strings.Contains(s.Text, "."+r.Namespace+".svc") })
	}},

	{"operator-degraded", "node-not-ready node-pressure", suffersFromNode},
	{"operator-degraded", poolFaults, waitsForPool},
	{"operator-degraded", "revision-stuck etcd-unhealthy", shareOperator},
	{"operator-degraded", podFaults, lacksPods},
	{"operator-degraded", "machine-failed", func(p *diagnose.Pass, s, _ *diagnose.Finding) bool {
		return concerns(p, s, "machine-api", "control-plane-machine-set") && message.HasAny(s.Text, "machine", "replica")
	}},
	{"operator-degraded", "ingress-certificate", func(p *diagnose.Pass, s, _ *diagnose.Finding) bool {
		return concerns(p, s, "authentication", "console", "ingress") && message.HasAny(s.Text, "routercerts", "x509", "certificate", "oauth")
	}},
	{"operator-degraded", "ingress-unreachable", func(p *diagnose.Pass, s, _ *diagnose.Finding) bool {
		return message.HasAny(s.Text, ".apps.", "canary") || concerns(p, s, "authentication", "console") && message.HasAny(s.Text, "route")
	}},
	{"operator-degraded crash-loop", "cert-expired", symptomSays("certificate has expired")},
	{"operator-degraded crash-loop", "clock-skew", symptomSays(" is before ")},
	{"operator-degraded crash-loop repeated-event", "webhook-blocking", func(_ *diagnose.Pass, s, c *diagnose.Finding) bool { return message.Mentions(s.Text, c.Key) }},
	{"operator-degraded operator-flapping", "write-loop", namesSubject},
	{"upgrade-stalled", "operator-degraded false-alarm", shareOperator},
}

var fallbackLinks = []link{
	{"operator-degraded", poolFaults + " node-not-ready", lacksPodOfEveryNode},
	{"operator-degraded", "pod-network", symptomSays("503", "i/o timeout", "no route to host", "unable to handle the request", "sandbox")},
	{"operator-degraded operator-flapping crash-loop etcd-unhealthy ingress-unreachable", "etcd-slow", starvedByEtcd},
	{"operator-degraded", "operator-degraded", func(p *diagnose.Pass, s, c *diagnose.Finding) bool {
		return concerns(p, c, "ingress") && concerns(p, s, "authentication", "console", "monitoring") && message.HasAny(s.Text, ".apps.", "route")
	}},
	{"upgrade-stalled", poolFaults + " node-not-ready", holdsUpPool},
	{"upgrade-stalled", podFaults + " revision-stuck", shareOperator},
	{"repeated-event operator-flapping", anyFault, func(p *diagnose.Pass, s, c *diagnose.Finding) bool {
		return shareSubject(p, s, c) || namesSubject(p, s, c)
	}},
	{"repeated-event", "node-not-ready node-pressure pod-network", sentFromItsNodes},
	{"repeated-event", "operator-degraded", func(p *diagnose.Pass, s, c *diagnose.Finding) bool {
		return shareOperator(p, c, s) && strings.Count(message.Gist(s.Text), " ") >= 3 && strings.Contains(c.Text, message.Gist(s.Text))
	}},
}

// Link sets the causes of every finding.
func Link(p *diagnose.Pass) {
	for _, l := range directLinks {
		apply(p, l, false)
	}
	for _, l := range fallbackLinks {
		apply(p, l, true)
	}
	for _, f := range p.Findings() {
		// Where A causes C through B, the link from A to C says nothing more.
		f.CausedBy = collect.Without(f.CausedBy, func(cause *diagnose.Finding) bool {
			return slices.ContainsFunc(f.CausedBy, func(other *diagnose.Finding) bool { return other.StemsFrom(cause) })
		})
	}
	for _, symptom := range p.Findings() {
		for _, cause := range symptom.Ancestors() {
			if symptom.Severity == diagnose.Critical && !cause.Over && cause.Rule != "false-alarm" {
				cause.Severity = diagnose.Critical // a fault weighs as much as the worst thing that it brings on
			}
		}
	}
}

func apply(p *diagnose.Pass, l link, orphansOnly bool) {
	causes := foundBy(p, l.causes)
	for _, symptom := range foundBy(p, l.symptoms) {
		if orphansOnly && len(symptom.CausedBy) > 0 {
			continue
		}
		for _, cause := range causes {
			endedBefore := cause.Over && cause.End.Add(diagnose.Recent) < symptom.Time
			if cause != symptom && !endedBefore && !cause.StemsFrom(symptom) && l.holds(p, symptom, cause) {
				symptom.CausedBy = collect.AppendNew(symptom.CausedBy, cause)
			}
		}
	}
}

// Predates reports whether something was there before f, by more than it takes to notice a fault.
func Predates(since index.Time, f *diagnose.Finding) bool { return since.Add(5*time.Minute) < f.Time }

// IsOnlyAPlace reports whether r is a node, and f a finding about pods, which lists nodes only as places.
func IsOnlyAPlace(r index.Ref, f *diagnose.Finding) bool { return r.Kind == "Node" && podFaults.has(f) }

// nodesOf returns the subjects of f that are nodes of the archive.
func nodesOf(p *diagnose.Pass, f *diagnose.Finding) (nodes []*index.Node) {
	for _, name := range f.Names("Node") {
		nodes = collect.AppendNew(nodes, p.Node(name))
	}
	return nodes
}

func symptomSays(fragments ...string) func(*diagnose.Pass, *diagnose.Finding, *diagnose.Finding) bool {
	return func(_ *diagnose.Pass, s, _ *diagnose.Finding) bool { return message.HasAny(s.Text, fragments...) }
}

func shareSubject(_ *diagnose.Pass, s, c *diagnose.Finding) bool {
	return slices.ContainsFunc(c.Subjects, func(r index.Ref) bool {
		return s.IsAbout(r) && !IsOnlyAPlace(r, c)
	})
}

func shareNode(_ *diagnose.Pass, s, c *diagnose.Finding) bool {
	return slices.ContainsFunc(c.Names("Node"), func(node string) bool { return s.IsAbout(facts.NodeRef(node)) })
}

// namesSubject goes by name alone, as a synced Secret or ConfigMap keeps its name in another namespace.
func namesSubject(_ *diagnose.Pass, s, c *diagnose.Finding) bool {
	return slices.ContainsFunc(c.Subjects, func(r index.Ref) bool {
		return strings.ContainsAny(r.Name, "-.") && r.Kind != "ClusterOperator" && message.Mentions(s.Text, r.Name) &&
			!IsOnlyAPlace(r, c)
	})
}

// concerns reports whether one of the operators answers for a subject of f.
func concerns(p *diagnose.Pass, f *diagnose.Finding, operators ...string) bool {
	return slices.ContainsFunc(f.Subjects, func(r index.Ref) bool { return slices.Contains(operators, p.OperatorOf(r)) })
}

func shareOperator(p *diagnose.Pass, s, c *diagnose.Finding) bool {
	return concerns(p, c, s.Names("ClusterOperator")...)
}

var missingPods = []string{
	"pod", "deployment", "daemonset", "replica", "container", "statefulset", "rollout", "instances are unavailable", "endpoints", "operand",
}

// lacksPods links an operator to a fault of its pods only if it complains of pods, or is the pod.
func lacksPods(p *diagnose.Pass, s, c *diagnose.Finding) bool {
	return shareOperator(p, s, c) && message.HasAny(s.Text, missingPods...)
}

func stopsRotation(p *diagnose.Pass, s, c *diagnose.Finding) bool {
	return slices.ContainsFunc(c.Subjects, func(r index.Ref) bool { return facts.IsOperatorPod(r) && concerns(p, s, p.OperatorOf(r)) })
}

func suffersFromNode(p *diagnose.Pass, s, c *diagnose.Finding) bool {
	return slices.ContainsFunc(c.Names("Node"), func(name string) bool {
		if message.Mentions(s.Text, name) {
			return true
		}
		if c.Rule != "node-not-ready" {
			return false
		}
		node := p.Node(name)
		if node != nil && concerns(p, s, "machine-config") && namesPool(s.Text, node.Pool) {
			return !slices.ContainsFunc(foundBy(p, poolFaults), func(f *diagnose.Finding) bool { return waitsForPool(p, s, f) })
		}
		if Predates(s.Time, c) {
			return false
		}
		if concerns(p, s, "control-plane-machine-set") {
			return node == nil || node.IsMaster()
		}
		return message.HasAny(s.Text, missingPods...) && slices.ContainsFunc(p.Pods, func(pod *index.Pod) bool {
			return pod.Node == name && pod.Phase != "Succeeded" && concerns(p, s, p.OperatorOf(pod.Ref))
		})
	})
}

func namesPool(text, pool string) bool {
	text = strings.NewReplacer(`\`, "", `"`, "", "'", "").Replace(strings.ToLower(text))
	return pool != "" && message.Mentions(strings.ReplaceAll(text, "machineconfigpool", "pool"), "pool "+pool)
}

func waitsForPool(p *diagnose.Pass, s, c *diagnose.Finding) bool {
	ofNamedPool := func(r index.Ref) bool {
		return slices.ContainsFunc(p.PoolsOf(r), func(pool string) bool { return namesPool(s.Text, pool) })
	}
	return concerns(p, s, "machine-config") && (namesSubject(p, s, c) || slices.ContainsFunc(c.Subjects, ofNamedPool))
}

// lacksPodOfEveryNode stands in for the pods where they were not collected: a node that is down has
// no pod of any DaemonSet, and a master that is down or cordoned has no instance of an API server.
func lacksPodOfEveryNode(p *diagnose.Pass, s, c *diagnose.Finding) bool {
	return len(p.Pods) == 0 && slices.ContainsFunc(nodesOf(p, c), func(n *index.Node) bool {
		down := facts.IsDown(n) && !Predates(s.Time, c)
		return down && message.HasAny(s.Text, "daemonset") || n.IsMaster() && (down || n.Cordoned) && message.HasAny(s.Text, "requested instances are unavailable")
	})
}

// sentFromItsNodes holds for events that only the cause's nodes send, and only since it began.
func sentFromItsNodes(_ *diagnose.Pass, s, c *diagnose.Finding) bool {
	return !Predates(s.Time, c) && !slices.ContainsFunc(s.Evidence, func(e diagnose.Evidence) bool { return !c.IsAbout(facts.NodeRef(e.Entry.Node)) })
}

// holdsUpPool links an update that waits for a pool to a fault of that pool or its nodes.
func holdsUpPool(p *diagnose.Pass, s, c *diagnose.Finding) bool {
	return slices.ContainsFunc(c.Subjects, func(r index.Ref) bool {
		return slices.ContainsFunc(p.PoolsOf(r), func(pool string) bool { return s.IsAbout(facts.PoolRef(pool)) })
	})
}

// starvedByEtcd holds for the API servers and their clients, when they fail by waiting.
func starvedByEtcd(p *diagnose.Pass, s, _ *diagnose.Finding) bool {
	return message.HasAny(s.Text, "etcdserver:") || s.Rule == "etcd-unhealthy" ||
		concerns(p, s, "etcd", "kube-apiserver", "openshift-apiserver", "authentication", "console", "operator-lifecycle-manager-packageserver") &&
			message.HasAny(s.Text, "timeout", "timed out", "deadline exceeded", "unable to handle the request", "503", "500", "not ready", "available",
				"connection refused", "leaderelection lost", "eof") && !message.HasAny(s.Text, "x509", "no such host")
}

// A ruleSet is rule ids, separated by spaces.
type ruleSet string

func (s ruleSet) has(f *diagnose.Finding) bool {
	return slices.Contains(strings.Fields(string(s)), f.Rule)
}

func foundBy(p *diagnose.Pass, rules ruleSet) []*diagnose.Finding {
	return collect.Without(p.Findings(), func(f *diagnose.Finding) bool { return f.Severity == diagnose.Info || !rules.has(f) })
}
