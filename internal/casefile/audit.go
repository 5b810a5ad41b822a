package casefile

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"slices"
	"strconv"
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

// A Tally says how often one value occurs.
type Tally struct {
	Count int    `json:"count"`
	Value string `json:"value"`
}

// AuditTop counts the requests that match q by user, verb, resource, object or code, the most frequent first.
func (c *Case) AuditTop(ctx context.Context, q *index.Query, by string) ([]Tally, error) {
	valueOf, ok := requestFields[by]
	if !ok {
		return nil, Invalidf("requests cannot be counted by %q", by)
	}
	counts := map[string]int{}
	for request, err := range c.Audit(ctx, q) {
		if err != nil {
			return nil, err
		}
		counts[valueOf(&request)]++
	}
	masked := map[string]int{}
	for value, n := range counts {
		masked[c.Mask(value)] += n
	}
	return tallies(masked), nil
}

var requestFields = map[string]func(*index.Request) string{
	"user":     func(r *index.Request) string { return r.User },
	"verb":     func(r *index.Request) string { return r.Verb },
	"resource": func(r *index.Request) string { return r.Resource },
	"object":   RequestTarget,
	"code":     func(r *index.Request) string { return strconv.Itoa(r.Code) },
}

// tallies lists counts, the most frequent first.
func tallies(counts map[string]int) []Tally {
	list := make([]Tally, 0, len(counts))
	for value, n := range counts {
		list = append(list, Tally{Count: n, Value: value})
	}
	slices.SortFunc(list, func(a, b Tally) int { return cmp.Or(b.Count-a.Count, strings.Compare(a.Value, b.Value)) })
	return list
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
