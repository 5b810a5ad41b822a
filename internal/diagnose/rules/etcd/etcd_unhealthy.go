package etcd

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"time"

	"inquest/index"
	"inquest/internal/diagnose"
	"inquest/internal/diagnose/collect"
	"inquest/internal/diagnose/facts"
	"inquest/internal/diagnose/message"
	"inquest/internal/diagnose/rules/node"
	"inquest/internal/prose"
)

// Unhealthy is the rule etcd-unhealthy.
var Unhealthy = &diagnose.Rule{
	ID:      "etcd-unhealthy",
	Summary: "etcd has lost a member, or is full",
	LooksFor: "A member that fails its health check or that the operator reports as unhealthy, any alarm, or a " +
		"database past 90% of 8 GiB.",
	Ignores: []string{
		"The unixs:// endpoints of 4.8.",
		"One member away while its master reboots, or for 15 minutes during an update.",
		"One member whose node is already reported as down.",
		"Members that are not yet up during the install.",
		"A database under 90% of its quota.",
	},
	Requires: []*diagnose.Rule{node.NotReady},
	Run:      findUnhealthyEtcd,
}

const etcdQuota = 8 << 30

var unhealthyMember = regexp.MustCompile(`(\S+) (?:is unhealthy|has not started)`)

func findUnhealthyEtcd(p *diagnose.Pass) {
	findFullEtcd(p)
	f := &diagnose.Finding{Severity: diagnose.Warning, Key: "members"}
	f.About(facts.OperatorRef("etcd"))
	var members []string
	for _, endpoint := range p.Etcd.Endpoints {
		if endpoint.Unhealthy != nil && !strings.HasPrefix(endpoint.URL, "unix") {
			members = collect.AppendNew(members, memberAt(p, endpoint.URL))
			f.Add(
				diagnose.Evidence{
					Note:   endpoint.URL + " fails its health check",
					Quote:  endpoint.Unhealthy.Text,
					Origin: endpoint.Unhealthy.Origin,
				},
			)
		}
	}
	for _, c := range facts.UnhealthyConditions(p, "etcdmembersdegraded") {
		for _, m := range unhealthyMember.FindAllStringSubmatch(message.LineWith(c.Message, "members are available"), -1) {
			members = collect.AppendNew(members, m[1])
			f.During(c.Since, 0)
			facts.CiteUnhealthy(f, c, "members are available")
		}
	}
	rebooting := slices.ContainsFunc(p.Nodes, func(n *index.Node) bool { return n.IsMaster() && n.IsUpdating() }) &&
		f.Time == 0 ||
		p.Rolling() && f.Time != 0 && !p.Lasted(f.Time, 15*time.Minute)
	if len(members) == 0 || p.Installing || len(members) == 1 &&
		(rebooting || p.Covered(facts.NodeRef(members[0]), node.NotReady)) {
		return
	}
	for _, member := range members {
		if !strings.Contains(member, "/") {
			f.About(facts.NodeRef(member))
		}
	}
	f.Title = "etcd " + prose.Subject(members, "member", "is unhealthy", "are unhealthy")
	f.Facts = diagnose.Facts{"members": members}
	if len(members) > 1 {
		f.Severity = diagnose.Critical
		f.Explain("With %s away, three members have no quorum.", prose.List(members))
	} else {
		f.Explain("Three members keep quorum with one away, but cannot lose another: do not reboot a master.")
	}
	f.Advise("Read the member's log: oc logs -n openshift-etcd -c etcd etcd-%s", cmp.Or(append(f.Names("Node"), "NODE")...))
	f.Advise("Take an etcd backup from a healthy master before replacing any member.")
	p.Report(f)
}

// memberAt returns the node with the address in url, or url.
func memberAt(p *diagnose.Pass, url string) string {
	for _, n := range p.Nodes {
		if slices.ContainsFunc(
			n.Addresses,
			func(a string) bool { return strings.Contains(url, "/"+a+":") || strings.Contains(url, "["+a+"]") },
		) {
			return n.Name
		}
	}
	return url
}

func findFullEtcd(p *diagnose.Pass) {
	f := &diagnose.Finding{Severity: diagnose.Warning, Key: "space"}
	f.About(facts.OperatorRef("etcd"))
	for _, alarm := range p.Etcd.Alarms {
		f.Severity, f.Title = diagnose.Critical, "etcd has raised the alarm "+alarm.Text
		f.Add(diagnose.Evidence{Note: "The alarm " + alarm.Text, Origin: alarm.Origin})
	}
	for _, endpoint := range p.Etcd.Endpoints {
		if int64(endpoint.DBSize) >= etcdQuota/10*9 {
			f.Title = cmp.Or(f.Title, "etcd's database is near its quota, at "+prose.Bytes(int64(endpoint.DBSize)))
			f.Add(
				diagnose.Evidence{
					Note:   "The database of " + endpoint.URL + " takes " + prose.Bytes(int64(endpoint.DBSize)),
					Origin: endpoint.Origin,
				},
			)
		}
	}
	if f.Title != "" {
		f.Explain("At its quota, or under an alarm, etcd refuses all writes.")
		f.Advise("Take an etcd backup. Then see which kind fills it, in etcd_info/object_count.json, and defragment one " +
			"member at a time.")
		p.Report(f)
	}
}
