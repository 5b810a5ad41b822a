package diagnose

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"time"

	"inquest/index"
	"inquest/internal/prose"
)

var etcdUnhealthy = &Rule{
	ID:       "etcd-unhealthy",
	Summary:  "etcd has lost a member, or is full",
	LooksFor: "A member that fails its health check or that the operator reports as unhealthy, any alarm, or a database past 90% of 8 GiB.",
	Ignores:  "The unixs:// endpoints of 4.8, one member away while its master reboots, and one whose node is already reported as down.",
	run:      findUnhealthyEtcd,
}

const etcdQuota = 8 << 30

var unhealthyMember = regexp.MustCompile(`(\S+) (?:is unhealthy|has not started)`)

func findUnhealthyEtcd(p *pass) {
	findFullEtcd(p)
	f := &Finding{Severity: Warning, key: "members"}
	f.about(operatorRef("etcd"))
	var members []string
	for _, endpoint := range p.Etcd.Endpoints {
		if endpoint.Unhealthy != nil && !strings.HasPrefix(endpoint.URL, "unix") {
			members = appendNew(members, p.memberAt(endpoint.URL))
			f.add(Evidence{Note: endpoint.URL + " fails its health check", Quote: endpoint.Unhealthy.Text, Origin: endpoint.Unhealthy.Origin})
		}
	}
	for _, c := range p.complaints("etcdmembersdegraded") {
		for _, m := range unhealthyMember.FindAllStringSubmatch(lineSaying(c.Message, "members are available"), -1) {
			members = appendNew(members, m[1])
			f.during(c.Since, 0)
			f.citeComplaint(c, "members are available")
		}
	}
	rebooting := slices.ContainsFunc(p.Nodes, func(n *index.Node) bool { return n.IsMaster() && n.IsUpdating() }) && f.Time == 0 ||
		p.rolling() && f.Time != 0 && !p.lasted(f.Time, 15*time.Minute)
	if len(members) == 0 || p.installing || len(members) == 1 && (rebooting || p.covered(nodeRef(members[0]), "node-not-ready")) {
		return
	}
	for _, member := range members {
		if !strings.Contains(member, "/") {
			f.about(nodeRef(member))
		}
	}
	f.Title = "etcd " + subjectAnd(members, "member", "is unhealthy", "are unhealthy")
	f.Facts = Facts{"members": members}
	if len(members) > 1 {
		f.Severity = Critical
		f.explain("With %s away, three members have no quorum.", prose.List(members))
	} else {
		f.explain("Three members keep quorum with one away, but cannot lose another: do not reboot a master.")
	}
	f.advise("Read the member's log: oc logs -n openshift-etcd -c etcd etcd-%s", cmp.Or(append(f.names("Node"), "NODE")...))
	f.advise("Take an etcd backup from a healthy master before replacing any member.")
	p.report(f)
}

// memberAt returns the node with the address in url, or url.
func (p *pass) memberAt(url string) string {
	for _, n := range p.Nodes {
		if slices.ContainsFunc(n.Addresses, func(a string) bool { return strings.Contains(url, "/"+a+":") || strings.Contains(url, "["+a+"]") }) {
			return n.Name
		}
	}
	return url
}

func findFullEtcd(p *pass) {
	f := &Finding{Severity: Warning, key: "space"}
	f.about(operatorRef("etcd"))
	for _, alarm := range p.Etcd.Alarms {
		f.Severity, f.Title = Critical, "etcd has raised the alarm "+alarm.Text
		f.add(Evidence{Note: "The alarm " + alarm.Text, Origin: alarm.Origin})
	}
	for _, endpoint := range p.Etcd.Endpoints {
		if int64(endpoint.DBSize) >= etcdQuota/10*9 {
			f.Title = cmp.Or(f.Title, "etcd's database is near its quota, at "+prose.Bytes(int64(endpoint.DBSize)))
			f.add(Evidence{Note: "The database of " + endpoint.URL + " takes " + prose.Bytes(int64(endpoint.DBSize)), Origin: endpoint.Origin})
		}
	}
	if f.Title != "" {
		f.explain("At its quota, or under an alarm, etcd refuses all writes.")
		f.advise("Take an etcd backup. Then see which kind fills it, in etcd_info/object_count.json, and defragment one member at a time.")
		p.report(f)
	}
}
