package etcd

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"inquest/index"
	"inquest/internal/analysis/diagnose"
	"inquest/internal/analysis/graph"
	"inquest/internal/analysis/rules/facts"
	"inquest/internal/analysis/rules/node"
	"inquest/internal/analysis/shell"
	"inquest/internal/base/match"
	"inquest/internal/base/prose"
)

// APIOverload is the rule api-overload.
var APIOverload = &diagnose.Rule{
	ID:      "api-overload",
	Summary: "One client floods the API servers",
	LooksFor: "While etcd is slow, masters run short of memory or requests are turned away: one client with three " +
		"times the requests of any other, and 10 a second or one list a second. It counts from APIRequestCounts or, " +
		"without them, from " +
		"audit records and the API servers' traces.",
	Ignores: []string{
		"A busy client, while the control plane keeps up.",
		"Load that is spread over many clients.",
		"A client with under 10 requests and 1 list a second.",
	},
	Role:     diagnose.Role{Layer: diagnose.Origin, Breaks: diagnose.NoKind, Follows: diagnose.NoKind},
	Requires: []*diagnose.Rule{Slow, node.Pressure},
	Run:      findAPIOverload,
}

// A client is one user's requests in an hour.
type client struct {
	user, agent     string
	requests, lists int
	byResource      map[string]int
	evidence        graph.Evidence
}

func findAPIOverload(p *diagnose.Pass) {
	f := &diagnose.Finding{Severity: diagnose.Warning, Confidence: graph.Likely, Undated: true}
	f.Affects = []index.Ref{facts.OperatorRef("etcd"), facts.OperatorRef("kube-apiserver")}
	slowDisks := false
	for _, strain := range p.Found(Slow, node.Pressure) {
		masters := slices.DeleteFunc(
			strain.Names("Node"),
			func(name string) bool { return p.Node(name) == nil || !p.Node(name).IsMaster() },
		)
		if strain.IsFrom(Slow) && !strain.Over || len(masters) > 0 {
			f.During(strain.Time, 0)
			slowDisks = slowDisks || strain.Facts["fsync"] != nil
		}
		for _, name := range masters {
			f.Affects = append(f.Affects, facts.NodeRef(name))
		}
	}
	for _, c := range facts.UnhealthyConditions(p, "too many requests", "etcdserver:") {
		f.During(c.Since, 0)
	}
	for _, alert := range p.Alerts {
		if alert.Firing && (alert.Name == "KubeAPIErrorBudgetBurn" ||
			strings.Contains(alert.Name, "HighIndividualControlPlane") ||
			strings.HasPrefix(alert.Name, "HighOverallControlPlane")) {
			f.During(alert.Since, 0)
		}
	}
	if f.Time == 0 {
		return
	}
	flooder, next := heaviest(countedClients(p))
	if flooder == nil {
		flooder, next = heaviest(loggedClients(p))
	}
	if flooder != nil {
		describeOverload(f, flooder, next, slowDisks)
		p.Report(f)
	}
}

// heaviest returns the client that floods, if one does, and how many such requests the next one makes.
func heaviest(clients map[string]*client) (flooder *client, next int) {
	const hour = 3600
	for _, measure := range []struct {
		of    func(*client) int
		least int
	}{{func(c *client) int { return c.requests }, 10 * hour}, {func(c *client) int { return c.lists }, hour}} {
		ranked := slices.SortedFunc(maps.Values(clients), func(a, b *client) int {
			return cmp.Or(measure.of(b)-measure.of(a), strings.Compare(a.user, b.user))
		})
		// The API servers' own requests follow those of their clients.
		ranked = slices.DeleteFunc(ranked, func(c *client) bool { return c.user == "system:apiserver" })
		if len(ranked) == 0 || measure.of(ranked[0]) < measure.least {
			continue
		}
		if len(ranked) == 1 {
			return ranked[0], 0
		}
		if measure.of(ranked[0]) >= 3*measure.of(ranked[1]) {
			return ranked[0], measure.of(ranked[1])
		}
	}
	return nil, 0
}

func clientOf(clients map[string]*client, user string) *client {
	if clients[user] == nil {
		clients[user] = &client{user: user, byResource: map[string]int{}}
	}
	return clients[user]
}

// countedClients takes for each resource the busier of the current hour, which is not over, and the one before.
func countedClients(p *diagnose.Pass) map[string]*client {
	clients := map[string]*client{}
	for _, r := range p.Graph.OfKind("apiserver.openshift.io", "APIRequestCount", "") {
		status := p.Graph.Value(r).Get("status")
		hour, day := status.Get("currentHour"), status.Each("last24h")
		if before := (p.Now.UTC().Hour() + 23) % 24; before < len(day) &&
			day[before].Int("requestCount") > hour.Int("requestCount") {
			hour = day[before]
		}
		for _, server := range hour.Each("byNode") {
			for _, user := range server.Each("byUser") {
				c := clientOf(clients, user.Text("username"))
				c.requests += user.Int("requestCount")
				c.byResource[r.Name] += user.Int("requestCount")
				for _, verb := range user.Each("byVerb") {
					if verb.Text("verb") == "list" {
						c.lists += verb.Int("requestCount")
					}
				}
				if c.byResource[r.Name] >= slices.Max(slices.Collect(maps.Values(c.byResource))) {
					c.agent = user.Text("userAgent")
					c.evidence = graph.Evidence{
						Note:   "Its requests for " + r.Name,
						Quote:  c.user,
						Origin: p.Graph.OriginOf(r, user),
					}
				}
			}
		}
	}
	return clients
}

var slowList = match.MustCompile(`Trace\[\d+\]: "List".*?(?:url:(\S+?),.*)?user-agent:([^,]+)`)

// loggedClients counts the last hour's writes and failures in the audit logs and, as a rate, the slow lists that end
// the API servers' logs.
func loggedClients(p *diagnose.Pass) map[string]*client {
	clients := map[string]*client{}
	for _, e := range p.From(index.SourceAudit) {
		if p.Quiet(e.End) < time.Hour {
			c := clientOf(clients, e.Actor)
			c.requests += int(float64(e.Count) / max(e.End.Sub(e.Time).Hours(), 1))
			c.byResource[e.Object.Kind] += e.Count
			c.evidence = graph.Evidence{Note: "Its requests", Quote: e.Actor, Entry: e, Origin: e.Origin}
		}
	}
	for _, log := range p.Logs {
		tail := log.Tail()
		if log.Container != "kube-apiserver" || len(tail) == 0 || !p.Ongoing(log.Last) {
			continue
		}
		for _, line := range tail {
			if found := slowList.FindStringSubmatch(line.Payload); found != nil {
				c := clientOf(clients, found[2])
				c.lists += int(time.Hour / max(log.Last.Sub(tail[0].Time), 10*time.Second))
				c.requests = c.lists
				c.byResource[cmp.Or(found[1], "lists")]++
				c.evidence = graph.Evidence{Note: "One of its slow lists", Quote: line.Message(), Origin: line.Origin()}
			}
		}
	}
	return clients
}

func describeOverload(f *diagnose.Finding, c *client, next int, slowDisks bool) {
	resources := slices.SortedFunc(maps.Keys(c.byResource), func(a, b string) int {
		return cmp.Or(c.byResource[b]-c.byResource[a], strings.Compare(a, b))
	})
	who := c.user
	f.About(index.Ref{Kind: "User", Name: c.user})
	if parts := strings.Split(c.user, ":"); len(parts) == 4 && parts[1] == "serviceaccount" {
		who = "Service account " + parts[3] + " of " + parts[2]
		f.Accuse(index.RefTo("ServiceAccount", parts[2], parts[3]), "", "it sends most of the requests")
		f.Advise("Scale it down, and see whether the control plane recovers: %s", shell.Command("oc get deploy -n %s", parts[2]))
	}
	f.Title = who + " floods the API servers, with " + prose.Count(c.requests, "request") + " in an hour"
	f.Facts = diagnose.Facts{"user": c.user, "requests": c.requests, "lists": c.lists}
	f.Explain("The client is %s%s. Of its requests, %s are lists, and most are for %s.",
		c.user, prose.InBrackets(c.agent), prose.Number(c.lists), prose.List(resources[:min(len(resources), 2)]))
	if next > 0 {
		f.Explain("The next client makes %s.", prose.Number(next))
	}
	if slowDisks {
		f.Confidence = graph.Possible
		f.Explain("etcd also logs slow disk syncs, so its disks may be at fault as well.")
	} else {
		f.Explain("etcd logs no slow disk sync, so the load is the cause and the disks are not to blame.")
	}
	f.Add(c.evidence)
	f.Advise("See the heaviest clients: inquest show ARCHIVE api")
}
