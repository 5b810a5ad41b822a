package etcd

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"inquest/index"
	"inquest/internal/analysis/diagnose"
	"inquest/internal/analysis/diagnose/collect"
	"inquest/internal/analysis/diagnose/message"
	"inquest/internal/analysis/graph"
	"inquest/internal/analysis/rules/facts"
	"inquest/internal/analysis/rules/node"
	"inquest/internal/analysis/shell"
	"inquest/internal/base/match"
	"inquest/internal/base/prose"
)

// Unhealthy is the rule etcd-unhealthy.
var Unhealthy = &diagnose.Rule{
	ID:      "etcd-unhealthy",
	Summary: "etcd has lost a member, or is full",
	LooksFor: "A member that fails its health check or that the operator reports as unhealthy, any alarm, or a " +
		"database past 90% of its quota. The number of members and the quota are the cluster's own. It is critical " +
		"where quorum is lost, or under an alarm.",
	Ignores: []string{
		"The unixs:// endpoints of 4.8.",
		"One member away while its master reboots, or for 15 minutes during an update.",
		"One member whose node is already reported as down.",
		"Members that are not yet up during the install.",
		"A database under 90% of its quota.",
	},
	Requires: []*diagnose.Rule{node.NotReady},
	Role:     diagnose.Role{Layer: diagnose.Mechanism, Breaks: diagnose.Kinds("ClusterOperator"), Follows: diagnose.Kinds("ClusterOperator", "Node")},
	Blames:   diagnose.Blame("Node", "", 0.6, "its member is down"),
	Run:      findUnhealthyEtcd,
}

var unhealthyMember = match.MustCompile(`(\S+) (?:is unhealthy|has not started)`)

func findUnhealthyEtcd(p *diagnose.Pass) {
	findFullEtcd(p)
	f := &diagnose.Finding{Severity: diagnose.Warning, Key: "members"}
	var away []string
	for _, endpoint := range memberEndpoints(p) {
		if check := endpoint.Unhealthy; check != nil {
			away = collect.AppendNew(away, memberAt(p, endpoint.URL))
			f.Add(graph.Evidence{Note: endpoint.URL + " fails its health check", Quote: check.Text, Origin: check.Origin})
		}
	}
	for _, c := range facts.UnhealthyConditions(p, "etcdmembersdegraded") {
		for _, m := range unhealthyMember.FindAllStringSubmatch(message.LineWith(c.Message, "members are available"), -1) {
			away = collect.AppendNew(away, m[1])
			f.During(c.Since, 0)
			facts.CiteUnhealthy(f, c, "members are available")
		}
	}
	if len(away) == 0 || p.Installing() || len(away) == 1 && isExcused(p, away[0], f.Time) {
		return
	}
	for _, member := range away {
		if !strings.Contains(member, "/") {
			f.About(facts.NodeRef(member))
		}
	}
	f.About(facts.OperatorRef("etcd"))
	explainQuorum(p, f, away)
	f.Advise("Read the member's log: %s", shell.Command("oc logs -n openshift-etcd -c etcd etcd-%s", cmp.Or(append(f.Names("Node"), "NODE")...)))
	f.Advise("Take an etcd backup from a healthy master before replacing any member.")
	p.Report(f)
}

// memberEndpoints leaves out the local sockets that 4.8 lists beside the members.
func memberEndpoints(p *diagnose.Pass) []index.EtcdEndpoint {
	return collect.Without(p.Etcd.Endpoints, func(e index.EtcdEndpoint) bool { return strings.HasPrefix(e.URL, "unix") })
}

// isExcused reports whether one member is away for an update, or for a fault that is reported already.
// since is 0 where only a health check shows it.
func isExcused(p *diagnose.Pass, member string, since index.Time) bool {
	if p.Covered(facts.NodeRef(member), node.NotReady) {
		return true
	}
	if since != 0 {
		return p.Rolling() && !p.Lasted(since, 15*time.Minute)
	}
	return slices.ContainsFunc(p.Nodes, func(n *index.Node) bool { return facts.RunsEtcd(n) && n.IsUpdating() })
}

// memberCount takes etcd's own list, and else the most that the operator, the health checks or the nodes show.
func memberCount(p *diagnose.Pass) int {
	if len(p.Etcd.MemberList) > 0 {
		return p.Etcd.Members
	}
	hosts := 0
	for _, n := range p.Nodes {
		hosts += collect.Rank(facts.RunsEtcd(n))
	}
	return max(hosts, p.Etcd.Members)
}

func explainQuorum(p *diagnose.Pass, f *diagnose.Finding, away []string) {
	members := max(memberCount(p), len(away))
	left, quorum := members-len(away), members/2+1
	f.Title = "etcd member " + away[0] + " is unhealthy"
	if len(away) > 1 {
		f.Title = fmt.Sprintf("%d of %d etcd members are unhealthy", len(away), members)
	}
	f.Facts = diagnose.Facts{"members": away, "memberCount": members}
	switch {
	case left == 1 && p.Cluster.Topology == facts.TwoNodes:
		f.Explain("In a two-node cluster, Pacemaker restores quorum on the survivor, which now holds the only copy: do " +
			"not reboot it.")
	case left < quorum:
		f.Severity = diagnose.Critical
		f.Explain("With %s away, quorum is lost: it takes %d of %d.", prose.List(away), quorum, members)
	case left == quorum:
		f.Explain("With %s away, quorum holds with %d of %d, but not with one fewer: do not reboot a master.",
			prose.List(away), left, members)
	default:
		f.Explain("With %s away, quorum holds with %d of %d.", prose.List(away), left, members)
	}
}

// memberAt returns the node with the address in url, or url.
func memberAt(p *diagnose.Pass, url string) string {
	for _, n := range p.Nodes {
		for _, address := range n.Addresses {
			if strings.Contains(url, "/"+address+":") || strings.Contains(url, "["+address+"]") {
				return n.Name
			}
		}
	}
	return url
}
