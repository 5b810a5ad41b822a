package index

import (
	"path"
	"strings"
)

// identifyLog reads whose log it is from its path.
func (l *loader) identifyLog(log *Log) {
	name := log.Origin.File
	base, h := path.Base(name), hintOf(name)
	owner, _, _ := strings.Cut(strings.TrimSuffix(strings.TrimSuffix(base, ".gz"), ".txt"), ".log")
	owner, previous := strings.CutSuffix(strings.TrimSuffix(owner, ".insecure"), "-previous")
	log.Object, log.Previous = Ref{Kind: "Log", Namespace: h.namespace, Name: owner}, previous || strings.HasPrefix(base, "previous.")
	switch {
	case strings.Contains(base, ".insecure."):
		log.rank = insecureRank
	case inFolder(name, "rotated"):
		log.rank = rotatedRank
	case log.Previous:
		log.rank = previousRank
	}
	switch node, unit, perNode := strings.Cut(owner, "_logs_"); {
	case log.audit:
		log.Object.Namespace, log.Nodes = path.Base(path.Dir(name)), l.nodeIn(owner)
		if host, _, named := strings.Cut(owner, "-audit"); named && log.Nodes == nil && inFolder(name, "audit_logs") {
			log.Nodes = []string{l.nodeOf(host)}
		}
	case h.container != "":
		log.Object, log.Container = RefTo("Pod", h.namespace, h.pod), h.container
	case perNode:
		log.Unit, log.rank = unit, previousRank
		if len(log.Nodes) == 0 {
			log.Nodes = []string{l.nodeOf(node)}
		}
	case inFolder(name, "host_service_logs"), len(log.Nodes) > 0:
		log.Unit = strings.TrimSuffix(strings.TrimSuffix(owner, "_service"), ".service")
	case inFolder(name, "static-pods"):
		component := path.Base(path.Dir(name))
		cut := max(strings.LastIndexByte(owner, '-'), 0)
		log.Object, log.Container = RefTo("Pod", "openshift-"+component, component+"-"+owner[:cut]), strings.TrimPrefix(owner[cut:], "-")
	default:
		l.matchPod(log, h.namespace, owner)
	}
	if log.Unit != "" && len(log.Nodes) == 1 {
		log.Object = RefTo("Node", "", log.Nodes[0])
	} else if pod := l.Pod(log.Object); pod != nil && pod.Node != "" {
		log.Nodes = []string{pod.Node}
	} else if log.Unit == "" && !log.audit {
		log.Nodes = l.nodeIn(log.Object.Name)
	}
}

// matchPod finds the pod that a file named <pod> or <pod>-<container> is of.
func (l *loader) matchPod(log *Log, namespace, name string) {
	var best *Pod
	for _, p := range l.Pods {
		rest, ok := strings.CutPrefix(name, p.Name)
		if ok && (rest == "" || strings.ContainsRune("-_.", rune(rest[0]))) && (namespace == "" || namespace == p.Namespace) &&
			(best == nil || len(p.Name) > len(best.Name)) {
			best = p
		}
	}
	if best != nil {
		log.Object, log.Container = best.Ref, strings.TrimLeft(name[len(best.Name):], "-_.")
	}
}

// nodeIn returns the node whose name is part of name, as in those of static pods, or nil.
func (l *loader) nodeIn(name string) []string {
	var best string
	for _, node := range l.nodeByHost {
		if node != "" && (len(node) > len(best) || len(node) == len(best) && node < best) && strings.Contains("-"+name+"-", "-"+node+"-") {
			best = node
		}
	}
	if best != "" {
		return []string{best}
	}
	for _, prefix := range staticPodPrefix {
		if node, ok := strings.CutPrefix(name, prefix); ok && len(l.Nodes) == 0 && !strings.Contains(name, "operator") && !strings.Contains(name, "guard") {
			return []string{node}
		}
	}
	return nil
}
