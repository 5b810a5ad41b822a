package cause

import (
	"slices"
	"strings"

	"inquest/index"
	"inquest/internal/analysis/graph"
	"inquest/internal/kube"
)

// ownProxy is for a call within the cluster that a container sends to the proxy which its own variables name.
func ownProxy(q *inquiry) {
	if q.health.Problem == graph.PodNoImage || q.health.Problem == graph.PodNotStarting {
		return // the errors are the node's
	}
	container := kube.Find(q.spec.Get("containers"), "name", q.container)
	variable := func(names ...string) *index.Value {
		for _, v := range container.Each("env") {
			if slices.Contains(names, strings.ToUpper(v.Text("name"))) && len(v.Each()) > 1 {
				return v
			}
		}
		return nil
	}
	exceptions := variable("NO_PROXY")
	if variable("HTTP_PROXY", "HTTPS_PROXY") == nil || exceptions.Get("valueFrom") != nil || exceptions == nil && container.Get("envFrom") != nil {
		return
	}
	field := q.fieldOf(q.holder, exceptions.Get("value"))
	if exceptions == nil {
		field = absentItem(q.fieldAt(q.holder, container, "env"), "NO_PROXY")
	}
	for _, c := range q.complaints {
		if !c.isOfProbe() && graph.WouldBeProxied(q.Graph, q.holder, c.call, exceptions.Text("value")) {
			s := q.suspect(field, Violates, c.weight, "it does not cover %s, so that call within the cluster goes to the proxy", c.call.Host)
			s.Signals[0].Origin, s.Advice = c.Origin, "Add the service network, .svc and .cluster.local to NO_PROXY."
		}
	}
}
