package casefile

import (
	"context"
	"fmt"
	"iter"
	"strings"

	"inquest/index"
	"inquest/internal/base/scanplan"
)

// AuditSelection is all that Audit needs read: the audit logs, the objects that queries resolve names by, and those that hold credentials.
func AuditSelection() *scanplan.Selection {
	return &scanplan.Selection{Audit: true, Kinds: []string{
		"clusteroperators", "nodes", "crd",
		"secrets", "pods", "deployments", "daemonsets", "statefulsets", "replicasets", "jobs", "deploymentconfigs",
		"oauthclients", "configs", "proxies", "machineconfigs",
	}}
}

// Audit streams the finished API requests that match q, in time order. An error ends the stream.
func (c *Case) Audit(ctx context.Context, q *index.Query) iter.Seq2[index.Request, error] {
	return func(yield func(index.Request, error) bool) {
		if !c.HasAudit() {
			const command = "oc adm must-gather -- /usr/bin/gather_audit_logs"
			yield(index.Request{}, fmt.Errorf("%s holds no audit logs; collect them with: %s", c.Archives[0].Path, command))
			return
		}
		matches := c.Matcher(q)
		for request, err := range c.Requests(ctx, nil) {
			if err != nil {
				yield(index.Request{}, err)
				return
			}
			if entry := request.Entry(); matches(&entry) && !yield(request, nil) {
				return
			}
		}
	}
}

// RequestTarget names what a request was for: "secrets/a -n b", "pods/a/status" or "/healthz".
func RequestTarget(r *index.Request) string {
	target := r.Resource
	if r.Object.Name != "" {
		plural, subresource, _ := strings.Cut(r.Resource, "/")
		target = strings.TrimSuffix(plural+"/"+r.Object.Name+"/"+subresource, "/")
	}
	if r.Object.Namespace != "" {
		target += " -n " + r.Object.Namespace
	}
	return target
}
