package diagnose

import (
	"slices"
	"strings"
	"time"

	"inquest/index"
)

// A link is a known way in which one fault brings on another. holds checks that
// the evidence ties these two findings together.
type link struct {
	symptoms, causes ruleSet
	holds            func(p *pass, symptom, cause *Finding) bool
}

const (
	podFaults  ruleSet = "crash-loop panic oom-killed image-pull unschedulable scc-mismatch"
	poolFaults ruleSet = "stale-machineconfig drain-blocked config-drift rendered-config-missing render-failed node-update-failed pool-paused pool-starved"
	anyFault           = podFaults + " " + poolFaults + ` node-not-ready node-pressure machine-failed csr-pending etcd-unhealthy revision-stuck
		webhook-blocking pod-network ingress-certificate cert-expired write-loop`
)

// directLinks are tried first. fallbackLinks, in order, apply only to a symptom that still has no cause.
var directLinks = []link{
	{"panic", "missing-config-field", func(_ *pass, s, _ *Finding) bool { return failsOnInternalURI(s) }},
	{"cert-not-rotating", podFaults, (*pass).stopsRotation},
	{"cert-expired", "cert-not-rotating", shareSubject},
	{"render-failed", "stale-machineconfig", namesSubject},
	{"crash-loop", "scc-mismatch", shareSubject},
	{"node-not-ready", "csr-pending machine-failed node-update-failed node-pressure", shareNode},
	{"node-not-ready", podFaults, func(p *pass, s, c *Finding) bool {
		return says(s.text, "cni", "networkplugin") && p.concerns(c, "network") && shareNode(p, s, c)
	}},
	{"node-not-ready csr-pending", "cert-expired", func(_ *pass, s, c *Finding) bool {
		return says(c.text, "kubelet", "internal-loadbalancer", "csr-signer") && s.Time >= c.Time
	}},
	{"pool-starved revision-stuck etcd-unhealthy", "node-not-ready", shareNode},
	{"revision-stuck", "node-pressure", shareNode},
	{"revision-stuck etcd-unhealthy pod-network", podFaults, func(p *pass, s, c *Finding) bool {
		return p.shareOperator(s, c) && (s.Rule != "pod-network" || shareNode(p, s, c))
	}},
	{"unschedulable", "node-not-ready", symptomSays("unreachable", "not-ready")},
	{"unschedulable", "node-pressure", symptomSays("-pressure")},
	{"unschedulable", poolFaults + " node-not-ready", func(p *pass, s, c *Finding) bool {
		return says(s.text, "were unschedulable") && slices.ContainsFunc(p.nodesOf(c), isCordoned)
	}},
	{"crash-loop", "pod-network", func(p *pass, s, c *Finding) bool {
		return shareNode(p, s, c) && says(s.text, "i/o timeout", "no route to host")
	}},
	{"unschedulable", "machine-failed csr-pending", func(p *pass, s, _ *Finding) bool {
		return says(s.text, "node-role.kubernetes.io/master", "node selector", "affinity/selector", "no nodes available") && !p.hasReadyWorker()
	}},
	{"ingress-unreachable", podFaults + " ingress-certificate", func(p *pass, _, c *Finding) bool { return p.concerns(c, "ingress") }},
	{"webhook-blocking", podFaults, func(_ *pass, s, c *Finding) bool {
		return slices.ContainsFunc(c.Subjects, func(r index.Ref) bool { return r.Namespace != "" && strings.Contains(s.text, "."+r.Namespace+".svc") })
	}},

	{"operator-degraded", "node-not-ready node-pressure", (*pass).suffersFromNode},
	{"operator-degraded", poolFaults, (*pass).waitsForPool},
	{"operator-degraded", "revision-stuck etcd-unhealthy", (*pass).shareOperator},
	{"operator-degraded", podFaults, (*pass).lacksPods},
	{"operator-degraded", "machine-failed", func(p *pass, s, _ *Finding) bool {
		return p.concerns(s, "machine-api", "control-plane-machine-set") && says(s.text, "machine", "replica")
	}},
	{"operator-degraded", "ingress-certificate", func(p *pass, s, _ *Finding) bool {
		return p.concerns(s, "authentication", "console", "ingress") && says(s.text, "routercerts", "x509", "certificate", "oauth")
	}},
	{"operator-degraded", "ingress-unreachable", func(p *pass, s, _ *Finding) bool {
		return says(s.text, ".apps.", "canary") || p.concerns(s, "authentication", "console") && says(s.text, "route")
	}},
	{"operator-degraded crash-loop", "cert-expired", symptomSays("certificate has expired")},
	{"operator-degraded crash-loop", "clock-skew", symptomSays(" is before ")},
	{"operator-degraded crash-loop repeated-event", "webhook-blocking", func(_ *pass, s, c *Finding) bool { return mentions(s.text, c.key) }},
	{"operator-degraded operator-flapping", "write-loop", namesSubject},
	{"upgrade-stalled", "operator-degraded false-alarm", (*pass).shareOperator},
}

var fallbackLinks = []link{
	{"operator-degraded", poolFaults + " node-not-ready", (*pass).lacksPodOfEveryNode},
	{"operator-degraded", "pod-network", symptomSays("503", "i/o timeout", "no route to host", "unable to handle the request", "sandbox")},
	{"operator-degraded operator-flapping crash-loop etcd-unhealthy ingress-unreachable", "etcd-slow", (*pass).starvedByEtcd},
	{"operator-degraded", "operator-degraded", func(p *pass, s, c *Finding) bool {
		return p.concerns(c, "ingress") && p.concerns(s, "authentication", "console", "monitoring") && says(s.text, ".apps.", "route")
	}},
	{"upgrade-stalled", poolFaults + " node-not-ready", (*pass).holdsUpPool},
	{"upgrade-stalled", podFaults + " revision-stuck", (*pass).shareOperator},
	{"repeated-event operator-flapping", anyFault, func(p *pass, s, c *Finding) bool { return shareSubject(p, s, c) || namesSubject(p, s, c) }},
	{"repeated-event", "node-not-ready node-pressure pod-network", sentFromItsNodes},
	{"repeated-event", "operator-degraded", func(p *pass, s, c *Finding) bool {
		return p.shareOperator(c, s) && strings.Count(gist(s.text), " ") >= 3 && strings.Contains(c.text, gist(s.text))
	}},
}

func (p *pass) link() {
	for _, l := range directLinks {
		p.apply(l, false)
	}
	for _, l := range fallbackLinks {
		p.apply(l, true)
	}
	for _, f := range p.findings {
		// Where A causes C through B, the link from A to C says nothing more.
		f.CausedBy = slices.DeleteFunc(slices.Clone(f.CausedBy), func(cause *Finding) bool {
			return slices.ContainsFunc(f.CausedBy, func(other *Finding) bool { return other.stemsFrom(cause) })
		})
	}
	for _, symptom := range p.findings {
		for _, cause := range symptom.ancestors() {
			if symptom.Severity == Critical && !cause.Over && cause.Rule != "false-alarm" {
				cause.Severity = Critical // a fault weighs as much as the worst thing that it brings on
			}
		}
	}
}

func (p *pass) apply(l link, orphansOnly bool) {
	causes := p.found(l.causes)
	for _, symptom := range p.found(l.symptoms) {
		if orphansOnly && len(symptom.CausedBy) > 0 {
			continue
		}
		for _, cause := range causes {
			endedBefore := cause.Over && cause.End.Add(recent) < symptom.Time
			if cause != symptom && !endedBefore && !cause.stemsFrom(symptom) && l.holds(p, symptom, cause) {
				symptom.CausedBy = appendNew(symptom.CausedBy, cause)
			}
		}
	}
}

// predates reports whether something was there before f, by more than it takes to notice a fault.
func predates(since index.Time, f *Finding) bool { return since.Add(5*time.Minute) < f.Time }

// isOnlyAPlace reports whether r is a node, and f a finding about pods, which lists nodes only as places.
func isOnlyAPlace(r index.Ref, f *Finding) bool { return r.Kind == "Node" && podFaults.has(f) }

// nodesOf returns the subjects of f that are nodes of the archive.
func (p *pass) nodesOf(f *Finding) (nodes []*index.Node) {
	for _, name := range f.names("Node") {
		nodes = appendNew(nodes, p.Node(name))
	}
	return nodes
}

func symptomSays(fragments ...string) func(*pass, *Finding, *Finding) bool {
	return func(_ *pass, s, _ *Finding) bool { return says(s.text, fragments...) }
}

func shareSubject(_ *pass, s, c *Finding) bool {
	return slices.ContainsFunc(c.Subjects, func(r index.Ref) bool {
		return s.listed[r] && !isOnlyAPlace(r, c)
	})
}

func shareNode(_ *pass, s, c *Finding) bool {
	return slices.ContainsFunc(c.names("Node"), func(node string) bool { return s.listed[nodeRef(node)] })
}

// namesSubject goes by name alone, as a synced Secret or ConfigMap keeps its name in another namespace.
func namesSubject(_ *pass, s, c *Finding) bool {
	return slices.ContainsFunc(c.Subjects, func(r index.Ref) bool {
		return strings.ContainsAny(r.Name, "-.") && r.Kind != "ClusterOperator" && mentions(s.text, r.Name) &&
			!isOnlyAPlace(r, c)
	})
}

// concerns reports whether one of the operators answers for a subject of f.
func (p *pass) concerns(f *Finding, operators ...string) bool {
	return slices.ContainsFunc(f.Subjects, func(r index.Ref) bool { return slices.Contains(operators, p.OperatorOf(r)) })
}

func (p *pass) shareOperator(s, c *Finding) bool { return p.concerns(c, s.names("ClusterOperator")...) }

var missingPods = []string{
	"pod", "deployment", "daemonset", "replica", "container", "statefulset", "rollout", "instances are unavailable", "endpoints", "operand",
}

// lacksPods links an operator to a fault of its pods only if it complains of pods, or is the pod.
func (p *pass) lacksPods(s, c *Finding) bool {
	return p.shareOperator(s, c) && says(s.text, missingPods...)
}

func (p *pass) stopsRotation(s, c *Finding) bool {
	return slices.ContainsFunc(c.Subjects, func(r index.Ref) bool { return isOperatorPod(r) && p.concerns(s, p.OperatorOf(r)) })
}

func (p *pass) suffersFromNode(s, c *Finding) bool {
	return slices.ContainsFunc(c.names("Node"), func(name string) bool {
		if mentions(s.text, name) {
			return true
		}
		if c.Rule != "node-not-ready" {
			return false
		}
		node := p.Node(name)
		if node != nil && p.concerns(s, "machine-config") && namesPool(s.text, node.Pool) {
			return !slices.ContainsFunc(p.found(poolFaults), func(f *Finding) bool { return p.waitsForPool(s, f) })
		}
		if predates(s.Time, c) {
			return false
		}
		if p.concerns(s, "control-plane-machine-set") {
			return node == nil || node.IsMaster()
		}
		return says(s.text, missingPods...) && slices.ContainsFunc(p.Pods, func(pod *index.Pod) bool {
			return pod.Node == name && pod.Phase != "Succeeded" && p.concerns(s, p.OperatorOf(pod.Ref))
		})
	})
}

func namesPool(text, pool string) bool {
	text = strings.NewReplacer(`\`, "", `"`, "", "'", "").Replace(strings.ToLower(text))
	return pool != "" && mentions(strings.ReplaceAll(text, "machineconfigpool", "pool"), "pool "+pool)
}

func (p *pass) waitsForPool(s, c *Finding) bool {
	ofNamedPool := func(r index.Ref) bool {
		return slices.ContainsFunc(p.PoolsOf(r), func(pool string) bool { return namesPool(s.text, pool) })
	}
	return p.concerns(s, "machine-config") && (namesSubject(p, s, c) || slices.ContainsFunc(c.Subjects, ofNamedPool))
}

// lacksPodOfEveryNode stands in for the pods where they were not collected: a node that is down has
// no pod of any DaemonSet, and a master that is down or cordoned has no instance of an API server.
func (p *pass) lacksPodOfEveryNode(s, c *Finding) bool {
	return len(p.Pods) == 0 && slices.ContainsFunc(p.nodesOf(c), func(n *index.Node) bool {
		down := isDown(n) && !predates(s.Time, c)
		return down && says(s.text, "daemonset") || n.IsMaster() && (down || n.Cordoned) && says(s.text, "requested instances are unavailable")
	})
}

// sentFromItsNodes holds for events that only the cause's nodes send, and only since it began.
func sentFromItsNodes(_ *pass, s, c *Finding) bool {
	return !predates(s.Time, c) && !slices.ContainsFunc(s.Evidence, func(e Evidence) bool { return !c.listed[nodeRef(e.Entry.Node)] })
}

// holdsUpPool links an update that waits for a pool to a fault of that pool or its nodes.
func (p *pass) holdsUpPool(s, c *Finding) bool {
	return slices.ContainsFunc(c.Subjects, func(r index.Ref) bool {
		return slices.ContainsFunc(p.PoolsOf(r), func(pool string) bool { return s.listed[poolRef(pool)] })
	})
}

// starvedByEtcd holds for the API servers and their clients, when they fail by waiting.
func (p *pass) starvedByEtcd(s, _ *Finding) bool {
	return says(s.text, "etcdserver:") || s.Rule == "etcd-unhealthy" ||
		p.concerns(s, "etcd", "kube-apiserver", "openshift-apiserver", "authentication", "console", "operator-lifecycle-manager-packageserver") &&
			says(s.text, "timeout", "timed out", "deadline exceeded", "unable to handle the request", "503", "500", "not ready", "available",
				"connection refused", "leaderelection lost", "eof") && !says(s.text, "x509", "no such host")
}

func (p *pass) hasReadyWorker() bool {
	return slices.ContainsFunc(p.Nodes, func(n *index.Node) bool { return !n.IsMaster() && !isDown(n) })
}
