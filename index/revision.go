package index

import (
	"fmt"
	"strconv"
	"strings"

	"inquest/index/internal/grammar"
)

// staticPodPrefix gives, for each namespace of static pods, their names without the node.
var staticPodPrefix = map[string]string{
	"openshift-etcd":                    "etcd-",
	"openshift-kube-apiserver":          "kube-apiserver-",
	"openshift-kube-controller-manager": "kube-controller-manager-",
	"openshift-kube-scheduler":          "openshift-kube-scheduler-",
}

// addRevisionEntries adds each revision and its arrival on each node, once, from the best record of it.
func addRevisionEntries(a *assembly, events []event) {
	for _, o := range a.ix.Objects("ConfigMap") {
		if number, ok := strings.CutPrefix(o.Name, "revision-status-"); ok && staticPodPrefix[o.Namespace] != "" {
			addRevision(a, Entry{Time: o.Created, Origin: o.Origin}, o.Namespace, number, a.decode(o).Text("data", "reason"))
		}
	}
	for _, e := range events {
		namespace := strings.TrimSuffix(e.Object.scope(), "-operator")
		if staticPodPrefix[namespace] == "" {
			continue
		}
		if number, why, ok := grammar.ParseNewRevision(e.Message); ok {
			addRevision(a, e.derive(SourceRevision, Ref{}), namespace, strconv.Itoa(number), why)
		} else if move, ok := grammar.ParseRevisionMove(e.Message); ok && move.Arrived {
			pod := RefTo("Pod", namespace, staticPodPrefix[namespace]+move.Node)
			addArrival(a, e.derive(SourceRevision, pod), move.Node, strconv.Itoa(move.From), strconv.Itoa(move.To))
		}
	}
	for _, p := range a.ix.Pods {
		if p.Revision == "" || p.Name != staticPodPrefix[p.Namespace]+p.Node {
			continue
		}
		addArrival(a, Entry{Time: p.started(), Object: p.Ref, Origin: p.Origin, Source: SourceRevision}, p.Node, "", p.Revision)
		for i, c := range a.history[series{p.Ref, Revision}] {
			a.history[series{p.Ref, Revision}][i].current = c.to == p.Revision
		}
	}
}

func addRevision(a *assembly, e Entry, namespace, number, why string) {
	e.Source, e.Object = SourceRevision, RefTo("ConfigMap", namespace, "revision-status-"+number)
	e.Reason = "RevisionCreated"
	e.Message = fmt.Sprintf("Revision %s of %s was created", number, strings.TrimPrefix(namespace, "openshift-"))
	if why != "" {
		e.Message += ": " + why
	}
	a.timeline.addOnce(e, number)
}

func addArrival(a *assembly, e Entry, node, from, to string) {
	e.Node, e.Reason, e.Message = node, "RevisionArrived", fmt.Sprintf("Revision %s runs on %s", to, node)
	if a.timeline.addOnce(e, to) && e.Time != 0 {
		a.history.record(e.Object, Revision, change{at: e.Time, from: from, to: to})
	}
}
