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
func (l *loader) addRevisionEntries(events []event) {
	for _, o := range l.Objects("ConfigMap") {
		if number, ok := strings.CutPrefix(o.Name, "revision-status-"); ok && staticPodPrefix[o.Namespace] != "" {
			l.addRevision(Entry{Time: o.Created, Origin: o.Origin}, o.Namespace, number, l.pool[0].decode(o).Text("data", "reason"))
		}
	}
	for _, e := range events {
		namespace := strings.TrimSuffix(e.Object.scope(), "-operator")
		if staticPodPrefix[namespace] == "" {
			continue
		}
		if number, why, ok := grammar.ParseNewRevision(e.Message); ok {
			l.addRevision(e.derive(SourceRevision, Ref{}), namespace, strconv.Itoa(number), why)
		} else if move, ok := grammar.ParseRevisionMove(e.Message); ok && move.Arrived {
			pod := RefTo("Pod", namespace, staticPodPrefix[namespace]+move.Node)
			l.addArrival(e.derive(SourceRevision, pod), move.Node, strconv.Itoa(move.From), strconv.Itoa(move.To))
		}
	}
	for _, p := range l.Pods {
		if p.Revision == "" || p.Name != staticPodPrefix[p.Namespace]+p.Node {
			continue
		}
		l.addArrival(Entry{Time: p.started(), Object: p.Ref, Origin: p.Origin, Source: SourceRevision}, p.Node, "", p.Revision)
		for i, c := range l.changes[series{p.Ref, Revision}] {
			l.changes[series{p.Ref, Revision}][i].current = c.to == p.Revision
		}
	}
}

func (l *loader) addRevision(e Entry, namespace, number, why string) {
	e.Source, e.Object = SourceRevision, RefTo("ConfigMap", namespace, "revision-status-"+number)
	e.Reason, e.Message = "RevisionCreated", fmt.Sprintf("Revision %s of %s was created", number, strings.TrimPrefix(namespace, "openshift-"))
	if why != "" {
		e.Message += ": " + why
	}
	l.addOnce(e, number)
}

func (l *loader) addArrival(e Entry, node, from, to string) {
	e.Node, e.Reason, e.Message = node, "RevisionArrived", fmt.Sprintf("Revision %s runs on %s", to, node)
	if l.addOnce(e, to) && e.Time != 0 {
		l.record(e.Object, Revision, change{at: e.Time, from: from, to: to})
	}
}

// addOnce adds the entry for a fact that happens once, whichever record gives its time.
func (l *loader) addOnce(e Entry, fact string) bool {
	id := identify(e.Source, 0, e.Object, e.Reason, fact)
	if l.stated[id] {
		return false
	}
	e.Count, e.End = 1, e.Time
	l.stated[id], l.add(e).ID = true, id
	return true
}
